"""What each format's reader is asked for, and what it hands back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from genlab.corpus.decoding import EncodingGuess
from genlab.wording import count

WAY_OUT = "Use a text, Markdown, EPUB, HTML, .docx, PDF, table or subtitle file."


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    encoding: str | None = None
    column: str | None = None  # a name, or a number from 1
    # As genlab 0.1 read: no Markdown, tables, subtitles or CDATA, and no test for binary files.
    # Only for finding the text of a run that it made.
    as_version_0_1: bool = False


@dataclass(frozen=True)
class Columns:
    """A table's columns, and the one that was read."""

    names: tuple[str, ...]
    chosen: str
    first_row: tuple[str, ...]  # asking for one of these by name makes that row the header


@dataclass(frozen=True, kw_only=True)
class Extract:
    """The words of one file, not yet tidied."""

    name: str  # the file's
    format: str  # ends the sentence "Read alice.epub as ..."
    text: str  # with blank lines between its paragraphs
    lines: str | None = None  # the same words with the file's own line breaks, if that differs
    title: str = ""  # from the file's metadata, as written there
    notes: list[str] = field(default_factory=list)  # whole sentences for the report
    paragraph_notes: list[str] = field(default_factory=list)  # true of `text` but not of `lines`
    warnings: list[str] = field(default_factory=list)
    encoding_guess: EncodingGuess | None = None
    columns: Columns | None = None


def left_out(amounts: Mapping[str, int]) -> list[str]:
    """{"picture": 2, "footnote": 0} -> ["Left out 2 pictures."]"""
    found = [count(number, noun) for noun, number in amounts.items() if number]
    return [f"Left out {', '.join(found)}."] if found else []


def mostly_stanzas(blocks: Sequence[str]) -> bool:
    """Whether most of these paragraphs or cells have several lines, as stanzas and poems do."""
    return sum("\n" in block.strip() for block in blocks) > len(blocks) / 2
