"""Following one text through the model's own modules."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from genlab.model.cache import LayerCache
from genlab.model.gpt import GPT, Block


@dataclass(frozen=True, kw_only=True)
class Trace:
    """For T tokens, in a model of width W with H heads and V entries."""

    embeddings: np.ndarray  # T W: each index's row of the table
    attention: np.ndarray  # layers H T T: row t is how much token t attends to each token
    hidden_states: np.ndarray  # layers T W: what each block puts out
    logits: np.ndarray  # T V: their softmax is the next token's probabilities


@torch.inference_mode()
def trace(model: GPT, ids: Sequence[int]) -> Trace:
    """The blocks are called in turn. Hooks would also hear other threads that use the model."""
    inputs = torch.tensor([ids], device=model.device)
    logits = model(inputs)
    attention, hidden_states = [], []
    x = model.embed(inputs, start=0)
    for block in model.blocks:
        assert isinstance(block, Block)
        attention.append(block.attention.weights(block.attention_norm(x)))
        x = block(x, 0, LayerCache())
        hidden_states.append(x)
    return Trace(
        embeddings=model.token_embedding(inputs)[0].cpu().numpy(),
        attention=torch.cat(attention).cpu().numpy(),
        hidden_states=torch.cat(hidden_states).cpu().numpy(),
        logits=logits[0].cpu().numpy(),
    )
