"""Models that differ in one thing. The writing comes first, and the scores on request."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import get_args

import streamlit as st

from genlab.errors import GenlabError
from genlab.novel.compare import ComparedModel, gather, is_scored
from genlab.novel.options import PLAIN
from genlab.novel.report import ONE_SAMPLE, Comparison, SharedRequest
from genlab.novel.variables import parse_temperatures
from genlab.ui.cache import current_book, vocabulary_of
from genlab.ui.components.book import invite_own_book
from genlab.ui.components.sampling import (
    another_seed_button,
    prompt_input,
    seed_input,
    temperature_input,
)
from genlab.ui.controls import (
    action_button,
    bind,
    bind_value,
    change,
    heading,
    reporting,
    saved,
    select,
)
from genlab.ui.screens import compare_results
from genlab.ui.screens.compare_results import Reveal, show_one_model, show_rows
from genlab.ui.screens.compare_sweeps import (
    COMPARISON,
    ONE_MODEL,
    TEMPERATURES,
    add_to_sweep,
    new_experiment,
    offer_to_finish,
    temperature_inputs,
    this_visit,
    watch_sweep,
)
from genlab.ui.state import next_step, workspace
from genlab.wording import escape_markdown
from genlab.workspace.saved_runs import SavedRun, SavedSweep, counterparts, sweeps_among
from genlab.workspace.settings import Choice

ANY_RUNS = "any"
RUNS: Choice[list[str]] = Choice("compare.runs", list[str], [])
LARGE = Choice("compare.large", bool, False)
ALLOW_UNK = Choice("compare.allow_unk", bool, True)


def choose_any(runs: Sequence[SavedRun]) -> list[SavedRun]:
    labels = {each.id: each.name for each in runs}
    ids = [run_id for run_id in saved(RUNS) if run_id in labels]
    st.multiselect(
        "Runs to compare",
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
    drawn = {sweep.id: (sweep, scored_models(sweep.members))}
    for other in counterparts(sweep, sweeps):
        models = scored_models(other.members)
        if models and Comparison(models=[*drawn[sweep.id][1], *models]).can_be_ranked:
            drawn[other.id] = other, models
            break
    lines = {}
    for each, models in sorted(drawn.values(), key=lambda pair: bool(pair[0].info.head_start)):
        name = "With a head start" if each.info.head_start else "From nothing"
        if each.info.seen_before:
            name += " †, which had read the held-out part"
        lines[name] = [model for model in models if model.is_finished]
    return lines


def open_comparison(chosen: str, runs: Sequence[SavedRun], sweep: SavedSweep | None) -> Comparison:
    """Draw whatever chooses the models or follows their training, and return those with scores."""
    if chosen == ONE_MODEL:
        with st.container(horizontal=True):
            writer = temperature_inputs(runs)
        temperatures = parse_temperatures(saved(TEMPERATURES))
        return Comparison(models=scored_models([writer]), temperatures=temperatures)
    members = sweep.members if sweep else choose_any(runs)
    busy = [each for each in members if workspace().queue.is_busy(each.run)]
    models = scored_models(members)
    unscored = len(members) - sum(len(model.runs) for model in models)
    with reporting():
        if busy:
            watch_sweep(busy, len(members) - unscored, len(members))
        elif sweep:
            offer_to_finish(sweep)
        elif unscored:
            st.info(f"{unscored} of these runs ended with no score. Continue on the Models page.")
    return Comparison(models=models, unscored=unscored, sweep=sweep.runs if sweep else ())


def choose_reveal(chosen: str) -> Reveal:
    reveals = this_visit().reveals
    reveal = reveals.get(chosen, "Texts")
    st.segmented_control(
        "Show",
        get_args(Reveal),
        required=True,
        label_visibility="collapsed",
        **bind_value("compare.reveal", reveal, partial(reveals.__setitem__, chosen), chosen),
    )
    return reveal


def choose_display(comparison: Comparison, prompt: str) -> SharedRequest:
    visit = this_visit()
    st.toggle("Large type", **bind(LARGE))
    if not comparison.temperatures:
        save = partial(setattr, visit, "one_at_a_time")
        st.toggle("One at a time", **bind_value("compare.one", visit.one_at_a_time, save))
    with st.popover("Sampling"):
        temperature = PLAIN.temperature
        if not comparison.temperatures:
            temperature = temperature_input("compare", temperature)
        seed = seed_input("compare")
        st.toggle("Allow UNK", **bind(ALLOW_UNK))
    allow_unk = saved(ALLOW_UNK)
    return SharedRequest(prompt=prompt, seed=seed, temperature=temperature, allow_unk=allow_unk)


def show_result(
    chosen: str, comparison: Comparison, sweep: SavedSweep | None, sweeps: Sequence[SavedSweep]
) -> SharedRequest:
    """Draw the writing and as much of the scores as is asked for. Return the models' request."""
    with st.container(horizontal=True, vertical_alignment="center"):
        options = comparison.models[0].vocabulary.options
        prompt = prompt_input("compare", options, label_visibility="collapsed")
        another_seed_button("compare", "Write again")
    stage = st.container()  # the writing or the charts, above the controls that change them
    with st.container(horizontal=True, vertical_alignment="center"):
        reveal = "Texts" if comparison.temperatures else choose_reveal(chosen)
        request = choose_display(comparison, prompt)
        if sweep:
            add_to_sweep(sweep)

    has_scores = reveal in ("Bits per character", "Charts")
    lines = lines_of(sweep, sweeps) if sweep and has_scores else {}
    with stage:
        if reveal == "Charts":
            compare_results.show_charts(comparison, lines)
        elif this_visit().one_at_a_time and not comparison.temperatures:
            show_one_model(comparison, request, reveal, saved(LARGE))
        else:
            show_rows(comparison, request, reveal, saved(LARGE))
    with st.container():
        if has_scores or comparison.temperatures or not comparison.can_be_ranked:
            compare_results.show_verdict(comparison)
        if reveal != "Charts":
            st.markdown(f"{ONE_SAMPLE} Press **Write again** for another.")
        if reveal != "Texts":
            compare_results.explain_scores(comparison, has_scores)
        if reveal == "Bits per character":
            compare_results.show_charts(comparison, lines)
        if has_scores:
            compare_results.show_figures(comparison)
    return request


