"""Subwords by byte-pair encoding: 'french' may be ' fr' 'en' 'ch'."""

import codecs
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import tokenizers
from tokenizers import models, pre_tokenizers, trainers

from genlab.vocab.book import SplitText
from genlab.vocab.options import BYTES, VocabOptions
from genlab.vocab.tokenizer import WordTokenizer, into_words

Merges = list[tuple[str, str]]
DEFAULT_SUBWORD_SIZE = 2_000
MERGE_SAMPLE = 1_000_000  # subwords are learned from at most about this many words
ALPHABET = [chr(byte) for byte in range(BYTES)]  # BPE sees each byte as one Latin-1 letter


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

    def candidates(self, counts: Counter[str]) -> list[str]:
        return list({**counts, **self.bytes_of})  # a new word may need any piece, however rare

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
        return into_words(pieces, self.whole)


def learn_subwords(book: SplitText, options: VocabOptions) -> SubwordTokenizer:
    # The trainer reserves memory for the whole size, so a huge one is capped.
    size = min(options.size or DEFAULT_SUBWORD_SIZE, MERGE_SAMPLE) - len(options.markers)
    merges = learn_merges(subword_sample(book, options), size, options.min_count)
    return SubwordTokenizer(options, merges)


def subword_sample(book: SplitText, options: VocabOptions) -> list[str]:
    """The running words from which subwords are learned."""
    book, stop = book.part_to_count(options)
    whole = options.whole_words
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


def as_bytes(word: str) -> str:
    return f" {word}".encode().decode("latin-1")


def readable(piece: str) -> str:
    """A piece that holds only part of a letter is shown escaped, like '\\xc3'."""
    return piece.encode("latin-1").decode(errors="backslashreplace")
