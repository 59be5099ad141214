"""One or more files -> one book."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from genlab.corpus.bundles import Contents, read_contents
from genlab.corpus.cleaning import Part, make_part
from genlab.corpus.decoding import EncodingGuess, check_encoding
from genlab.corpus.extract import WAY_OUT, Extract, ReadOptions
from genlab.corpus.sizes import check_text_size
from genlab.corpus.text_form import Form, suggest_form
from genlab.corpus.tidy import one_line
from genlab.corpus.titles import file_stem
from genlab.errors import GenlabError

Files = Sequence[tuple[str, bytes]]  # names and contents
BETWEEN_FILES = "\n\n"
PASTED = "Pasted text"


@dataclass(frozen=True)
class Book:
    name: str  # its title, or else its file's name
    text: str  # NFC, with LF line ends; one blank line between paragraphs unless lines are kept
    report: tuple[str, ...]  # sentences: what was read and what was left out, file by file
    starts: tuple[int, ...] = (0,)  # where in `text` each file, or member of a zip, begins
    warnings: tuple[str, ...] = ()  # sentences that need attention; they are not in the report
    form: Form = "prose"  # judged with the files' own line breaks
    encoding_guess: EncodingGuess | None = None  # of the first file that needed one
    columns: tuple[str, ...] = ()  # the names of the first table's columns
    column: str | None = None  # the one of them that was read


def read_book(
    files: Files,
    *,
    clean: bool = True,
    encoding: str | None = None,
    column: str | int | None = None,
    keep_lines: bool = False,
) -> Book:
    """Join (file name, contents) pairs in order. A zip gives the texts in it, in natural order.

    `clean=False` keeps publishers' boilerplate. `encoding` replaces the guess. `column` picks a
    table's column by its name or its number from 1. `keep_lines` keeps line breaks as they are.
    """
    if not files:
        raise GenlabError(f"No file was given. {WAY_OUT}")
    if encoding is not None:
        check_encoding(encoding)
    options = ReadOptions(encoding=encoding, column=None if column is None else str(column))
    given = (read_contents(name, data, options) for name, data in files)
    book = join_contents(given, clean=clean, keep_lines=keep_lines)
    if column is not None and not book.columns:
        raise GenlabError(
            f"There is no column “{one_line(str(column))}” to read in {book.name}. "
            "Choose a column only for a CSV, TSV, Excel or JSON Lines file that has it."
        )
    return book


def book_from_text(
    text: str, name: str = PASTED, *, clean: bool = True, keep_lines: bool = False
) -> Book:
    """Tidy text that came without a file. Markup in it stays as typed."""
    name = one_line(name) or "Untitled"
    extract = Extract(name=name, format="plain text", text=text)
    part = make_part(extract, clean=clean, keep_lines=keep_lines)
    if name == PASTED and part.title:
        name = part.title
    return _join_parts(name, [part], skipped=[])


def join_contents(given: Iterable[Contents], *, clean: bool, keep_lines: bool) -> Book:
    names: list[str] = []
    parts: list[Part] = []
    skipped: list[str] = []
    notes: list[str] = []
    size = 0
    for contents in given:
        new_parts, reasons = _make_parts(contents, clean=clean, keep_lines=keep_lines)
        size += sum(len(part.text.encode()) for part in new_parts)
        check_text_size(f"With {contents.name}, the book", size)
        title = "" if contents.is_bundle else new_parts[0].title
        names.append(title or file_stem(contents.name))
        parts += new_parts
        skipped += reasons
        notes += contents.notes
    name = names[0] if len(names) == 1 else f"{names[0]} and {len(names) - 1} more"
    book = _join_parts(name, parts, skipped)
    return replace(book, report=(*book.report, *notes))


def _make_parts(
    contents: Contents, *, clean: bool, keep_lines: bool
) -> tuple[list[Part], list[str]]:
    """The usable texts, and why each other member of a bundle was skipped."""
    parts, skipped = [], list(contents.skipped)
    for extract in contents.extracts:
        try:
            parts.append(make_part(extract, clean=clean, keep_lines=keep_lines))
        except GenlabError as error:
            if not contents.is_bundle:
                raise
            skipped.append(str(error))
    if not parts:
        raise GenlabError(f"Nothing in {contents.name} can be read. {skipped[0]}")
    return parts, skipped


def _join_parts(name: str, parts: list[Part], skipped: list[str]) -> Book:
    starts = [0]
    for part in parts[:-1]:
        starts.append(starts[-1] + len(part.text) + len(BETWEEN_FILES))
    warnings = [sentence for part in parts for sentence in part.warnings]
    warnings += [f"Skipped a file: {reason}" for reason in skipped]
    table = next((part.columns for part in parts if part.columns), None)
    return Book(
        name=name,
        text=BETWEEN_FILES.join(part.text for part in parts),
        report=tuple(sentence for part in parts for sentence in part.report),
        starts=tuple(starts),
        warnings=tuple(warnings),
        form=suggest_form(BETWEEN_FILES.join(part.lines for part in parts)),
        encoding_guess=next((part.encoding_guess for part in parts if part.encoding_guess), None),
        columns=table.names if table else (),
        column=table.chosen if table else None,
    )
