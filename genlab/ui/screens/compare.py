"""One model for each vocabulary size. The writing comes first, and the scores on request."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import get_args

import streamlit as st

from genlab.errors import GenlabError
from genlab.novel.compare import ComparedModel, describe_terms, gather, is_scored
from genlab.novel.options import PLAIN
from genlab.ui.cache import current_book, vocabulary_of
from genlab.ui.components.book import BOOK_FILES, invite_own_book
from genlab.ui.components.sampling import (
    another_seed_button,
    prompt_input,
    seed_input,
    temperature_input,
)
from genlab.ui.controls import bind, bind_value, change, heading, reporting, saved, select
from genlab.ui.screens import compare_results
from genlab.ui.screens.compare_results import Reveal, SharedRequest, show_one_size, show_rows
from genlab.ui.screens.compare_sweeps import (
    COMPARISON,
    add_to_sweep,
    new_sweep,
    offer_to_finish,
    watch_sweep,
)
from genlab.ui.state import workspace
from genlab.wording import escape_markdown
from genlab.workspace.saved_runs import SavedRun, SavedSweep, counterparts, sweeps_among
from genlab.workspace.settings import Choice

ANY_RUNS = "any"
RUNS: Choice[list[str]] = Choice("compare.runs", list[str], [])
# It is saved with its comparison's id, so that another one begins with its scores hidden.
REVEAL: Choice[tuple[str, Reveal]] = Choice("compare.reveal", tuple[str, Reveal], ("", "Texts"))
ONE_SIZE = Choice("compare.one_size", bool, False)
LARGE = Choice("compare.large", bool, False)
ALLOW_UNK = Choice("compare.allow_unk", bool, True)


def choose_any(runs: Sequence[SavedRun]) -> list[SavedRun]:
    labels = {each.id: each.name for each in runs}
    ids = [run_id for run_id in saved(RUNS) if run_id in labels]
    st.multiselect(
        "Runs on one text, with the same splitting options",
        list(labels),
        format_func=labels.__getitem__,
        **bind_value(RUNS.name, ids, partial(change, RUNS), labels),
    )
    return [each for each in reversed(runs) if each.id in ids]


def scored_models(members: Sequence[SavedRun]) -> list[ComparedModel]:
    scored = []
    for member in members:
        with suppress(GenlabError):  # a damaged run counts as unfinished
            if not workspace().queue.is_busy(member.run) and is_scored(member.run):
                scored.append((member.run, vocabulary_of(member.run)))
    return gather(scored)


def lines_of(sweep: SavedSweep, sweeps: Sequence[SavedSweep]) -> dict[str, list[ComparedModel]]:
    """The chart's lines: this sweep, and the latest comparable one with the other start."""
    drawn = [sweep]
    for other in counterparts(sweep, sweeps):
        with suppress(GenlabError):
            if scored_models(other.members) and scored_models([*sweep.members, *other.members]):
                drawn.append(other)
                break
    lines = {}
    for each in sorted(drawn, key=lambda each: bool(each.info.head_start)):
        name = "With a head start" if each.info.head_start else "From nothing"
        if each.info.seen_before:
            name += " †, which had read the held-out part"
        lines[name] = [model for model in scored_models(each.members) if model.is_finished]
    return lines


def choose_reveal(comparison: str) -> Reveal:
    shown_for, reveal = saved(REVEAL)
    if shown_for != comparison:
        reveal = "Texts"
    st.segmented_control(
        "Show",
        get_args(Reveal),
        required=True,
        label_visibility="collapsed",
        **bind_value(
            REVEAL.name, reveal, lambda new: change(REVEAL, (comparison, new)), comparison
        ),
    )
    return reveal


def show_writing(
    models: Sequence[ComparedModel], comparison: str, unscored: int
) -> tuple[SharedRequest, Reveal]:
    with st.container(horizontal=True, vertical_alignment="center"):
        prompt = prompt_input("compare", models[0].vocabulary.options, label_visibility="collapsed")
        another_seed_button("compare", "Write again")
        reveal = choose_reveal(comparison)
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        st.toggle("One size at a time", **bind(ONE_SIZE))
        st.toggle("Large type", **bind(LARGE))
        st.toggle("Allow UNK", **bind(ALLOW_UNK))
        with st.popover("Sampling"):
            temperature = temperature_input("compare", PLAIN.temperature)
            seed = seed_input("compare")
    request = SharedRequest(
        prompt=prompt, seed=seed, temperature=temperature, allow_unk=saved(ALLOW_UNK)
    )
    with st.container():
        show = show_one_size if saved(ONE_SIZE) else show_rows
        show(models, request, reveal, saved(LARGE))
        if reveal == "Bits per character":
            compare_results.show_verdict(models, unscored)
    return request, reveal


def show_comparison(
    comparison: str, runs: Sequence[SavedRun], sweeps: Sequence[SavedSweep]
) -> None:
    sweep = next((each for each in sweeps if each.id == comparison), None)
    members = sweep.members if sweep else choose_any(runs)
    busy = [each for each in members if workspace().queue.is_busy(each.run)]
    models = scored_models(members)
    unscored = len(members) - sum(len(model.runs) for model in models)
    with st.container(), reporting():
        if busy:
            watch_sweep(busy, len(members) - unscored, len(members))
        elif sweep:
            offer_to_finish(sweep)
    if unscored and not sweep and not busy:
        st.info(f"{unscored} of these runs ended with no score. Continue on the Models page.")
    if not models:
        return
    request, reveal = show_writing(models, comparison, unscored)
    terms = describe_terms(sweep.runs) if sweep else ""
    compare_results.offer_downloads(models, unscored, request, terms)
    st.caption(escape_markdown(f"{terms} {models[0].info.source.credit}"))
    with st.container():
        if reveal != "Texts":
            compare_results.show_caveats(models)
        if reveal == "Bits per character":
            compare_results.show_charts(models, lines_of(sweep, sweeps) if sweep else {})
    if sweep and sweep.runs[0].has_text():
        with st.expander("Add another size, or subwords or characters"):
            add_to_sweep(sweep)


runs = [each for each in workspace().runs() if each.kind == "novel"]
sweeps = sweeps_among(runs)
with heading("Compare", "One model for each vocabulary size. Which writes best?"):
    names = {sweep.id: sweep.name for sweep in sweeps} | {ANY_RUNS: "Any saved runs…"}
    comparison = select("Comparison", COMPARISON, names, width=430, label_visibility="collapsed")
above = st.container()
with st.container(), reporting():
    show_comparison(comparison, runs, sweeps)
with reporting():
    current = current_book()
    swept = [sweep.info.source.sha256 for sweep in sweeps if not sweep.is_demo]
    # The form comes first only until the person's own book has a sweep.
    place = above if BOOK_FILES.own() and current.sha256 not in swept else st.container()
    with place.container(border=True, gap="xsmall"):
        new_sweep(current)
invite_own_book()
