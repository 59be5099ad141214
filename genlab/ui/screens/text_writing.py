"""The first screen's writing: a prompt, a slider for the vocabulary's size, and what follows.

A demo writes until the person brings a book, and then a preview of that book does.
"""

import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from genlab.book.head_start import Start, open_bases
from genlab.book.plan import choose_start, describe
from genlab.book.preview import Preview, covers, example_prompts, preview, unk_share
from genlab.common import limits
from genlab.common.errors import GenlabError
from genlab.common.files import stamp
from genlab.common.wording import escape_markdown, percent
from genlab.runs.run import WEIGHTS
from genlab.ui.cache import OpenBook, model_of, vocabulary_of
from genlab.ui.components.book import FROM_BASE, base_suits
from genlab.ui.components.tokens import (
    CLICK_A_WORD,
    Text,
    View,
    decoding,
    draws_of,
    show_tokens,
    typeset,
    unknowns,
)
from genlab.ui.controls import action_button, bind_value, number, reporting
from genlab.ui.screens.vocabulary_options import size_slider
from genlab.ui.state import workspace
from genlab.vocab import SplitText, VocabOptions, Vocabulary
from genlab.vocab.coverage import indexes_of, passage
from genlab.vocab.options import KIND_NAMES
from genlab.workspace.saved_runs import SavedRun
from genlab.workspace.selection import selected_among, usable_models
from genlab.workspace.settings import size_choice, smallest_size
from genlab.writing.options import WritingOptions
from genlab.writing.steering import TOKENS_PER_WORD, make_request
from genlab.writing.writer import draw_tokens

DEMO_EXAMPLES = ("Elizabeth was", "Mr. Darcy", "It is a truth")
FIRST_SEED = 2  # picked by reading the demo's first ten texts
WORDS, PASSAGE_WORDS = 26, 60
# The slider's stops are round numbers, spaced about evenly on a logarithmic scale.
LEADING_DIGITS = (10, 12, 15, 20, 25, 30, 35, 40, 45, 50, 60, 70, 80, 90)
STOPS = [digits * 10**power for power in range(5) for digits in LEADING_DIGITS]
CARDS = "Each word or mark is a token. The model knows it only by its number, its index:"
# A host writes one preview at a time, or a class's previews would hold up every other click.
PREVIEWING = threading.Lock()
PATIENCE_SECONDS = 0.5
TOO_BUSY = "**This host is too busy to write a preview.** Press **Write** in a moment."


@dataclass
class Asked:
    """What this tab has asked of a book or of the demos. A reload begins afresh."""

    prompt: str
    seed: int = FIRST_SEED
    demo_size: int = 0

    def write_again(self, prompt: str | None = None) -> None:
        self.prompt, self.seed = prompt or self.prompt, self.seed + 1


def ask(book: str, examples: Sequence[str]) -> Asked:
    """Draw the prompt's box, which begins with the first example, and a button for each other."""
    asked = st.session_state.setdefault(f"asked of {book}", Asked(examples[0] if examples else ""))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text_input(
            "Prompt",
            max_chars=limits.PROMPT_CHARACTERS,
            placeholder="Type the first few words",
            label_visibility="collapsed",
            **bind_value("text.prompt", asked.prompt, partial(setattr, asked, "prompt")),
        )
        button = partial(action_button, repeatable=True)
        looks = "secondary" if book else "primary"  # with a book, the next step is to train
        button("Write", "write", asked.write_again, type=looks, icon=":material/edit_note:")
        for example in examples[1:]:
            button(f"{escape_markdown(example)}…", example, partial(asked.write_again, example))
    return asked


