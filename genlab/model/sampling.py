"""From the model's probabilities to one chosen token, and then the next."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple

import numpy as np
import torch

from genlab import limits
from genlab.errors import GenlabError
from genlab.model.cache import KVCache, visible
from genlab.model.gpt import GPT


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

    def weigh(self, probabilities: np.ndarray, rules: Sequence[Rule] = ()) -> np.ndarray:
        """Each entry's weight in the draw: [.5, .3, .2] -> [1, .6, 0] at temperature 1, top-k 2."""
        logits = np.log(np.maximum(probabilities, 1e-30))  # log-probabilities serve as logits
        for _, ids, factor in (Rule("", self.banned), *rules):
            indexes = np.asarray(ids, int)
            before = logits[indexes]
            logits[indexes] += math.log(factor) if factor else -math.inf
            if not factor and logits.max() == -math.inf:  # a ban that leaves nothing gives way
                logits[indexes] = before
        if self.temperature < 1e-6:
            greedy = np.zeros_like(logits)
            greedy[logits.argmax()] = 1
            return greedy
        # Dividing by a low temperature widens the gaps between logits, so the likeliest wins more.
        weights = np.exp((logits - logits.max()) / min(self.temperature, 1e6))
        if self.top_k or self.top_p < 1:
            self._keep_the_top(weights)
        return weights

    def _keep_the_top(self, weights: np.ndarray) -> None:
        """Set the weights outside top-k, and then top-p, to 0. Of a tie, the first entries stay."""
        ranked = -np.sort(-weights)[: self.top_k or None]  # torch cannot take a reversed view
        totals = running_totals(ranked)
        kept = totals.searchsorted(self.top_p * totals[-1]) + 1
        lowest = ranked[kept - 1]
        ties_kept = np.sum(ranked[:kept] == lowest)
        weights[weights < lowest] = 0
        weights[np.flatnonzero(weights == lowest)[ties_kept:]] = 0


Guess = tuple[int, float]  # an index, and its probability


class DrawnToken(NamedTuple):
    id: int
    probability: float  # the model's own, before any sampling setting
    weights: np.ndarray  # of every entry in the draw

    def guesses(self, number: int = 5) -> list[Guess]:
        """The likeliest entries of the draw, and the drawn one, each with its chance."""
        chances = self.weights / self.weights.sum()
        likeliest = torch.from_numpy(chances).topk(min(number, len(chances))).indices.tolist()
        shown = dict.fromkeys([*likeliest, self.id])
        return [(index, float(chances[index])) for index in shown if chances[index]]


@torch.inference_mode()
def predict_each(
    model: GPT, texts: Sequence[Sequence[int]], cache: KVCache | None = None
) -> np.ndarray:
    """For each text, the next token's probabilities: B V. The texts follow what the cache holds."""
    logits = model(torch.tensor(texts, device=model.device), cache, last_only=True)
    probabilities = logits.softmax(-1).cpu().numpy()[:, -1]
    if math.isnan(probabilities[0, 0]):  # one NaN or infinite logit makes every probability NaN
        raise GenlabError("The model's weights are damaged. Use a fresh copy, or train it again.")
    return probabilities


def predict(model: GPT, ids: Sequence[int]) -> np.ndarray:
    return predict_each(model, [ids])[0]


def lay_out_for_generation(model: GPT) -> None:
    """Store the output layer's table column by column. Only its order in memory changes.

    Multiplying it by one token's state is the largest cost of a step, and is much quicker so.
    """
    table = model.token_embedding.weight if model.config.tied_output else model.output.weight
    assert isinstance(table, torch.Tensor)
    table.data = table.data.T.contiguous().T


def running_totals(weights: np.ndarray) -> np.ndarray:
    """The cumulative sum of the weights. torch adds them up more quickly than NumPy."""
    return torch.from_numpy(weights).cumsum(0, dtype=torch.float64).numpy()


def draw(weights: np.ndarray, uniform: float) -> int:
    """Lay the weights end to end, and pick the one that lies the fraction `uniform` along."""
    ends = running_totals(weights)
    return int(ends.searchsorted(uniform * ends[-1], side="right"))


def check_length(tokens: int) -> None:
    if not 1 <= tokens <= limits.OUTPUT_TOKENS:
        raise GenlabError(f"The length must be from 1 to {limits.OUTPUT_TOKENS:,} tokens.")


def sample(
    model: GPT,
    prompt: Sequence[int],
    tokens: int,
    samplings: Sequence[Sampling],
    *,
    skip: int = 0,
    rules: Callable[[Sequence[int]], Sequence[Rule]] = lambda ids: (),
    has_ended: Callable[[Sequence[int]], bool] = lambda ids: False,
) -> Iterator[tuple[int, DrawnToken]]:
    """Continue `prompt` once for each of `samplings`. Yields a text's number and its next token.

    The texts go through the model as one batch, which is quicker than one by one. Each has its own
    random numbers, so it is the same whichever others are written with it.

    `skip` discards that many random numbers, so a text written in stages equals one written at
    once. `rules(ids)` gives the bans and penalties for a text's next token, and `has_ended(ids)`
    says whether the text leaves the batch.
    """
    check_length(tokens + skip)
    rngs = [np.random.default_rng(sampling.seed) for sampling in samplings]
    for rng in rngs:
        rng.random(skip)
    texts = {number: list(prompt) for number in range(len(samplings))}
    cache = KVCache(model.config.layers)
    for _ in range(tokens):
        windows = [visible(ids, model.config.context) for ids in texts.values()]
        if len(windows[0]) != cache.length + 1:  # the window has moved
            cache = KVCache(model.config.layers)
        predicted = predict_each(model, [window[cache.length :] for window in windows], cache)

        for (number, ids), probabilities in zip(texts.items(), predicted, strict=True):
            weights = samplings[number].weigh(probabilities, rules(ids))
            index = draw(weights, rngs[number].random())
            ids.append(index)
            yield number, DrawnToken(index, float(probabilities[index]), weights)

        goes_on = [not has_ended(ids) for ids in texts.values()]
        if not any(goes_on):
            return
        if not all(goes_on):
            texts = dict(compress(texts.items(), goes_on))
            cache.keep_rows(torch.tensor(goes_on, device=model.device))
