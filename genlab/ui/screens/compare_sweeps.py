"""The Compare page's experiments: starting one, adding to it, watching it and finishing it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

import streamlit as st

from genlab import limits
from genlab.errors import GenlabError
from genlab.novel.compare import is_scored
from genlab.novel.head_start import start_of
from genlab.novel.sweep import (
    Experiment,
    SweepPlan,
    default_values,
    plan_addition,
    plan_sweep,
)
from genlab.novel.variables import (
    ALL,
    TEMPERATURE,
    USUAL_TEMPERATURES,
    VARIABLES,
    Setup,
    Variable,
    parse_temperatures,
    parse_values,
    type_values,
)
from genlab.novel.verdict import setbacks
from genlab.runs.run import is_cut_short, terms_of
from genlab.runs.schema import BASE, SCRATCH, Progress, Value, Varied
from genlab.training.config import Budget, TrainOptions
from genlab.ui.cache import BookId, OpenBook, split_of
from genlab.ui.components.book import (
    DEVICE,
    DEVICE_NAMES,
    START,
    book_if_unchanged,
    longest_seconds,
    on_present_device,
    real_start,
    start_control,
)
from genlab.ui.components.tokens import show_tokens, typeset_view
from genlab.ui.components.training import follow, status
from genlab.ui.controls import (
    action_button,
    bind,
    change,
    number,
    reporting,
    saved,
    select,
    show_failure,
    tell,
)
from genlab.ui.screens.compare_results import Reveal
from genlab.ui.state import this_tab, workspace
from genlab.vocab.options import KIND_NAMES, EntryKind
from genlab.wording import count, escape_markdown
from genlab.workspace.host import SET_UP_SECONDS
from genlab.workspace.saved_runs import SavedRun, SavedSweep, sweep_id
from genlab.workspace.selection import chosen_model
from genlab.workspace.settings import PER_BOOK, VOCABULARY, Choice, vocab_options
from genlab.workspace.uploads import sample

Question = Literal[Varied, "temperature"]

ONE_MODEL = "temperatures"  # the comparison in which one model writes every row
COMPARISON = Choice("compare.comparison", str, "")
TEMPERATURES = Choice("compare.temperatures", str, USUAL_TEMPERATURES)
WRITER = Choice("compare.writer", str, "")
QUESTION: Choice[Question] = Choice("sweep.question", Question, "size")
REPEATS = Choice("sweep.repeats", int, 1)
SWEEP_START = replace(START, name="sweep.start")
SWEEP_DEVICE = replace(DEVICE, name="sweep.device")
ADDED_KIND: Choice[EntryKind] = Choice("sweep.added_kind", EntryKind, "word")
ADDED_SIZE: Choice[int | None] = Choice("sweep.added_size", int, None)
ADDED_VALUE = Choice("sweep.added_value", str, "")

VALUE_LABELS = {
    "context": "Contexts, in tokens",
    "layers": "Numbers of layers",
    "width": "Widths, in multiples of 8",
    "share": "Shares of the book, where 1 is all of it",
}
FROM_NOTHING = ("kind", "layers", "width", "start")  # a head start would fix the thing to vary


@dataclass
class Visit:
    """What the page forgets when the person leaves or reloads it.

    So a rehearsal does not leave the winner showing for the talk.
    """

    number: int
    is_form_open: bool = False
    one_at_a_time: bool = False
    reveals: dict[str, Reveal] = field(default_factory=dict)  # by the comparison's id


def this_visit() -> Visit:
    visit = st.session_state.get("compare_visit")
    if not visit or visit.number != this_tab().page_visits:
        visit = st.session_state.compare_visit = Visit(this_tab().page_visits)
    return visit


# A new experiment


def new_experiment(current: OpenBook, runs: Sequence[SavedRun]) -> None:
    question = saved(QUESTION)
    st.pills(
        "What to vary",
        [*VARIABLES, "temperature"],
        format_func=lambda name: _variable(name).title,
        required=True,
        **bind(QUESTION),
    )
    st.subheader(_variable(question).question, anchor=False)
    st.markdown(f"**What to watch for.** {_variable(question).watch_for}")
    if question == "temperature":
        with st.container(horizontal=True):
            temperature_inputs(runs)
        st.markdown("One model writes at each temperature, so nothing needs training.")
        action_button(
            "Write at each temperature", "temperatures", _show_temperatures, type="primary"
        )
        show_failure("temperatures")
    else:
        _sweep_form(current, question)


def _variable(question: Question) -> Variable:
    return TEMPERATURE if question == "temperature" else VARIABLES[question]


def temperature_inputs(runs: Sequence[SavedRun]) -> SavedRun:
    """Ask for a model and its temperatures, and return the model."""
    ready = {}
    for each in runs:
        with suppress(GenlabError):  # a damaged run is not offered
            if not workspace().queue.is_busy(each.run) and is_scored(each.run):
                ready[each.id] = each
    if not ready:
        raise GenlabError("There is no trained model yet. Train one first.")
    names = {run_id: each.name for run_id, each in ready.items()}
    chosen = select("Model", WRITER, names)
    st.text_input("Temperatures", **bind(TEMPERATURES))
    return ready[chosen]


def _show_temperatures() -> None:
    parse_temperatures(saved(TEMPERATURES))  # raises if they are mistyped
    change(COMPARISON, ONE_MODEL)
    this_visit().is_form_open = False


def _sweep_form(current: OpenBook, varied: Varied) -> None:
    setup, objection = _setup(current, varied)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        if not VARIABLES[varied].choices:
            label = VALUE_LABELS.get(varied) or f"Sizes, in {KIND_NAMES[setup.vocabulary.kind]}"
            st.text_input(label, width=300, **bind(_values_choice(current, varied, setup)))
        if varied not in FROM_NOTHING:
            start_control(SWEEP_START)
        meaning = "More than one shows how much of a difference is chance."
        number("Seeds each", REPEATS, 1, 5, help=meaning, width=140)
        with st.popover("More settings"):
            meaning = "How often each model reads its text. Auto keeps the experiment short."
            epochs, most = _epochs_choice(varied), float(limits.EPOCHS)
            number("Epochs", epochs, 0.01, most, step=0.5, placeholder="Auto", help=meaning)
            select("Device", SWEEP_DEVICE, DEVICE_NAMES)
    with st.container(), reporting():
        if "sweep" in this_tab().errors:  # a mistake in the form would otherwise show twice
            show_failure("sweep")
        else:
            _describe_plan(_plan(current, varied), objection)
    start = partial(_start_sweep, current.id, varied)
    action_button("Train them all", "sweep", start, type="primary", icon=":material/play_arrow:")
    if setup.vocabulary.min_count > 1:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(
                f"The Vocabulary page has a minimum count of {setup.vocabulary.min_count}, "
                "so even “all” leaves out the rarer tokens."
            )
            reset = partial(change, VOCABULARY["min_count"], 1)
            action_button("Set it to 1", "minimum count", reset)


def _describe_plan(plan: SweepPlan, objection: str) -> None:
    book, epochs = plan.entrants[0].prepared.book, plan.terms.budget.epochs
    st.markdown(
        f"**{plan.describe_time()}** Each reads {escape_markdown(book.name)} for {epochs:g} "
        f"epoch{'' if epochs == 1 else 's'}, where an epoch is once through the text. "
        f"{VARIABLES[plan.terms.varied].unequal}"
    )
    for note in filter(None, [objection, *plan.notes()]):
        st.info(escape_markdown(note))


def _setup(current: OpenBook, varied: Varied) -> tuple[Setup, str]:
    """What every model gets and, if that is not the chosen start, why."""
    options = replace(vocab_options(workspace().choices), no_unk=False)
    if varied in ("size", "kind"):  # the Vocabulary page's size suits only its own kind
        options = replace(options, size=None)
    start, objection = SCRATCH, ""
    if varied not in FROM_NOTHING:
        start, objection = real_start(
            current.split(options), current.vocabulary(options), SWEEP_START
        )
    return Setup(options, TrainOptions(start=start)), objection


def _values_choice(current: OpenBook, varied: Varied, setup: Setup) -> Choice[str]:
    usual = type_values(default_values(varied, setup, current.prepared))
    name = f"sweep_sizes.{setup.vocabulary.kind}" if varied == "size" else f"sweep_values.{varied}"
    return Choice(f"{PER_BOOK}{name}", str, usual)


def _epochs_choice(varied: Varied) -> Choice[float | None]:
    """Each question has its own: epochs that suit small models would be slow with a head start."""
    name = "sweep_epochs" if varied == "size" else f"sweep_epochs.{varied}"
    return Choice(f"{PER_BOOK}{name}", float, None)


def _plan(current: OpenBook, varied: Varied) -> SweepPlan:
    """The sweep that the saved choices ask for."""
    setup, _ = _setup(current, varied)
    values = parse_values(varied, saved(_values_choice(current, varied, setup)))
    seeds, epochs = max(saved(REPEATS), 1), saved(_epochs_choice(varied))
    seconds_each = max(longest_seconds() / (seeds * len(values)) - SET_UP_SECONDS, 0.5)
    experiment = Experiment(
        varied=varied,
        values=values,
        setup=setup,
        budget=on_present_device(Budget(epochs=epochs, device=saved(SWEEP_DEVICE))),
        choose_epochs=not epochs,
        most_seconds=seconds_each * len(values),
        seeds=seeds,
        files=_own_files(),
    )
    return plan_sweep(experiment, current.prepared)


def _own_files() -> tuple[str, ...]:
    """The names of the book's files, if the person has them and a command could read them."""
    upload = workspace().upload("book")
    if not upload or upload.pasted or upload == sample("book"):
        return ()
    return tuple(name for name, _ in upload.files)


