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


class HashTable(NamedTuple):
    """A dictionary from hashes to numbers that answers a whole array at once."""

    keys: np.ndarray  # ascending
    values: np.ndarray

    def get(self, keys: np.ndarray) -> np.ndarray:
        """The values, with 0 for an absent key."""
        rows = self.keys.searchsorted(keys).clip(max=len(self.keys) - 1)
        return np.where(self.keys[rows] == keys, self.values[rows], 0)


class NgramLevel(NamedTuple):
    """What the model knows of the n-grams of one length."""

    discounted: HashTable  # for each n-gram: (its count - its discount) / its context's count
    backoff: HashTable  # for each context: its n-grams' discounts / its count


class KneserNey:
    """Interpolated modified Kneser-Ney smoothing, the best of the classic n-gram models.

        p(token | context) = discounted + backoff · p(token | a context one token shorter)

    A shorter n-gram's count is the number of different longer n-grams that end with it.
    """

    def __init__(self, ids: np.ndarray, ends: np.ndarray, size: int, order: int) -> None:
        """Learn from the n-grams that end at `ends`. Indexes run up to `size`."""
        self.size, self.learned_ends = size, ends
        self.levels: list[NgramLevel] = []  # from unigrams up
        for n in range(order, 0, -1):
            ngrams, counts, ends = _count(ngram_keys(ids, ends, n), ends)
            discounts = _discounts(counts)[counts.clip(max=3)]
            contexts, context_of = np.unique(ngram_keys(ids, ends - 1, n - 1), return_inverse=True)
            totals = np.bincount(context_of, counts)
            discounted = HashTable(ngrams, (counts - discounts) / totals[context_of])
            backoff = HashTable(contexts, np.bincount(context_of, discounts) / totals)
            self.levels.insert(0, NgramLevel(discounted, backoff))

    def losses(self, ids: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Minus the log of the probability of each token at `ends`, given those before it."""
        return -np.log(self._probabilities(ids, ends, len(self.levels)))

    def first_guesses(self, ids: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """The likeliest token at each of `ends`. `ids` also holds the text that was learned from.

        It is either a token that has followed this context, or the likeliest after a shorter one.
        So only those are tried, and not every entry.
        """
        guesses, best = np.zeros(len(ends), int), np.zeros(len(ends))
        learned = self.learned_ends
        for n, level in enumerate(self.levels, 1):
            contexts = ngram_keys(ids, ends - 1, n - 1)
            learned = learned[np.isin(ngram_keys(ids, learned - 1, n - 1), contexts)]
            if not len(learned):
                break
            _, _, followers = _count(ngram_keys(ids, learned, n), learned)
            probabilities = self._probabilities(ids, followers, n)
            likeliest_first = np.argsort(-probabilities, kind="stable")
            their_contexts = ngram_keys(ids, followers[likeliest_first] - 1, n - 1)
            keys, firsts = np.unique(their_contexts, return_index=True)
            winners = likeliest_first[firsts]

            backoff = level.backoff.get(contexts)
            best = np.where(backoff > 0, backoff * best, best)
            challenge = HashTable(keys, probabilities[winners]).get(contexts)
            challengers = HashTable(keys, ids[followers[winners]]).get(contexts)
            guesses = np.where(challenge > best, challengers, guesses)
            best = np.maximum(challenge, best)
        return guesses

    def _probabilities(self, ids: np.ndarray, ends: np.ndarray, order: int) -> np.ndarray:
        probabilities = np.full(len(ends), 1 / self.size)
        for n, level in enumerate(self.levels[:order], 1):
            backoff = level.backoff.get(ngram_keys(ids, ends - 1, n - 1))
            mixed = level.discounted.get(ngram_keys(ids, ends, n)) + backoff * probabilities
            context_was_seen = backoff > 0
            probabilities = np.where(context_was_seen, mixed, probabilities)
        return probabilities


def ngram_losses(ids: np.ndarray, cut: int, size: int, order: int) -> np.ndarray:
    """The loss on each token after `cut`, of a model that counted those before."""
    model = KneserNey(ids, np.arange(order - 1, cut), size, order)
    return model.losses(ids, np.arange(cut, len(ids)))


def ngram_guesses(ids: np.ndarray, cut: int, size: int, order: int) -> np.ndarray:
    """The first guess at each token after `cut`, of a model that counted those before."""
    model = KneserNey(ids, np.arange(order - 1, cut), size, order)
    return model.first_guesses(ids, np.arange(cut, len(ids)))


def _count(keys: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct keys, how often each occurs, and one place where it does."""
    order = keys.argsort()
    distinct, firsts, counts = np.unique(keys[order], return_index=True, return_counts=True)
    return distinct, counts, ends[order[firsts]]


def _discounts(counts: np.ndarray) -> np.ndarray:
    """The discount of an n-gram that was seen 0, 1, 2, or more times (Chen and Goodman)."""
    seen = np.bincount(counts.clip(max=5), minlength=5)
    y = seen[1] / max(seen[1] + 2 * seen[2], 1)
    amounts = (k - (k + 1) * y * seen[k + 1] / max(seen[k], 1) for k in (1, 2, 3))
    return np.array([0, *(max(amount, 0.1) for amount in amounts)])
