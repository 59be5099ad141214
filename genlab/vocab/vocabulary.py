"""The two-way map between tokens and indexes."""

import reprlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, chain, pairwise
from typing import Any

import msgspec
import numpy as np

from genlab.arguments import checked
from genlab.errors import GenlabError
from genlab.vocab.options import VocabOptions
from genlab.vocab.prose import Prose
from genlab.vocab.scripts import UNK
from genlab.vocab.splitting import SplitText, split_text

__all__ = ["UNK", "UnknownTokenError", "Vocabulary", "check_indexes"]


class UnknownTokenError(GenlabError, KeyError):
    """A token has no entry, and there is no UNK entry to stand for it."""

    def __init__(self, token: str) -> None:
        super().__init__(token)
        self.token = token

    def __str__(self) -> str:
        return (
            f"{self.token!r} is not in the vocabulary, which has no UNK entry to stand for it. "
            "Use the book's own words, or allow UNK."
        )


def check_indexes(ids: Iterable[int], size: int) -> list[int]:
    """`ids` as a list of ints. They may come as a list, a NumPy array or a tensor."""
    given = ids.tolist() if hasattr(ids, "tolist") else ids
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise GenlabError(
            f"ids must be a list of indexes, not {reprlib.repr(given)}. Text is encoded first."
        )
    indexes = [index.tolist() if hasattr(index, "tolist") else index for index in given]
    for index in indexes:
        if isinstance(index, list | tuple):
            raise GenlabError("ids must be one sequence of indexes, not a batch. Give ids[0].")
        if not isinstance(index, int):
            raise GenlabError(f"ids must be whole numbers, not {reprlib.repr(index)}.")
        if not 0 <= index < size:
            raise GenlabError(f"There is no index {index}: they run from 0 to {size - 1}.")
    return [int(index) for index in indexes]


class Vocabulary:
    """A vocabulary of words. Subwords and characters change only how a word is spelled.

    Built from 'The cat saw the dog.', the entries are ['the', 'cat', 'saw', 'dog', '.', '<UNK>'].
    `encode('The bird saw.')` is [0, 5, 2, 4], and `decode` of that is 'The <UNK> saw.'
    """

    def __init__(
        self, entries: list[str], counts: list[int], options: VocabOptions, prose: Prose | SplitText
    ) -> None:
        self.entries = entries
        self.counts = counts  # of each entry, in the part of the text that was counted
        self.options = options
        self.token_to_index = {token: index for index, token in enumerate(entries)}
        self.unk = self.token_to_index.get(UNK)
        self._prose = prose

    def __len__(self) -> int:
        return len(self.entries)

    @cached_property
    def index_to_token(self) -> dict[int, str]:
        return dict(enumerate(self.entries))

    @property
    def prose(self) -> Prose:
        """Learned from the text when first needed, since only decoding and prompts need it."""
        return self._prose if isinstance(self._prose, Prose) else self._prose.prose

    # Text -> indexes

    def spell(self, word: str) -> list[str]:
        """The tokens that make up one word."""
        return [word]

    def split(self, text: str) -> list[str]:
        """The word tokens of a typed text, with its quotation marks turned into the book's."""
        typed = split_text(text.encode(errors="replace").decode(), self.options)
        swaps = self.prose.in_own_quotes(typed.written())
        return [swaps.get(i, word) for i, word in enumerate(typed.tokens())]

    def tokenize(self, text: str) -> list[str]:
        return [token for word in self.split(text) for token in self.spell(word)]

    def index(self, token: str) -> int:
        index = self.token_to_index.get(token, self.unk)
        if index is None:
            raise UnknownTokenError(token)
        return index

    @checked
    def encode(self, text: str) -> list[int]:
        return [self.index(token) for token in self.tokenize(text)]

    def encode_book(self, book: SplitText) -> tuple[np.ndarray, int]:
        """The indexes of a whole book, and where among them its held-out tenth begins."""
        spelled = [[self.index(token) for token in self.spell(word)] for word in book.words]
        lengths = np.array([len(ids) for ids in spelled], np.int32)
        table = np.fromiter(chain.from_iterable(spelled), np.int32)  # all spellings, end to end
        starts, repeats = (lengths.cumsum() - lengths)[book.stream], lengths[book.stream]
        places = np.repeat(starts - (repeats.cumsum() - repeats), repeats)
        places += np.arange(len(places))
        return table[places], int(repeats[: book.cut].sum())

    def count_tokens(self, book: SplitText, start: int, stop: int) -> Counter[str]:
        """How often each token occurs in a part of the book, whether or not it has an entry."""
        word_counts = np.bincount(book.stream[start:stop], minlength=len(book.words))
        counts: Counter[str] = Counter()
        for word, count in zip(book.words, word_counts.tolist(), strict=True):
            for token in self.spell(word) if count else ():
                counts[token] += count
        return counts

    # Indexes -> text

    def group(self, ids: Sequence[int]) -> Iterator[list[str]]:
        """For each word that `ids` spell, the letters that each of its tokens gives."""
        return ([self.entries[index]] for index in ids)

    def words(self, ids: Sequence[int]) -> list[str]:
        return ["".join(group) for group in self.group(ids)]

    def render(self, ids: Iterable[int]) -> list[str]:
        """For each index, its share of the decoded text."""
        groups = list(self.group(check_indexes(ids, len(self))))
        words = [word for group in groups if (word := "".join(group))]
        written = iter(self.prose.write(words, restore_capitals=not self.options.keep_case))
        shares = []
        for group in groups:
            text = next(written) if any(group) else ""
            cuts = [*accumulate(map(len, group[:-1]), initial=int(text.startswith(" ")))][1:]
            shares += [text[start:stop] for start, stop in pairwise([0, *cuts, len(text)])]
        return shares

    def decode(self, ids: Iterable[int]) -> str:
        return "".join(self.render(ids))

    def to_json(self) -> dict[str, Any]:
        parts = {"options": self.options, "prose": self.prose}
        return {"entries": self.entries, "counts": self.counts, **msgspec.to_builtins(parts)}
