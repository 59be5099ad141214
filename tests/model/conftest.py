import pytest
import torch

from genlab.model.config import ModelConfig
from genlab.model.gpt import GPT


@pytest.fixture(params=[0, 7], ids=["copying", "two vocabularies"])
def gpt(request):
    """Random everywhere: a new model's blocks are zero, and would hide a fault."""
    torch.manual_seed(0)
    model = GPT(ModelConfig(vocab_size=20, width=16, heads=2, context=12, input_only=request.param))
    for weight in model.requires_grad_(False).parameters():
        weight.normal_(std=0.3)
    return model
