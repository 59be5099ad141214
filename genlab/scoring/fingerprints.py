"""Fingerprints: enough of a text to tell whether a model has read it, but not to read it back.

A fingerprint is the hash of eight words in a row. Marks and capitals are left out, so editions
agree. Only the hashes that divide by some number are kept, which picks the same passages in any
copy of the text.
"""

import zlib
from dataclasses import dataclass

import numpy as np

from genlab.scoring.ngrams import ngram_keys
from genlab.vocab import SplitText

WORDS = 8
RUN_SPACING, BASE_SPACING = 4, 48  # one hash in so many is kept
# Unrelated novels share about one passage in a thousand. An anthology may share a few in a hundred.
SEEN_SHARE, FEWEST_SHARED = 0.03, 2


@dataclass(frozen=True, eq=False)
class Fingerprints:
    keys: np.ndarray  # distinct 32-bit hashes
    spacing: int

    def cover_held_out(self, book: SplitText) -> bool:
        """Whether their text has a book's held-out part, beyond what its training part repeats."""
        training = fingerprints(book, 0, book.cut, self.spacing).keys
        held_out = np.setdiff1d(
            fingerprints(book, book.cut, len(book), self.spacing).keys, training
        )
        return is_much_of(int(np.isin(held_out, self.keys).sum()), len(held_out))

    def cover_most(self, book: SplitText) -> bool:
        """For a story so short that its held-out part may have no fingerprint."""
        whole = fingerprints(book, 0, len(book), self.spacing).keys
        return bool(np.isin(whole, self.keys).sum() >= max(len(whole) / 2, FEWEST_SHARED))

    def to_bytes(self) -> bytes:
        return self.keys.astype("<u4").tobytes()

    @staticmethod
    def from_bytes(data: bytes, spacing: int) -> "Fingerprints":
        return Fingerprints(np.frombuffer(data, "<u4"), spacing)


def is_much_of(shared: int, held_out: int) -> bool:
    """Whether so many of the held-out passages or items are more than chance would give."""
    return shared >= max(SEEN_SHARE * held_out, FEWEST_SHARED)


def fingerprints(book: SplitText, start: int, stop: int, spacing: int) -> Fingerprints:
    codes = np.array([zlib.crc32(word.lower().encode()) for word in book.words], np.uint32)
    is_word = np.array([word.isalpha() for word in book.words], bool)
    stream = book.stream[start:stop]
    words = codes[stream[is_word[stream]]]
    keys = ngram_keys(words, np.arange(WORDS - 1, len(words)), WORDS)
    kept = keys[keys % np.uint64(spacing) == 0]
    return Fingerprints(np.unique((kept >> np.uint64(32)).astype(np.uint32)), spacing)
