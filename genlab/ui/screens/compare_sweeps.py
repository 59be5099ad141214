"""The Compare page's sweeps: starting one, adding to it, watching it and finishing it."""

from dataclasses import replace
from functools import partial

import streamlit as st

from genlab import limits
from genlab.errors import GenlabError
from genlab.novel.compare import setbacks
from genlab.novel.head_start import start_of
from genlab.novel.options import PreparedBook
from genlab.novel.plan import describe
from genlab.novel.sweep import (
    AUTO_SECONDS,
    affordable_epochs,
    default_sizes,
    notes_on_same_sizes,
    parse_sizes,
    plan_addition,
    plan_sweep,
    vocabularies_for,
)
from genlab.runs.run import is_cut_short, terms_of
from genlab.runs.schema import BASE, SCRATCH, Progress
from genlab.training.config import Budget, TrainOptions
from genlab.ui.cache import BookId, OpenBook, split_of, vocabulary_of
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
    saved,
    select,
    show_failure,
    tell,
)
from genlab.ui.state import workspace
from genlab.vocab import VocabOptions
from genlab.vocab.options import KIND_NAMES, EntryKind
from genlab.wording import count, escape_markdown
from genlab.workspace.host import SET_UP_SECONDS
from genlab.workspace.saved_runs import SavedRun, SavedSweep, sweep_id
from genlab.workspace.selection import chosen_model
from genlab.workspace.settings import PER_BOOK, VOCABULARY, Choice, vocab_options

COMPARISON = Choice("compare.comparison", str, "")
REPEATS = Choice("sweep.repeats", int, 1)
EPOCHS: Choice[float | None] = Choice(f"{PER_BOOK}sweep_epochs", float, None)
SWEEP_START = replace(START, name="sweep.start")
SWEEP_DEVICE = replace(DEVICE, name="sweep.device")
ADDED_KIND: Choice[EntryKind] = Choice("sweep.added_kind", EntryKind, "word")
ADDED_SIZE: Choice[int | None] = Choice("sweep.added_size", int, None)


def new_sweep(current: OpenBook) -> None:
    options = replace(vocab_options(workspace().choices), no_unk=False)
    split = current.split(options)
    usual = ", ".join(str(size or "all") for size in default_sizes(split, options))
    sizes = Choice(f"{PER_BOOK}sweep_sizes.{options.kind}", str, usual)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.markdown(f"A new sweep of  \n**{escape_markdown(current.book.name[:40])}**", width=200)
        st.text_input(f"Sizes, in {KIND_NAMES[options.kind]}", **bind(sizes))
        start_control(SWEEP_START)
        with st.popover("More settings"):
            meaning = f"How often each size reads the book. Auto takes about {AUTO_SECONDS} s each."
            number(
                "Epochs",
                EPOCHS,
                0.01,
                float(limits.EPOCHS),
                step=0.5,
                placeholder="Auto",
                help=meaning,
            )
            meaning = "More than one shows how much of a difference is chance."
            number("Seeds each", REPEATS, 1, 5, help=meaning)
            select("Device", SWEEP_DEVICE, DEVICE_NAMES)
        start = partial(_start_sweep, current.id, options, sizes)
        action_button(
            "Train them all", "sweep", start, type="primary", icon=":material/play_arrow:"
        )
    show_failure("sweep")
    if objection := real_start(split, current.vocabulary(options), SWEEP_START)[1]:
        st.info(escape_markdown(objection))
    if options.min_count > 1:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(
                f"The Vocabulary page has a minimum count of {options.min_count}, "
                "so even “all” leaves out the rarer tokens."
            )
            action_button(
                "Set it to 1", "minimum count", partial(change, VOCABULARY["min_count"], 1)
            )


def _start_sweep(shown: BookId, options: VocabOptions, sizes: Choice[str]) -> None:
    current = book_if_unchanged(shown)
    space, book, split = workspace(), current.book, current.split(options)
    by_size = vocabularies_for(split, options, parse_sizes(saved(sizes)))
    distinct = list(dict.fromkeys(by_size.values()))
    books = [PreparedBook(book, split, vocabulary) for vocabulary in distinct]
    asked = TrainOptions(start=real_start(split, distinct[0], SWEEP_START)[0])
    runs = len(distinct) * saved(REPEATS)
    seconds = min(AUTO_SECONDS, max(longest_seconds() / runs - SET_UP_SECONDS, 0.5))
    epochs = saved(EPOCHS) or affordable_epochs(books, asked, seconds)
    budget = on_present_device(Budget(epochs=epochs, device=saved(SWEEP_DEVICE)))
    plans = plan_sweep(books, asked, budget, saved(REPEATS))
    chosen_model(space, "novel")  # settle it now: no run of a sweep takes its place
    change(COMPARISON, sweep_id(space.start(plans)[0]))
    for note in notes_on_same_sizes(by_size):
        tell(note)


def add_to_sweep(shown: SavedSweep) -> None:
    name = f"add to {shown.id}"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        select("Entries", ADDED_KIND, KIND_NAMES)
        number("Size", ADDED_SIZE, 1, placeholder="All, or 2,000 subwords")
        action_button("Add to this sweep", name, partial(_add, shown))
    show_failure(name)


def _add(shown: SavedSweep) -> None:
    space = workspace()
    first = space.own_run(shown.members[0].id).run
    members = [each.run for each in reversed(space.runs()) if sweep_id(each) == shown.id]
    if shown.info.start not in (SCRATCH, BASE):  # an imported run could name any folder
        raise GenlabError("This sweep started from a run's folder, so a page cannot add to it.")
    budget = on_present_device(terms_of(members).budget)
    kind, size = saved(ADDED_KIND), saved(ADDED_SIZE)
    space.start(plan_addition(members, split_of(first), kind, size, budget))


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
        action_button("Finish the sweep", name, finish, type="primary")
    show_failure(name)


def _finish(shown: SavedSweep) -> None:
    space = workspace()
    run_ids = [member.id for member in shown.members]
    if runs := [saved.run for saved in space.runs() if saved.id in run_ids]:
        # These raise if the device or the start is missing, before any run starts over.
        on_present_device(terms_of(runs).budget)
        head_start = shown.info.head_start
        if space.caps and head_start and head_start.location != BASE:
            raise GenlabError("This sweep started from a run's folder, which a host cannot open.")
        start_of(shown.info)
    space.finish_sweep(run_ids)


def watch_sweep(busy: list[SavedRun], done: int, total: int) -> None:
    run = busy[0].run

    def show(progress: Progress) -> None:
        doing = f"Model {done + 1} of {total}, {describe(vocabulary_of(run))}. "
        stop = partial(workspace().stop, [each.id for each in busy])
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.progress((done + progress.done) / total, doing + status(run, progress))
            action_button("Stop the sweep", f"stop sweep {sweep_id(busy[0])}", stop)
        if not done and progress.points:
            sample = typeset_view({"So far it writes": progress.points[-1].sample})
            show_tokens("sweep_sample", sample)

    follow(run, show)
