"""Watching a run as it waits, trains and ends; continuing it; and going back."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st

from genlab.book.plan import entry_name
from genlab.common.wording import count, escape_markdown
from genlab.kinds import KINDS
from genlab.runs.outcome import outcome_of, training_gain
from genlab.runs.run import Record, Run
from genlab.runs.schema import BUSY, Checkpoint, Kind, Progress, usual_rate
from genlab.training.config import Budget
from genlab.ui.cache import vocabulary_of
from genlab.ui.components.book import (
    BudgetInputs,
    on_present_device,
    show_known_share,
    show_origin,
)
from genlab.ui.components.history import show_history
from genlab.ui.components.models import ask_for_text, find_text, open_button, pick_watched
from genlab.ui.controls import (
    action_button,
    number,
    reporting,
    rerun_if_pressed,
    saved,
    show_error,
    show_failure,
    show_tabs,
    tell,
)
from genlab.ui.state import this_tab, workspace
from genlab.vocab.coverage import MOST_UNKNOWN
from genlab.workspace.queue import wait_of
from genlab.workspace.saved_runs import SavedRun
from genlab.workspace.selection import choose
from genlab.workspace.settings import Choice

NEXT_STEP = {"novel": "Generate text", "translation": "Translate with it", "music": "Compose"}
SCORES = {
    "perplexity": ("Held-out perplexity", "{:,.1f}", "How many tokens it hesitates between."),
    "bits_per_char": ("Bits per character", "{:.3f}", "The fair score across vocabularies."),
    "unk_rate": ("Held-out UNK rate", "{:.1%}", "Words that were cut, or never seen in training."),
    "chrf": ("chrF", "{:.1f}", "Overlap with the held-out translations, from 0 to 100."),
    "pairs_too_long": ("Pairs left out", "{:,}", "They were too long for the model's context."),
    "tokens_per_second": ("Tokens a second", "{:,.0f}", "How fast it trained."),
}

POLL_SECONDS = 1.0
# A hundred pages that each asked every second would keep a host's server busy with that alone.
LONG_WAIT_SECONDS, SLOW_POLL_SECONDS = 30, 10.0

USUAL_SECONDS = 30


def watch(saved: SavedRun, *, primary: bool = True) -> None:
    """Show how a run's training goes or went. With `primary`, its next step is the main button."""
    progress = workspace().queue.progress(saved.run)
    if progress.state in BUSY:
        follow(saved.run, partial(_while_busy, saved))
        show_origin(saved.info)
        return
    show_outcome(saved, progress, primary=primary)
    if checkpoint := saved.run.checkpoint():
        progress = replace(progress, points=checkpoint.points)
    if progress.points:
        show_history(saved, progress)
    if saved.has_weights():
        with st.expander("All its figures"):
            with st.container(horizontal=True):
                _scores(saved.run)
            show_known_share(saved.info)
    offer_more_training(saved, progress)
    if saved.info.source.credit:
        st.caption(escape_markdown(saved.info.source.credit))


def show_progress(saved: SavedRun, progress: Progress) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(progress.done, status(saved.run, progress))
        label = "Stop" if progress.state == "training" else "Cancel"
        action_button(label, f"stop {saved.id}", partial(workspace().stop, [saved.id]))


def _while_busy(saved: SavedRun, progress: Progress) -> None:
    if progress.done >= 1 and progress.scored >= 1 and progress.points:
        perplexity = progress.points[-1].held_out
        st.info(f"**Its held-out perplexity is {perplexity:,.1f}.** The other scores follow.")
    else:
        show_progress(saved, progress)
    if progress.points:
        show_history(saved, progress)


