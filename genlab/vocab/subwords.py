"""Spelling a word in tokens: as itself, in characters, or in subwords by byte-pair encoding.

All three spell the same stream of words. Characters and subwords put a space in front, to mark
where a word begins. So 'French,' is ' ' 'f' 'r' 'e' 'n' 'c' 'h' ' ' ',' or ' fr' 'en' 'ch' ' ,'.
"""

import codecs
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import tokenizers
from tokenizers import models, pre_tokenizers, trainers

from genlab.vocab.options import BYTES, VocabOptions
from genlab.vocab.scripts import BREAK, UNK
from genlab.vocab.split import SplitText

Merges = list[tuple[str, str]]
ALPHABET = [chr(byte) for byte in range(BYTES)]  # BPE sees each byte as one Latin-1 letter


class WordTokenizer:
    """Each word is one token."""

    def __init__(self, options: VocabOptions) -> None:
        self.whole = whole_words(options)
        self.markers = options.markers

    def is_special(self, entry: str) -> bool:
        """Whether an entry has a fixed place in the vocabulary, whatever its count."""
        return entry == UNK or entry in self.markers

    def spell(self, word: str, opens_line: bool = False) -> list[str]:
        return [word]

    def group(self, tokens: Iterable[str]) -> Iterator[list[str]]:
        """For each word that `tokens` spell, the letters that each of its tokens gives."""
        return ([token] for token in tokens)

    def spell_book(self, book: SplitText, start: int, stop: int) -> Iterator[tuple[int, list[str]]]:
        """Each distinct word of a part of a book, spelled once, with its `spelling_keys` key."""
        for key in np.flatnonzero(np.bincount(spelling_keys(book, start, stop))).tolist():
            word, opens_line = divmod(key, 2)
            yield key, self.spell(book.words[word], bool(opens_line))

    def count(self, book: SplitText, start: int, stop: int) -> Counter[str]:
        """How often each token occurs in a part of a book, in order of first appearance."""
        key_counts = np.bincount(spelling_keys(book, start, stop)).tolist()
        counts: Counter[str] = Counter()
        for key, tokens in self.spell_book(book, start, stop):
            for token in tokens:
                counts[token] += key_counts[key]
        return counts


class CharTokenizer(WordTokenizer):
    def spell(self, word: str, opens_line: bool = False) -> list[str]:
        if word in self.whole:
            return [word]
        letters = [word] if word == UNK else list(word)
        return letters if opens_line else [" ", *letters]

    def group(self, tokens: Iterable[str]) -> Iterator[list[str]]:
        return _into_words(tokens, self.whole)


class SubwordTokenizer(WordTokenizer):
    """Byte-pair encoding. Every byte has an entry, so any text encodes and there is no UNK."""

    def __init__(self, options: VocabOptions, merges: Merges) -> None:
        super().__init__(options)
        self.merges = merges
        pieces = dict.fromkeys(ALPHABET + [left + right for left, right in merges])
        self._bpe = models.BPE({piece: number for number, piece in enumerate(pieces)}, merges)
        self.bytes_of = {readable(piece): piece.encode("latin-1") for piece in pieces}

    def is_special(self, entry: str) -> bool:
        return entry in self.markers or entry not in self.bytes_of

    def spell(self, word: str, opens_line: bool = False) -> list[str]:
        if word in self.whole:
            return [word]
        return [readable(piece.value) for piece in self._bpe.tokenize(as_bytes(word))]

    def group(self, tokens: Iterable[str]) -> Iterator[list[str]]:
        decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        pieces = (
            token if token in self.whole else decoder.decode(self.bytes_of.get(token, b""))
            for token in tokens
        )
        return _into_words(pieces, self.whole)


def make_tokenizer(options: VocabOptions, merges: Merges) -> WordTokenizer:
    if options.kind == "subword":
        return SubwordTokenizer(options, merges)
    return CharTokenizer(options) if options.kind == "char" else WordTokenizer(options)


