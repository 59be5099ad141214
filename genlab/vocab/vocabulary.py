"""The vocabulary: count the tokens, sort them, append UNK, and number them.

At its plainest, that is:

    counts = Counter(tokens)
    entries = [token for token, _ in counts.most_common()] + ["<UNK>"]
    token_to_index = {token: index for index, token in enumerate(entries)}
    index_to_token = dict(enumerate(entries))

The rest of this file adds the options, and encodes and decodes with those two dictionaries.
"""

import reprlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, groupby
from typing import Any

import msgspec
import numpy as np

from genlab.common.arguments import checked
from genlab.common.errors import GenlabError
from genlab.vocab.contractions import ContractionIndexes, index_contractions
from genlab.vocab.detokenize import Prose, Sentences
from genlab.vocab.options import VocabOptions
from genlab.vocab.scripts import BREAK, UNK
from genlab.vocab.split import SplitText, as_word, split_typed
from genlab.vocab.subwords import (
    Merges,
    SubwordTokenizer,
    WordTokenizer,
    learn_merges,
    make_tokenizer,
    spelling_keys,
    whole_words,
)

DEFAULT_SUBWORD_SIZE = 2_000
MERGE_SAMPLE = 1_000_000  # subwords are learned from at most about this many words


def by_count(counts: Counter[str], options: VocabOptions) -> list[str]:
    """The tokens, commonest first. Sorting is stable, so ties keep the order that they had."""
    tokens = sorted(counts) if options.ties == "alphabetical" else list(counts)
    return sorted(tokens, key=counts.__getitem__, reverse=True)


def sorted_entries(counts: Counter[str], options: VocabOptions) -> list[str]:
    """The tokens, commonest first, cut to size, and then any markers and UNK."""
    last = [*options.markers] if options.no_unk else [*options.markers, UNK]
    entries = [token for token in by_count(counts, options) if counts[token] >= options.min_count]
    entries = [token for token in entries if token not in last]
    if options.size is not None:
        entries = entries[: options.size - len(last)]
    if options.order == "alphabetical":
        entries.sort()
    return entries + last


def build_vocabulary(book: SplitText, options: VocabOptions) -> "Vocabulary":
    """Count the book's tokens, and build a vocabulary from the counts."""
    merges = _learn_subwords(book, options) if options.kind == "subword" else []
    tokenizer = make_tokenizer(options, merges)
    counted, stop = _part_to_count(book, options)
    counts = tokenizer.count(counted, 0, stop)
    if isinstance(tokenizer, SubwordTokenizer):
        entries = _subword_entries(counts, tokenizer, options)
    else:
        entries = sorted_entries(counts, options)
        # UNK's count is that of all the tokens that were cut.
        counts[UNK] = counts.total() - sum(counts[token] for token in entries)
    return Vocabulary(entries, [counts[token] for token in entries], options, tokenizer, book)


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


