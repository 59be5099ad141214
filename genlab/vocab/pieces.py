"""Vocabularies whose entries are smaller than words: characters, and subwords.

Both spell the same stream of words as a word vocabulary, each with a space in front to mark
where it begins. So 'French,' is ' f' 'r' 'e' 'n' 'c' 'h' ' ' ',' or, say, ' fr' 'en' 'ch' ' ,'.
"""

import codecs
import json
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

from tokenizers import Tokenizer, models, pre_tokenizers, trainers

from genlab.vocab.options import BYTES, VocabOptions
from genlab.vocab.prose import Prose
from genlab.vocab.splitting import SplitText
from genlab.vocab.vocabulary import Vocabulary

Merges = list[tuple[str, str]]
ALPHABET = [chr(byte) for byte in range(BYTES)]  # BPE sees each byte as one Latin-1 letter


def _into_words(pieces: Iterable[str]) -> Iterator[list[str]]:
    """[' fr', 'ench', ' ,'] -> ['fr', 'ench'], [',']"""
    word: list[str] = []
    for piece in pieces:
        if word and " " in piece:
            yield word
            word = []
        word.append(piece.replace(" ", ""))
    if word:
        yield word


class CharVocabulary(Vocabulary):
    def spell(self, word: str) -> list[str]:
        return [" ", *word]

    def group(self, ids: Sequence[int]) -> Iterator[list[str]]:
        return _into_words(self.entries[index] for index in ids)


class SubwordVocabulary(Vocabulary):
    """Byte-pair encoding. Every byte has an entry, so any text encodes and there is no UNK."""

    def __init__(
        self,
        entries: list[str],
        counts: list[int],
        options: VocabOptions,
        prose: Prose | SplitText,
        merges: Merges,
    ) -> None:
        super().__init__(entries, counts, options, prose)
        self.merges = merges

    @cached_property
    def bytes_of(self) -> dict[str, bytes]:
        """Each entry's bytes. One that holds part of a letter is shown escaped, like '\\xc3'."""
        pieces = (piece.encode("latin-1") for piece in self._pieces)
        return {_readable(piece): piece for piece in pieces}

    @cached_property
    def _pieces(self) -> list[str]:
        return list(dict.fromkeys(ALPHABET + [left + right for left, right in self.merges]))

    @cached_property
    def _bpe(self) -> models.BPE:
        return models.BPE({piece: i for i, piece in enumerate(self._pieces)}, self.merges)

    def spell(self, word: str) -> list[str]:
        pieces = self._bpe.tokenize(_as_bytes(word))
        return [_readable(piece.value.encode("latin-1")) for piece in pieces]

    def group(self, ids: Sequence[int]) -> Iterator[list[str]]:
        decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        tokens = (self.entries[index] for index in ids)
        return _into_words(decoder.decode(self.bytes_of.get(token, b"")) for token in tokens)

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"merges": self.merges}


def learn_merges(words: Sequence[str], size: int, min_count: int) -> Merges:
    """Join the commonest pair of neighbouring pieces, again and again, up to `size` entries."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.Split(" ", "merged_with_next")
    trainer = trainers.BpeTrainer(
        vocab_size=size, min_frequency=min_count, initial_alphabet=ALPHABET, show_progress=False
    )
    lines = (" ".join(words[i : i + 1_000]) for i in range(0, len(words), 1_000))  # twice as fast
    tokenizer.train_from_iterator(map(_as_bytes, lines), trainer)
    return [(left, right) for left, right in json.loads(tokenizer.to_str())["model"]["merges"]]


def _as_bytes(word: str) -> str:
    return f" {word}".encode().decode("latin-1")


def _readable(piece: bytes) -> str:
    return piece.decode(errors="backslashreplace")
