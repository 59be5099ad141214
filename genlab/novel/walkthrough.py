"""The arithmetic of following one sentence through a model. All of it starts from its trace."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from genlab.model.sampling import Sampling, draw
from genlab.model.trace import Trace


def softmax(logits: np.ndarray) -> np.ndarray:
    """e to the power of each logit, divided by their sum."""
    powers = np.exp(logits.astype(np.float64) - logits.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


class Example(NamedTuple):
    inputs: range  # positions in the text
    targets: range


def example_starts(tokens: int, context: int, stride: int) -> range:
    return range(0, tokens - context, stride)


def example_at(start: int, context: int) -> Example:
    return Example(range(start, start + context), range(start + 1, start + context + 1))


def target_probabilities(logits: np.ndarray, ids: Sequence[int]) -> np.ndarray:
    """What each position gave to the token that really came next. The last one has none."""
    return softmax(logits[:-1])[np.arange(len(ids) - 1), ids[1:]]


@dataclass(frozen=True, kw_only=True)
class Draw:
    """From one position's logits to an index. Each array has a number for each entry."""

    output_logits: np.ndarray
    copied: np.ndarray  # the probability that the pointer adds
    logits: np.ndarray
    tempered: np.ndarray  # the logits divided by the temperature
    probabilities: np.ndarray  # their softmax
    chances: np.ndarray  # after top-k and top-p
    index: int


def draw_at(traced: Trace, ids: Sequence[int], position: int, sampling: Sampling) -> Draw:
    logits = traced.logits[position]
    weights = sampling.weigh(softmax(logits))
    return Draw(
        output_logits=traced.output_logits[position],
        copied=np.bincount(ids, traced.copying[position], minlength=len(logits)),
        logits=logits,
        tempered=logits / sampling.temperature,
        probabilities=softmax(logits / sampling.temperature),
        chances=weights / weights.sum(),
        index=draw(weights, np.random.default_rng(sampling.seed).random()),
    )
