"""One or more files -> one book."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

from genlab.corpus.aozora import strip_aozora
from genlab.corpus.extract import WAY_OUT, Extract, check_size
from genlab.corpus.formats import read_file
from genlab.corpus.gutenberg import strip_gutenberg
from genlab.corpus.tidy import tidy_characters, tidy_paragraphs
from genlab.errors import GenlabError
from genlab.wording import count


@dataclass(frozen=True)
class Book:
    name: str
    text: str  # NFC, with LF line ends and one blank line between paragraphs
    report: tuple[str, ...]  # sentences: what was read and what was left out, file by file


def read_book(files: Sequence[tuple[str, bytes]], *, clean: bool = True) -> Book:
    """Join (file name, contents) pairs in order. `clean=False` keeps publishers' boilerplate."""
    if not files:
        raise GenlabError(f"No file was given. {WAY_OUT}")
    parts: list[Book] = []
    size = 0
    for file_name, data in files:
        name = _one_line(file_name)
        parts.append(_finish(name, read_file(name, data), clean))
        size += len(parts[-1].text.encode())
        check_size(f"With {name}, the book", size)
    # Not `stem`, which would cut "Dr. Jekyll" to "Dr".
    stem = re.sub(r"(?<=.)\.\w{1,8}$", "", PurePath(parts[0].name).name)
    return Book(
        name=stem if len(parts) == 1 else f"{stem} and {len(parts) - 1} more",
        text="\n\n".join(part.text for part in parts),
        report=tuple(sentence for part in parts for sentence in part.report),
    )


def book_from_text(text: str, name: str = "Pasted text", *, clean: bool = True) -> Book:
    """Tidy text that came without a file. Markup in it stays as typed."""
    return _finish(_one_line(name), Extract(text, "plain text"), clean)


def _finish(name: str, extract: Extract, clean: bool) -> Book:
    check_size(name, len(extract.text.encode(errors="ignore")))
    text = tidy_characters(extract.text)
    if not text.strip():
        raise GenlabError(f"{name} is blank: there is no text in it. Use one with words in it.")
    notes = list(extract.notes)
    if clean:
        for strip in (strip_gutenberg, strip_aozora):
            text, removed = strip(text)
            notes += removed
    text = tidy_paragraphs(text)
    if not text:
        raise GenlabError(f"{name} holds only boilerplate. Turn cleaning off to read it as it is.")
    if broken := text.count("\ufffd"):
        notes.append(f"Found {count(broken, 'unreadable character')}, shown as \ufffd.")
    summary = f"Read {name} as {extract.form}: {count(len(text), 'character')}."
    return Book(name, text, (summary, *notes))


def _one_line(name: str) -> str:
    return " ".join(tidy_characters(name).split()) or "Untitled"
