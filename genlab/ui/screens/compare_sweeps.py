"""The Compare page's experiments: starting one, watching it and finishing it."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

import streamlit as st

from genlab.book.head_start import start_of
from genlab.book.plan import describe
from genlab.common import limits
from genlab.common.errors import GenlabError
from genlab.common.wording import count, escape_markdown, listed
from genlab.experiments.compare import Comparison, Member, Sweep
from genlab.experiments.sweep import Experiment, SweepPlan, cut_to_fit, plan_sweep, usual_values
from genlab.experiments.values import type_values
from genlab.experiments.variables import VARIABLES, Setup, Variable
from genlab.experiments.verdict import setbacks
from genlab.runs.run import is_cut_short
from genlab.runs.schema import BASE, SCRATCH, Progress, Value
from genlab.training.config import Budget, TrainOptions
from genlab.ui.cache import BookId, OpenBook, current_book, vocabulary_of
from genlab.ui.components.book import (
    DEVICE,
    DEVICE_NAMES,
    START,
    book_if_unchanged,
    on_present_device,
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
from genlab.vocab import VocabOptions
from genlab.vocab.options import KIND_NAMES
from genlab.workspace.saved_runs import SavedRun, SavedSweep, sweep_id, sweeps_among
from genlab.workspace.settings import PER_BOOK, Choice, size_choice, smallest_size, vocab_options
from genlab.workspace.uploads import sample

COMPARISON = Choice("compare.comparison", str, "")
QUESTION = Choice("sweep.question", Literal[tuple(VARIABLES)], "size")
REPEATS = Choice("sweep.repeats", int, 1)
SWEEP_DEVICE = replace(DEVICE, name="sweep.device")


@dataclass
class Visit:
    """What the page forgets when the person leaves or reloads it.

    So a rehearsal does not leave the winner showing for the talk.
    """

    number: int
    is_form_open: bool = False
    reveals: dict[str, Reveal] = field(default_factory=dict)  # by the comparison's id


def this_visit() -> Visit:
    visit = st.session_state.get("compare_visit")
    if not visit or visit.number != this_tab().page_visits:
        visit = st.session_state.compare_visit = Visit(this_tab().page_visits)
    return visit


def read_members(runs: Sequence[SavedRun]) -> dict[str, Member]:
    """The runs by their names, without any that are damaged."""
    members = {}
    for each in runs:
        with suppress(GenlabError, OSError):
            members[each.name] = Member.read(each.run, vocabulary_of(each.run))
    return members


# A new experiment


def open_form(shown: Comparison) -> None:
    """Open the form with the values of the experiment on show, to change or add to them."""
    this_visit().is_form_open = True
    if not shown.sweep:
        return
    variable, terms, first = shown.sweep.variable, shown.sweep.terms, shown.sweep.members[0]
    change(QUESTION, variable.name)
    typed = type_values(list(shown.sweep.names))
    change(_values_choice(variable, first.vocabulary.options), typed)
    if first.record.info.source.sha256 == current_book().sha256:  # its terms suit only that book
        change(REPEATS, terms.seeds)
        if not variable.sets_entries:
            change(_size_choice(first.vocabulary.options.kind), first.vocabulary.options.size)
        change(_epochs_choice(variable), terms.budget.epochs)
        change(_start_choice(variable), BASE if terms.options.start == BASE else SCRATCH)


def new_experiment(current: OpenBook) -> None:
    variable = VARIABLES[saved(QUESTION)]
    st.pills(
        "What to vary",
        list(VARIABLES),
        format_func=lambda name: VARIABLES[name].title,
        required=True,
        **bind(QUESTION),
    )
    st.subheader(variable.question, anchor=False)
    st.markdown(f"**What to watch for.** {variable.watch_for}")
    setup = _setup(variable)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        if variable.box:
            label = variable.box.format(entries=KIND_NAMES[setup.vocabulary.kind])
            st.text_input(label, width=300, **bind(_offered_values(current, variable, setup)))
        if not variable.sets_entries:
            kind = setup.vocabulary.kind
            size, automatic = _size_choice(kind), "Auto" if kind == "subword" else "All"
            number("Vocabulary size", size, smallest_size(kind), placeholder=automatic, width=160)
        if not variable.from_nothing:
            start_control(_start_choice(variable))
        meaning = "More than one shows how much of a difference is chance."
        number("Seeds each", REPEATS, 1, 5, help=meaning, width=140)
        with st.popover("More settings"):
            meaning = "How often each model reads its text. Auto keeps the experiment short."
            epochs, most = _epochs_choice(variable), float(limits.EPOCHS)
            number("Epochs", epochs, 0.01, most, step=0.5, placeholder="Auto", help=meaning)
            select("Device", SWEEP_DEVICE, DEVICE_NAMES)
    with st.container(), reporting():
        if "sweep" in this_tab().errors:  # a mistake in the form would otherwise show twice
            show_failure("sweep")
        else:
            _describe_plan(*_plan(current, _asked(current, variable)))
    start = partial(_start_asked, current.id, variable)
    action_button("Train them all", "sweep", start, type="primary", icon=":material/play_arrow:")


def _describe_plan(plan: SweepPlan, notes: Sequence[str]) -> None:
    seconds, epochs = math.ceil(plan.seconds()), plan.terms.budget.epochs
    time = count(seconds, "second") if seconds < 100 else f"{seconds / 60:,.0f} minutes"
    models = count(plan.terms.seeds * len(plan.entrants), "model")
    sizes = list(dict.fromkeys(describe(each.prepared.vocabulary) for each in plan.entrants))
    knows = "" if plan.variable.sets_entries else f"knows {' or '.join(sizes)}, and "
    book = escape_markdown(plan.entrants[0].prepared.book.name)
    st.markdown(
        f"**Training {models} takes about {time} on two cores.** Each {knows}reads {book} for "
        f"{epochs:g} epoch{'' if epochs == 1 else 's'}, where an epoch is once through the text. "
        f"{plan.variable.unequal}"
    )
    for note in notes:
        st.info(escape_markdown(note))


def _setup(variable: Variable) -> Setup:
    """The Vocabulary page's way of splitting, without any cut that was left there."""
    options = vocab_options(workspace().choices)
    size = None if variable.sets_entries else saved(_size_choice(options.kind))
    options = replace(options, size=size, min_count=1, no_unk=False)
    start = SCRATCH if variable.from_nothing else saved(_start_choice(variable))
    return Setup(options, TrainOptions(start=start))


