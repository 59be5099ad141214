"""Predicting the next token by counting alone: the baselines that a network has to beat."""

from typing import NamedTuple

import numpy as np

BASELINES = {"unigram": 1, "bigram": 2, "5-gram": 5}


def ngram_keys(ids: np.ndarray, ends: np.ndarray, n: int) -> np.ndarray:
    """A 64-bit hash of the `n` tokens that end at each position in `ends`."""
    keys = np.zeros(len(ends), np.uint64)
    for back in range(n):
        keys += ids[ends - back].astype(np.uint64) + np.uint64(1)
        keys *= np.uint64(0x9E3779B97F4A7C15)
        keys ^= keys >> np.uint64(29)
    return keys


class Table(NamedTuple):
    """A dictionary from hashes to numbers that answers a whole array at once."""

    keys: np.ndarray  # ascending
    values: np.ndarray

    def get(self, keys: np.ndarray) -> np.ndarray:
        """The values, with 0 for an absent key."""
        rows = self.keys.searchsorted(keys).clip(max=len(self.keys) - 1)
        return self.values[rows] * (self.keys[rows] == keys)


class KneserNey:
    """Interpolated modified Kneser-Ney smoothing, the best of the classic n-gram models.

    Each n-gram gives up a little of its count. What a context saves so is shared out by the
    model one token shorter, which counts in how many longer n-grams each of its own was seen.
    """

    def __init__(self, ids: np.ndarray, ends: np.ndarray, size: int, order: int) -> None:
        """Learn from the n-grams that end at `ends`. Indexes run up to `size`."""
        self.size = size
        self.levels: list[tuple[Table, Table]] = []  # each n-gram's share; each context's spare
        for n in range(order, 0, -1):
            grams, counts, ends = _count(ngram_keys(ids, ends, n), ends)
            given_up = _discounts(counts)[counts.clip(max=3)]
            contexts, context = np.unique(ngram_keys(ids, ends - 1, n - 1), return_inverse=True)
            totals = np.bincount(context, counts)
            shares = Table(grams, (counts - given_up) / totals[context])
            spare = Table(contexts, np.bincount(context, given_up) / totals)
            self.levels.insert(0, (shares, spare))

    def surprise(self, ids: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Minus the log of the probability of each token at `ends`, given those before it."""
        chance = np.full(len(ends), 1 / self.size)
        for n, (shares, spares) in enumerate(self.levels, 1):
            spare = spares.get(ngram_keys(ids, ends - 1, n - 1))
            mixed = shares.get(ngram_keys(ids, ends, n)) + spare * chance
            chance = np.where(spare > 0, mixed, chance)
        return -np.log(chance)


def baseline_surprise(ids: np.ndarray, cut: int, size: int, order: int) -> np.ndarray:
    """The surprise of each token after `cut`, to a model that counted those before."""
    model = KneserNey(ids, np.arange(order - 1, cut), size, order)
    return model.surprise(ids, np.arange(cut, len(ids)))


def _count(keys: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct keys, how often each occurs, and one place where it does."""
    order = keys.argsort()
    distinct, firsts, counts = np.unique(keys[order], return_index=True, return_counts=True)
    return distinct, counts, ends[order[firsts]]


def _discounts(counts: np.ndarray) -> np.ndarray:
    """What an n-gram gives up if it was seen 0, 1, 2, or more times (Chen and Goodman)."""
    seen = np.bincount(counts.clip(max=5), minlength=5)
    y = seen[1] / max(seen[1] + 2 * seen[2], 1)
    amounts = (k - (k + 1) * y * seen[k + 1] / max(seen[k], 1) for k in (1, 2, 3))
    return np.array([0, *(max(amount, 0.1) for amount in amounts)])
