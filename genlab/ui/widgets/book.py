"""The book that the pages are about."""

import streamlit as st

from genlab.folders import DATA
from genlab.hosting.workspace import Upload
from genlab.novel.planning import plan_run
from genlab.training.config import Budget, TrainOptions
from genlab.ui import navigation
from genlab.ui.loading import OpenBook, current_book, open_book
from genlab.ui.visitor import workspace
from genlab.ui.widgets.runs import on_present_device
from genlab.vocab import VocabOptions

STORY = Upload([("The Ferry at Low Water.txt", (DATA / "story.txt").read_bytes())])


def use_book(upload: Upload) -> None:
    """Read the book first, so that a bad file leaves the one before it in place."""
    space = workspace()
    opened = open_book(upload, space.choices.clean)
    space.check_upload(len(opened.book.text.encode()))
    with st.spinner("Learning how the book spaces and capitalises its words"):
        opened.vocabulary(VocabOptions()).decode([0])  # now, so that later pages answer at once
    space.keep("book", upload)
    space.choose(options=VocabOptions())


def book_or_invitation() -> OpenBook | None:
    if current := current_book():
        return current
    st.info("There is no book yet.")
    with st.container(horizontal=True, vertical_alignment="center"):
        navigation.link("text", "Choose your own")
        if st.button("Use the bundled story"):
            use_book(STORY)
            st.rerun()
    return None


def start_training(current: OpenBook, design: TrainOptions, budget: Budget) -> None:
    book, options = current.book, workspace().choices.options
    split, vocabulary = current.split(options), current.vocabulary(options)
    draft = plan_run(book.name, book.text, split, vocabulary, design, on_present_device(budget))
    [run] = workspace().start([draft])
    st.session_state.watched = str(run.folder)
