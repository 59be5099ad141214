"""Looking inside the model: its numbers for one text, its parts, and the candidates of a draw."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import torch
from torch import nn

from genlab.common.machine import capped_threads
from genlab.model.cache import KVCache, LayerCache, visible
from genlab.model.gpt import GPT, Block, attention
from genlab.model.sampling import Rule, Sampling, chances, predict, softmax

Role = Literal["embeddings", "attention", "feed-forward", "output"]

CANDIDATES = 10


@dataclass(frozen=True, kw_only=True)
class Trace:
    """The numbers inside a model of width W, with H heads and V entries, as it reads T tokens."""

    embeddings: np.ndarray  # T W: each index's row of the table
    first_input: np.ndarray  # T W: what the first block gets, with learned positions if any
    attention: np.ndarray  # layers H T T: row t is how much token t attends to each token
    hidden_states: np.ndarray  # layers T W: what each block puts out
    output_logits: np.ndarray  # T V: the output layer's, before any pointer
    copying: np.ndarray  # T T: row t is the probability that the pointer gives to each token
    logits: np.ndarray  # T V: their softmax is the next token's probabilities


@capped_threads()
@torch.inference_mode()
def trace(model: GPT, ids: Sequence[int]) -> Trace:
    """Follow indexes through the model."""
    inputs = torch.tensor([ids], device=model.device)
    cache = KVCache(model.config.layers, is_traced=True)
    logits = model(inputs, cache)
    weights = [layer.weights for layer in cache.blocks if layer.weights is not None]
    # A forward hook would also fire for other visitors' calls, so the blocks are run one by one.
    hidden_states = []
    x = first_input = model.embed(inputs, start=0)
    for block in model.blocks:
        x = block(x, 0, LayerCache(is_traced=True))
        hidden_states.append(x)
    x = model.final_norm(x)
    copying = torch.zeros(1, len(ids), len(ids))
    if model.pointer is not None:
        copying, _, _ = model.pointer.attend(x, inputs, LayerCache())
    return Trace(
        embeddings=model.token_embedding(inputs)[0].cpu().numpy(),
        first_input=first_input[0].cpu().numpy(),
        attention=torch.cat(weights).cpu().numpy(),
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


class Head(NamedTuple):
    """One attention head's numbers for T tokens, with D numbers in a head."""

    queries: np.ndarray  # T D, after any rotary positions
    keys: np.ndarray  # T D, likewise
    values: np.ndarray  # T D
    mixed: np.ndarray  # T D: what the head puts out
    weights: np.ndarray  # T T


@torch.inference_mode()
def look_at_head(model: GPT, traced: Trace, layer: int, head: int) -> Head:
    block = model.blocks[layer]
    assert isinstance(block, Block)
    x = torch.from_numpy([traced.first_input, *traced.hidden_states][layer]).to(model.device)
    projected = block.attention.project(block.attention_norm(x.unsqueeze(0)), start=0)
    return Head(*(each[0, head].cpu().numpy() for each in (*projected, *attention(*projected))))


class ModelPart(NamedTuple):
    name: str
    role: Role
    shapes: list[tuple[int, ...]]  # of its weights
    copies: int  # one in each block, or just one
    parameters: int  # in all its copies
    grows: bool  # with vocab_size


def parts(model: GPT) -> list[ModelPart]:
    """The model's parts, in order. A LayerNorm is counted with the part that it serves."""
    block, layers = model.blocks[0], model.config.layers
    assert isinstance(block, Block)
    output = "Output layer, sharing the embeddings" if model.config.tied_output else "Output layer"
    every_part = [
        _part(
            "Token embeddings",
            "embeddings",
            model.token_embedding,
            model.embedding_norm,
            grows=True,
        ),
        _part("Position embeddings", "embeddings", model.position_embedding),
        _part("Attention", "attention", block.attention, block.attention_norm, copies=layers),
        _part(
            "Feed-forward",
            "feed-forward",
            block.feed_forward,
            block.feed_forward_norm,
            copies=layers,
        ),
        _part(output, "output", model.output, model.final_norm, grows=True),
        _part("Pointer", "output", model.pointer),
    ]
    return [part for part in every_part if part.parameters]


def _part(
    name: str, role: Role, *modules: nn.Module | None, copies: int = 1, grows: bool = False
) -> ModelPart:
    weights = [weight for module in modules if module for weight in module.parameters()]
    matrices = [weight for weight in weights if weight.dim() == 2]
    shapes = [tuple(weight.shape) for weight in matrices or weights]
    return ModelPart(name, role, shapes, copies, copies * sum(w.numel() for w in weights), grows)


def target_probabilities(logits: np.ndarray, ids: Sequence[int]) -> np.ndarray:
    """What each position gave to the token that really came next. The last one has none."""
    return softmax(logits[:-1].astype(np.float64))[np.arange(len(ids) - 1), ids[1:]]


class Candidate(NamedTuple):
    id: int
    before: float  # the model's probability
    after: float  # its chance in the draw, after the rules and the sampling settings
    reasons: list[str]  # of the rules that applied to it


def look_inside(
    model: GPT,
    ids: Sequence[int],
    chosen: int | None,
    sampling: Sampling,
    rules: Sequence[Rule] = (),
) -> list[Candidate]:
    """The likeliest entries after `ids`, each rule's likeliest, and the `chosen` one."""
    logits = predict(model, visible(ids, model.config.context))
    before, after = softmax(logits), chances(logits, sampling, rules)
    if sampling.banned:
        rules = [Rule("UNK is turned off", sampling.banned), *rules]
    ruled = [max(rule.ids, key=before.__getitem__) for rule in rules]
    shown = {*np.argsort(-before)[:CANDIDATES].tolist(), *ruled}
    if chosen is not None:
        shown.add(chosen)
    candidates = []
    for index in sorted(shown, key=before.__getitem__, reverse=True):
        reasons = [rule.reason for rule in rules if index in rule.ids]
        candidates.append(Candidate(index, float(before[index]), float(after[index]), reasons))
    return candidates
