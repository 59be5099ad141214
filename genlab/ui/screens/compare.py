"""One model for each vocabulary size, side by side."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace

import streamlit as st

from genlab.errors import GenlabError
from genlab.novel.comparison import gather
from genlab.novel.planning import KIND_NAMES, describe
from genlab.novel.sweep import default_sizes, new_label, parse_sizes, plan_sweep
from genlab.runs.records import BUSY
from genlab.runs.run import Run
from genlab.training.config import SWEEP_SECONDS, TrainOptions
from genlab.ui.loading import OpenBook, current_book, is_demo, runs_of, split_of, vocabulary_of
from genlab.ui.visitor import workspace
from genlab.ui.widgets.book import book_or_invitation
from genlab.ui.widgets.messages import heading, literal, reporting
from genlab.ui.widgets.results import show_comparison
from genlab.ui.widgets.runs import budget_inputs, labels, longest_seconds, on_present_device
from genlab.ui.widgets.watching import POLL_SECONDS, status

OWN_CHOICE = "Any saved runs…"


def new_sweep(current: OpenBook) -> None:
    book, options = current.book, workspace().choices.options
    options, split = replace(options, no_unk=False), current.split(options)
    usual = ", ".join(str(size or "all") for size in default_sizes(split, options))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        typed = st.text_input(f"Sizes, in {KIND_NAMES[options.kind]}", usual)
        budget = budget_inputs(
            "sweep", min(SWEEP_SECONDS, longest_seconds() / 5 - 2), "Seconds each"
        )
        meaning = "More than one shows how much of a difference is luck."
        repeats = st.number_input("Seeds each", 1, 5, help=meaning, width=130)
        pressed = st.button("Train them all", type="primary", icon=":material/play_arrow:")
    st.caption(f"On {literal(book.name)}. Each vocabulary is counted on the training part only.")
    if pressed:
        choices = [replace(options, size=size) for size in dict.fromkeys(parse_sizes(typed))]
        label = new_label(book.name)
        drafts = plan_sweep(
            *(book.name, book.text, split, choices, TrainOptions(), on_present_device(budget)),
            repeats=repeats,
            label=label,
        )
        workspace().start([draft for seeds in drafts for draft in seeds])
        st.session_state.sweep = label


def add_to_sweep(runs: list[Run]) -> None:
    """Another vocabulary, with the sweep's own text, seeds, shape and budget."""
    first = runs[-1]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        kind = st.selectbox("Entries", list(KIND_NAMES), format_func=KIND_NAMES.__getitem__)
        size = st.number_input("Size", 1, value=None, placeholder="All, or 2,000 subwords")
        pressed = st.button("Add to this sweep")
    if pressed:
        settings, seeds = first.info(), {run.info().config.seed for run in runs}
        shape = {n: getattr(settings.config.model, n) for n in ("layers", "heads", "width")}
        options = replace(vocabulary_of(first).options, kind=kind, size=size)  # type: ignore[arg-type]
        [drafts] = plan_sweep(
            *(settings.source.name, first.text(), split_of(first), [options]),
            *(
                TrainOptions(changes=shape, seed=min(seeds)),
                on_present_device(first.progress().budget),
            ),
            repeats=len(seeds),
            label=settings.sweep,
        )
        workspace().start(drafts)
        st.rerun()


@st.fragment(run_every=POLL_SECONDS)
def watch_sweep(busy: list[Run], total: int) -> None:
    line = workspace().line
    with reporting():
        progress = line.progress(busy[0])
        if progress.state not in BUSY:
            st.rerun()  # there is a new result to show
        number = total - len(busy) + 1
        doing = f"Model {number} of {total}, {describe(vocabulary_of(busy[0]))}. "
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.progress((number - 1 + progress.done) / total, doing + status(busy[0], progress))
            if st.button("Stop the sweep"):
                for run in reversed(busy):
                    line.stop(run)


def choose_runs(runs: list[Run]) -> list[Run]:
    sweeps = defaultdict(list)
    for run in runs:
        if label := run.info().sweep:
            sweeps["Demo: " * is_demo(run) + label].append(run)
    if st.session_state.get("sweep") not in (choices := [*sweeps, OWN_CHOICE]):
        st.session_state.sweep = choices[0]
    label = st.selectbox("Comparison", choices, key="sweep", persist_state="session")
    if label != OWN_CHOICE:
        return sweeps[label]
    by_name = dict(zip(labels(runs).values(), runs, strict=True))
    names = st.multiselect("Runs on one text, with the same splitting options", list(by_name))
    return [by_name[name] for name in names]


def is_scored(run: Run) -> bool:
    with suppress(GenlabError):
        checkpoint, idle = run.checkpoint(), run.progress().state not in BUSY
        return idle and checkpoint is not None and "bits_per_char" in checkpoint.scores
    return False


heading(
    "Compare",
    "A small vocabulary turns most words into UNK. A large one has many rare words to learn. "
    "Train a model for each size, with the same time and seed, and see which does best.",
)
with st.expander("A new sweep on your book", expanded=bool(current_book())), reporting():
    if current := book_or_invitation():
        new_sweep(current)
runs = choose_runs(runs_of("novel"))
working = workspace().busy()
busy = [run for run in reversed(runs) if run in working]
with st.container():
    if busy:
        watch_sweep(busy, len(runs))
scored = [run for run in reversed(runs) if is_scored(run)]
if left_out := len({*runs} - {*scored, *busy}):
    st.info(f"{left_out} of these runs ended with no score. Continue them on the Models page.")
if runs and st.session_state.sweep != OWN_CHOICE and runs[-1].has_text():
    with st.expander("Add another size, or subwords or characters"), reporting():
        add_to_sweep(runs)
if scored:
    if credit := scored[0].info().source.credit:
        st.caption(literal(credit))
    show_comparison(gather([(run, vocabulary_of(run)) for run in scored]))
