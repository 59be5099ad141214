"""Spelling a word in tokens: as itself, in characters, or in subwords by byte-pair encoding.

All three spell the same stream of words. Characters and subwords put a space in front, to mark
where a word begins. So 'French,' is ' ' 'f' 'r' 'e' 'n' 'c' 'h' ' ' ',' or ' fr' 'en' 'ch' ' ,'.
"""

import codecs
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

import numpy as np
import tokenizers
from tokenizers import models, pre_tokenizers, trainers

from genlab.vocab.book import SplitText
from genlab.vocab.options import BYTES, VocabOptions
from genlab.vocab.scripts import BREAK, UNK
from genlab.vocab.split import written_tokens

Merges = list[tuple[str, str]]
DEFAULT_SUBWORD_SIZE = 2_000
MERGE_SAMPLE = 1_000_000  # subwords are learned from at most about this many words
ALPHABET = [chr(byte) for byte in range(BYTES)]  # BPE sees each byte as one Latin-1 letter


class WordTokenizer:
    """Each word is one token."""

    def __init__(self, options: VocabOptions) -> None:
        self.options = options
        self.whole = whole_words(options)

    def is_special(self, entry: str) -> bool:
        """Whether an entry has a fixed place in the vocabulary, whatever its count."""
        return entry in self.options.markers or (entry == UNK and not self.options.no_unk)

    def words_of(self, book: SplitText, start: int, stop: int) -> list[str]:
        """A part of a book, word by word, in the form that `pieces` takes."""
        return book.tokens(start, stop)

    def pieces(self, word: str) -> list[str]:
        return [word]

    def spell(self, words: Iterable[str]) -> list[str]:
        """The tokens that make up these words, the first of which opens a line."""
        return [piece for word in words for piece in self.pieces(word)]

    def count_pieces(self, words: Counter[str]) -> Counter[str]:
        """From the counts of words, the counts of their tokens."""
        counts: Counter[str] = Counter()
        for word, times in words.items():
            for piece in self.pieces(word):
                counts[piece] += times
        return counts

    def group(self, tokens: Iterable[str]) -> Iterator[list[str]]:
        """For each word that `tokens` spell, the letters that each of its tokens gives."""
        return ([token] for token in tokens)


class CharTokenizer(WordTokenizer):
    """Characters. A space goes before each word and mark, but not before the first of a line."""

    def words_of(self, book: SplitText, start: int, stop: int) -> list[str]:
        spaced = np.array([self._spaced(word) for word in book.words] + book.words, object)
        return spaced[(book.stream + len(book.words) * book.opens_line)[start:stop]].tolist()

    def pieces(self, word: str) -> list[str]:
        letters = word.lstrip(" \t")
        if letters in self.whole or letters == UNK:
            return [*word.removesuffix(letters), letters]
        return list(word)

    def spell(self, words: Iterable[str]) -> list[str]:
        tokens: list[str] = []
        for word in words:
            opens_line = self.options.keep_lines and tokens[-1:] in ([], [BREAK])
            tokens += self.pieces(word if opens_line else self._spaced(word))
        return tokens

    def _spaced(self, word: str) -> str:
        return word if word in self.whole else " " + word

    def group(self, tokens: Iterable[str]) -> Iterator[list[str]]:
        return _into_words(tokens, self.whole)


class ExactTokenizer(CharTokenizer):
    """Characters with capitals and lines kept. The spaces are the text's own, so none is lost."""

    def words_of(self, book: SplitText, start: int, stop: int) -> list[str]:
        return book.written(start, stop)

    def group(self, tokens: Iterable[str]) -> Iterator[list[str]]:
        tokens = list(tokens)
        word_ends = set(accumulate(map(len, written_tokens("".join(tokens), self.options))))
        word = []
        for token, end in zip(tokens, accumulate(map(len, tokens)), strict=True):
            word.append(token.strip(" \t"))
            if end in word_ends:
                yield word
                word = []
        if word:
            yield word


class SubwordTokenizer(WordTokenizer):
    """Byte-pair encoding. Every byte has an entry, so any text encodes and there is no UNK."""

    def __init__(self, options: VocabOptions, merges: Merges) -> None:
        super().__init__(options)
        self.merges = merges
        pieces = dict.fromkeys(ALPHABET + [left + right for left, right in merges])
        self._bpe = models.BPE({piece: number for number, piece in enumerate(pieces)}, merges)
        self.bytes_of = {readable(piece): piece.encode("latin-1") for piece in pieces}

    def is_special(self, entry: str) -> bool:
        return entry in self.options.markers or entry not in self.bytes_of

    def pieces(self, word: str) -> list[str]:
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


def learn_tokenizer(book: SplitText, options: VocabOptions) -> WordTokenizer:
    merges: Merges = []
    if options.kind == "subword":
        # The trainer reserves memory for the whole size, so a huge one is capped.
        size = min(options.size or DEFAULT_SUBWORD_SIZE, MERGE_SAMPLE) - len(options.markers)
        merges = learn_merges(subword_sample(book, options), size, options.min_count)
    return make_tokenizer(options, merges, exact=options.keep_case and options.keep_lines)


def make_tokenizer(options: VocabOptions, merges: Merges, *, exact: bool) -> WordTokenizer:
    if options.kind == "subword":
        return SubwordTokenizer(options, merges)
    if options.kind == "char":
        return ExactTokenizer(options) if exact else CharTokenizer(options)
    return WordTokenizer(options)


def whole_words(options: VocabOptions) -> set[str]:
    """The words that are one token in every kind of vocabulary: markers and kept line breaks."""
    return {*options.markers, BREAK} if options.keep_lines else set(options.markers)


def subword_sample(book: SplitText, options: VocabOptions) -> list[str]:
    """The running words from which subwords are learned."""
    book, stop = book.part_to_count(options)
    whole = whole_words(options)
    sample = (book.words[i] for i in book.stream[: stop : 1 + stop // MERGE_SAMPLE].tolist())
    return [word for word in sample if word not in whole]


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