class Vocabulary:
    """A numbered list of words, subwords or characters. Its `tokenizer` says which.

    Built from 'The cat saw the dog.', the entries are ['the', '.', 'cat', 'dog', 'saw', '<UNK>'].
    `encode('The bird saw.')` is [0, 5, 4, 1], and `decode` of that is 'The <UNK> saw.'
    """

    def __init__(
        self,
        entries: list[str],
        counts: list[int],
        options: VocabOptions,
        tokenizer: WordTokenizer,
        prose: Prose | SplitText,
    ) -> None:
        self.entries = entries
        self.counts = counts  # of each entry, in the part of the text that was counted
        self.options = options
        self.tokenizer = tokenizer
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
        """The rules for spaces and capitals. They are learned from the text when first needed."""
        return self._prose if isinstance(self._prose, Prose) else self._prose.prose

    @cached_property
    def sentences(self) -> Sentences:
        return Sentences(self.prose)

    @cached_property
    def contractions(self) -> ContractionIndexes | None:
        """Subwords and characters can spell any ending, so only words have these."""
        learned = self.prose.contractions
        if not learned or self.options.kind != "word":
            return None
        return index_contractions(learned, self.entries)

    # Text -> indexes

    @checked
    def encode(self, text: str) -> list[int]:
        return [self.index(token) for token in self.tokenize(text)]

    def index(self, token: str) -> int:
        index = self.token_to_index.get(token, self.unk)
        if index is None:
            raise UnknownTokenError(token)
        return index

    def tokenize(self, text: str) -> list[str]:
        """Split a text into words, and spell each as itself, as subwords or as characters."""
        tokens = self.spell(self.split(text))
        # Among characters, the space that begins the next word is a token already.
        if self.options.kind == "char" and text.endswith(" ") and tokens[-1:] not in ([], [BREAK]):
            tokens.append(" ")
        return tokens

    def split(self, text: str) -> list[str]:
        """The word tokens of a typed text, with its quotation marks turned into the book's."""
        written = split_typed(text, self.options)
        words = [as_word(form, self.options, self.prose.casing) for form in written]
        for position, mark in self.prose.in_own_quotes(written).items():
            words[position] = mark
        return words

    def spell(self, words: Sequence[str]) -> list[str]:
        """The tokens that make up these words, the first of which opens a line."""
        tokens: list[str] = []
        for word in words:
            opens_line = self.options.keep_lines and tokens[-1:] in ([], [BREAK])
            tokens += self.tokenizer.spell(word, opens_line)
        return tokens

    def encode_book(self, book: SplitText) -> tuple[np.ndarray, int]:
        """The indexes of a whole book, and where among them its held-out part begins."""
        spellings = self.tokenizer.spell_book(book, 0, len(book))
        ids_of = {key: [self.index(token) for token in tokens] for key, tokens in spellings}

        def encode_part(start: int, stop: int) -> np.ndarray:
            ids = chain.from_iterable(ids_of[key] for key in spelling_keys(book, start, stop))
            return np.fromiter(ids, np.int32)

        training, held_out = encode_part(0, book.cut), encode_part(book.cut, len(book))
        return np.concatenate([training, held_out]), len(training)

    def count_tokens(self, book: SplitText, start: int, stop: int) -> Counter[str]:
        """How often each token occurs in a part of the book, whether or not it has an entry."""
        return self.tokenizer.count(book, start, stop)

    # Indexes -> text

    def decode(self, ids: Iterable[int]) -> str:
        return "".join(self.render(ids))

    def render(self, ids: Iterable[int]) -> list[str]:
        """For each index, its span of the decoded text."""
        groups = list(self.group(check_indexes(ids, len(self))))
        words = [word for group in groups if (word := "".join(group))]
        written = iter(self.prose.write(words, self.options))
        spans = []
        for group in groups:
            spans += divide_word(next(written) if any(group) else "", group)
        return spans

    def group(self, ids: Sequence[int]) -> Iterator[list[str]]:
        """Group the tokens by word, as their letters: [['fr', 'ench'], ['toast']]."""
        return self.tokenizer.group(self.index_to_token[index] for index in ids)

    def words(self, ids: Sequence[int]) -> list[str]:
        if self.options.kind == "word":  # the same result, and each draw's rules ask for it
            return [self.entries[index] for index in ids]
        return ["".join(group) for group in self.group(ids)]

    def shareable(self) -> tuple["Vocabulary", list[int]]:
        """The vocabulary for an export, and for each of its indexes the index that it has here.

        Tied entries are in alphabetical order, because by first appearance the rarest ones read
        like the text. The rules for decoding name no word that is not an entry.
        """

        def tie(index: int) -> tuple[int, int]:
            is_special = self.tokenizer.is_special(self.entries[index])
            return self.counts[index], index if is_special else -1

        old: list[int] = []
        for _, tied in groupby(range(len(self)), key=tie):
            old += sorted(tied, key=self.entries.__getitem__)
        entries, counts = [self.entries[i] for i in old], [self.counts[i] for i in old]
        options = replace(self.options, ties="alphabetical")
        prose = self.prose.only_about({entry.lstrip(" ") for entry in entries})
        return Vocabulary(entries, counts, options, self.tokenizer, prose), old

    def to_json(self) -> dict[str, Any]:
        saved: dict[str, Any] = {"entries": self.entries, "counts": self.counts}
        saved |= msgspec.to_builtins({"options": self.options, "prose": self.prose})
        if isinstance(self.tokenizer, SubwordTokenizer):
            saved["merges"] = self.tokenizer.merges
        return saved


def divide_word(written: str, pieces: list[str]) -> list[str]:
    """' French', ['fr', 'ench'] -> [' Fr', 'ench']"""
    spans, start = [], 0
    stop = 1 if written.startswith(" ") else 0
    for piece in pieces[:-1]:
        stop += len(piece)
        spans.append(written[start:stop])
        start = stop
    return [*spans, written[start:]]


def _subword_entries(
    counts: Counter[str], tokenizer: SubwordTokenizer, options: VocabOptions
) -> list[str]:
    """The entries for subwords: every piece, since a new word may need any, and no UNK."""
    counts.update(dict.fromkeys(tokenizer.bytes_of, 0))
    entries = [piece for piece in by_count(counts, options) if piece not in options.markers]
    return [*(sorted(entries) if options.order == "alphabetical" else entries), *options.markers]


def _part_to_count(book: SplitText, options: VocabOptions) -> tuple[SplitText, int]:
    """The book to count, and the position at which counting stops."""
    if options.vocab_from == "all":
        return book, len(book)
    training = book.for_training()
    return training, training.cut


def subword_sample(book: SplitText, options: VocabOptions) -> list[str]:
    """The running words from which subwords are learned."""
    book, stop = _part_to_count(book, options)
    whole = whole_words(options)
    sample = (book.words[i] for i in book.stream[: stop : 1 + stop // MERGE_SAMPLE].tolist())
    return [word for word in sample if word not in whole]


def _learn_subwords(book: SplitText, options: VocabOptions) -> Merges:
    # The trainer reserves memory for the whole size, so a huge one is capped.
    size = min(options.size or DEFAULT_SUBWORD_SIZE, MERGE_SAMPLE) - len(options.markers)
    return learn_merges(subword_sample(book, options), size, options.min_count)


@dataclass(frozen=True)
class _Saved:
    """What `Vocabulary.to_json` writes."""

    entries: list[str]
    counts: list[int]
    options: VocabOptions
    prose: Prose
    merges: Merges = field(default_factory=list)


def vocabulary_from_json(value: Any) -> Vocabulary:
    saved = msgspec.convert(value, _Saved)
    tokenizer = make_tokenizer(saved.options, saved.merges)
    return Vocabulary(saved.entries, saved.counts, saved.options, tokenizer, saved.prose)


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
        if isinstance(index, bool) or not isinstance(index, int):
            raise GenlabError(f"ids must be whole numbers, not {reprlib.repr(index)}.")
        if not 0 <= index < size:
            raise GenlabError(f"There is no index {index}: they run from 0 to {size - 1}.")
    return indexes
