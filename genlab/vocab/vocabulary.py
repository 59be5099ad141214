"""The vocabulary: count the tokens, sort them, append UNK, and number them.

'The cat saw the dog.'  ->  the 0   . 1   cat 2   dog 3   saw 4   <UNK> 5
"""

import reprlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from genlab.common.errors import ArgumentError, GenlabError
from genlab.vocab.book import SplitText
from genlab.vocab.detokenize import Prose
from genlab.vocab.marks import own_quotes
from genlab.vocab.options import VocabOptions
from genlab.vocab.scripts import BREAK, GAP, UNK
from genlab.vocab.split import as_word, replace_outside_markers, split_typed, tidy_spaces
from genlab.vocab.tokenizer import ExactTokenizer, WordTokenizer, learn_tokenizer


def build_vocabulary(book: SplitText, options: VocabOptions) -> "Vocabulary":
    """Count the book's tokens, sort them, cut the list to size, and append UNK."""
    tokenizer = learn_tokenizer(book, options)
    text, stop = book.part_to_count(options)
    counts = Counter(tokenizer.words_of(text, 0, stop))
    counts = tokenizer.count_pieces(counts)  # a word is one piece, or its subwords or characters

    # Sorting is stable, so tokens with equal counts keep the order that they come in.
    tokens = _candidates(counts, book, tokenizer)
    entries = sorted(tokens, key=lambda token: counts[token], reverse=True)

    has_unk = options.kind != "subword" and not options.no_unk
    last = [*options.markers, UNK] if has_unk else [*options.markers]
    if options.size is not None:
        entries = entries[: options.size - len(last)]
    if options.order == "alphabetical":
        entries.sort()
    entries += last
    if has_unk:  # UNK stands for all the tokens that were cut
        counts[UNK] += counts.total() - sum(counts[token] for token in entries)
    return Vocabulary(entries, [counts[token] for token in entries], options, tokenizer, book)


def _candidates(counts: Counter[str], book: SplitText, tokenizer: WordTokenizer) -> list[str]:
    """The tokens that may become entries, in alphabetical order or by first appearance."""
    tokens = [token for token in tokenizer.candidates(counts) if not tokenizer.is_special(token)]
    if tokenizer.options.ties == "alphabetical":
        return sorted(tokens)
    # Holding out rearranges a list or several files, but `book.words` keeps the text's order.
    seen = dict.fromkeys(token for token in tokenizer.spell(book.words) if token in counts)
    place = {token: number for number, token in enumerate(seen)}
    return sorted(tokens, key=lambda token: place.get(token, len(place)))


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
        self.index_to_token = dict(enumerate(entries))
        self.unk = self.token_to_index.get(UNK) if tokenizer.is_special(UNK) else None
        self._prose = prose

    def __len__(self) -> int:
        return len(self.entries)

    @property
    def prose(self) -> Prose:
        """The rules for spaces and capitals. They are learned from the text when first needed."""
        return self._prose if isinstance(self._prose, Prose) else self._prose.prose

    @property
    def is_exact(self) -> bool:
        """Whether the spaces and capitals are tokens, so that decoding has nothing to guess."""
        return isinstance(self.tokenizer, ExactTokenizer)

    @cached_property
    def quote_swaps(self) -> list[tuple[str, str]]:
        """Patterns for typed quotes and apostrophes, each with the book's mark for that place."""
        swaps = own_quotes(self.prose.uses)
        known = self.token_to_index if self.is_exact else ()
        return [(place.format(mark), own) for place, mark, own in swaps if mark not in known]

    # Text -> indexes

    def encode(self, text: str) -> list[int]:
        """Split a text into tokens, and look up each one's index."""
        if not isinstance(text, str):
            raise ArgumentError(f"text must be a string, not {reprlib.repr(text)}.")
        return [self.index(token) for token in self.tokenize(text)]

    def index(self, token: str) -> int:
        index = self.token_to_index.get(token, self.unk)
        if index is None:
            raise UnknownTokenError(token)
        return index

    def tokenize(self, text: str) -> list[str]:
        """Split a text into words, and spell each as itself, as subwords or as characters."""
        if self.is_exact:
            tidy = tidy_spaces(text, self.options)
            forms = [*self._typed(text), tidy[len(tidy.rstrip(" \t")) :]]  # and any final spaces
            return [piece for form in forms for piece in self.tokenizer.pieces(form)]
        tokens = self.spell(self.split(text))
        # Among characters, the space that begins the next word is a token already.
        if self.options.kind == "char" and text.endswith(" ") and tokens[-1:] not in ([], [BREAK]):
            tokens.append(" ")
        return tokens

    def split(self, text: str) -> list[str]:
        """The word tokens of a typed text, with its quotation marks turned into the book's."""
        return [as_word(form, self.options, self.prose.casing) for form in self._typed(text)]

    def _typed(self, text: str) -> list[str]:
        for pattern, mark in self.quote_swaps:
            text = replace_outside_markers(pattern, mark, text, self.options)
        return split_typed(text, self.options)

    def spell(self, words: Iterable[str]) -> list[str]:
        """The tokens that make up these words, the first of which opens a line."""
        return self.tokenizer.spell(words)

    def encode_book(self, book: SplitText) -> tuple[np.ndarray, int]:
        """The indexes of a whole book, and where among them its held-out part begins."""
        words = self.tokenizer.words_of(book, 0, len(book))
        pieces = self.tokenizer.pieces
        ids_of = {word: [*map(self.index, pieces(word))] for word in dict.fromkeys(words)}
        training, held_out = (
            np.fromiter(chain.from_iterable(map(ids_of.__getitem__, part)), np.int32)
            for part in (words[: book.cut], words[book.cut :])
        )
        return np.concatenate([training, held_out]), len(training)

    def count_tokens(self, book: SplitText, start: int, stop: int) -> Counter[str]:
        """How often each token occurs in a part of the book, whether or not it has an entry."""
        return self.tokenizer.count_pieces(Counter(self.tokenizer.words_of(book, start, stop)))

    # Indexes -> text

    def decode(self, ids: Iterable[int]) -> str:
        return "".join(self.render(ids))

    def render(self, ids: Iterable[int]) -> list[str]:
        """Look up each index's token, and give it back its space and its capitals."""
        tokens = [self.index_to_token[index] for index in check_indexes(ids, len(self))]
        if self.is_exact:
            return [token.replace(GAP, " ") for token in tokens]
        groups = list(self.tokenizer.group(tokens))  # one for each word: ['fr', 'ench']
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
        if self.options.kind == "word":  # a shortcut, since the rules for every draw call this
            return [self.entries[index] for index in ids]
        return ["".join(group) for group in self.group(ids)]


def divide_word(written: str, pieces: list[str]) -> list[str]:
    """' French', ['fr', 'ench'] -> [' Fr', 'ench']"""
    spans, start = [], 0
    stop = 1 if written.startswith(" ") else 0
    for piece in pieces[:-1]:
        stop += len(piece)
        spans.append(written[start:stop])
        start = stop
    return [*spans, written[start:]]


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
