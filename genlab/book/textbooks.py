"""Textbooks' own vocabularies: the options that give them, and the figures that the books print."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from genlab.model.config import ModelConfig
from genlab.training.config import PRESETS, PresetName
from genlab.vocab import SplitText, VocabOptions, Vocabulary

RASCHKA = "Build a Large Language Model (From Scratch)"
LIU = "Learn Generative AI with PyTorch"
TEA = "Hello, do you like tea? <|endoftext|> In the sunlit terraces of the palace."


def _tokens(book: SplitText, vocabulary: Vocabulary) -> str:
    return f"{len(book):,}"


def _unique_tokens(book: SplitText, vocabulary: Vocabulary) -> str:
    return f"{len(vocabulary.count_tokens(book, 0, len(book))):,}"


def _entries(book: SplitText, vocabulary: Vocabulary) -> str:
    return f"{len(vocabulary):,}"


def _first_entries(book: SplitText, vocabulary: Vocabulary) -> str:
    return " ".join(vocabulary.entries[:3])


def _tea(book: SplitText, vocabulary: Vocabulary) -> str:
    return " ".join(map(str, vocabulary.encode(TEA)))


def _parameters(book: SplitText, vocabulary: Vocabulary) -> str:
    model = ModelConfig(vocab_size=len(vocabulary), **PRESETS["textbook"])
    return f"{(model.parameters - model.vocab_size * model.width) / 1e6:.2f}M"


class Figure(NamedTuple):
    name: str
    printed: str
    measure: Callable[[SplitText, Vocabulary], str]


@dataclass(frozen=True, kw_only=True)
class Section:
    book: str
    text: str  # that the book uses
    options: VocabOptions
    preset: PresetName | None = None
    figures: list[Figure]
    note: str = ""


SECTIONS = {
    "Raschka, section 2.3": Section(
        book=RASCHKA,
        text="Edith Wharton's The Verdict, as the book's the-verdict.txt",
        options=VocabOptions(keep_case=True, hyphens="keep", order="alphabetical", no_unk=True),
        figures=[Figure("Tokens", "4,690", _tokens), Figure("Entries", "1,130", _entries)],
    ),
    "Raschka, section 2.4": Section(
        book=RASCHKA,
        text="Edith Wharton's The Verdict, as the book's the-verdict.txt",
        options=VocabOptions(
            keep_case=True, hyphens="keep", order="alphabetical", markers=("<|endoftext|>",)
        ),
        figures=[
            Figure("Entries", "1,132", _entries),
            Figure(TEA, "1131 5 355 1126 628 975 10 1130 55 988 956 984 722 988 1131 7", _tea),
        ],
    ),
    "Liu, chapter 8": Section(
        book=LIU,
        text="Anna Karenina, in the book's own edition",
        options=VocabOptions(hyphens="drop", ties="first"),
        figures=[
            Figure("Tokens", "437,098", _tokens),
            Figure("Unique tokens", "12,778", _unique_tokens),
            Figure("Entries 0, 1 and 2", ", . the", _first_entries),
        ],
    ),
    "Liu, chapter 12": Section(
        book=LIU,
        text="three novels by Hemingway, which are in copyright",
        options=VocabOptions(ties="first"),
        preset="textbook",
        figures=[
            Figure("Entries", "10,600", _entries),
            Figure("Parameters before the output layer", "5.12M", _parameters),
        ],
        note=(
            "The book first curls the straight quotes of The Old Man and the Sea. As its files "
            "come, they give 10,602 entries. The Train page now has the textbook's model."
        ),
    ),
}