def show_outcome(saved: SavedRun, progress: Progress, *, primary: bool) -> None:
    """Say how a run that is not busy ended, and offer the ways on and back."""
    checkpoint = saved.run.checkpoint()
    has_learned = False
    kept = "Its last checkpoint is safe." if checkpoint else "It has no checkpoint yet."
    with st.container(horizontal=True, vertical_alignment="center"):
        if progress.state == "failed":
            show_error(f"{progress.message} {kept}")
        elif progress.state == "interrupted":
            st.warning(f"Training was interrupted. {kept} You can continue it below.")
        elif not checkpoint or not checkpoint.scores:
            st.info(escape_markdown(progress.message or "It was stopped before it was trained."))
        else:
            has_learned = _verdict(saved, checkpoint, progress)
        if checkpoint:
            open_button(NEXT_STEP[saved.info.kind], saved, primary=primary and has_learned)
    if checkpoint and progress.message and progress.state != "failed":
        st.caption(escape_markdown(progress.message))
    if warning := saved.info.score_warning():
        st.warning(warning, icon=":material/warning:")
    if checkpoint and _words_suit_badly(saved.run, checkpoint.scores.get("unk_rate", 0)):
        st.warning(
            "Its perplexity flatters it: no word was cut, yet much of the held-out part is "
            "UNK. Characters or subwords would suit this text better."
        )
    offer_way_back(saved)


def _verdict(saved: SavedRun, checkpoint: Checkpoint, progress: Progress) -> bool:
    """Say how well a scored model does, and return whether it has learned anything."""
    info, kind = saved.info, KINDS[saved.info.kind]
    token = kind.token or entry_name(vocabulary_of(saved.run))
    grade, summary, advice = outcome_of(info, checkpoint, progress, token, has_bases=kind.has_bases)
    spent = f"{checkpoint.seconds:.0f} s and {count(checkpoint.steps, 'step')}"
    gain = training_gain(checkpoint, progress)
    if progress.state != "finished":
        words = f"**Unfinished:** stopped after {spent}. {summary} {gain}"
        st.info(words, icon=":material/pause:")
    elif grade == "nothing":
        words = f"**It learned next to nothing** in {spent}. {advice}"
        st.warning(words, icon=":material/warning:")
    elif info.score_warning():
        st.info(f"{summary} Trained for {spent}. {gain}")
    elif grade == "fair":
        st.info(f"**{summary}** Trained for {spent}. {gain} {advice}")
    else:
        st.success(f"**{summary}** Trained for {spent}. {gain}", icon=":material/check:")
    return grade != "nothing"


def offer_more_training(saved: SavedRun, progress: Progress) -> None:
    if not saved.is_demo:
        is_cut_off = progress.state in ("failed", "interrupted")
        with st.expander("Train it some more", expanded=is_cut_off):
            continue_run(saved)


def _words_suit_badly(run: Run, unk_rate: float) -> bool:
    if unk_rate <= MOST_UNKNOWN:
        return False
    vocabulary = vocabulary_of(run)
    return vocabulary.options.kind == "word" and vocabulary.counts[-1] == 0


def _scores(run: Run) -> None:
    figures = run.record(with_text=False).figures()
    for key, (label, form, meaning) in SCORES.items():
        if key in figures:
            st.metric(label, form.format(figures[key]), help=meaning)


def follow(run: Run, show: Callable[[Progress], None]) -> None:
    """Show the run's progress again and again. When it ends, the whole page is drawn anew."""
    interval = _interval(run)

    @st.fragment(run_every=interval)
    def poll() -> None:
        rerun_if_pressed()
        with reporting():
            queue = workspace().queue
            if not queue.is_busy(run) or _interval(run) < interval:
                st.rerun()
            show(queue.progress(run))

    poll()


def _interval(run: Run) -> float:
    space = workspace()
    is_long = space.caps and wait_of(space.queue, run).seconds > LONG_WAIT_SECONDS
    return SLOW_POLL_SECONDS if is_long else POLL_SECONDS


def status(run: Run, progress: Progress) -> str:
    if progress.state == "waiting":
        return _why_waiting(run)
    if progress.done >= 1:
        return f"Scoring it on the held-out part: {progress.scored:.0%}"
    if progress.seconds_left is None:
        return "Getting ready"
    return f"Training on {progress.budget.device.upper()}: about {progress.seconds_left:.0f} s left"


def _why_waiting(run: Run) -> str:
    space = workspace()
    wait = wait_of(space.queue, run)
    if not wait.seconds:
        return "Getting ready"
    time = f"{wait.seconds:.0f} s" if wait.seconds < 90 else f"{wait.seconds / 60:.0f} minutes"
    if space.caps and wait.people:
        return f"Waiting behind {count(wait.people, 'person', 'people')}: about {time}"
    return f"Waiting for {count(wait.runs, 'other run')} to finish: about {time}"


