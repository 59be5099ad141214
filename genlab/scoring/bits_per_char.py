"""Bits per character: the one score that can rank vocabularies of different sizes.

(the model's bits + the bits to say which word each UNK stood for) / held-out characters
"""

import math
from collections import Counter

import numpy as np

from genlab.scoring.unknown import unknown_bits
from genlab.vocab import SplitText, Vocabulary
from genlab.vocab.scripts import BREAK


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
    """Those of the held-out words, with one separator each: a space, or else a line break."""
    words = book.tokens(book.cut)
    if not book.options.keep_lines:
        return sum(len(word) + 1 for word in words)
    opens_line = book.opens_line[book.cut :]
    spaces = sum(word != BREAK and not opens for word, opens in zip(words, opens_line, strict=True))
    return sum(map(len, words)) + spaces
