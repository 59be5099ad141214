"""Watching a run as it waits, trains and ends. Everything shown is read from its folder."""

import streamlit as st

from genlab.runs.records import BUSY, Progress
from genlab.runs.run import Run
from genlab.ui import navigation
from genlab.ui.visitor import workspace
from genlab.ui.widgets import charts
from genlab.ui.widgets.messages import literal, reporting
from genlab.ui.widgets.runs import ask_for_text, budget_inputs, on_present_device
from genlab.ui.widgets.token_view import Text, View, show_tokens
from genlab.wording import count

POLL_SECONDS = 1.0
NEXT_STEP = {"novel": "Generate text", "translation": "Translate with it", "music": "Compose"}
SCORES = {
    "perplexity": ("Held-out perplexity", "{:,.1f}", "How many tokens it hesitates between."),
    "bits_per_char": ("Bits per character", "{:.3f}", "The fair score across vocabularies."),
    "unk_rate": ("Held-out UNK rate", "{:.1%}", "Words that were cut, or never seen in training."),
    "chrf": ("chrF", "{:.1f}", "Overlap with the held-out translations, from 0 to 100."),
    "pairs_too_long": ("Pairs left out", "{:,}", "They were too long for the model's context."),
    "tokens_per_second": ("Tokens a second", "{:,.0f}", "How fast it trained."),
}


def watch(run: Run) -> None:
    progress = workspace().line.progress(run)
    if progress.state in BUSY:
        _while_busy(run)
    else:
        _outcome(run, progress)
        _curves(progress)
        with st.expander("Train it some more"):
            continue_run(run)


@st.fragment(run_every=POLL_SECONDS)
def _while_busy(run: Run) -> None:
    with reporting():
        progress = workspace().line.progress(run)
        if progress.state not in BUSY:
            st.rerun()
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.progress(progress.done, status(run, progress))
            if st.button("Stop" if progress.state == "training" else "Leave the line", key="stop"):
                workspace().line.stop(run)
        _curves(progress)


def status(run: Run, progress: Progress) -> str:
    if progress.state == "waiting":
        line = list(workspace().line.waiting().values())
        ahead = line[: line.index(run)] if run in line else []
        return f"Waiting: number {len(ahead) + 1} in the line"
    if progress.done >= 1:
        return "Scoring it on the held-out part"
    if progress.seconds_left is None:
        return "Getting ready"
    return f"Training on {progress.budget.device.upper()}: about {progress.seconds_left:.0f} s left"


def _outcome(run: Run, progress: Progress) -> None:
    checkpoint = run.checkpoint()
    kept = "Its last checkpoint is safe." if checkpoint else "It has no checkpoint yet."
    if progress.state == "failed":
        st.error(f"{literal(progress.message)} {kept}", icon=":material/error:")
    elif progress.state == "interrupted":
        st.warning(f"Training was interrupted. {kept} You can continue it below.")
    elif checkpoint:
        verb = "Stopped after" if progress.state == "stopped" else "Trained for"
        spent = f"{verb} {checkpoint.seconds:.0f} s and {count(checkpoint.steps, 'step')}."
        st.success(f"{spent} {literal(progress.message)}", icon=":material/check:")
    else:
        st.info(literal(progress.message))
    if checkpoint:
        with st.container(horizontal=True, vertical_alignment="center"):
            if st.button(NEXT_STEP[run.info().kind], type="primary", icon=":material/east:"):
                navigation.open_run(run)
            show_scores(run)


def show_scores(run: Run) -> None:
    figures = run.figures()
    for key, (label, form, meaning) in SCORES.items():
        if key in figures:
            st.metric(label, form.format(figures[key]), help=meaning)


def _curves(progress: Progress) -> None:
    if not progress.points:
        return
    left, right = st.columns([3, 2])
    with left:
        charts.learning_curves(progress)
        st.caption(
            "Dashed lines predict by counting alone; below the 5-gram, the network beats counting. "
            * bool(progress.baselines)
            + "If the held-out curve turns up while the other falls, the model is overfitting. "
            "Held-out points before the last are estimates from a sample."
        )
    first, last = progress.points[0], progress.points[-1]
    texts = [Text(f"A sample after {last.seconds:.0f} s", [last.sample])]
    if first is not last:
        texts.append(Text("Before any training", [first.sample], start=1))
    with right:
        show_tokens("samples", View(texts=texts))


def continue_run(run: Run) -> None:
    if not run.has_text():
        ask_for_text(run, "to train it further")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        budget = budget_inputs("continue", 30, "More seconds, at most")
        pressed = st.button("Continue training")
    if pressed:
        with reporting():
            workspace().resume(run, on_present_device(budget))
            st.rerun()
