"""Starting a sweep, adding to it, and watching it."""

from dataclasses import replace
from functools import partial

import streamlit as st

from genlab.hosting.book_choices import PER_BOOK, vocab_options
from genlab.hosting.choices import Choice
from genlab.hosting.saved_runs import SavedRun
from genlab.hosting.selection import chosen_model
from genlab.novel.planning import choose_start, describe
from genlab.novel.sweep import default_sizes, new_label, parse_sizes, plan_sweep
from genlab.runs.records import BASE, SCRATCH
from genlab.training.config import SWEEP_SECONDS, TrainOptions
from genlab.ui.actions import action_button, rerun_if_pressed, show_failure
from genlab.ui.binding import bind, change, number, saved, select
from genlab.ui.loading import OpenBook, split_of, vocabulary_of
from genlab.ui.visitor import workspace
from genlab.ui.widgets.budget_inputs import BudgetInputs, longest_seconds, on_present_device
from genlab.ui.widgets.current_book import check_still_current
from genlab.ui.widgets.head_start import START, START_NAMES
from genlab.ui.widgets.messages import literal, reporting
from genlab.ui.widgets.watching import POLL_SECONDS, status
from genlab.vocab.options import KIND_NAMES

COMPARISON = Choice("compare.comparison", str, "")
REPEATS = Choice("sweep.repeats", int, 1)
SWEEP_START = replace(START, name="sweep.start")
ADDED_KIND = Choice("sweep.added_kind", str, "word")
ADDED_SIZE: Choice[int | None] = Choice("sweep.added_size", int, None)


def sweep_id(member: SavedRun) -> str:
    """The same for all the runs of one sweep, and empty for any other run."""
    if not member.info or not member.info.sweep:
        return ""
    return f"{'demo' if member.is_demo else 'own'}:{member.info.sweep}"


def new_sweep(current: OpenBook) -> None:
    options = replace(vocab_options(workspace().choices), no_unk=False)
    split = current.split(options)
    usual = ", ".join(str(size or "all") for size in default_sizes(split, options))
    sizes = Choice(f"{PER_BOOK}sweep_sizes.{options.kind}", str, usual)
    inputs = BudgetInputs("sweep", min(SWEEP_SECONDS, longest_seconds() / 5 - 2))

    def start() -> None:
        check_still_current(current)
        space, book = workspace(), current.book
        plans = plan_sweep(
            book.name,
            book.text,
            split,
            [replace(options, size=size) for size in dict.fromkeys(parse_sizes(saved(sizes)))],
            TrainOptions(start=saved(SWEEP_START)),
            on_present_device(inputs.budget()),
            repeats=saved(REPEATS),
            label=new_label(book.name),
        )
        chosen_model(space, "novel")  # settle it now: no run of a sweep takes its place
        started = space.start([plan for seeds in plans for plan in seeds])
        change(COMPARISON, sweep_id(started[0]))

    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input(f"Sizes, in {KIND_NAMES[options.kind]}", **bind(sizes))
        inputs.show("Seconds each")
        meaning = "More than one shows how much of a difference is chance."
        number("Seeds each", REPEATS, 1, 5, help=meaning, width=130)
        select("Start", SWEEP_START, START_NAMES, width=280)
        icon = ":material/play_arrow:"
        action_button("Train them all", "sweep", start, type="primary", icon=icon)
    show_failure("sweep")
    asked = TrainOptions(start=saved(SWEEP_START))
    if objection := choose_start(split, current.vocabulary(options), asked)[1]:
        st.info(literal(f"{objection} The runs will start from nothing."))
    name = literal(current.book.name)
    st.caption(f"On {name}. Each vocabulary is counted on the training part only.")


def add_to_sweep(members: list[SavedRun]) -> None:
    """Another vocabulary, with the text, seeds, model size and budget of the oldest member."""

    def add() -> None:
        space = workspace()
        first = space.own_run(members[0].id).run
        info = first.info()
        seeds = {member.info.config.seed for member in members if member.info}
        sizes = {name: getattr(info.config.model, name) for name in ("layers", "heads", "width")}
        # A run that was imported may name a folder, and pages never open one by name.
        start = BASE if info.start == BASE else SCRATCH
        options = replace(
            vocabulary_of(first).options,
            kind=saved(ADDED_KIND),  # type: ignore[arg-type]
            size=saved(ADDED_SIZE),
        )
        [plans] = plan_sweep(
            info.source.name,
            first.text(),
            split_of(first),
            [options],
            TrainOptions(changes={} if info.head_start else sizes, seed=min(seeds), start=start),
            on_present_device(first.progress().budget),
            repeats=len(seeds),
            label=info.sweep,
        )
        space.start(plans)

    name = f"add to {sweep_id(members[0])}"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        select("Entries", ADDED_KIND, KIND_NAMES)
        number("Size", ADDED_SIZE, 1, placeholder="All, or 2,000 subwords")
        action_button("Add to this sweep", name, add)
    show_failure(name)


@st.fragment(run_every=POLL_SECONDS)
def watch_sweep(busy: list[SavedRun], total: int) -> None:
    rerun_if_pressed()
    with reporting():
        space, run = workspace(), busy[0].run
        if not space.queue.is_busy(run):
            st.rerun()  # there is a new result to show
        progress, done = space.queue.progress(run), total - len(busy)
        doing = f"Model {done + 1} of {total}, {describe(vocabulary_of(run))}. "
        stop = partial(space.stop, [each.id for each in busy])
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.progress((done + progress.done) / total, doing + status(run, progress))
            action_button("Stop the sweep", f"stop sweep {sweep_id(busy[0])}", stop)