def _start_sweep(shown: BookId, varied: Varied) -> None:
    space, plan = workspace(), _plan(book_if_unchanged(shown), varied)
    chosen_model(space, "novel")  # settle it now: no run of a sweep takes its place
    change(COMPARISON, sweep_id(space.start(plan.records())[0]))
    this_visit().is_form_open = False
    for note in plan.notes():
        tell(note)


# An experiment that has begun


def add_to_sweep(shown: SavedSweep) -> None:
    if shown.varied in ("start", "case") or not shown.runs[0].has_text():
        return
    name = f"add to {shown.id}"
    # A new key closes the popover once the value is added, so that its progress is in view.
    key = f"add value {len(shown.members)}"
    with st.popover("Add a value", key=key, on_change="rerun"):
        if shown.varied in ("size", "kind"):
            select("Entries", ADDED_KIND, KIND_NAMES)
        if shown.varied == "size":
            number("Size", ADDED_SIZE, 1, placeholder="All, or 2,000 subwords")
        if shown.varied in VALUE_LABELS:
            st.text_input(f"Another value for {shown.varied}", **bind(ADDED_VALUE))
        action_button("Add to this sweep", name, partial(_add, shown))
        show_failure(name)


def _added_value(varied: Varied) -> Value:
    if varied == "size":
        return f"{saved(ADDED_KIND)}:{saved(ADDED_SIZE) or ALL}"
    if varied == "kind":
        return saved(ADDED_KIND)
    value, *others = parse_values(varied, saved(ADDED_VALUE))
    if others:
        raise GenlabError("Add one value at a time.")
    return value


