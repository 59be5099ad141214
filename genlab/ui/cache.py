"""Books, vocabularies and models for the pages, each kept for a while once it is made.

The caches serve all visitors. Their keys are a file in the visitor's own workspace, or the hash
of a text that the visitor has been seen to hold.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import msgspec
import streamlit as st

from genlab.book.options import PreparedBook
from genlab.common.files import Stamp, stamp
from genlab.corpus import Book, Reading, book_from_text, read_book
from genlab.kinds import open_model
from genlab.runs.run import VOCABULARY, WEIGHTS, Run
from genlab.runs.schema import digest
from genlab.scoring.copying import CopyFinder
from genlab.ui.state import workspace
from genlab.vocab import SplitText, VocabOptions, Vocabulary, build_vocabulary, split_text
from genlab.workspace.host import in_reader, split_and_learn
from genlab.workspace.settings import CLEAN, file_encodings, reading_options
from genlab.workspace.uploads import Upload, sample
from genlab.writing.writer import Words, load_vocabulary

BOOKS = 30  # a class, each with a book of their own
BookId = tuple[str, str, tuple[int, ...]]


@dataclass(frozen=True)
class OpenBook:
    book: Book
    sha256: str

    @property
    def id(self) -> BookId:
        """A small key that a button can hold to name this book, without keeping it in memory."""
        return self.book.name, self.sha256, self.book.starts

    def split(self, options: VocabOptions) -> SplitText:
        return _split(self.sha256, self.book.starts, options.splitting, lambda: self.book.text)

    def vocabulary(self, options: VocabOptions) -> Vocabulary:
        return _vocabulary(self.sha256, self.book.starts, options, self)

    def prepared(self, options: VocabOptions) -> PreparedBook:
        return PreparedBook(self.book, self.split(options), self.vocabulary(options))


def open_book(upload: Upload) -> OpenBook:
    """The book as the person chose to read it. A column that has since gone is ignored."""
    reading = reading_options(workspace().choices, upload)
    if reading.columns:
        present = as_guessed(upload).book.columns
        reading = replace(reading, columns=tuple(filter(present.__contains__, reading.columns)))
    return _open_book(digest(msgspec.msgpack.encode(upload)), reading, upload)


def as_guessed(upload: Upload) -> OpenBook:
    """The book without the chosen form, columns, phrases and markers, which may not suit it."""
    choices = workspace().choices
    reading = Reading(
        no_clean=not choices.get(CLEAN), file_encodings=file_encodings(choices, upload)
    )
    return _open_book(digest(msgspec.msgpack.encode(upload)), reading, upload)


def current_book() -> OpenBook:
    """The person's own book, or the bundled story until they bring one."""
    upload = workspace().upload("book") or sample("book")
    assert upload
    return open_book(upload)


@st.cache_resource(max_entries=BOOKS, show_spinner="Reading the book")
def _open_book(sha256: str, reading: Reading, _upload: Upload) -> OpenBook:
    if _upload.pasted:
        [(_, data)] = _upload.files
        read = partial(book_from_text, data.decode(), reading)
    else:
        read = partial(read_book, _upload.files, reading)
    book = workspace().read(read)
    return OpenBook(book, digest(book.text.encode()))


@st.cache_resource(max_entries=BOOKS, show_spinner="Splitting the text into tokens")
def _split(
    sha256: str, starts: tuple[int, ...], options: VocabOptions, _text: Callable[[], str]
) -> SplitText:
    if workspace().caps:
        return in_reader(partial(split_and_learn, _text(), options, starts))
    return split_text(_text(), options, starts)


@st.cache_resource(max_entries=BOOKS, show_spinner="Building the vocabulary")
def _vocabulary(
    sha256: str, starts: tuple[int, ...], options: VocabOptions, _book: OpenBook
) -> Vocabulary:
    return build_vocabulary(_book.split(options), options)


def model_of(run: Run) -> Any:
    return _model(stamp(run.folder / WEIGHTS))


def vocabulary_of(run: Run) -> Vocabulary:
    return _saved_vocabulary(stamp(run.folder / VOCABULARY))


def split_of(run: Run) -> SplitText:
    text = run.text()  # also proves that this visitor holds it
    source = run.info().source
    return _split(source.sha256, source.starts, vocabulary_of(run).options.splitting, lambda: text)


@st.cache_resource(max_entries=16, show_spinner=False)
def _model(weights: Stamp) -> Any:
    return open_model(Run(weights[0].parent))


@st.cache_resource(max_entries=BOOKS, show_spinner=False)
def _saved_vocabulary(file: Stamp) -> Vocabulary:
    return load_vocabulary(Run(file[0].parent))


@st.cache_resource(max_entries=8, show_spinner="Indexing the book", hash_funcs={SplitText: id})
def copy_finder(book: SplitText) -> CopyFinder:
    return CopyFinder(book)


@st.cache_resource(max_entries=8, show_spinner=False)
def items_in(text: Stamp) -> set[Words]:
    return set(split_of(Run(text[0].parent)).items())
