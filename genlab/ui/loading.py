"""Books, vocabularies and models for the pages, each kept for a while once it is made.

The caches serve all visitors. Their keys are a file in the visitor's own workspace, or the hash
of a text that the visitor has been seen to hold.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import streamlit as st

from genlab.corpus import Book, book_from_text, read_book
from genlab.hosting.book_choices import reading_options
from genlab.hosting.uploads import Upload
from genlab.kinds import open_model
from genlab.novel.writer import load_vocabulary
from genlab.runs.records import digest
from genlab.runs.run import VOCABULARY, WEIGHTS, Run
from genlab.scoring.copying import CopyFinder
from genlab.ui.visitor import workspace
from genlab.vocab import SplitText, VocabOptions, Vocabulary, build_vocabulary, split_text

BOOKS = 36  # a class, each with a book of their own
Stamp = tuple[Path, int, int]


def stamp(path: Path) -> Stamp:
    """A key that changes when the file does."""
    status = path.stat()
    return path, status.st_mtime_ns, status.st_size


@dataclass(frozen=True)
class OpenBook:
    book: Book
    sha256: str

    def split(self, options: VocabOptions) -> SplitText:
        return _split(self.sha256, options.splitting, lambda: self.book.text)

    def vocabulary(self, options: VocabOptions) -> Vocabulary:
        return _vocabulary(self.sha256, options, self)


def open_book(upload: Upload) -> OpenBook:
    reading = reading_options(workspace().choices)
    return _open_book(digest(msgspec.msgpack.encode(upload)), reading, upload)


def current_book() -> OpenBook | None:
    upload = workspace().upload("book")
    return open_book(upload) if upload else None


@st.cache_resource(max_entries=BOOKS, show_spinner="Reading the book")
def _open_book(sha256: str, reading: dict[str, Any], _upload: Upload) -> OpenBook:
    if _upload.pasted:
        book = book_from_text(_upload.files[0][1].decode(), clean=reading["clean"])
    else:
        book = read_book(_upload.files, **reading)
    return OpenBook(book, digest(book.text.encode()))


@st.cache_resource(max_entries=BOOKS, show_spinner="Splitting the text into tokens")
def _split(sha256: str, options: VocabOptions, _text: Callable[[], str]) -> SplitText:
    return split_text(_text(), options)


@st.cache_resource(max_entries=BOOKS, show_spinner="Building the vocabulary")
def _vocabulary(sha256: str, options: VocabOptions, _book: OpenBook) -> Vocabulary:
    return build_vocabulary(_book.split(options), options)


def model_of(run: Run) -> Any:
    return _model(stamp(run.folder / WEIGHTS))


def vocabulary_of(run: Run) -> Vocabulary:
    return _saved_vocabulary(stamp(run.folder / VOCABULARY))


def split_of(run: Run) -> SplitText:
    text = run.text()  # also proves that this visitor holds it
    return _split(run.info().source.sha256, vocabulary_of(run).options.splitting, lambda: text)


@st.cache_resource(max_entries=16, show_spinner="Loading the model")
def _model(weights: Stamp) -> Any:
    return open_model(Run(weights[0].parent))


@st.cache_resource(max_entries=BOOKS, show_spinner=False)
def _saved_vocabulary(file: Stamp) -> Vocabulary:
    return load_vocabulary(Run(file[0].parent))


@st.cache_resource(max_entries=8, show_spinner="Indexing the book", hash_funcs={SplitText: id})
def copy_finder(book: SplitText) -> CopyFinder:
    return CopyFinder(book)