def _size_choice(kind: str) -> Choice[int | None]:
    return replace(size_choice(kind), name=f"{PER_BOOK}sweep_size.{kind}")


def _start_choice(variable: Variable) -> Choice[str]:
    """Sizes are compared with a head start by default, which is quicker and writes better."""
    return replace(START, name="sweep.start", default=BASE if variable.sets_entries else SCRATCH)


def _values_choice(variable: Variable, options: VocabOptions) -> Choice[str]:
    """Each kind of entry has its own values: a size of 20 suits only characters."""
    return Choice(f"{PER_BOOK}sweep_values.{variable.name}.{options.kind}", str, "")


def _offered_values(current: OpenBook, variable: Variable, setup: Setup) -> Choice[str]:
    usual = type_values(usual_values(variable, setup, current.prepared))
    return replace(_values_choice(variable, setup.vocabulary), default=usual)


def _epochs_choice(variable: Variable) -> Choice[float | None]:
    """Each question has its own: epochs that suit small models would be slow with a head start."""
    return Choice(f"{PER_BOOK}sweep_epochs.{variable.name}", float, None)


def _asked(current: OpenBook, variable: Variable) -> Experiment:
    """The experiment that the form's saved choices ask for."""
    setup, epochs = _setup(variable), saved(_epochs_choice(variable))
    values: Sequence[Value] = variable.choices
    if variable.box:
        values = variable.values_in(saved(_offered_values(current, variable, setup)))
    return Experiment(
        variable=variable,
        values=values,
        setup=setup,
        budget=on_present_device(Budget(epochs=epochs, device=saved(SWEEP_DEVICE))),
        choose_epochs=not epochs,
        seeds=max(saved(REPEATS), 1),
        files=_own_files(),
    )


