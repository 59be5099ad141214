"""Models that differ in one thing. The writing comes first, and the scores on request."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, get_args

import streamlit as st

from genlab.common.errors import GenlabError
from genlab.common.wording import escape_markdown
from genlab.experiments.compare import ComparedModel, Comparison, compare_runs, compare_sweep
from genlab.experiments.report import ONE_SAMPLE, SharedRequest
from genlab.experiments.values import USUAL_TEMPERATURES, parse_temperatures
from genlab.experiments.variables import TEMPERATURE
from genlab.experiments.verdict import describe_terms, judge, why_incomparable
from genlab.ui.cache import OpenBook, current_book
from genlab.ui.components.book import BOOK_FILES, invite_own_book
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
from genlab.ui.screens.compare_charts import show_charts, show_figures
from genlab.ui.screens.compare_results import Reveal, show_writing
from genlab.ui.screens.compare_sweeps import (
    COMPARISON,
    is_about,
    new_experiment,
    offer_to_finish,
    open_form,
    read_members,
    start_five_sizes,
    this_visit,
    watch_sweep,
)
from genlab.ui.state import next_step, workspace
from genlab.workspace.saved_runs import SavedRun, SavedSweep, counterparts, sweeps_among
from genlab.workspace.settings import Choice
from genlab.writing.options import PLAIN, WritingOptions

ONE_MODEL, ANY_RUNS = "temperatures", "any"  # the two comparisons that are not sweeps
TEMPERATURES = Choice("compare.temperatures", str, USUAL_TEMPERATURES)
WRITER = Choice("compare.writer", str, "")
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


def choose_temperatures(runs: Sequence[SavedRun]) -> Comparison:
    scored = {name: member for name, member in read_members(runs).items() if member.is_scored}
    names = {each.id: each.name for each in runs if each.name in scored}
    if not names:
        raise GenlabError("There is no trained model yet. Train one first.")
    with st.container(horizontal=True):
        name = names[select("Model", WRITER, names)]
        temperatures = parse_temperatures(st.text_input("Temperatures", **bind(TEMPERATURES)) or "")
    comparison = compare_runs({name: scored[name]})
    return replace(comparison, question=TEMPERATURE, temperatures=temperatures)


def compare_saved(sweep: SavedSweep) -> Comparison:
    members = list(read_members(sweep.members).values())
    damaged = len(sweep.members) - len(members)
    return compare_sweep(members, damaged) if members else compare_runs({}, damaged)


def lines_of(comparison: Comparison, others: Sequence[SavedSweep]) -> list[Sequence[ComparedModel]]:
    """The chart's lines: this sweep, and the latest comparable one with the other start."""
    for other in others:
        models = compare_saved(other).models
        if models and not why_incomparable([*comparison.models, *models]):
            return [comparison.models, models]
    return [comparison.models]


def open_comparison(chosen: str, runs: Sequence[SavedRun], sweep: SavedSweep | None) -> Comparison:
    """Draw whatever chooses the models or follows their training, and return their comparison."""
    if chosen == ONE_MODEL:
        return choose_temperatures(runs)
    if sweep:
        shown, comparison = sweep.members, compare_saved(sweep)
    else:
        members = read_members(shown := choose_any(runs))
        comparison = compare_runs(members, damaged=len(shown) - len(members))
    with reporting():
        if busy := [each for each in shown if workspace().queue.is_busy(each.run)]:
            watch_sweep(busy, len(shown))
        elif sweep and comparison.sweep:
            offer_to_finish(sweep, comparison.sweep)
        elif comparison.unscored:
            st.info(f"{comparison.unscored} of these runs have no score. See the Models page.")
    return comparison


def choose_reveal(chosen: str, *, has_scores: bool) -> Reveal:
    reveals = this_visit().reveals
    reveal = reveals.get(chosen, "Texts")
    st.segmented_control(
        "Show",
        get_args(Reveal),
        required=True,
        disabled=not has_scores,
        label_visibility="collapsed",
        **bind_value("compare.reveal", reveal, partial(reveals.__setitem__, chosen), chosen),
    )
    return reveal if has_scores else "Texts"


