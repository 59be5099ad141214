"""Watching a run as it waits, trains and ends. Everything shown is read from its folder."""

from functools import partial

import streamlit as st

from genlab.hosting.saved_runs import SavedRun
from genlab.runs.records import BUSY, Progress
from genlab.runs.run import Run
from genlab.ui.actions import action_button
from genlab.ui.loading import vocabulary_of
from genlab.ui.visitor import workspace
from genlab.ui.widgets.continuing import continue_run, offer_way_back
from genlab.ui.widgets.head_start import show_first_text, show_known_share, show_origin
from genlab.ui.widgets.history import explain_chart, show_history
from genlab.ui.widgets.messages import show_error
from genlab.ui.widgets.model_picker import open_button
from genlab.ui.widgets.polling import follow, status
from genlab.vocab.advice import MOST_UNKNOWN
from genlab.wording import count, escape_markdown

NEXT_STEP = {"novel": "Generate text", "translation": "Translate with it", "music": "Compose"}
SCORES = {
    "perplexity": ("Held-out perplexity", "{:,.1f}", "How many tokens it hesitates between."),
    "bits_per_char": ("Bits per character", "{:.3f}", "The fair score across vocabularies."),
    "unk_rate": ("Held-out UNK rate", "{:.1%}", "Words that were cut, or never seen in training."),
    "chrf": ("chrF", "{:.1f}", "Overlap with the held-out translations, from 0 to 100."),
    "pairs_too_long": ("Pairs left out", "{:,}", "They were too long for the model's context."),
    "tokens_per_second": ("Tokens a second", "{:,.0f}", "How fast it trained."),
}


def watch(saved: SavedRun) -> None:
    progress = workspace().queue.progress(saved.run)
    if progress.state in BUSY:
        follow(saved.run, partial(_while_busy, saved))
        explain_chart(progress)
        show_origin(saved.run.info())
        return
    _outcome(saved, progress)
    if saved.has_weights() and progress.message and progress.state != "failed":
        st.caption(escape_markdown(progress.message))
    if warning := saved.run.info().score_warning():
        st.warning(warning, icon=":material/warning:")
    offer_way_back(saved)
    if progress.points:
        show_history(saved, progress)
        explain_chart(progress)
    if saved.has_weights():
        with st.container(horizontal=True):
            _scores(saved.run)
    _remarks(saved)
    if not saved.is_demo:
        with st.expander(
            "Train it some more", expanded=progress.state in ("failed", "interrupted")
        ):
            continue_run(saved)


def _while_busy(saved: SavedRun, progress: Progress) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(progress.done, status(saved.run, progress))
        label = "Stop" if progress.state == "training" else "Cancel"
        action_button(label, f"stop {saved.id}", partial(workspace().stop, [saved.id]))
    if progress.points:
        show_history(saved, progress)
    else:
        show_first_text(saved)


def _outcome(saved: SavedRun, progress: Progress) -> None:
    checkpoint = saved.run.checkpoint()
    kept = "Its last checkpoint is safe." if checkpoint else "It has no checkpoint yet."
    with st.container(horizontal=True, vertical_alignment="center"):
        if progress.state == "failed":
            show_error(f"{progress.message} {kept}")
        elif progress.state == "interrupted":
            st.warning(f"Training was interrupted. {kept} You can continue it below.")
        elif not checkpoint:
            st.info(escape_markdown(progress.message or "It was stopped before it was trained."))
        else:
            spent = f"{checkpoint.seconds:.0f} s and {count(checkpoint.steps, 'step')}"
            if saved.is_demo:
                st.info(f"This demo was trained for {spent}. Press Replay to watch it learn.")
            elif progress.state == "finished":
                st.success(f"Trained for {spent}.", icon=":material/check:")
            else:
                st.info(f"Unfinished: stopped after {spent}.", icon=":material/pause:")
        if checkpoint:
            open_button("Open" if saved.is_demo else NEXT_STEP[saved.run.info().kind], saved)


def _remarks(saved: SavedRun) -> None:
    info, checkpoint = saved.run.info(), saved.run.checkpoint()
    show_known_share(info)
    if checkpoint and _words_suit_badly(saved.run, checkpoint.scores.get("unk_rate", 0)):
        st.warning(
            "Its perplexity flatters it: no word was cut, yet much of the held-out part is "
            "UNK. Characters or subwords would suit this text better."
        )
    if info.source.credit:
        st.caption(escape_markdown(info.source.credit))


def _words_suit_badly(run: Run, unk_rate: float) -> bool:
    if unk_rate <= MOST_UNKNOWN:
        return False
    vocabulary = vocabulary_of(run)
    return vocabulary.options.kind == "word" and vocabulary.counts[-1] == 0


def _scores(run: Run) -> None:
    figures = run.figures()
    for key, (label, form, meaning) in SCORES.items():
        if key in figures:
            st.metric(label, form.format(figures[key]), help=meaning)
