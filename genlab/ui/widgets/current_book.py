"""The book that the pages are about."""

import streamlit as st

from genlab.errors import GenlabError
from genlab.hosting.book_choices import PER_BOOK, choose_form, vocab_options
from genlab.hosting.selection import await_run
from genlab.hosting.uploads import Upload
from genlab.novel.planning import plan_run
from genlab.training.config import Budget, TrainOptions
from genlab.ui import navigation
from genlab.ui.loading import BookId, OpenBook, as_guessed, current_book
from genlab.ui.visitor import workspace
from genlab.ui.widgets.budget_inputs import on_present_device
from genlab.ui.widgets.file_list import FileList
from genlab.vocab import VocabOptions


def _read(upload: Upload) -> None:
    caps = workspace().caps
    with st.spinner("Reading the book"):
        opened = as_guessed(upload)
        if caps:
            caps.check_upload(len(opened.book.text.encode()))
        opened.vocabulary(VocabOptions()).decode([0])  # now, so that later pages answer at once


def _take_suggested_form(upload: Upload) -> None:
    choose_form(workspace().choices, as_guessed(upload).book.form)


BOOK_FILES = FileList(
    slot="book",
    label="Your book: text, EPUB, PDF, Word, HTML, a table or subtitles. Several files are joined.",
    read=_read,
    sample_label="Use the bundled story",
    resets=PER_BOOK,
    on_replaced=_take_suggested_form,
)


def invite_own_book() -> None:
    if not BOOK_FILES.own():
        navigation.link("text", "This is the bundled story. Bring your own book")


def use_story_if_no_book() -> None:
    """Another tab may have been given a book since this button was shown."""
    if not BOOK_FILES.own():
        BOOK_FILES.use_sample()


def book_if_unchanged(shown: BookId) -> OpenBook:
    current = current_book()
    if current.id != shown:
        raise GenlabError("The book has changed meanwhile, so nothing was started. Try again.")
    return current


def start_training(shown: BookId, options: TrainOptions, budget: Budget) -> None:
    current, space = book_if_unchanged(shown), workspace()
    prepared = current.prepared(vocab_options(space.choices))
    plan = plan_run(prepared, options, on_present_device(budget))
    [started] = space.start([plan])
    await_run(space, started)