def choose_display(comparison: Comparison, prompt: str) -> SharedRequest:
    st.toggle("Large type", **bind(LARGE))
    with st.popover("Sampling"):
        temperature = PLAIN.temperature
        if not comparison.temperatures:
            temperature = temperature_input("compare", temperature)
        seed = seed_input("compare")
        st.toggle("Allow UNK", **bind(ALLOW_UNK))
    options = WritingOptions(seed=seed, temperature=temperature, allow_unk=saved(ALLOW_UNK))
    return SharedRequest(prompt=prompt, options=options)


def show_result(chosen: str, comparison: Comparison, others: Sequence[SavedSweep]) -> None:
    """Draw the writing, and as much of the scores as is asked for."""
    with st.container(horizontal=True, vertical_alignment="center"):
        options = comparison.members[0].vocabulary.options
        prompt = prompt_input("compare", options, label_visibility="collapsed")
        another_seed_button("compare", "Write again")
    stage = st.container()  # the writing or the charts, above the controls that change them
    with st.container(horizontal=True, vertical_alignment="center"):
        reveal: Reveal = "Texts"
        if not comparison.temperatures:
            reveal = choose_reveal(chosen, has_scores=bool(comparison.models))
        request = choose_display(comparison, prompt)
        if comparison.models:
            compare_results.offer_to_save(chosen, comparison, request)

    verdict, has_scores = judge(comparison), reveal in ("Bits per character", "Charts")
    with stage:
        if reveal == "Charts":
            show_charts(comparison, lines_of(comparison, others))
        else:
            show_writing(comparison, request, reveal, saved(LARGE))
    with st.container():
        if has_scores or not verdict.can_rank:
            compare_results.show_verdict(verdict)
        if reveal != "Charts":
            st.markdown(f"{ONE_SAMPLE} Press **Write again** for another.")
        if reveal != "Texts":
            compare_results.explain_scores(comparison, verdict, has_scores)
        if reveal == "Bits per character":
            show_charts(comparison, lines_of(comparison, others))
        if has_scores:
            show_figures(comparison)


def own_book() -> OpenBook | None:
    with suppress(GenlabError):  # the Text page says what is wrong with it
        return current_book() if BOOK_FILES.own() else None
    return None


def show_comparison(runs: Sequence[SavedRun]) -> None:
    sweeps, book = sweeps_among(runs), own_book()
    if book:  # until another is chosen, the picker shows its first
        sweeps.sort(key=lambda each: (not is_about(each, book), not each.is_demo))
    names = {sweep.id: sweep.name for sweep in sweeps}
    names |= {ONE_MODEL: "One model at several temperatures", ANY_RUNS: "Any saved runs…"}
    header = st.container(horizontal=True, vertical_alignment="center", gap="small")
    with header:
        st.title("Compare", anchor=False, width="content")
        question = st.container(width="stretch")
        chosen = select("Comparison", COMPARISON, names, width=340, label_visibility="collapsed")
    sweep = next((each for each in sweeps if each.id == chosen), None)
    comparison = Comparison(models=[])
    with st.container(), reporting():
        comparison = open_comparison(chosen, runs, sweep)
    with header:
        opened = partial(open_form, comparison)
        has_none = book and not any(is_about(each, book) for each in sweeps)
        kind: Any = "secondary" if has_none else "primary"
        action_button("New experiment", "new experiment", opened, type=kind)
        if book and has_none:
            start = partial(start_five_sizes, book.id)
            action_button("Compare five sizes of your book", "five sizes", start, type="primary")
    size = comparison.sweep and comparison.sweep.shared_vocabulary
    question.markdown(f"**{comparison.question.question}**" + f" Each knows {size}." * bool(size))
    with st.container():
        others = counterparts(sweep, sweeps) if sweep else []
        if comparison.members:
            show_result(chosen, comparison, others)
    if comparison.question.watch_for:
        st.markdown(f"**What to watch for.** {comparison.question.watch_for}")
    if comparison.sweep:
        st.markdown(f"**What is held equal.** {describe_terms(comparison.sweep)}")
    if comparison.members:
        st.caption(escape_markdown(comparison.members[0].record.info.source.credit))
    next_step("inside", "Next: look inside a model")


def show_form() -> None:
    with heading("Compare", "A new experiment varies one thing, and holds all else equal."):
        close_form = partial(setattr, this_visit(), "is_form_open", False)
        action_button("Back to the results", "close form", close_form, icon=":material/arrow_back:")
    with st.container(border=True), reporting():
        new_experiment(current_book())
    invite_own_book()


if this_visit().is_form_open:
    show_form()
else:
    show_comparison(workspace().runs("novel"))
