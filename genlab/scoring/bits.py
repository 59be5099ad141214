"""Bits per character: the one score that can rank vocabularies of different sizes.

    bits per character = (the model's bits + the bits to say which word each UNK was) / characters

A model that answers "UNK" has not yet said anything, so this score charges it for the rest.
"""

import math
import sys
from collections import Counter
from collections.abc import Container, Mapping, Sequence

import numpy as np

from genlab.scoring.ngrams import KneserNey
from genlab.vocab import SplitText, Vocabulary
from genlab.vocab.scripts import BREAK

ORDER = 5
MOST_LETTERS = 1_000_000  # the speller learns from a sample of about this many
END = sys.maxunicode + 1  # follows each word; the speller knows every character and this
START = END + 1


def bits_per_char(book: SplitText, vocabulary: Vocabulary, perplexity: float) -> dict[str, float]:
    """The score and its parts, for a model with this `perplexity` on the held-out part."""
    training = vocabulary.count_tokens(book, 0, book.cut)
    held_out = vocabulary.count_tokens(book, book.cut, len(book))
    entries = vocabulary.token_to_index
    unknown: Counter[str] = Counter()
    if vocabulary.unk is not None:
        for token, count in held_out.items():
            if token not in training or token not in entries:
                unknown[token] = count

    characters = _characters(book)
    model_bits = held_out.total() * math.log2(perplexity)
    bits_each = unknown_bits(list(unknown), training, entries)
    unk_bits = float(bits_each @ np.array(list(unknown.values())))
    return {
        "unk_rate": unknown.total() / held_out.total(),
        "model_bits_per_char": model_bits / characters,
        "unk_bits_per_char": unk_bits / characters,
        "bits_per_char": (model_bits + unk_bits) / characters,
    }


def _characters(book: SplitText) -> int:
    """The number of held-out characters: the words, each with one space or line break."""
    words = book.tokens(book.cut)
    if not book.options.keep_lines:
        return sum(len(word) + 1 for word in words)
    opens_line = book.opens_line[book.cut :]
    spaces = sum(word != BREAK and not opens for word, opens in zip(words, opens_line, strict=True))
    return sum(map(len, words)) + spaces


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
