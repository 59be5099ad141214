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
    first_input: np.ndarray  # T W: what the first block gets, with learned positions if any
    attention: np.ndarray  # layers H T T: row t is how much token t attends to each token
    hidden_states: np.ndarray  # layers T W: what each block puts out
    output_logits: np.ndarray  # T V: the output layer's, before any pointer
    copying: np.ndarray  # T T: row t is the probability that the pointer gives to each token
    logits: np.ndarray  # T V: their softmax is the next token's probabilities


@torch.inference_mode()
def trace(model: GPT, ids: Sequence[int]) -> Trace:
    """The blocks are called in turn. Hooks would also hear other threads that use the model."""
    inputs = torch.tensor([ids], device=model.device)
    logits = model(inputs)
    attention, hidden_states = [], []
    x = first_input = model.embed(inputs, start=0)
    for block in model.blocks:
        assert isinstance(block, Block)
        attention.append(block.attention.weights(block.attention_norm(x)))
        x = block(x, 0, LayerCache())
        hidden_states.append(x)
    x = model.final_norm(x)
    copying = torch.zeros(1, len(ids), len(ids))
    if model.pointer is not None:
        copying, _, _ = model.pointer.attend(x, inputs, LayerCache())
    return Trace(
        embeddings=model.token_embedding(inputs)[0].cpu().numpy(),
        first_input=first_input[0].cpu().numpy(),
        attention=torch.cat(attention).cpu().numpy(),
        hidden_states=torch.cat(hidden_states).cpu().numpy(),
        output_logits=model.output_logits(x)[0].cpu().numpy(),
        copying=copying[0].cpu().numpy(),
        logits=logits[0].cpu().numpy(),
    )


@torch.inference_mode()
def logit_lens(model: GPT, traced: Trace, position: int) -> np.ndarray:
    """The output layer's logits if it came after 0 blocks, after 1, and so on: (layers + 1) V."""
    states = np.stack([traced.first_input[position], *traced.hidden_states[:, position]])
    x = model.final_norm(torch.from_numpy(states).to(model.device))
    return model.output_logits(x).cpu().numpy()