def whole_words(options: VocabOptions) -> set[str]:
    """The words that are one token in every kind of vocabulary: markers and kept line breaks."""
    return {*options.markers, BREAK} if options.keep_lines else set(options.markers)


def spelling_keys(book: SplitText, start: int, stop: int) -> np.ndarray:
    """A key for each token's spelling. A word has two, as it may differ where it opens a line."""
    return 2 * book.stream[start:stop] + book.opens_line[start:stop]


def learn_merges(words: Sequence[str], size: int, min_count: int) -> Merges:
    """Join the commonest pair of neighbouring pieces, again and again, up to `size` entries."""
    tokenizer = tokenizers.Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.Split(" ", "merged_with_next")
    trainer = trainers.BpeTrainer(
        vocab_size=size, min_frequency=min_count, initial_alphabet=ALPHABET, show_progress=False
    )
    lines = (" ".join(words[i : i + 1_000]) for i in range(0, len(words), 1_000))  # twice as fast
    tokenizer.train_from_iterator(map(as_bytes, lines), trainer)
    return [(left, right) for left, right in json.loads(tokenizer.to_str())["model"]["merges"]]


def _into_words(pieces: Iterable[str], whole: set[str]) -> Iterator[list[str]]:
    """[' fr', 'ench', ' ,'] -> ['fr', 'ench'], [',']"""
    word: list[str] = []
    for piece in pieces:
        if word and (" " in piece or piece in whole):
            yield word
            word = []
        if piece in whole:
            yield [piece]
        else:
            word.append(piece.replace(" ", ""))
    if word:
        yield word


def as_bytes(word: str) -> str:
    return f" {word}".encode().decode("latin-1")


def readable(piece: str) -> str:
    """A piece that holds only part of a letter is shown escaped, like '\\xc3'."""
    return piece.encode("latin-1").decode(errors="backslashreplace")


class Stage(NamedTuple):
    merge: int  # the number of the one that made it, from 1; 0 is the single bytes
    pieces: list[str]


class MergeHistory:
    """Byte-pair encoding one merge at a time, for showing how subwords are learned."""

    def __init__(self, merges: Merges, words: Counter[str]) -> None:
        """`words` are those that the merges were learned from."""
        self.merges = merges
        self.numbers = {pair: number for number, pair in enumerate(merges, 1)}
        self.words = {as_bytes(word): times for word, times in words.items()}

    def pair(self, number: int) -> tuple[str, str]:
        left, right = self.merges[number - 1]
        return readable(left), readable(right)

    def joined(self, number: int) -> str:
        return readable("".join(self.merges[number - 1]))

    def count(self, number: int) -> int:
        """How often a merge's two pieces stood side by side, just before it joined them."""
        pair = self.merges[number - 1]
        return sum(
            times * list(pairwise(self._stages(word, number - 1)[-1].pieces)).count(pair)
            for word, times in self.words.items()
            if "".join(pair) in word
        )

    def stages(self, word: str, merges: int) -> list[Stage]:
        """'low' -> (0, [' ', 'l', 'o', 'w']), (12, [' ', 'l', 'ow']), (40, [' l', 'ow']), ..."""
        return [
            Stage(number, [readable(piece) for piece in pieces])
            for number, pieces in self._stages(as_bytes(word), merges)
        ]

    def _stages(self, letters: str, merges: int) -> list[Stage]:
        """A word's pieces after each merge.

        The pair that was learned first is always joined first.
        """
        stages = [Stage(0, list(letters))]
        while True:
            pieces = stages[-1].pieces
            numbers = [self.numbers[pair] for pair in pairwise(pieces) if pair in self.numbers]
            if not numbers or min(numbers) > merges:
                return stages
            stages.append(Stage(min(numbers), _join(pieces, self.merges[min(numbers) - 1])))


def _join(pieces: list[str], pair: tuple[str, str]) -> list[str]:
    joined: list[str] = []
    for piece in pieces:
        if joined and (joined[-1], piece) == pair:
            joined[-1] += piece
        else:
            joined.append(piece)
    return joined
