"""How subwords are learned: a slider through the merges."""

from collections import Counter

import streamlit as st

from genlab.hosting.book_choices import PER_BOOK
from genlab.hosting.choices import Choice
from genlab.ui.binding import bind_value, change, saved
from genlab.ui.loading import OpenBook
from genlab.ui.widgets.coder import typed_text
from genlab.ui.widgets.splits import vocabulary_of_kind
from genlab.ui.widgets.token_view import Panel, View, show_tokens, visibly
from genlab.vocab import VocabOptions
from genlab.vocab.building import subword_sample
from genlab.vocab.merging import MergeHistory
from genlab.vocab.options import BYTES
from genlab.vocab.spelling import SubwordTokenizer
from genlab.wording import count, escape_markdown

MERGES = Choice(f"{PER_BOOK}merges", int, 1)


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
        words = vocabulary.split(typed_text("A word", "something"))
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


@st.cache_resource(max_entries=8, show_spinner=False)
def _history(
    sha256: str, starts: tuple[int, ...], options: VocabOptions, _current: OpenBook
) -> MergeHistory:
    tokenizer = _current.vocabulary(options).tokenizer
    assert isinstance(tokenizer, SubwordTokenizer)
    return MergeHistory(tokenizer.merges, Counter(subword_sample(_current.split(options), options)))