def _writing(writer: Preview, title: str, prompt: str, seed: int) -> View:
    vocabulary = writer.vocabulary
    tokens = int(WORDS * TOKENS_PER_WORD[vocabulary.options.kind])
    options = WritingOptions(tokens=tokens, seed=seed, style="natural", allow_unk=True)
    request = make_request(vocabulary, prompt, options)
    drawn = list(draw_tokens(writer, request, request.stopping))
    start, ids = len(request.prompt_ids), [*request.prompt_ids, *(token.id for token in drawn)]
    spans = vocabulary.render(ids)
    return View(
        layout="beside",
        texts=[Text(title, spans)],
        panels=[decoding(CARDS, vocabulary, ids)],
        marks={"prompt": list(range(start)), "unk": unknowns(vocabulary, ids), **typeset(spans)},
        card_rows=1,
        hint=CLICK_A_WORD,
        new_from=start,
        draws=draws_of(vocabulary, ids[start:], [token.guesses() for token in drawn], start),
        pickable=list(range(start, len(ids))),
    )


# The demos


def demos_by_size() -> dict[int, SavedRun]:
    """The demos that had a head start, by the size of their vocabulary, smallest first."""
    demos = [each for each in workspace().runs("novel") if each.is_demo]
    by_size = {demo.info.config.model.vocab_size: demo for demo in demos if demo.info.head_start}
    return dict(sorted(by_size.items()))


def show_demo(demos: dict[int, SavedRun]) -> None:
    asked = ask("", DEMO_EXAMPLES)
    size = asked.demo_size or max(demos)
    with st.container(horizontal=True, vertical_alignment="center", gap="medium", key="size_row"):
        st.markdown("**Words that it knows**", width="content")
        st.select_slider(
            "Words that it knows",
            list(demos),
            format_func="{:,}".format,
            label_visibility="collapsed",
            **bind_value("text.demo_size", size, partial(setattr, asked, "demo_size")),
        )
        st.markdown("Any other word is **UNK**: unknown.", width="content")
    with st.container(), reporting():
        show_tokens("writing", _demo_writing(size, asked.prompt, asked.seed, demos[size]))


@st.cache_resource(max_entries=300, show_spinner=False)
def _demo_writing(size: int, prompt: str, seed: int, _demo: SavedRun) -> View:
    model, title = model_of(_demo.run), f"It read other novels, and then {_demo.info.source.name}"
    return _writing(Preview(model.network, model.vocabulary), title, prompt, seed)


def warm_up(demos: dict[int, SavedRun]) -> None:
    """Load the demos and the English base while the person reads, to save a wait later."""
    for demo in demos.values():
        model_of(demo.run)
    if demos and (base := open_bases().get("en")):
        _load_base(vocabulary_of(demos[max(demos)].run), base)


@st.cache_resource(show_spinner=False)
def _load_base(_vocabulary: Vocabulary, _base: Start) -> None:
    preview(_vocabulary, _base)


# The person's book


def show_preview(current: OpenBook, options: VocabOptions) -> None:
    split, vocabulary = current.split(options), current.vocabulary(options)
    trained = trained_model(current, vocabulary)
    base, objection = choose_start(split, vocabulary, FROM_BASE)
    can_write = trained or base_suits(split, vocabulary)
    with st.container():  # always there, so that the slider keeps its place
        asked = ask(current.sha256, _examples(current.sha256, split)) if can_write else None
    _show_slider(split, vocabulary)
    with st.container(), reporting():
        if not asked:
            _show_passage(split, vocabulary)
            st.markdown(f"**Train a model to see it write.** {escape_markdown(objection or '')}")
            return
        model = current.id, options, trained and stamp(trained.run.folder / WEIGHTS)
        source = model_of(trained.run) if trained else base
        try:
            view = _preview_writing(model, asked.prompt, asked.seed, vocabulary, source)
        except TimeoutError:
            _show_passage(split, vocabulary)
            st.markdown(TOO_BUSY)
        else:
            show_tokens("writing", view)
            st.markdown(_origin(vocabulary, trained, base.language if base else ""))