def show_comparison(runs: Sequence[SavedRun]) -> None:
    sweeps = sweeps_among(runs)
    names = {sweep.id: sweep.name for sweep in sweeps}
    names |= {ONE_MODEL: "One model at several temperatures", ANY_RUNS: "Any saved runs…"}
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        st.title("Compare", anchor=False, width="content")
        question = st.container(width="stretch")
        chosen = select("Comparison", COMPARISON, names, width=340, label_visibility="collapsed")
        open_form = partial(setattr, this_visit(), "is_form_open", True)
        action_button("New experiment", "new experiment", open_form, type="primary")
    sweep = next((each for each in sweeps if each.id == chosen), None)
    with st.container():
        comparison = open_comparison(chosen, runs, sweep)
    question.markdown(f"**{comparison.question}**")
    with st.container():
        request = show_result(chosen, comparison, sweep, sweeps) if comparison.models else None
    if comparison.variable:
        st.markdown(f"**What to watch for.** {comparison.variable.watch_for}")
    if comparison.terms:
        st.markdown(f"**What is held equal.** {comparison.terms}")
    if request:
        with st.container(border=True):
            compare_results.offer_report(chosen, comparison, request)
        st.caption(escape_markdown(comparison.models[0].info.source.credit))
    next_step("inside", "Next: look inside a model")


def show_form(runs: Sequence[SavedRun]) -> None:
    with heading("Compare", "A new experiment varies one thing, and holds all else equal."):
        close_form = partial(setattr, this_visit(), "is_form_open", False)
        action_button("Back to the results", "close form", close_form, icon=":material/arrow_back:")
    with st.container(border=True), reporting():
        new_experiment(current_book(), runs)
    invite_own_book()


novels = [each for each in workspace().runs() if each.kind == "novel"]
if this_visit().is_form_open:
    show_form(novels)
else:
    show_comparison(novels)
