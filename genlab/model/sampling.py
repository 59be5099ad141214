"""From the model's probabilities to one chosen token, and then the next."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch

from genlab import limits
from genlab.errors import GenlabError
from genlab.model.gpt import GPT, Cache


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

    def weigh(self, probabilities: np.ndarray) -> np.ndarray:
        """Each entry's weight in the draw: [.5, .3, .2] -> [1, .6, 0] at temperature 1, top-k 2."""
        logs = np.log(np.maximum(probabilities, 1e-30))
        if len(self.banned) < len(logs):
            logs[list(self.banned)] = -np.inf
        if self.temperature < 1e-6:
            return (np.arange(len(logs)) == logs.argmax()).astype(np.float32)
        weights = np.exp((logs - logs.max()) / min(self.temperature, 1e6))
        if self.top_k or self.top_p < 1:
            ranked = np.sort(weights)[::-1][: self.top_k or None]
            running = ranked.cumsum(dtype=np.float64)
            kept = running.searchsorted(self.top_p * running[-1]) + 1
            last = ranked[kept - 1]
            weights[weights < last] = 0
            weights[np.flatnonzero(weights == last)[np.sum(ranked[:kept] == last) :]] = 0  # ties
        return weights


class Step(NamedTuple):
    id: int
    probability: float  # the model's own, before any sampling setting


def visible(ids: Sequence[int], context: int) -> Sequence[int]:
    """The end of `ids` that the model sees.

    When the context is full, its oldest third is dropped at once. Dropping one token at a time
    would shift every position, and so empty the cache, at each step.
    """
    hop = max(context // 3, 1)
    return ids[max(math.ceil((len(ids) - context) / hop), 0) * hop :]


@torch.inference_mode()
def predict(model: GPT, ids: Sequence[int], cache: Cache | None = None) -> np.ndarray:
    """The next token's probabilities, after `ids` and whatever is in the cache."""
    return model(torch.tensor([ids], device=model.bias.device), cache)[0].cpu().numpy()


def sample(
    model: GPT, prompt: Sequence[int], tokens: int, sampling: Sampling, skip: int = 0
) -> Iterator[Step]:
    """Continue `prompt`. With `skip`, as if its last tokens had been drawn with the same seed."""
    if not 1 <= tokens <= limits.OUTPUT_TOKENS - skip:
        raise GenlabError(f"The length must be from 1 to {limits.OUTPUT_TOKENS:,} tokens.")
    ids, cache = list(prompt), Cache()
    for luck in np.random.default_rng(sampling.seed).random(skip + tokens)[skip:]:
        window = visible(ids, model.config.context)
        if len(window) != cache.length + 1:
            cache = Cache()
        probabilities = predict(model, window[cache.length :], cache)
        weights = torch.from_numpy(sampling.weigh(probabilities))
        running = weights.cumsum(0, dtype=torch.float64).numpy()  # numpy's own is slower
        ids.append(int(running.searchsorted(luck * running[-1], side="right")))
        yield Step(ids[-1], float(probabilities[ids[-1]]))
