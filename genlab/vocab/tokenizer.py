"""Spelling a word in tokens: as itself, in characters, or in subwords (subwords.py).

All three spell the same stream of words. Characters and subwords put a space in front, to mark
where a word begins. So 'French,' is ' ' 'f' 'r' 'e' 'n' 'c' 'h' ' ' ',' or ' fr' 'en' 'ch' ' ,'.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate

import numpy as np

from genlab.vocab.book import SplitText
from genlab.vocab.options import VocabOptions
from genlab.vocab.scripts import BREAK, UNK
from genlab.vocab.split import written_tokens


class WordTokenizer:
    """Each word is one token."""

    def __init__(self, options: VocabOptions) -> None:
        self.options = options
        self.whole = options.whole_words

    def is_special(self, entry: str) -> bool:
        """Whether an entry has a fixed place in the vocabulary, whatever its count."""
        return entry in self.options.markers or (entry == UNK and not self.options.no_unk)

    def candidates(self, counts: Counter[str]) -> list[str]:
        """The tokens that may become entries."""
        return [token for token, times in counts.items() if times >= self.options.min_count]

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
        return into_words(tokens, self.whole)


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


def learn_tokenizer(book: SplitText, options: VocabOptions) -> WordTokenizer:
    if options.kind == "word":
        return WordTokenizer(options)
    if options.kind == "char":
        is_exact = options.keep_case and options.keep_lines
        return ExactTokenizer(options) if is_exact else CharTokenizer(options)
    from genlab.vocab.subwords import learn_subwords  # only subwords need the tokenizers library

    return learn_subwords(book, options)


def into_words(pieces: Iterable[str], whole: set[str]) -> Iterator[list[str]]:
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
