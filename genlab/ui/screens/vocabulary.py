"""How the book's tokens become numbered entries, and what a smaller vocabulary loses."""

from collections import Counter
from functools import partial

import numpy as np
import streamlit as st

from genlab.common.wording import count, escape_markdown, percent
from genlab.ui.cache import OpenBook, current_book
from genlab.ui.components.book import SECTION, invite_own_book, offer_pieces, use_story_if_no_book
from genlab.ui.components.charts import frequency_charts
from genlab.ui.components.code import show_code
from genlab.ui.components.entries import entries_table, sorted_list
from genlab.ui.components.tokens import (
    Text,
    View,
    encode_and_decode,
    encoded,
    show_tokens,
    unknowns,
    visibly,
)
from genlab.ui.controls import action_button, change, heading, saved, show_error, show_tabs
from genlab.ui.screens.vocabulary_options import (
    STOPS,
    expert_options,
    kind_control,
    show_ticks,
    size_slider,
    textbook_menu,
)
from genlab.ui.screens.vocabulary_splits import show_merges, ways_to_split
from genlab.ui.state import workspace
from genlab.vocab import SplitText, VocabOptions, Vocabulary, build_vocabulary
from genlab.vocab.coverage import example_sentence, indexes_of, lost_tokens, passage, size_notice
from genlab.vocab.detokenize import Prose
from genlab.vocab.split import as_word, token_pattern, written_tokens
from genlab.workspace.settings import size_choice, vocab_options

TEXTBOOK_EXAMPLE = "Hello, do you like tea?"  # Raschka shows an unknown word with it
PASSAGE_WORDS = {"word": 44, "subword": 32, "char": 18}  # as many as fit the first screen


def next_passage() -> None:
    st.session_state.passage = st.session_state.get("passage", 1) + 1


def show_passage(split: SplitText, vocabulary: Vocabulary) -> None:
    kind = vocabulary.options.kind
    place = passage(split, st.session_state.get("passage", 1), PASSAGE_WORDS[kind])
    ids = indexes_of(split, place, vocabulary)
    written = split.written(place.start, place.stop) if kind == "word" else vocabulary.render(ids)
    written[0] = written[0].lstrip(" ")
    view = View(
        texts=[Text("A passage of the book", written)],
        panels=[encoded("What a model gets", vocabulary, ids)],
        marks={"lost": unknowns(vocabulary, ids)},
        card_rows=4,
    )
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
            "These figures count the training part only. In the held-out part, which is kept "
            "for testing, UNK stands for "
            f"{count(unknown, 'token')}."
        )
    if commonest := counts.most_common(9):
        token, times = next((row for row in commonest if row[0].isalpha()), commonest[0])
        sentences.append(
            f"In {escape_markdown(name)}, “{escape_markdown(visibly(token))}” occurs "
            f"{count(times, 'time')}: "
            f"that is {count(times, 'token')}, but one unique token and one entry."
        )
    st.caption(" ".join(sentences))


def show_losses(vocabulary: Vocabulary, counts: Counter[str]) -> None:
    lost = lost_tokens(vocabulary, counts)
    if lost:
        commonest = ", ".join(f"{visibly(token)} ({n:,})" for token, n in lost.most_common(8))
        st.text(
            f"Lost in {counted_part(vocabulary)}: {count(len(lost), 'unique token')}, for which "
            f"UNK stands {count(lost.total(), 'time')}. The commonest: {commonest}"
        )
    elif vocabulary.options.kind == "subword":
        st.caption("Subwords lose nothing. With fewer entries, words fall into more pieces.")
    else:
        st.caption(f"Nothing is lost in {counted_part(vocabulary)} with these options.")
    if notice := size_notice(vocabulary):
        st.info(notice)