def _plan(current: OpenBook, experiment: Experiment) -> tuple[SweepPlan, list[str]]:
    """The sweep to train, and sentences on where it departs from the experiment."""
    plan, notes = plan_sweep(experiment, current.prepared), []
    if objection := plan.entrants[0].objection:
        notes.append(f"{objection} The models will start from nothing.")
    if caps := workspace().caps:
        plan, cuts = cut_to_fit(plan, caps.max_seconds, int(caps.max_parameters))
        if cuts:
            notes.append(f"To fit this host's limits, the experiment {listed(cuts)}.")
    return plan, notes + plan.notes()


def _own_files() -> tuple[str, ...]:
    """The names of the book's files, if the person has them and a command could read them."""
    upload = workspace().upload("book")
    if not upload or upload.pasted or upload == sample("book"):
        return ()
    return tuple(name for name, _ in upload.files)


def _start_asked(shown: BookId, variable: Variable) -> None:
    current = book_if_unchanged(shown)
    _start(current, _asked(current, variable))


def start_five_sizes(shown: BookId) -> None:
    """Start the usual sweep of sizes on this book, or else show the one that it has already."""
    current, variable = book_if_unchanged(shown), VARIABLES["size"]
    setup = Setup(_setup(variable).vocabulary, TrainOptions(start=BASE))
    wanted = replace(setup.vocabulary, vocab_from="train")
    for sweep in sweeps_among(workspace().runs()):
        with suppress(GenlabError):  # a damaged sweep is no reason not to start another
            options = replace(vocabulary_of(sweep.runs[0]).options, size=None)
            if is_about(sweep, current) and sweep.varied == variable.name and options == wanted:
                change(COMPARISON, sweep.id)
                return
    experiment = Experiment(
        variable=variable,
        values=usual_values(variable, setup, current.prepared),
        setup=setup,
        budget=on_present_device(Budget(device=saved(SWEEP_DEVICE))),
        choose_epochs=True,
        files=_own_files(),
    )
    _start(current, experiment)


def is_about(sweep: SavedSweep, book: OpenBook) -> bool:
    """Whether the person trained this sweep on this book."""
    return not sweep.is_demo and sweep.info.source.id == (book.sha256, book.book.starts)


def _start(current: OpenBook, experiment: Experiment) -> None:
    space, (plan, notes) = workspace(), _plan(current, experiment)
    records = plan.largest_first().records()
    change(COMPARISON, sweep_id(space.start(list(records.values()))[0]))
    this_visit().is_form_open = False
    for note in notes:
        tell(note)


# An experiment that has begun


def offer_to_finish(shown: SavedSweep, sweep: Sweep) -> None:
    for setback in setbacks(sweep):
        st.warning(escape_markdown(setback))
    cut_short = [member for member in sweep.members if is_cut_short(member.run)]
    if not cut_short or not cut_short[0].run.has_text():
        return
    name, progress = f"finish {shown.id}", cut_short[0].record.progress
    cause = escape_markdown(progress.message) if progress.state == "stopped" else ""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.warning(
            f"This sweep has {count(len(cut_short), 'model')} unfinished. {cause} Finishing it "
            "trains those from their first step, on the same terms as the others."
        )
        action_button("Finish the sweep", name, partial(_finish, shown, sweep.terms.budget))
    show_failure(name)


def _finish(shown: SavedSweep, budget: Budget) -> None:
    # These raise if the device or the start is missing, before any run starts over.
    on_present_device(budget)
    for info in (member.info for member in shown.members):
        if workspace().caps and info.head_start and info.head_start.location != BASE:
            raise GenlabError("This sweep started from a folder, which a host cannot open.")
        start_of(info)
    workspace().finish_sweep([member.id for member in shown.members])


def watch_sweep(busy: list[SavedRun], total: int) -> None:
    run, done = busy[0].run, total - len(busy)

    def show(progress: Progress) -> None:
        doing = f"Model {done + 1} of {total}. "
        stop = partial(workspace().stop, [each.id for each in busy])
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.progress((done + progress.done) / total, doing + status(run, progress))
            action_button("Stop the sweep", f"stop sweep {sweep_id(busy[0])}", stop)
        if not done and progress.points and not busy[0].info.head_start:
            sample = typeset_view({"So far it writes": progress.points[-1].sample})
            show_tokens("sweep_sample", sample)

    follow(run, show)