def continue_run(shown: SavedRun) -> None:
    if not find_text(shown):
        ask_for_text(shown, "to train it further")
        return
    inputs, name = BudgetInputs("continue", USUAL_SECONDS), f"continue {shown.id}"
    rate: Choice[float | None] = Choice(f"continue.learning_rate.{shown.id}", float, None)

    def resume() -> None:
        space = workspace()
        budget = replace(on_present_device(inputs.budget()), learning_rate=saved(rate))
        choose(space, space.resume(shown.id, budget).id)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        inputs.show("More seconds, at most")
        usual = f"{usual_rate(shown.info, shown.run.checkpoint()):g}"
        number("Learning rate", rate, 0.0, step=0.005, format="%g", placeholder=usual, width=170)
        action_button("Continue training", name, resume)
    show_failure(name)


def offer_way_back(shown: SavedRun) -> None:
    """The button that undoes the latest change of weights, and a list of all the earlier models."""
    models, number, latest = (
        shown.run.earlier_models(),
        shown.run.way_back(),
        shown.run.checkpoint(),
    )
    if number is None:
        return
    if warning := shown.run.continuation_warning():
        st.warning(escape_markdown(warning), icon=":material/warning:")
    is_back = not latest or models[number].steps <= latest.steps
    steps = count(models[number].steps, "step")
    with st.container(horizontal=True):
        action_button(
            f"Go {'back' if is_back else 'forward again'} to the model of {steps}",
            f"revert {shown.id} {number}",
            partial(_revert, shown, number, models[number]),
            icon=":material/undo:" if is_back else ":material/redo:",
            help="The present model is kept, so you can undo this.",
        )
        key = f"earlier {shown.id} {list(models)}"  # under a new key, the popover is closed
        with st.popover(count(len(models), "other model"), icon=":material/history:", key=key):
            st.caption("This run keeps each model that was replaced, until you erase it.")
            for number, checkpoint in reversed(models.items()):
                _earlier_row(shown, number, checkpoint)


def _earlier_row(shown: SavedRun, number: int, checkpoint: Checkpoint) -> None:
    name = f"{shown.id} {number}"
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{checkpoint.describe()}**")
            action_button("Use it", f"use {name}", partial(_revert, shown, number, checkpoint))
            with st.popover("Erase", type="tertiary", key=f"erase {name}"):
                st.markdown("Erase this model? This cannot be undone.")
                erase = partial(workspace().erase_earlier, shown.id, number, checkpoint)
                action_button("Erase it for good", f"erase {name}", erase)
        if checkpoint.points:
            st.caption(escape_markdown(checkpoint.points[-1].sample))


def _revert(shown: SavedRun, number: int, checkpoint: Checkpoint) -> None:
    workspace().revert(shown.id, number, checkpoint)
    tell(f"{shown.name} is now the model of {count(checkpoint.steps, 'step')}.")


def page_tabs(kind: Kind, tabs: dict[str, Callable[[], None]]) -> None:
    """Draw the Translate or the Music page, from each tab's title and the function that fills it.

    The first tab uses a model, and the last trains one. A reload goes back to a busy run.
    """
    key, browser_tab, titles = f"{kind}_tab", this_tab(), list(tabs)
    if browser_tab.opening_model:
        st.session_state[key] = titles[0]
    elif key not in st.session_state and any(busy.kind == kind for busy in workspace().busy()):
        st.session_state[key] = titles[-1]
    browser_tab.opening_model = False
    show_tabs(key, tabs)


def train_button(kind: Kind, seconds: float, plan: Callable[[Budget], Record]) -> None:
    inputs = BudgetInputs(kind, seconds)

    def start() -> None:
        space = workspace()
        [started] = space.start([plan(on_present_device(inputs.budget()))])
        choose(space, started.id)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        inputs.show()
        action_button("Train", f"train {kind}", start, type="primary", icon=":material/play_arrow:")
    show_failure(f"train {kind}")


def training_tab(kind: Kind, show_form: Callable[[], None]) -> None:
    """The form for a new run and the latest run, which comes first while it is busy."""
    above = st.container()
    with st.container(border=True), reporting():
        show_form()
    with above if any(busy.kind == kind for busy in workspace().busy()) else st.container():
        if watched := pick_watched(kind):
            watch(watched, primary=False)
