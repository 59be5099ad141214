"""Choosing a run. The widgets hold its id, and the choice is saved in the workspace."""

from functools import partial
from typing import Any

import streamlit as st

from genlab.hosting import selection
from genlab.hosting.saved_runs import SavedRun
from genlab.runs.records import Kind
from genlab.ui.actions import action_button
from genlab.ui.binding import change, select
from genlab.ui.browser_tab import this_tab
from genlab.ui.visitor import workspace
from genlab.wording import escape_markdown

PAGES = {"novel": "generate", "translation": "translate", "music": "music"}


def pick_model(kind: Kind) -> SavedRun | None:
    """The model that is used, with what there is to say of it."""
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
        if credit := chosen.run.info().source.credit:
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
    """Looking in on a run that is training, or replaying a demo, does not choose it."""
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

    page, icon = PAGES[saved.run.info().kind], ":material/east:"
    looks = "secondary" if saved.is_demo else "primary"
    action_button(label, f"open {saved.id}", open_model, then=page, type=looks, icon=icon)


def unfinished_note(saved: SavedRun) -> str:
    if not saved.is_demo and workspace().queue.is_busy(saved.run):
        return "Unfinished: this model is still being trained."
    checkpoint = saved.run.checkpoint()
    if checkpoint and not checkpoint.finished:
        return "Unfinished: this model's training did not run to its end."
    return ""
