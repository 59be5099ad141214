"""The book that the pages are about, and starting a run on it: its time, device and head start."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Literal

import streamlit as st

from genlab.book.head_start import base_name
from genlab.book.plan import choose_start, plan_config, plan_run
from genlab.book.textbooks import SECTIONS
from genlab.common import limits
from genlab.common.errors import GenlabError
from genlab.common.wording import escape_markdown
from genlab.runs.schema import BASE, SCRATCH, RunInfo
from genlab.training.config import Budget, PresetName, TrainOptions
from genlab.training.device_choice import choose_device
from genlab.ui.cache import BookId, OpenBook, as_guessed, current_book
from genlab.ui.components.files import FileList
from genlab.ui.controls import action_button, bind, change, number, saved, select
from genlab.ui.state import link_to, workspace
from genlab.vocab import SplitText, VocabOptions, Vocabulary
from genlab.vocab.coverage import words_notice
from genlab.vocab.options import KIND_NAMES
from genlab.workspace import settings
from genlab.workspace.selection import choose
from genlab.workspace.settings import PER_BOOK, Choice, choose_form, choose_markers, vocab_options
from genlab.workspace.uploads import Upload

DEVICE = Choice("device", str, "auto")
DEVICE_NAMES = {"auto": "Auto", "cpu": "CPU", "cuda": "CUDA", "mps": "Apple MPS"}

START: Choice[str] = Choice("train.start", Literal["scratch", "base"], SCRATCH)
PRESET: Choice[PresetName] = Choice("train.preset", PresetName, "auto")  # of a run from nothing
SECTION = Choice("textbook.section", str, "")  # the one that the person follows, if any
TYPED_EXAMPLES = ("typed.", "train.prompt", "inside.sentence", "inside.neighbours_of")
START_NAMES = {SCRATCH: "From nothing: watch it learn", BASE: "With a head start: better writing"}
FROM_BASE = TrainOptions(start=BASE)
HEAD_START_SECONDS = 10
MEANING = (
    "A head start is a small model that has already read other novels in your book's language. "
    "Each of your entries takes its row from that model by its spelling, so `vocab_size` "
    "is still yours."
)


def _read(upload: Upload) -> None:
    caps = workspace().caps
    with st.spinner("Reading the book"):
        opened = as_guessed(upload)
        if caps:
            caps.check_upload(len(opened.book.text.encode()))
        opened.vocabulary(VocabOptions()).decode([0])  # now, so that later pages answer at once


def _take_suggestions(upload: Upload) -> None:
    choices, book = workspace().choices, as_guessed(upload).book
    choose_form(choices, book.form)
    if book.found_markers:
        choose_markers(choices, "\n".join(book.found_markers))


def leave_textbook() -> None:
    """Stop following a textbook, and give up the design of model that it chose."""
    if (section := SECTIONS.get(saved(SECTION))) and section.preset:
        change(PRESET, PRESET.default)
    change(SECTION, "")


BOOK_FILES = FileList(
    slot="book",
    label="Your book: text, EPUB, PDF, Word, HTML, a table or a chat. Several files are joined.",
    read=_read,
    sample_label="Use the bundled story",
    resets=(PER_BOOK, settings.CLEAN.name, "compare.comparison", *TYPED_EXAMPLES),
    on_leaving=leave_textbook,
    on_replaced=_take_suggestions,
)


def invite_own_book() -> None:
    if not BOOK_FILES.own():
        link_to("text", "This is the bundled story. Bring your own book")


def use_story_if_no_book() -> None:
    """Use the bundled story, unless another tab has been given a book meanwhile."""
    if not BOOK_FILES.own():
        BOOK_FILES.use_sample()


def book_if_unchanged(shown: BookId) -> OpenBook:
    current = current_book()
    if current.id != shown:
        raise GenlabError("The book has changed meanwhile, so nothing was started. Try again.")
    return current


def start_training(shown: BookId, options: TrainOptions, budget: Budget) -> None:
    current, space = book_if_unchanged(shown), workspace()
    prepared = current.prepared(vocab_options(space.choices))
    plan = plan_run(prepared, options, on_present_device(budget))
    [started] = space.start([plan])
    choose(space, started.id)


def get_worker_ready() -> None:
    """Start the worker while the person reads the page. A host cannot spare the memory."""
    space = workspace()
    if not space.caps:
        space.queue.warm_up()


def longest_seconds(wanted: float = limits.TRAINING_SECONDS) -> int:
    caps = workspace().caps
    return max(int(min(wanted, caps.max_seconds) if caps else wanted), 1)


class BudgetInputs:
    def __init__(self, name: str, usual_seconds: float) -> None:
        self.seconds = Choice(f"{name}.seconds", int, longest_seconds(usual_seconds))
        self.device = replace(DEVICE, name=f"{name}.device")

    def show(self, label: str = "Seconds, at most") -> None:
        self.show_seconds(label)
        with st.popover("Device"):
            self.show_device()

    def show_seconds(self, label: str = "Seconds, at most") -> None:
        number(label, self.seconds, 1, longest_seconds(), step=5, width=150)

    def show_device(self) -> None:
        select("Device", self.device, DEVICE_NAMES, width=170)

    def budget(self) -> Budget:
        """The chosen budget. Its device may still be "auto", or one that this machine lacks."""
        return Budget(seconds=longest_seconds(saved(self.seconds)), device=saved(self.device))


def on_present_device(budget: Budget) -> Budget:
    return replace(budget, device=choose_device(budget.device))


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
    """Whether the base would help with this book, and make a model within the limits."""
    with suppress(GenlabError):
        start, _ = choose_start(split, vocabulary, FROM_BASE)
        if start:
            config = plan_config(split, vocabulary, FROM_BASE, Budget(), start)
            caps = workspace().caps
            return not caps or config.model.parameters <= caps.max_parameters
    return False


def show_known_share(info: RunInfo) -> None:
    if info.head_start:
        who = escape_markdown(f"The {base_name(info)}" if info.start == BASE else info.start)
        st.caption(f"{who} knew {info.head_start.known_share:.0%} of this vocabulary's entries.")


def show_origin(info: RunInfo) -> None:
    show_known_share(info)
    if warning := info.score_warning():
        st.warning(warning, icon=":material/warning:")


def offer_pieces(split: SplitText, options: VocabOptions) -> None:
    """Offer characters or subwords, if words suit the text badly."""
    with st.container():  # always there, so that the elements after it keep their places
        if options.kind == "word" and (notice := words_notice(split)):
            st.warning(notice, icon=":material/warning:")
            with st.container(horizontal=True):
                for kind in ("char", "subword"):
                    use = partial(change, settings.KIND, kind)
                    action_button(f"Use {KIND_NAMES[kind]}", f"use {kind}", use)
