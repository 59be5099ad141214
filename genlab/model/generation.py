"""Drawing token after token quickly: with a cache, and with several texts in one batch."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
import torch

from genlab.common.machine import capped_threads
from genlab.model.cache import KVCache, visible
from genlab.model.gpt import GPT
from genlab.model.sampling import Guess, Rule, Sampling, chances, check_length, draw, normalised


class DrawnToken(NamedTuple):
    id: int
    probability: float  # the model's own, before any sampling setting
    chances: np.ndarray  # of every entry in the draw

    def guesses(self, number: int = 5) -> list[Guess]:
        """The likeliest entries of the draw, and the drawn one, each with its chance."""
        likeliest = torch.from_numpy(self.chances).topk(min(number, len(self.chances))).indices
        shown = dict.fromkeys([*likeliest.tolist(), self.id])
        return [(index, float(self.chances[index])) for index in shown if self.chances[index]]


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

    Each text has its own random numbers, so it is the same whichever others are in the batch.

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
    with capped_threads():
        for _ in range(tokens):
            windows = [visible(ids, model.config.context) for ids in texts.values()]
            if len(windows[0]) != cache.length + 1:  # the window has moved
                cache = KVCache(model.config.layers)
            predicted = _predict_each(model, [window[cache.length :] for window in windows], cache)

            for (number, ids), logits in zip(texts.items(), predicted, strict=True):
                in_draw = chances(logits, samplings[number], rules(ids))
                index = draw(in_draw, rngs[number].random())
                ids.append(index)
                yield number, DrawnToken(index, math.exp(logits[index]), in_draw)

            goes_on = [not has_ended(ids) for ids in texts.values()]
            if not any(goes_on):
                return
            if not all(goes_on):
                texts = dict(compress(texts.items(), goes_on))
                cache.keep_rows(torch.tensor(goes_on, device=model.device))


@torch.inference_mode()
def _predict_each(model: GPT, texts: Sequence[Sequence[int]], cache: KVCache) -> np.ndarray:
    """For each text, the next token's logits: B V. The texts follow what the cache holds."""
    return normalised(model(torch.tensor(texts, device=model.device), cache, last_only=True))[:, -1]


def lay_out_for_generation(model: GPT) -> None:
    """Store the output layer's table column by column. Only its order in memory changes.

    Multiplying the table by one token's state is the largest cost of a step, and this order makes
    that much quicker.
    """
    table = model.token_embedding.weight if model.config.tied_output else model.output.weight
    assert isinstance(table, torch.Tensor)
    table.data = table.data.T.contiguous().T
