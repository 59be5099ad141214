"""The price of UNK: the bits that it takes to say which word an UNK stood for.

A model that answers "UNK" has not yet said anything. Charging it for the rest is what lets
vocabularies of different sizes be compared.
"""

import math
import sys
from collections.abc import Container, Mapping, Sequence

import numpy as np

from genlab.scoring.counting import KneserNey

ORDER = 5
END = sys.maxunicode + 1  # follows each word; the speller knows every character and this
START = END + 1


def unknown_bits(
    words: Sequence[str], training_counts: Mapping[str, int], entries: Container[str]
) -> np.ndarray:
    """The bits to name each of `words`, given that it is an UNK.

    An UNK is either a training word that was cut, picked by its count, or a new word, spelled
    letter by letter. New words are as likely as the cut words that were seen only once.
    """
    cut = {word: count for word, count in training_counts.items() if word not in entries}
    total = sum(cut.values())
    new = (sum(count == 1 for count in cut.values()) + 1) / (total + 1)
    as_new = math.log(new) - spelling_surprise(words, list(training_counts))
    as_cut = np.array([cut.get(word, 0) for word in words]) * (1 - new) / max(total, 1)
    with np.errstate(divide="ignore"):
        return -np.logaddexp(as_new, np.log(as_cut)) / math.log(2)


def spelling_surprise(words: Sequence[str], known: list[str]) -> np.ndarray:
    """Minus the log of each word's probability, to a character 5-gram of the `known` words."""
    letters = _letters(known[:: 1 + sum(map(len, known)) // 1_000_000])
    speller = KneserNey(letters, np.flatnonzero(letters != START), END + 1, ORDER)
    letters = _letters(words)
    surprise = speller.surprise(letters, np.flatnonzero(letters != START))
    word_of_letter = np.repeat(np.arange(len(words)), np.array([len(w) + 1 for w in words], int))
    return np.bincount(word_of_letter, surprise, minlength=len(words))


def _letters(words: Sequence[str]) -> np.ndarray:
    padded = (code for word in words for code in (*[START] * (ORDER - 1), *map(ord, word), END))
    return np.fromiter(padded, np.int32)
