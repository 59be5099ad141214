"""The choices that make a vocabulary. docs/vocabulary.md describes each."""

from dataclasses import dataclass
from typing import Literal

from genlab.common import limits
from genlab.common.errors import GenlabError
from genlab.common.options import option
from genlab.vocab.scripts import BREAK, UNK

EntryKind = Literal["word", "subword", "char"]
KIND_NAMES: dict[EntryKind, str] = {"word": "words", "subword": "subwords", "char": "characters"}
BYTES = 256  # every subword vocabulary starts from these, so that it can spell anything


@dataclass(frozen=True, kw_only=True)
class VocabOptions:
    """The command's flags, the API's keywords and the page's saved choices follow from these."""

    kind: EntryKind = option("word", "what an entry is (word; for a list, char)")
    size: int | None = option(None, "at most N entries, markers and UNK included")
    min_count: int = option(1, "rarer tokens become UNK")
    order: Literal["frequency", "alphabetical"] = option("frequency", "of the entries")
    ties: Literal["alphabetical", "first"] = option(
        "alphabetical", "the order of equal counts; first is by first appearance"
    )
    no_unk: bool = option(False, "make an unknown word an error")
    vocab_from: Literal["all", "train"] = option("all", "which part of the text to count")

    keep_case: bool = option(False, "do not lowercase")
    hyphens: Literal["split", "drop", "keep"] = option("split", "a token, a space, or in the word")
    keep_paragraphs: bool = option(False, "make a paragraph break a token")
    keep_lines: bool = option(False, "make a line break a token")
    is_list: bool = option(False, "one item to a line", keyword="list")
    markers: tuple[str, ...] = option((), "keep TEXT whole; may be repeated", keyword="marker")

    def __post_init__(self) -> None:
        if self.is_list and not self.keep_lines:
            raise GenlabError("A list must keep its lines.")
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
        self._check_markers()

    def _check_markers(self) -> None:
        if len(self.markers) > limits.MARKERS:
            raise GenlabError(f"There can be at most {limits.MARKERS} markers.")
        for marker in self.markers:
            if not 1 <= len(marker) <= limits.TOKEN_CHARACTERS:
                most = limits.TOKEN_CHARACTERS
                raise GenlabError(
                    f"A marker must have from 1 to {most} characters, not all spaces."
                )
            if marker == UNK:
                raise GenlabError(f"{UNK} cannot be a marker: it stands for unknown words.")
            if self.kind != "word" and marker.isalnum():
                raise GenlabError(
                    f"Among subwords or characters, the marker {marker} could be part of a word. "
                    f"Give it a mark, as in <{marker}>."
                )
        fewest = len(self.markers) + (BYTES if self.kind == "subword" else 1)
        if self.size is not None and self.size < fewest:
            raise GenlabError(f"With these markers, the size must be at least {fewest}.")

    @property
    def whole_words(self) -> set[str]:
        """The words that are one token in any vocabulary: markers and kept line breaks."""
        return {*self.markers, BREAK} if self.keep_lines else set(self.markers)

    @property
    def splitting(self) -> "VocabOptions":
        """Only the options that decide the stream of words. Comparable runs share them."""
        return VocabOptions(
            keep_case=self.keep_case,
            hyphens=self.hyphens,
            keep_paragraphs=self.keep_paragraphs,
            keep_lines=self.keep_lines,
            is_list=self.is_list,
            markers=self.markers,
        )
