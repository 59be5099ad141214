"""How the book's tokens become numbered entries, and what a smaller vocabulary loses."""

import re
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
import streamlit as st

from genlab.errors import GenlabError
from genlab.hosting.book_choices import vocab_options
from genlab.hosting.choices import Choice
from genlab.novel.planning import describe
from genlab.ui import navigation
from genlab.ui.binding import text_box
from genlab.ui.loading import OpenBook
from genlab.ui.visitor import workspace
from genlab.ui.widgets import charts
from genlab.ui.widgets.current_book import book_or_invitation
from genlab.ui.widgets.entries import entries_table
from genlab.ui.widgets.messages import heading, literal, reporting, show_error
from genlab.ui.widgets.token_view import (
    Panel,
    Text,
    View,
    decoding,
    encoding,
    entries_of,
    show_tokens,
    unknowns,
    visibly,
)
from genlab.ui.widgets.vocab_inputs import expert_options, kind_control, offer_pieces, size_slider
from genlab.vocab import SplitText, UnknownTokenError, VocabOptions, Vocabulary
from genlab.vocab.advice import size_notice
from genlab.vocab.options import KIND_NAMES
from genlab.vocab.scripts import BREAK
from genlab.wording import count, percent

PASSAGE_TOKENS = 75


def next_passage() -> None:
    st.session_state.passage = st.session_state.get("passage", 1) + 1


def show_passage(split: SplitText, vocabulary: Vocabulary) -> None:
    start = int((0.382 * st.session_state.get("passage", 1)) % 1 * len(split))
    endings = BREAK if vocabulary.options.keep_lines else ".。।"
    ends = [i for i, token in enumerate(split.tokens(start, start + 200)) if token in endings]
    start = max(min(start + (ends[0] + 1 if ends else 0), len(split) - PASSAGE_TOKENS), 0)
    words = split.tokens(start, start + PASSAGE_TOKENS)
    ids = [vocabulary.index(token) for token in vocabulary.spell(words)]
    written = split.written(start, start + PASSAGE_TOKENS)
    written[0] = written[0].lstrip(" ")
    if vocabulary.options.kind == "word":
        texts = [Text("The book", written), Text("What a model gets", vocabulary.render(ids))]
        view = View(texts=texts, marks={"unk": unknowns(vocabulary, ids)})
    else:
        pieces = Panel("What a model gets", {"token": entries_of(vocabulary, ids), "index": ids})
        texts = [Text("The book", vocabulary.render(ids))]
        view = View(texts=texts, panels=[pieces], marks={"unk": unknowns(vocabulary, ids)})
    show_tokens("passage_view", view)


def counted_part(vocabulary: Vocabulary) -> str:
    return "the training part" if vocabulary.options.vocab_from == "train" else "the whole text"


def show_counts(name: str, split: SplitText, vocabulary: Vocabulary, counts: Counter[str]) -> None:
    covered = sum(n for token, n in counts.items() if token in vocabulary.token_to_index)
    with st.container(horizontal=True):
        st.metric("Tokens", f"{counts.total():,}")
        st.metric("Unique tokens", f"{len(counts):,}")
        st.metric("Entries (`vocab_size`)", f"{len(vocabulary):,}")
        st.metric("Text covered", percent(covered / max(counts.total(), 1)))
    sentences = []
    if vocabulary.options.vocab_from == "train":
        held_out = vocabulary.count_tokens(split, split.cut, len(split))
        unknown = sum(n for token, n in held_out.items() if token not in vocabulary.token_to_index)
        sentences.append(
            "These figures count the training part only. In the held-out part, UNK stands for "
            f"{count(unknown, 'token')}."
        )
    if commonest := counts.most_common(9):
        token, times = next((row for row in commonest if row[0].isalpha()), commonest[0])
        sentences.append(
            f"In {literal(name)}, “{literal(visibly(token))}” occurs {count(times, 'time')}: "
            f"that is {count(times, 'token')}, but one unique token and one entry."
        )
    st.caption(" ".join(sentences))


def show_losses(vocabulary: Vocabulary, counts: Counter[str]) -> None:
    lost = Counter({t: n for t, n in counts.items() if t not in vocabulary.token_to_index})
    if lost:
        commonest = ", ".join(f"{visibly(token)} ({n:,})" for token, n in lost.most_common(8))
        st.text(
            f"Lost in {counted_part(vocabulary)}: {count(len(lost), 'unique token')}, for which "
            f"UNK stands {count(lost.total(), 'time')}. The commonest: {commonest}"
        )
    elif vocabulary.options.kind == "subword":
        st.caption("Subwords lose nothing. With fewer entries, words fall into more pieces.")
    else:
        part = counted_part(vocabulary)
        st.caption(f"Nothing is lost in {part} at this size. Drag the slider to the left.")
    if notice := size_notice(vocabulary):
        st.info(notice)


