"""Starting from the base: the choice, whether it suits the book, and what it writes untrained."""

from contextlib import suppress
from pathlib import Path
from typing import Literal

import streamlit as st

from genlab.errors import GenlabError
from genlab.hosting.choices import Choice
from genlab.hosting.saved_runs import SavedRun
from genlab.novel.dataset import BookDataset
from genlab.novel.planning import choose_start, plan_config, plan_run
from genlab.runs.records import BASE, SCRATCH, Progress, RunInfo
from genlab.training.config import Budget, TrainOptions
from genlab.ui.binding import bind, saved
from genlab.ui.loading import OpenBook, split_of, vocabulary_of
from genlab.ui.visitor import workspace
from genlab.ui.widgets.token_view import show_tokens
from genlab.ui.widgets.typesetting import typeset_view
from genlab.vocab import SplitText, VocabOptions, Vocabulary
from genlab.wording import escape_markdown

START: Choice[str] = Choice("train.start", Literal["scratch", "base"], SCRATCH)
PRESET = Choice("train.preset", str, "auto")  # of a run from nothing
START_NAMES = {SCRATCH: "From nothing: watch it learn", BASE: "With a head start: better writing"}
FROM_BASE = TrainOptions(start=BASE)
HEAD_START_SECONDS = 10
MEANING = (
    "A head start is a small model that has already read other English novels. Each of your "
    "entries takes its row from that model by its spelling, so `vocab_size` is still yours."
)


def start_control(choice: Choice[str] = START) -> None:
    st.radio(
        "How should it start?",
        list(START_NAMES),
        format_func=START_NAMES.__getitem__,
        label_visibility="collapsed",
        **bind(choice),
    )


def real_start(
    split: SplitText, vocabulary: Vocabulary, choice: Choice[str] = START
) -> tuple[str, str]:
    """The start that a run would get and, if that is not the chosen one, why."""
    start, objection = choose_start(split, vocabulary, TrainOptions(start=saved(choice)))
    return (
        BASE if start else SCRATCH,
        f"{objection} It will start from nothing." if objection else "",
    )


def base_suits(split: SplitText, vocabulary: Vocabulary) -> bool:
    """Whether it would help, and make a model that is within the limits."""
    with suppress(GenlabError):
        start, _ = choose_start(split, vocabulary, FROM_BASE)
        if start:
            config = plan_config(split, vocabulary, FROM_BASE, Budget(), start)
            caps = workspace().caps
            return not caps or config.model.parameters <= caps.max_parameters
    return False


def show_preview(current: OpenBook, options: VocabOptions) -> None:
    info, sample = _preview(current.sha256, current.book.starts, options, current)
    show_tokens("preview", typeset_view({"Before any step, in your book's words": sample}))
    st.caption(MEANING)
    show_origin(info)


def show_first_text(shown: SavedRun) -> None:
    """While the worker gets ready, what the run's first weights write."""
    if shown.info and shown.info.start == BASE:
        sample = _first_text(shown.run.folder, shown.info.created, shown)
        show_tokens("first_text", typeset_view({"Before any training": sample}))


def show_known_share(info: RunInfo) -> None:
    if info.head_start:
        who = "The base" if info.start == BASE else escape_markdown(info.start)
        st.caption(f"{who} knew {info.head_start.known_share:.0%} of this vocabulary's entries.")


def show_origin(info: RunInfo) -> None:
    show_known_share(info)
    if warning := info.score_warning():
        st.warning(warning, icon=":material/warning:")


def scratch_twin(shown: SavedRun) -> Progress | None:
    """That of the person's latest run from nothing on the same text and vocabulary, if any."""
    if not shown.info or not shown.info.head_start:
        return None
    text = shown.info.source.id
    for other in workspace().runs():
        if other.info and not other.info.head_start and other.info.source.id == text:
            with suppress(GenlabError):
                progress = other.run.progress()
                if progress.points and other.run.vocabulary() == shown.run.vocabulary():
                    return progress
    return None


@st.cache_data(max_entries=36, show_spinner="Giving the base your vocabulary")
def _preview(
    sha256: str, starts: tuple[int, ...], options: VocabOptions, _current: OpenBook
) -> tuple[RunInfo, str]:
    prepared = _current.prepared(options)
    info = plan_run(prepared, FROM_BASE, Budget()).info
    return info, _untrained_sample(prepared.split, prepared.vocabulary, info)


@st.cache_data(max_entries=36, show_spinner=False)
def _first_text(folder: Path, created: float, _shown: SavedRun) -> str:
    run = _shown.run
    return _untrained_sample(split_of(run), vocabulary_of(run), run.info())


def _untrained_sample(split: SplitText, vocabulary: Vocabulary, info: RunInfo) -> str:
    dataset = BookDataset(split, vocabulary, info)
    return dataset.sample(dataset.first_model())