def _add(shown: SavedSweep) -> None:
    space = workspace()
    first = space.own_run(shown.members[0].id).run
    members = [each.run for each in reversed(space.runs()) if sweep_id(each) == shown.id]
    if shown.info.start not in (SCRATCH, BASE):  # an imported run could name any folder
        raise GenlabError("This sweep started from a run's folder, so a page cannot add to it.")
    terms = terms_of(members)
    budget = on_present_device(terms.budget)
    space.start(plan_addition(members, _added_value(terms.varied), budget, split_of(first)))


def offer_to_finish(shown: SavedSweep) -> None:
    for setback in setbacks(shown.runs):
        st.warning(escape_markdown(setback))
    cut_short = [member for member in shown.members if is_cut_short(member.run)]
    if not cut_short or not shown.runs[0].has_text():
        return
    name = f"finish {shown.id}"
    finish = partial(_finish, shown)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.warning(
            f"This sweep stopped with {count(len(cut_short), 'model')} unfinished. Finishing it "
            "trains those from their first step, on the same terms as the others."
        )
        action_button("Finish the sweep", name, finish)
    show_failure(name)


def _finish(shown: SavedSweep) -> None:
    space = workspace()
    run_ids = [member.id for member in shown.members]
    if runs := [saved.run for saved in space.runs() if saved.id in run_ids]:
        # These raise if the device or the start is missing, before any run starts over.
        on_present_device(terms_of(runs).budget)
        for info in (run.info() for run in runs):
            if space.caps and info.head_start and info.head_start.location != BASE:
                raise GenlabError("This sweep started from a folder, which a host cannot open.")
            start_of(info)
    space.finish_sweep(run_ids)


def watch_sweep(busy: list[SavedRun], done: int, total: int) -> None:
    run = busy[0].run

    def show(progress: Progress) -> None:
        doing = f"Model {done + 1} of {total}. "
        stop = partial(workspace().stop, [each.id for each in busy])
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.progress((done + progress.done) / total, doing + status(run, progress))
            action_button("Stop the sweep", f"stop sweep {sweep_id(busy[0])}", stop)
        if not done and progress.points:
            sample = typeset_view({"So far it writes": progress.points[-1].sample})
            show_tokens("sweep_sample", sample)

    follow(run, show)
