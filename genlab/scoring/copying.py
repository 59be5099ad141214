"""Has a model read this text? Copied passages, and fingerprints.

A fingerprint is the hash of eight words in a row: enough to recognise a text, but not to read it
back. Marks and capitals are left out, so editions agree. Only the hashes that divide by some number
are kept, which picks the same passages in any copy of the text.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from genlab.scoring.ngrams import ngram_keys
from genlab.vocab import SplitText

PASSAGE = 8  # the fewest tokens that count as copied
PLACES_TRIED = 100  # a refrain may occur in thousands of places, and only so many are compared

WORDS = 8
RUN_SPACING, BASE_SPACING = 4, 96  # one hash in so many is kept
# Two unrelated novels share about one passage in a thousand. A whole reading list has up to one in
# a hundred of any novel's passages: its stock phrases. An anthology may share a few in a hundred.
SEEN_SHARE, FEWEST_SHARED = 0.03, 2
STOCK_PHRASES = 2  # this many matches with the base are put down to chance


class Passage(NamedTuple):
    start: int  # among the words that were checked
    stop: int
    place: int  # where it starts among the book's tokens

    @property
    def length(self) -> int:
        return self.stop - self.start


class CopyFinder:
    def __init__(self, book: SplitText) -> None:
        self.book = book
        self.numbers = {word: number for number, word in enumerate(book.words)}
        keys = _passage_keys(book.stream[: book.cut])
        self.places = keys.argsort()
        self.keys = keys[self.places]
        held_out = book.stream[book.cut :]
        self.held_out_share = copied_share(self._matches(held_out)[0], len(held_out))

    def find(self, words: Sequence[str]) -> tuple[list[Passage], float]:
        """The copied passages in order, and the fraction of `words` that lie in any match.

        Two matches that overlap come from different places, so together they are not a passage
        of the book. The longer is kept whole, and the rest of the other if it is long enough.
        """
        # UNK is no word of the book, so it matches nothing.
        stream = np.array([self.numbers.get(word, len(self.numbers)) for word in words], np.int32)
        training = self.book.stream[: self.book.cut]
        starts, first, last = self._matches(stream)
        passages: list[Passage] = []
        for start in starts.tolist():
            if passages and start + PASSAGE <= passages[-1].stop:
                continue
            places, length = self.places[first[start] : last[start]][:PLACES_TRIED], PASSAGE
            while start + length < len(stream):
                longer = places[places + length < len(training)]
                longer = longer[training[longer + length] == stream[start + length]]
                if not len(longer):
                    break
                places, length = longer, length + 1
            passages.append(Passage(start, start + length, int(places.min())))
        return _without_overlaps(passages, len(words)), copied_share(starts, len(words))

    def _matches(self, stream: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Where a copied passage starts, and each position's range of rows in the index."""
        keys = _passage_keys(stream)
        first, last = self.keys.searchsorted(keys), self.keys.searchsorted(keys, side="right")
        return np.flatnonzero(last > first), first, last


def _without_overlaps(matches: Sequence[Passage], words: int) -> list[Passage]:
    """Longest first, each match keeps the words that no other has taken, if they are enough."""
    kept, is_free = [], np.ones(words, bool)
    for start, stop, place in sorted(matches, key=lambda match: match.length, reverse=True):
        own = (start + np.flatnonzero(is_free[start:stop])).tolist()
        if len(own) >= PASSAGE:
            kept.append(Passage(own[0], own[-1] + 1, place + own[0] - start))
            is_free[own] = False
    return sorted(kept)


def longest_places(passages: Sequence[Passage], most: int) -> list[Passage]:
    """The longest passages, with each place in the book only once."""
    listed: list[Passage] = []
    for passage in sorted(passages, key=lambda passage: passage.length, reverse=True):
        if not any(
            passage.place < other.place + other.length
            and other.place < passage.place + passage.length
            for other in listed
        ):
            listed.append(passage)
    return listed[:most]


def copied_share(starts: np.ndarray, length: int) -> float:
    covered = np.diff(starts, append=length).clip(max=PASSAGE)
    return int(covered.sum()) / max(length, 1)


def _passage_keys(stream: np.ndarray) -> np.ndarray:
    return ngram_keys(stream, np.arange(PASSAGE - 1, len(stream)), PASSAGE)


@dataclass(frozen=True, eq=False)
class Fingerprints:
    keys: np.ndarray  # distinct 32-bit hashes, ascending
    spacing: int

    def cover_held_out(self, book: SplitText, by_chance: int = 0) -> bool:
        """Whether these cover the book's held-out passages that its training part does not have."""
        training = fingerprints(book, 0, book.cut, self.spacing).keys
        held_out = np.setdiff1d(
            fingerprints(book, book.cut, len(book), self.spacing).keys, training
        )
        return is_much_of(self._shared(held_out) - by_chance, len(held_out))

    def cover_most(self, book: SplitText) -> bool:
        """Whether these cover half of the book. A short story's held-out part may have none."""
        whole = fingerprints(book, 0, len(book), self.spacing).keys
        return self._shared(whole) >= max(len(whole) / 2, FEWEST_SHARED)

    def _shared(self, keys: np.ndarray) -> int:
        return int(np.sum(self.keys.searchsorted(keys, "right") - self.keys.searchsorted(keys)))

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
