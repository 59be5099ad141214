"""What each format's reader is asked for, what it hands back, and the limits on markup."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from zipfile import ZipFile, ZipInfo

import regex

from genlab.common.errors import GenlabError
from genlab.common.limits import check_text_size
from genlab.common.options import option
from genlab.common.zips import read_member

Files = Sequence[tuple[str, bytes]]  # names and contents
TAGS = 1_000_000  # in one file's markup; each takes some 400 bytes once it is parsed


@dataclass(frozen=True, kw_only=True)
class Reading:
    """How files become a text. A run records this, to read the same files the same way again."""

    no_clean: bool = option(False, "keep boilerplate and stamps, and a table's rows as they are")
    encoding: str | None = option(None, "such as utf-8, in place of the guess")
    file_encodings: tuple[str | None, ...] = ()  # the same for each file in turn; these win
    columns: tuple[str, ...] = option(
        (), "of a table: its name, or its number from 1; may be repeated", keyword="column"
    )
    drop: tuple[str, ...] = option((), "leave out this phrase wherever it stands; may be repeated")
    keep_lines: bool = False
    markers: tuple[str, ...] = ()  # one of them may be put after each file or row
    as_typed: bool = False  # Markdown, HTML, XML, tables and subtitles are read as plain text
    # For sentence pairs. Both are worked out unless they are given.
    pair_columns: tuple[int, int] | None = None  # the source's and the target's, from 0
    header: bool | None = None


DEFAULT_READING = Reading()


@dataclass(frozen=True, kw_only=True)
class Extract:
    """The words of one file, with what to report about it."""

    name: str  # the file's
    format: str  # ends the sentence "Read alice.epub as ..."
    text: str = ""  # with blank lines between its paragraphs
    lines: str | None = None  # the same words with the file's own line breaks, if that differs
    title: str = ""  # from the file's metadata, as written there
    notes: list[str] = field(default_factory=list)  # whole sentences for the report
    warnings: list[str] = field(default_factory=list)
    removed: Counter[str] = field(default_factory=Counter)  # how many of each thing was not prose
    are_posts: bool = False  # whether each line is known to be a message or a table's row
    columns: dict[str, bool] = field(default_factory=dict)  # a table's, and whether each was read
    rows: list[str] = field(default_factory=list)  # a table's cells, of which `text` is made
    oldest: float | None = None  # the time of the first row, if the rows are in order of date


def not_blank(extract: Extract) -> Extract:
    if not regex.search(r"[^\s\p{Cc}\p{Cf}]", extract.text):
        raise GenlabError(
            f"{extract.name} is blank: there is no text in it. Use one with words in it."
        )
    return extract


def with_rows(extract: Extract, rows: list[str]) -> Extract:
    """The extract, with these rows of a table as its text.

    Each row is a paragraph, and one line unless the rows are poems with lines of their own.
    """
    text = "\n\n".join(rows)
    lines = text if mostly_stanzas(rows) else "\n".join(" ".join(row.split()) for row in rows)
    return replace(extract, text=text, lines=lines, rows=rows, are_posts=True)


def with_paragraphs(extract: Extract, paragraphs: list[str]) -> Extract:
    """The extract, with these paragraphs of a word processor as its text.

    Each paragraph is a line of verse, unless most have line breaks of their own and are stanzas.
    """
    are_stanzas = all(paragraphs[:-1]) and mostly_stanzas(paragraphs)
    lines = None if are_stanzas else "\n".join(paragraphs)
    return replace(extract, text="\n\n".join(paragraphs), lines=lines)


def mostly_stanzas(blocks: Sequence[str]) -> bool:
    """Whether most of these paragraphs or cells have several lines, as stanzas and poems do."""
    return sum("\n" in block.strip() for block in blocks) > len(blocks) / 2


def check_tags(name: str, markups: list[bytes]) -> None:
    """Refuse markup that would not fit in memory as a tree."""
    if sum(markup.count(b"<") - markup.count(b"</") for markup in markups) > TAGS:
        raise GenlabError(f"{name} is over the limit of {TAGS:,} tags. Save it as plain text.")


def read_markup(name: str, archive: ZipFile, members: list[ZipInfo]) -> list[bytes]:
    """Unpack these members of an EPUB or a document, if together they are within limits."""
    check_text_size(name, sum(member.file_size for member in members))
    markups = [read_member(name, archive, member) for member in members]
    check_tags(name, markups)
    return markups
