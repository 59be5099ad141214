import pytest
import torch

from genlab.model.config import ModelConfig
from genlab.model.generation import lay_out_for_generation
from genlab.scoring import products
from genlab.training.config import PRESETS
from tests.helpers import randomised


@pytest.mark.skipif(not products.ONEDNN_LINEAR, reason="this processor has no AVX-512")
@pytest.mark.parametrize(
    "design", [{"source_vocab_size": 5, "pointer": False}, PRESETS["textbook"]]
)
def test_quick_products_give_the_same_logits_in_float32(design, monkeypatch):
    model = randomised(ModelConfig(vocab_size=50, **design | {"width": 16, "layers": 1}))
    lay_out_for_generation(model)
    ids, calls, linear = torch.randint(50, (3, 9)), [], products.ONEDNN_LINEAR
    monkeypatch.setattr(products, "ONEDNN_LINEAR", lambda *call: calls.append(1) or linear(*call))
    with torch.inference_mode():
        usual = model(ids)
        with products.QuickProducts():
            torch.testing.assert_close(model(ids), usual, rtol=1e-4, atol=1e-5)
    assert len(calls) == 5, "four layers in the block, and the output"
