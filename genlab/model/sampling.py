"""From a text to one drawn index: logits, temperature, top-k, top-p, and the draw.

With a temperature of 1 and a top-k of 2:

    logits    [ 1.6   1.1   0.7 ]
    softmax   [ 0.50  0.30  0.20]
    top-k     [ 0.62  0.38  0   ]     a random number below 0.62 draws index 0
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch

from genlab.common import limits
from genlab.common.errors import GenlabError
from genlab.common.machine import capped_threads
from genlab.model.gpt import GPT

Guess = tuple[int, float]  # an index, and its probability


class Rule(NamedTuple):
    """At one step, the probabilities of some entries are multiplied by a factor."""

    reason: str
    ids: Sequence[int]
    factor: float = 0.0  # 0 bans them


@dataclass(frozen=True, kw_only=True)
class Sampling:
    temperature: float = 0.8  # 0 always takes the likeliest entry
    top_k: int = 0  # keep only this many entries; 0 keeps all
    top_p: float = 1.0  # keep only the likeliest entries that add up to this
    seed: int | None = None
    banned: tuple[int, ...] = ()  # indexes that are never chosen

    def __post_init__(self) -> None:
        if not 0 <= self.temperature < math.inf:
            raise GenlabError("The temperature must be 0 or more.")
        if self.top_k < 0:
            raise GenlabError("Top-k must be 0 (no limit) or more.")
        if not 0 < self.top_p <= 1:
            raise GenlabError("Top-p must be above 0 and at most 1.")
        if self.seed is not None and self.seed < 0:
            raise GenlabError("The seed must be 0 or more.")

    def for_sample(self, number: int) -> "Sampling":
        """The settings for one of several samples. Its seed is far from any that a person types."""
        return self if self.seed is None else replace(self, seed=self.seed + (number << 64))


@capped_threads()
@torch.inference_mode()
def predict(model: GPT, ids: Sequence[int]) -> np.ndarray:
    """The logits of the token that follows `ids`: a score for each entry."""
    return normalised(model(torch.tensor([ids], device=model.device), last_only=True))[0, -1]


def normalised(logits: torch.Tensor) -> np.ndarray:
    """The logits, shifted so that they are the logs of the probabilities."""
    shifted = logits.log_softmax(-1).cpu().numpy()
    if math.isnan(shifted.flat[0]):  # one NaN or infinite logit makes them all NaN
        raise GenlabError("The model's weights are damaged. Use a fresh copy, or train it again.")
    return shifted


def chances(logits: np.ndarray, sampling: Sampling, rules: Sequence[Rule] = ()) -> np.ndarray:
    """Each entry's chance of being drawn."""
    logits = apply_rules(logits, [Rule("", sampling.banned), *rules])
    if sampling.temperature < 1e-6:  # greedy: all the chance goes to the highest logit
        return (np.arange(len(logits)) == logits.argmax()).astype(np.float32)
    # Dividing by a low temperature widens the gaps between logits, so the likeliest wins more.
    probabilities = softmax(logits / min(sampling.temperature, 1e6))
    if sampling.top_k or sampling.top_p < 1:
        probabilities = keep_the_top(probabilities, sampling.top_k, sampling.top_p)
    return probabilities


def apply_rules(logits: np.ndarray, rules: Sequence[Rule]) -> np.ndarray:
    """To multiply a probability by a factor is to add the factor's log to its logit."""
    logits = logits.copy()
    for _, ids, factor in rules:
        indexes = np.asarray(ids, int)
        before = logits[indexes]
        logits[indexes] += math.log(factor) if factor else -math.inf
        if not factor and logits.max() == -math.inf:  # a ban that would leave no entry is ignored
            logits[indexes] = before
    return logits


def softmax(logits: np.ndarray) -> np.ndarray:
    """e to the power of each logit, divided by their sum."""
    powers = np.exp(logits - logits.max(-1, keepdims=True))  # the shift prevents an overflow
    return powers / powers.sum(-1, keepdims=True)


def keep_the_top(probabilities: np.ndarray, k: int, p: float) -> np.ndarray:
    """Only the likeliest entries keep a chance: at most `k`, and as few as hold the share `p`."""
    ranked = -np.sort(-probabilities)  # the likeliest first
    totals = running_totals(ranked[: k or None])  # top-k
    number = totals.searchsorted(p * totals[-1]) + 1  # top-p

    lowest = ranked[number - 1]
    is_kept = probabilities > lowest
    tied = np.flatnonzero(probabilities == lowest)  # of these, the first are kept
    is_kept[tied[: number - np.count_nonzero(is_kept)]] = True
    return probabilities * is_kept / float(totals[number - 1])


def draw(chances: np.ndarray, uniform: float) -> int:
    """Lay the chances end to end, and pick the entry that lies the fraction `uniform` along."""
    ends = running_totals(chances)
    return int(ends.searchsorted(uniform * ends[-1], side="right"))


def running_totals(numbers: np.ndarray) -> np.ndarray:
    """The cumulative sum. torch adds up more quickly than NumPy."""
    return torch.from_numpy(numbers).cumsum(0, dtype=torch.float64).numpy()


def check_length(tokens: int) -> None:
    if not 1 <= tokens <= limits.OUTPUT_TOKENS:
        raise GenlabError(f"The length must be from 1 to {limits.OUTPUT_TOKENS:,} tokens.")