@st.cache_resource(max_entries=300, show_spinner=False)
def _preview_writing(
    model: object, prompt: str, seed: int, _vocabulary: Vocabulary, _source: Any
) -> View:
    """`model` is the key, in the cache, of the vocabulary and its source of weights."""
    fair = ", and UNK as often as in the book" if unk_share(_vocabulary) else ""
    title = f"With {describe_size(_vocabulary)}{fair}"
    if not PREVIEWING.acquire(timeout=PATIENCE_SECONDS if workspace().caps else -1):
        raise TimeoutError
    try:
        return _writing(_preview(model, _vocabulary, _source), title, prompt, seed)
    finally:
        PREVIEWING.release()


@st.cache_resource(max_entries=300, show_spinner=False)
def _examples(sha256: str, _split: SplitText) -> list[str]:
    return example_prompts(_split)


@st.cache_resource(max_entries=12, show_spinner=False)
def _preview(model: object, _vocabulary: Vocabulary, _source: Any) -> Preview:
    return preview(_vocabulary, _source)


def describe_size(vocabulary: Vocabulary) -> str:
    """Such as "500 words", or "all its words" if none is cut."""
    kind = vocabulary.options.kind
    is_whole = kind != "subword" and not unk_share(vocabulary)
    return f"all its {KIND_NAMES[kind]}" if is_whole else describe(vocabulary)


def trained_model(current: OpenBook, vocabulary: Vocabulary) -> SavedRun | None:
    """The person's own model of this book, if they have one that has learned these entries."""

    def suits(model: SavedRun) -> bool:
        if model.is_demo or model.info.source.sha256 != current.sha256:
            return False
        with suppress(GenlabError):  # the run is damaged, which the Models page says
            checkpoint = model.run.checkpoint()
            is_scored = bool(checkpoint and checkpoint.scores)
            return is_scored and covers(vocabulary_of(model.run), vocabulary)
        return False

    return selected_among(workspace(), list(filter(suits, usable_models(workspace(), "novel"))))


def _show_slider(split: SplitText, vocabulary: Vocabulary) -> None:
    options = vocabulary.options
    label = f"{KIND_NAMES[options.kind].title()} that it knows"
    distinct = len(set("".join(split.words)) | {" "} if options.kind == "char" else split.words)
    stops = [stop for stop in STOPS if stop >= 30] if distinct > 100 else list(range(1, 100))
    with st.container(horizontal=True, vertical_alignment="center", gap="medium", key="size_row"):
        st.markdown(f"**{label}**", width="content")
        size_slider(options, distinct, stops, label, label_visibility="collapsed")
        number(
            "Exact size",
            size_choice(options.kind),
            smallest_size(options.kind),
            placeholder="Size",
            disabled=options.no_unk,
            label_visibility="collapsed",
            width=90,
        )
        if vocabulary.unk is not None:
            share = unk_share(vocabulary)
            amount = f"{percent(share)} of the book" if share else "unknown"
            st.markdown(f"Any other is **UNK**: {amount}.", width=270)


def _origin(vocabulary: Vocabulary, trained: SavedRun | None, language: str) -> str:
    """A sentence or two on which model writes."""
    if not trained:
        read = f"This model has read other {language} novels"
        return f"**A preview.** {read}, and knows only this book's word list."
    name = escape_markdown(trained.name)
    if vocabulary_of(trained.run).entries == vocabulary.entries:
        return f"**Your own model** writes this: {name}."
    return f"**A preview from your own model**, with no training at this size: {name}."


def _show_passage(split: SplitText, vocabulary: Vocabulary) -> None:
    ids = indexes_of(split, passage(split, 1, PASSAGE_WORDS), vocabulary)
    view = View(
        texts=[Text(f"A passage of it, with {describe_size(vocabulary)}", vocabulary.render(ids))],
        panels=[decoding(CARDS, vocabulary, ids)],
        marks={"unk": unknowns(vocabulary, ids)},
        card_rows=2,
    )
    show_tokens("writing", view)
