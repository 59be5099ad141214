"""Giving a run that was imported without its text that text back."""

from contextlib import suppress
from functools import partial

import streamlit as st

from genlab.errors import GenlabError
from genlab.hosting.saved_runs import SavedRun
from genlab.hosting.uploads import File, Slot, sample
from genlab.kinds import attach_files, attach_text
from genlab.ui.browser_tab import this_tab
from genlab.ui.loading import open_book
from genlab.ui.visitor import workspace
from genlab.ui.widgets.file_box import file_box, show_refusals
from genlab.wording import literal

SLOTS: dict[str, Slot] = {"novel": "book", "translation": "pairs", "music": "midi"}


def find_text(saved: SavedRun) -> bool:
    """Whether the run has its text, after a look among the loaded files and the samples."""
    run, searched = saved.run, this_tab().searched
    if run.has_text() or saved.is_demo or saved.id in searched:
        return run.has_text()
    slot = SLOTS[run.info().kind]
    for upload in (workspace().upload(slot), sample(slot)):
        if upload and not run.has_text():
            with suppress(GenlabError):  # it is another text
                if slot != "book" or not attach_text(run, open_book(upload).book.text):
                    attach_files(run, upload.files)
    searched.add(saved.id)
    return run.has_text()


def ask_for_text(saved: SavedRun, purpose: str) -> None:
    if saved.is_demo:
        st.info(f"A demo holds no text. Train a model of your own {purpose}.")
        return
    source, name = literal(saved.run.info().source.name), f"text for {saved.id}"
    st.info(f"This run came without its text. Upload {source} again {purpose}.")
    file_box("The text that it learned from", name, partial(_attach, saved.id))
    show_refusals(name)


def _attach(run_id: str, files: list[File]) -> None:
    space, size = workspace(), sum(len(data) for _, data in files)
    if space.caps:
        space.caps.check_upload(size)
    with space.locked():
        run = space.own_run(run_id).run
        space.make_room(size)
        attach_files(run, files)
