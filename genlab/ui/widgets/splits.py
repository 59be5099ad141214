"""One sentence, split into words, subwords, characters, and GPT-2's tokens."""

from dataclasses import replace
from typing import Any

import streamlit as st

from genlab.errors import GenlabError
from genlab.hosting.choices import Choice
from genlab.novel.planning import describe
from genlab.ui.actions import action_button, show_failure
from genlab.ui.binding import change, saved
from genlab.ui.loading import OpenBook
from genlab.ui.widgets.coder import typed_text
from genlab.ui.widgets.messages import reporting
from genlab.ui.widgets.token_view import Panel, View, encoded, show_tokens, unknowns, visibly
from genlab.vocab import VocabOptions, Vocabulary
from genlab.vocab.gpt2 import gpt2_tokenizer, gpt2_tokens
from genlab.vocab.options import KIND_NAMES
from genlab.wording import count

WITH_GPT2 = Choice("splits.gpt2", bool, False)
MOST_COUNTED = 4_000_000  # characters of a book


def vocabulary_of_kind(current: OpenBook, options: VocabOptions, kind: Any) -> Vocabulary:
    """The person's own vocabulary if it is of this kind, and else the usual one."""
    if kind != options.kind:
        markers = tuple(marker for marker in options.markers if not marker.isalnum())
        options = replace(options.splitting, kind=kind, markers=markers)
    return current.vocabulary(replace(options, no_unk=False))


def ways_to_split(current: OpenBook, options: VocabOptions) -> None:
    st.markdown("Smaller entries need no UNK for a new word, but a sentence takes more of them.")
    text = typed_text("A sentence", "The French ambassador was unimpressed.")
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
