"""The Vocabulary page's tabs on other ways to split, and on how subwords are learned."""

from collections import Counter
from dataclasses import replace
from typing import Any

import regex
import streamlit as st

from genlab.book.plan import describe
from genlab.common.errors import GenlabError
from genlab.common.wording import count, escape_markdown
from genlab.ui.cache import OpenBook
from genlab.ui.components.tokens import (
    Panel,
    View,
    encoded,
    show_tokens,
    typed_text,
    unknowns,
    visibly,
)
from genlab.ui.controls import action_button, bind_value, change, reporting, saved, show_failure
from genlab.vocab import VocabOptions, Vocabulary
from genlab.vocab.coverage import example_sentence
from genlab.vocab.gpt2 import gpt2_tokenizer, gpt2_tokens
from genlab.vocab.merging import MergeHistory
from genlab.vocab.options import BYTES, KIND_NAMES
from genlab.vocab.subwords import SubwordTokenizer, subword_sample
from genlab.workspace.settings import PER_BOOK, Choice

WITH_GPT2 = Choice("splits.gpt2", bool, False)
MOST_COUNTED = 4_000_000  # characters of a book

MERGES = Choice(f"{PER_BOOK}merges", int, 1)


def vocabulary_of_kind(current: OpenBook, options: VocabOptions, kind: Any) -> Vocabulary:
    """The person's own vocabulary if it is of this kind, and else the usual one."""
    if kind != options.kind:
        markers = tuple(marker for marker in options.markers if not marker.isalnum())
        options = replace(options.splitting, kind=kind, markers=markers)
    return current.vocabulary(replace(options, no_unk=False))


def ways_to_split(current: OpenBook, options: VocabOptions) -> None:
    st.markdown("Smaller entries need no UNK for a new word, but a sentence takes more of them.")
    text = typed_text("A sentence", example_sentence(current.split(options)))
    panels, unknown, start = [], [], 0
    for kind in KIND_NAMES:
        vocabulary = vocabulary_of_kind(current, options, kind)
        ids = vocabulary.encode(text)
        title = f"{describe(vocabulary)}: {count(len(ids), 'token')}"
        panels.append(encoded(title, vocabulary, ids, start))
        unknown += [start + position for position in unknowns(vocabulary, ids)]
        start += len(ids)
    show_tokens("splits", View(panels=panels, marks={"unk": unknown}))
    with reporting():
        _show_gpt2(current, text)
    st.caption("A dot marks the space with which a word begins.")


def _show_gpt2(current: OpenBook, text: str) -> None:
    if not saved(WITH_GPT2):
        meaning = "Fetches 1.4 MB from the Hugging Face hub, once."
        action_button("Add GPT-2's own tokenizer", "gpt2", _fetch, help=meaning)
        show_failure("gpt2")
        return
    try:
        tokens, ids = gpt2_tokens(text)
    except GenlabError:
        change(WITH_GPT2, False)  # or every click would wait for the network
        raise
    title = f"GPT-2's {gpt2_tokenizer().get_vocab_size():,} subwords: {count(len(ids), 'token')}"
    rows = {"token": [visibly(token) for token in tokens], "index": ids}
    show_tokens("gpt2_split", View(panels=[Panel(title, rows)]))
    if len(current.book.text) <= MOST_COUNTED:
        whole = _gpt2_length(current.sha256, current.book.text)
        st.caption(f"To GPT-2, the whole book is {count(whole, 'token')}.")


def _fetch() -> None:
    with st.spinner("Fetching GPT-2's tokenizer"):
        gpt2_tokenizer()
    change(WITH_GPT2, True)


@st.cache_data(max_entries=36, show_spinner="Counting the book in GPT-2's tokens")
def _gpt2_length(sha256: str, _text: str) -> int:
    return len(gpt2_tokenizer().encode(_text))


def show_merges(current: OpenBook, options: VocabOptions) -> None:
    st.markdown(
        f"Subwords begin as the {BYTES} bytes. The commonest pair of neighbouring pieces is merged "
        "into a new entry, again and again: that is byte-pair encoding."
    )
    vocabulary = vocabulary_of_kind(current, options, "subword")
    history = _history(current.sha256, current.book.starts, vocabulary.options, current)
    if not history.merges:
        st.info("At this size there is no merge. Choose a larger vocabulary.")
        return
    last = len(history.merges)
    merges = min(max(saved(MERGES), 0), last)
    left, right = st.columns([3, 1], gap="medium")
    with left:
        bound = bind_value(MERGES.name, merges, lambda new: change(MERGES, new), last)
        st.slider("Merges so far", 0, last, **bound)
    with right:
        words = vocabulary.split(typed_text("A word", _long_word(current, options)))
    if merges:
        first, second = (escape_markdown(visibly(piece)) for piece in history.pair(merges))
        joined = escape_markdown(visibly(history.joined(merges)))
        st.subheader(
            f"Merge {merges:,}: “{first}” + “{second}” → “{joined}”, "
            f"seen {count(history.count(merges), 'time')}",
            anchor=False,
        )
    panels, start = [], 0
    for number, pieces in history.stages(words[0], merges) if words else []:
        title = f"After merge {number:,}" if number else "As bytes"
        panels.append(Panel(title, {"token": [visibly(piece) for piece in pieces]}, start))
        start += len(pieces)
    show_tokens("merging", View(panels=panels))


def _long_word(current: OpenBook, options: VocabOptions) -> str:
    """The longest word of the book's example sentence."""
    return max(
        regex.findall(r"[\p{L}\p{M}]+", example_sentence(current.split(options))) or [""], key=len
    )


@st.cache_resource(max_entries=8, show_spinner=False)
def _history(
    sha256: str, starts: tuple[int, ...], options: VocabOptions, _current: OpenBook
) -> MergeHistory:
    tokenizer = _current.vocabulary(options).tokenizer
    assert isinstance(tokenizer, SubwordTokenizer)
    return MergeHistory(tokenizer.merges, Counter(subword_sample(_current.split(options), options)))
