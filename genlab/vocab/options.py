"""The choices that make a vocabulary. docs/vocabulary.md describes each."""

from dataclasses import dataclass
from typing import Literal

from genlab.errors import GenlabError

BYTES = 256  # every subword vocabulary starts from these, so that it can spell anything


@dataclass(frozen=True, kw_only=True)
class VocabOptions:
    kind: Literal["word", "subword", "char"] = "word"
    size: int | None = None  # the most entries, UNK included
    min_count: int = 1  # rarer tokens become UNK
    order: Literal["frequency", "alphabetical"] = "frequency"
    keep_case: bool = False
    hyphens: Literal["split", "drop", "keep"] = "split"
    keep_paragraphs: bool = False
    no_unk: bool = False  # an unknown token is an error
    vocab_from: Literal["all", "train"] = "all"

    def __post_init__(self) -> None:
        if self.size is not None and self.size < 1:
            raise GenlabError("The size must be at least 1.")
        if self.min_count < 1:
            raise GenlabError("The minimum count must be at least 1.")
        if self.kind == "subword" and self.size is not None and self.size < BYTES:
            raise GenlabError(f"Subwords need a size of at least {BYTES}: an entry for each byte.")
        if self.no_unk and (self.size or self.min_count > 1 or self.vocab_from == "train"):
            raise GenlabError(
                "A vocabulary with no UNK entry cannot have a size or a minimum count, or count "
                "the training part only: the words that those cut need UNK."
            )

    @property
    def splitting(self) -> "VocabOptions":
        """Only the options that decide the stream of words. Comparable runs share them."""
        return VocabOptions(
            keep_case=self.keep_case, hyphens=self.hyphens, keep_paragraphs=self.keep_paragraphs
        )
