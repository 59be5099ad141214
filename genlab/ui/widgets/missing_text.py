"""Giving a run that was imported without its text that text back."""

from contextlib import suppress
from functools import partial

import streamlit as st

from genlab.corpus.reading import PLAIN, Reading
from genlab.errors import GenlabError
from genlab.hosting.book_choices import reading_options
from genlab.hosting.choices import Choice
from genlab.hosting.saved_runs import SavedRun
from genlab.hosting.uploads import File, Slot, file_id, sample
from genlab.kinds import attach_files
from genlab.ui.binding import number, saved, text_box
from genlab.ui.browser_tab import this_tab
from genlab.ui.visitor import workspace
from genlab.ui.widgets.file_box import file_box, show_refusals
from genlab.ui.widgets.reading_inputs import encoding_select
from genlab.wording import escape_markdown

ENCODING = Choice("missing_text.encoding", str, "")
COLUMN = Choice("missing_text.column", str, "")
SOURCE_COLUMN: Choice[int | None] = Choice("missing_text.source_column", int, None)
TARGET_COLUMN: Choice[int | None] = Choice("missing_text.target_column", int, None)
SLOTS: dict[str, Slot] = {"novel": "book", "translation": "pairs", "music": "midi"}


def find_text(shown: SavedRun) -> bool:
    """Whether the run has its text, after a look among the loaded files and the samples."""
    run, searched = shown.run, this_tab().searched
    if run.has_text() or shown.is_demo:
        return run.has_text()
    space, slot = workspace(), SLOTS[run.info().kind]
    for upload in filter(None, (space.upload(slot), sample(slot))):
        reading = reading_options(space.choices, upload) if slot == "book" else PLAIN
        search = shown.id, *map(file_id, upload.files), reading
        if search not in searched and not run.has_text():
            with suppress(GenlabError):  # it is another text
                attach_files(run, upload.files, reading, space.read)
            searched.add(search)
    return run.has_text()


def ask_for_text(shown: SavedRun, purpose: str) -> None:
    if shown.is_demo:
        st.info(f"A demo holds no text. Train a model of your own {purpose}.")
        return
    info, name = shown.run.info(), f"text for {shown.id}"
    st.info(
        f"This run came without its text. Upload {escape_markdown(info.source.name)} again {purpose}."
    )
    file_box("The text that it learned from", name, partial(_attach, shown.id))
    show_refusals(name)
    if info.kind != "music":
        with st.popover("Give its encoding or columns"), st.container(horizontal=True):
            encoding_select(ENCODING)
            if info.kind == "novel":
                text_box("Column", COLUMN, placeholder="Its name or number")
            else:
                number("From column", SOURCE_COLUMN, 1, placeholder="Auto")
                number("Into column", TARGET_COLUMN, 1, placeholder="Auto")


def _attach(run_id: str, files: list[File]) -> None:
    space = workspace()
    if space.caps:
        space.caps.check_files(files)
    source, target = saved(SOURCE_COLUMN), saved(TARGET_COLUMN)
    reading = Reading(
        encoding=saved(ENCODING) or None,
        column=saved(COLUMN) or None,
        pair_columns=(source - 1, target - 1) if source and target else None,
    )
    with space.locked():
        run = space.own_run(run_id).run
        space.make_room(sum(len(data) for _, data in files))
        attach_files(run, files, reading, space.read)
