"""The price of UNK: the bits that it takes to say which word an UNK stood for.

A model that answers "UNK" has not yet said anything. Charging it for the rest is what lets
vocabularies of different sizes be compared.
"""

import math
import sys
from collections.abc import Container, Mapping, Sequence

import numpy as np

from genlab.scoring.ngrams import KneserNey

ORDER = 5
MOST_LETTERS = 1_000_000  # the speller learns from a sample of about this many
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
    as_new = math.log(new) - spelling_losses(words, list(training_counts))
    as_cut = np.array([cut.get(word, 0) for word in words]) * (1 - new) / max(total, 1)
    with np.errstate(divide="ignore"):
        return -np.logaddexp(as_new, np.log(as_cut)) / math.log(2)


def spelling_losses(words: Sequence[str], known: list[str]) -> np.ndarray:
    """Minus the log of each word's probability, to a character 5-gram of the `known` words."""
    letters = _letters(words)
    losses = learn_speller(known).losses(letters, np.flatnonzero(letters != START))
    lengths = np.array([len(word) + 1 for word in words], int)  # END is predicted too
    word_of_letter = np.repeat(np.arange(len(words)), lengths)
    return np.bincount(word_of_letter, losses, minlength=len(words))


def learn_speller(known: list[str]) -> KneserNey:
    stride = 1 + sum(map(len, known)) // MOST_LETTERS
    letters = _letters(known[::stride])
    return KneserNey(letters, np.flatnonzero(letters != START), size=END + 1, order=ORDER)


def _letters(words: Sequence[str]) -> np.ndarray:
    """The words' code points in one stream, each word between START padding and END."""
    codes: list[int] = []
    for word in words:
        codes += [START] * (ORDER - 1)
        codes += map(ord, word)
        codes.append(END)
    return np.array(codes, np.int32)
