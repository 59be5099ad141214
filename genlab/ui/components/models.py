"""Choosing a model, and giving one that came without its text that text back."""

from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from genlab.corpus.book import DEFAULT_READING, Reading
from genlab.errors import GenlabError
from genlab.kinds import attach_files
from genlab.runs.schema import Kind
from genlab.ui.components.files import encoding_select, file_box, show_refusals
from genlab.ui.controls import action_button, change, number, saved, select, text_box
from genlab.ui.state import this_tab, workspace
from genlab.wording import escape_markdown
from genlab.workspace import selection
from genlab.workspace.saved_runs import SavedRun
from genlab.workspace.settings import Choice, reading_options
from genlab.workspace.uploads import File, Slot, file_id, sample

PAGES = {"novel": "generate", "translation": "translate", "music": "music"}

ENCODING = Choice("missing_text.encoding", str, "")
COLUMN = Choice("missing_text.column", str, "")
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
    names = {each.id: each.name for each in selection.usable_models(space, kind)}
    select("Model", selection.model_choice(kind), names, current=chosen.id, save=choose, **layout)
    return chosen


def show_model_notes(chosen: SavedRun) -> None:
    with st.container():  # always there, so that the elements after it keep their places
        if note := unfinished_note(chosen):
            st.warning(note, icon=":material/hourglass_top:")
        if credit := chosen.info.source.credit:
            st.caption(escape_markdown(credit))


def pick_watched(kind: Kind, **layout: Any) -> SavedRun | None:
    """The run whose training is shown."""
    space = workspace()
    watched = selection.watched_run(space, kind)
    if watched:
        names = {each.id: each.name for each in selection.watchable_runs(space, kind)}
        choice, save = selection.watched_choice(kind), partial(_watch, kind)
        select("Run", choice, names, current=watched.id, save=save, **layout)
    return watched


def choose(run_id: str) -> None:
    tab = this_tab()
    chosen = selection.choose(workspace(), run_id)
    if chosen.kind:
        tab.edits[selection.model_choice(chosen.kind).name] += 1


def _watch(kind: Kind, run_id: str) -> None:
    """Show a run's training.

    A run that is training, or a demo, does not become the chosen model.
    """
    space = workspace()
    looked_at = [*space.busy(), *(each for each in space.runs() if each.is_demo)]
    if run_id not in [each.id for each in looked_at]:
        choose(run_id)
    change(selection.watched_choice(kind), run_id)


def open_button(label: str, saved: SavedRun) -> None:
    """Go to the page on which the run's model is used."""

    def open_model() -> None:
        choose(saved.id)
        this_tab().opening_model = True

    page, icon = PAGES[saved.info.kind], ":material/east:"
    looks = "secondary" if saved.is_demo else "primary"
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
    space, slot = workspace(), SLOTS[run.info().kind]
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