def encode_and_decode(vocabulary: Vocabulary) -> None:
    left, right = st.columns(2)
    with left, reporting():
        text = typed_text(
            "Text to encode", "Hello, do you like tea?", vocabulary.options.keep_lines
        )
        try:
            ids = vocabulary.encode(text)
        except UnknownTokenError:
            st.caption(
                "A vocabulary is a fixed list, made from one book. A word that the book never uses "
                "has no index. The UNK entry exists to stand for all such words."
            )
            raise
        texts = [Text("Decoded again", vocabulary.render(ids))]
        panels, marks = [encoding("Encoded", vocabulary, text)], {"unk": unknowns(vocabulary, ids)}
        show_tokens("encoded", View(panels=panels, texts=texts, marks=marks))
    with right, reporting():
        example = " ".join(str(index) for index in (2, 0, 3, 1) if index < len(vocabulary))
        numbers = re.findall(r"[^\s,;\[\]()]+", typed_text("Indexes to decode", example))
        if wrong := [n for n in numbers if not re.fullmatch(r"-?\d{1,18}", n)]:
            raise GenlabError(f"{wrong[0][:20]} is not an index. Type whole numbers, like 2 0 3.")
        ids = [int(number) for number in numbers]
        spans = vocabulary.render(ids)
        texts, panels = [Text("Decoded", spans)], [decoding("Looked up", vocabulary, ids, spans)]
        marks = {"unk": unknowns(vocabulary, ids)}
        show_tokens("decoded", View(panels=panels, texts=texts, marks=marks))


def typed_text(label: str, example: str, lines: bool = False) -> str:
    typed = Choice(f"typed.{label}", str, example)
    return text_box(label, typed, lines=True) if lines else text_box(label, typed, live=True)


def _as_kind(options: VocabOptions, kind: Any) -> VocabOptions:
    markers = tuple(marker for marker in options.markers if not marker.isalnum())
    return replace(options.splitting, kind=kind, markers=markers)


def three_ways(current: OpenBook, options: VocabOptions) -> None:
    st.markdown("Smaller entries need no UNK for a new word, but a sentence takes more of them.")
    text = typed_text("A sentence", "The French ambassador was unimpressed.")
    panels, unknown, start = [], [], 0
    for kind in KIND_NAMES:
        own = options if kind == options.kind else _as_kind(options, kind)
        vocabulary = current.vocabulary(replace(own, no_unk=False))
        ids = vocabulary.encode(text)
        title = f"{describe(vocabulary)}: {count(len(ids), 'token')}"
        panels.append(Panel(title, {"token": entries_of(vocabulary, ids), "index": ids}, start))
        unknown += [start + position for position in unknowns(vocabulary, ids)]
        start += len(ids)
    show_tokens("three_ways", View(panels=panels, marks={"unk": unknown}))
    st.caption("A dot marks the space with which a word begins.")


def show_vocabulary(current: OpenBook, options: VocabOptions) -> None:
    split = current.split(options)
    if not len(split):
        show_error("With these options the text has no tokens. Keep its hyphens, or use another.")
        expert_options(options, expanded=True)
        return
    vocabulary, training_only = current.vocabulary(options), options.vocab_from == "train"
    counts = vocabulary.count_tokens(split, 0, split.cut if training_only else len(split))
    show_counts(current.book.name, split, vocabulary, counts)
    offer_pieces(split, options)
    show_passage(split, vocabulary)
    with st.container(horizontal=True, gap="large", vertical_alignment="bottom"):
        kind_control()
        size_slider(options, len(counts))
        st.button("Another passage", on_click=next_passage)
    with st.container():  # always there, so that the expander below stays open
        show_losses(vocabulary, counts)
    expert_options(options)

    titles = ["Encode and decode", "All entries", "Frequency and coverage", "Three ways to split"]
    coder, table, plots, ways = st.tabs(titles, key="vocabulary_tab", on_change="rerun")
    with coder:
        encode_and_decode(vocabulary)
    if table.open:
        with table:
            entries_table(vocabulary, current.book.name, "vocabulary", training_only=training_only)
    if plots.open and counts:
        with plots:
            charts.frequency_charts(np.array(sorted(counts.values())[::-1]), len(vocabulary))
    if ways.open:
        with ways:
            three_ways(current, options)
    navigation.link("train", "Next: train a model on this vocabulary")


heading(
    "Vocabulary",
    "A model reads numbers. So the book is lowercased and cut into tokens, the distinct ones are "
    "sorted by frequency and numbered, and one last entry, UNK, stands for any other word. "
    "Books call these indexes token IDs, and call the held-out part the validation set.",
)
if current := book_or_invitation():
    show_vocabulary(current, vocab_options(workspace().choices))
