"""Choosing a model, and giving one that came without its text that text back."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from genlab.book.plan import describe
from genlab.common.errors import GenlabError
from genlab.common.wording import escape_markdown
from genlab.corpus.extract import DEFAULT_READING, Reading
from genlab.kinds import KINDS, attach_files
from genlab.runs.schema import Kind
from genlab.ui.cache import vocabulary_of
from genlab.ui.components.files import encoding_select, file_box, show_refusals
from genlab.ui.controls import action_button, number, saved, select, text_box
from genlab.ui.state import this_tab, workspace
from genlab.workspace import selection
from genlab.workspace.saved_runs import SavedRun, sweep_id, sweeps_among
from genlab.workspace.settings import Choice, reading_options
from genlab.workspace.uploads import File, Slot, file_id, sample

PAGES = {"novel": "generate", "translation": "translate", "music": "music"}
PICKER_WIDTH = 490  # pixels

ENCODING = Choice("missing_text.encoding", str, "")
COLUMNS = Choice("missing_text.column", str, "")
DROP = Choice("missing_text.drop", str, "")
SOURCE_COLUMN: Choice[int | None] = Choice("missing_text.source_column", int, None)
TARGET_COLUMN: Choice[int | None] = Choice("missing_text.target_column", int, None)
SLOTS: dict[str, Slot] = {"novel": "book", "translation": "pairs", "music": "midi"}


def pick_model(kind: Kind) -> SavedRun | None:
    """Let the person choose a model, and show its credit and warnings."""
    if chosen := select_model(kind):
        show_model_notes(chosen)
    return chosen


def select_model(kind: Kind, **layout: Any) -> SavedRun | None:
    space = workspace()
    chosen = selection.chosen_model(space, kind)
    if not chosen:
        st.info("There is no trained model yet. Train one first.")
        return None
    models = selection.usable_models(space, kind)
    select_run("Model", models, chosen, **layout)
    return chosen


def select_run(label: str, runs: Sequence[SavedRun], current: SavedRun, **layout: Any) -> None:
    """A box of runs, in which a sweep of demos is one line. A second box then picks its size."""
    names = {each.id: each.name for each in runs if not each.is_demo or not sweep_id(each)}
    sizes: dict[str, str] = {}
    for sweep in sweeps_among([each for each in runs if each.is_demo]):
        shown = sweep.members[-1]  # the largest
        if current in sweep.members:
            shown = current
            sizes = {each.id: describe(vocabulary_of(each.run)) for each in sweep.members}
        names[shown.id] = sweep.name
    names = dict(sorted(names.items(), key=lambda row: row[0].startswith("demo:")))
    with st.container(horizontal=True, vertical_alignment="bottom", width=PICKER_WIDTH):
        select(label, selection.SELECTED, names, current=current.id, save=choose, **layout)
        if sizes:
            size = replace(selection.SELECTED, name="run.size")
            select("Vocabulary", size, sizes, current=current.id, save=choose, width=140, **layout)


def show_model_notes(chosen: SavedRun) -> None:
    with st.container():  # always there, so that the elements after it keep their places
        if note := unfinished_note(chosen):
            st.warning(note, icon=":material/hourglass_top:")
        if credit := chosen.info.source.credit:
            st.caption(escape_markdown(credit))


def pick_watched(kind: Kind, *, with_demos: bool = False, **layout: Any) -> SavedRun | None:
    """The run whose training is shown."""
    runs = selection.watchable_runs(workspace(), kind, with_demos=with_demos)
    if watched := selection.selected_among(workspace(), runs):
        select_run("Run", runs, watched, **layout)
    return watched


def choose(run_id: str) -> None:
    selection.choose(workspace(), run_id)


def open_button(label: str, saved: SavedRun, *, primary: bool = True) -> None:
    """Go to the page on which the run's model is used."""

    def open_model() -> None:
        choose(saved.id)
        this_tab().opening_model = True

    page, icon = PAGES[saved.info.kind], ":material/east:"
    looks = "primary" if primary else "secondary"
    action_button(label, f"open {saved.id}", open_model, then=page, type=looks, icon=icon)


def unfinished_note(saved: SavedRun) -> str:
    if not saved.is_demo and workspace().queue.is_busy(saved.run):
        return "Unfinished: this model is still being trained."
    checkpoint = saved.run.checkpoint()
    if checkpoint and not checkpoint.finished:
        return "Unfinished: this model's training did not run to its end."
    return ""


def find_text(shown: SavedRun) -> bool:
    """Whether the run has its text, after a look among the loaded files and the samples."""
    run, searched = shown.run, this_tab().searched
    if run.has_text() or shown.is_demo:
        return run.has_text()
    space, slot = workspace(), SLOTS[shown.info.kind]
    for upload in filter(None, (space.upload(slot), sample(slot))):
        reading = reading_options(space.choices, upload) if slot == "book" else DEFAULT_READING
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
    info, name = shown.info, f"text for {shown.id}"
    source = escape_markdown(info.source.name)
    st.info(f"This run came without its text. Upload {source} again {purpose}.")
    file_box("The text that it learned from", name, partial(_attach, shown.id))
    show_refusals(name)
    if asks := KINDS[info.kind].asks:
        with st.popover("Say how it was read"), st.container(horizontal=True):
            encoding_select(ENCODING)
            if "columns" in asks:
                text_box("Columns", COLUMNS, lines=True, placeholder="One to a line")
                text_box("Phrases left out", DROP, lines=True, placeholder="One to a line")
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
        columns=tuple(filter(None, map(str.strip, saved(COLUMNS).splitlines()))),
        drop=tuple(filter(None, map(str.strip, saved(DROP).splitlines()))),
        pair_columns=(source - 1, target - 1) if source and target else None,
    )
    with space.locked():
        run = space.own_run(run_id).run
        space.make_room(sum(len(data) for _, data in files))
        attach_files(run, files, reading, space.read)
