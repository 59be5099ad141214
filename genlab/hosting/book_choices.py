"""The choices about the book: how its files are read, and how its vocabulary is made."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from genlab.hosting.choices import Choice, Choices
from genlab.vocab import VocabOptions
from genlab.vocab.options import BYTES

CLEAN = Choice("clean", bool, True)
READING: dict[str, Choice[Any]] = {"clean": CLEAN}  # by the keyword that `read_book` takes

PER_BOOK = "vocabulary."  # choices named so are reset when another book replaces this one
KIND = Choice("vocabulary.kind", Literal["word", "subword", "char"], "word")
MIN_COUNT = Choice("vocabulary.min_count", Annotated[int, Meta(ge=1)], 1)
ORDER = Choice("vocabulary.order", Literal["frequency", "alphabetical"], "frequency")
KEEP_CASE = Choice("vocabulary.keep_case", bool, False)
HYPHENS = Choice("vocabulary.hyphens", Literal["split", "drop", "keep"], "split")
KEEP_PARAGRAPHS = Choice("vocabulary.keep_paragraphs", bool, False)
NO_UNK = Choice("vocabulary.no_unk", bool, False)
VOCAB_FROM = Choice("vocabulary.vocab_from", Literal["all", "train"], "all")
VOCABULARY: dict[str, Choice[Any]] = {  # by the field of `VocabOptions`
    "kind": KIND,
    "min_count": MIN_COUNT,
    "order": ORDER,
    "keep_case": KEEP_CASE,
    "hyphens": HYPHENS,
    "keep_paragraphs": KEEP_PARAGRAPHS,
    "no_unk": NO_UNK,
    "vocab_from": VOCAB_FROM,
}


def smallest_size(kind: str) -> int:
    return BYTES if kind == "subword" else 1


def size_choice(kind: str) -> Choice[int | None]:
    """Each kind of entry has a size of its own: 50 suits characters, and is too few subwords."""
    valid = Annotated[int, Meta(ge=smallest_size(kind))]
    return Choice(f"vocabulary.size.{kind}", valid, None)


def reading_options(choices: Choices) -> dict[str, Any]:
    return {keyword: choices.get(choice) for keyword, choice in READING.items()}


def vocab_options(choices: Choices) -> VocabOptions:
    """Choices that cannot go together are settled here, and stay saved as they were made."""
    fields = {field: choices.get(choice) for field, choice in VOCABULARY.items()}
    fields["size"] = choices.get(size_choice(fields["kind"]))
    if fields["kind"] == "subword":
        fields["no_unk"] = False  # subwords never have UNK
    if fields["no_unk"]:  # nothing may be cut, since no entry could stand for it
        fields |= {"size": None, "min_count": 1, "vocab_from": "all"}
    return VocabOptions(**fields)