def invite_unk(vocabulary: Vocabulary, counts: Counter[str]) -> None:
    """While no token is lost, offer a size at which many are."""
    options = vocabulary.options
    size = max((stop for stop in STOPS if stop <= len(counts) / 10), default=0)
    is_whole = vocabulary.unk is not None and not lost_tokens(vocabulary, counts)
    if is_whole and size > len(options.markers) + 1:
        label = f"Keep only {size:,} entries, and see the other tokens turn to UNK"
        cut = partial(change, size_choice(options.kind), size)
        action_button(label, "make unk", cut, icon=":material/content_cut:")


def explanation(options: VocabOptions) -> str:
    order = "commonest first" if options.order == "frequency" else "in alphabetical order"
    listed = f"Tokens are listed {order}. A token's number is its **index**."
    if options.kind == "subword":
        return f"{listed} Subwords can spell any word."
    if options.no_unk:
        return f"{listed} Any other token is an error."
    return f"{listed} Any other token is **UNK**: unknown."


def show_steps(vocabulary: Vocabulary, counts: Counter[str], example: str) -> None:
    sentence = f"“{escape_markdown(example)}”"
    words = count(len(vocabulary.split(example)), "word or mark", "words and marks")
    indexes = count(len(vocabulary.tokenize(example)), "index", "indexes")
    show_code(
        "splitting", f"{sentence} splits into {words}.", written_tokens, token_pattern, as_word
    )
    shapes = (
        f"Here {count(counts.total(), 'token')} give {count(len(counts), 'count')}, and "
        f"**V** = {count(len(vocabulary), 'entry', 'entries')}."
    )
    show_code("counting and sorting", shapes, build_vocabulary, Vocabulary.__init__)
    shapes = f"{sentence} becomes {indexes}, from 0 to {len(vocabulary) - 1:,}."
    show_code("encoding", shapes, Vocabulary.encode, Vocabulary.index)
    write = None if vocabulary.is_exact else Prose.write
    show_code("decoding", f"From {indexes} come {words}.", Vocabulary.render, write)


def show_vocabulary(current: OpenBook, options: VocabOptions) -> None:
    split = current.split(options)
    if not len(split):
        show_error("With these options the text has no tokens. Keep its hyphens, or use another.")
        expert_options(options, expanded=True)
        return
    vocabulary, training_only = current.vocabulary(options), options.vocab_from == "train"
    counts = vocabulary.count_tokens(split, 0, split.cut if training_only else len(split))
    with st.container(gap=None):
        show_ticks(current, options)
        offer_pieces(split, options)
    with st.container(horizontal=True, gap="medium", vertical_alignment="bottom"):
        size_slider(options, len(counts))
        kind_control()
        action_button(
            "Next: train",
            "to train",
            use_story_if_no_book,
            then="train",
            type="primary",
            icon=":material/east:",
        )
    left, right = st.columns([3, 8], gap="medium")
    with left:
        sorted_list(vocabulary, counts)
    with right:
        show_passage(split, vocabulary)
        with st.container(horizontal=True, vertical_alignment="center"):
            invite_unk(vocabulary, counts)
            st.button("Another passage", on_click=next_passage)
    show_counts(current.book.name, split, vocabulary, counts)
    with st.container():  # always there, so that the expander below stays open
        show_losses(vocabulary, counts)
        invite_own_book()
    expert_options(options)

    example = TEXTBOOK_EXAMPLE if saved(SECTION) else example_sentence(split)
    frequencies = np.array(sorted(counts.values(), reverse=True))
    tabs = {
        "Encode and decode": lambda: encode_and_decode(vocabulary, example),
        "All entries": lambda: entries_table(
            vocabulary, current.book.name, "vocabulary", training_only=training_only
        ),
        "Frequency and coverage": lambda: frequency_charts(frequencies, len(vocabulary)),
        "Ways to split": lambda: ways_to_split(current, options),
        "How subwords are learned": lambda: show_merges(current, options),
    }
    show_tabs("vocabulary_tab", tabs)
    st.caption("Books call these indexes token IDs, and the held-out part the validation set.")
    show_steps(vocabulary, counts, example)


chosen = vocab_options(workspace().choices)
with heading("Vocabulary", explanation(chosen)):
    textbook_menu()
show_vocabulary(current_book(), chosen)
