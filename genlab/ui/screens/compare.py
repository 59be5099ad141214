"""One model for each vocabulary size, side by side."""

from contextlib import suppress
from functools import partial

import streamlit as st

from genlab.errors import GenlabError
from genlab.hosting.choices import Choice
from genlab.hosting.saved_runs import SavedRun
from genlab.novel.comparison import gather
from genlab.ui.binding import bind_value, change, saved, select
from genlab.ui.loading import vocabulary_of
from genlab.ui.visitor import workspace
from genlab.ui.widgets.current_book import book_or_invitation
from genlab.ui.widgets.messages import heading, literal, reporting
from genlab.ui.widgets.results import show_comparison
from genlab.ui.widgets.sweeps import COMPARISON, add_to_sweep, new_sweep, sweep_id, watch_sweep

ANY_RUNS = "any"
RUNS: Choice[list[str]] = Choice("compare.runs", list[str], [])


def choose_runs() -> tuple[list[SavedRun], bool]:
    """The runs to compare, oldest first, and whether they are a sweep."""
    runs = [each for each in workspace().runs() if each.kind == "novel"]
    names = {
        sweep_id(each): f"Demo: {each.info.sweep}" if each.is_demo else each.info.sweep
        for each in runs
        if each.info and each.info.sweep
    }
    comparison = select("Comparison", COMPARISON, names | {ANY_RUNS: "Any saved runs…"})
    if comparison != ANY_RUNS:
        return [each for each in reversed(runs) if sweep_id(each) == comparison], True
    labels = {each.id: each.name for each in runs}
    ids = [run_id for run_id in saved(RUNS) if run_id in labels]
    st.multiselect(
        "Runs on one text, with the same splitting options",
        list(labels),
        format_func=labels.__getitem__,
        **bind_value(RUNS.name, ids, partial(change, RUNS), labels),
    )
    return [each for each in reversed(runs) if each.id in ids], False


def is_scored(each: SavedRun) -> bool:
    with suppress(GenlabError):
        checkpoint = each.run.checkpoint()
        return checkpoint is not None and "bits_per_char" in checkpoint.scores
    return False


heading(
    "Compare",
    "A small vocabulary turns most words into UNK. A large one has many rare words to learn. "
    "Train a model for each size, with the same time and seed, and see which does best.",
)
has_book = workspace().upload("book") is not None
with st.expander("A new sweep on your book", expanded=has_book), reporting():
    if current := book_or_invitation():
        new_sweep(current)
runs, is_sweep = choose_runs()
busy_ids = {each.id for each in workspace().busy()}
busy = [each for each in runs if each.id in busy_ids]
with st.container():
    if busy:
        watch_sweep(busy, len(runs))
scored = [each.run for each in runs if each not in busy and is_scored(each)]
if left_out := len(runs) - len(scored) - len(busy):
    st.info(f"{left_out} of these runs ended with no score. Continue on the Models page.")
if is_sweep and runs[0].run.has_text():
    with st.expander("Add another size, or subwords or characters"), reporting():
        add_to_sweep(runs)
if scored:
    if credit := scored[0].info().source.credit:
        st.caption(literal(credit))
    show_comparison(gather([(run, vocabulary_of(run)) for run in scored]))
