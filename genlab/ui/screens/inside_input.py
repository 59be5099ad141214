"""Inside, steps 1 and 2: training examples, and embeddings with their map."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st
import torch

from genlab.book.plan import training_tokens
from genlab.common.files import Stamp
from genlab.common.wording import count, escape_markdown
from genlab.model.gpt import Rotary
from genlab.training.data import examples
from genlab.ui.cache import split_of
from genlab.ui.components.tokens import entries_of
from genlab.ui.controls import bind, saved, show_tabs, text_box
from genlab.ui.screens.inside_sentence import (
    Sentence,
    rows_of_numbers,
    show_template,
)
from genlab.vocab.coverage import indexes_of, passage
from genlab.workspace.settings import Choice
from genlab.writing.word_map import flat_map, neighbours, spread_out, trained_entries
from genlab.writing.writer import Writer

CONTEXT = Choice("inside.context", int, 4)
STRIDE = Choice("inside.stride", int, 4)
OF_BOOK = Choice("inside.examples_of_book", bool, False)
MOST, COLUMNS, SHOWN = 8, 17, 4

MAPPED = 200
MAP_GRID = 13, 26  # columns and rows; a cell has room for one word
ASKED = Choice("inside.neighbours_of", str, "")


def show_examples(sentence: Sentence) -> None:
    st.markdown(
        "The model learns from examples that are cut out of the book. Each example's targets are "
        "its inputs shifted by one, so every token is asked for the token that follows it."
    )
    run, vocabulary = sentence.model.run, sentence.writer.vocabulary
    with st.container(horizontal=True, gap="large", vertical_alignment="center"):
        context = st.slider("Context: tokens in an example", 1, MOST, **bind(CONTEXT))
        stride = st.slider("Stride: how far to the next one", 1, MOST, **bind(STRIDE))
        if run.has_text():
            st.toggle("Cut the book, not my sentence", **bind(OF_BOOK))

    ids, source, tokens = sentence.ids, "Your sentence", len(sentence.ids)
    marked = [sentence.position]
    if run.has_text() and saved(OF_BOOK):
        book = split_of(run)
        ids = indexes_of(book, passage(book, 1, COLUMNS), vocabulary)
        source, tokens = "The book's training part", training_tokens(book, vocabulary)
        marked = [i for i, index in enumerate(ids) if index == sentence.ids[sentence.position]]
    ids = ids[:COLUMNS]
    if len(ids) < 2:
        st.info("An example needs a token and the one after it. Type a longer sentence.")
        return
    asked, context = context, min(context, len(ids) - 1)
    inputs, targets = examples(torch.arange(len(ids)), context, stride)  # of places in the text
    show_template(
        "examples.html",
        tokens=entries_of(vocabulary, ids),
        ids=ids,
        marked=marked,
        examples=zip(inputs[:SHOWN].tolist(), targets[:SHOWN].tolist(), strict=True),
    )
    real = sentence.network.config.context
    caption = (
        f"{source} gives {count(len(range(0, tokens - context, stride)), 'example')}. "
        f"This model was trained with a context and a stride of {real}."
    )
    if context < asked:
        caption += f" Your sentence is long enough for a context of only {context}."
    st.caption(caption)


def show_embeddings(sentence: Sentence) -> None:
    tabs = {"The rows": _rows, "Position": _position, "Map of words": show_word_map}
    show_tabs("embeddings_tab", {title: partial(show, sentence) for title, show in tabs.items()})


def _rows(sentence: Sentence) -> None:
    config, position = sentence.network.config, sentence.position
    first = ", ".join(f"{number:.2f}" for number in sentence.trace.embeddings[position, :4])
    st.markdown(
        f"Each index picks one row, its embedding, from a learned table of {config.vocab_size:,} "
        f"rows of {config.width} numbers. {sentence.quoted(position)} is index "
        f"{sentence.ids[position]}, and its row begins {first}."
    )
    rows_of_numbers(sentence.tokens, sentence.trace.embeddings, position, "Each token's embedding")


def _position(sentence: Sentence) -> None:
    network, position, length = sentence.network, sentence.position, len(sentence.ids)
    if network.config.positions == "none":
        st.markdown(
            "This model is not told any token's position: attention treats the earlier tokens as "
            "an unordered set. The mask still gives it a hint, since each token sees one more "
            "than the last, and so does token shift if the model has it."
        )
        return
    begin = "A token has the same row wherever it stands, so this model"
    if network.position_embedding is not None:
        st.markdown(
            f"{begin} adds a second row, learned for each position. "
            f"{sentence.quoted(position)} gets that of position {position}."
        )
        rows = network.position_embedding.weight[:length].detach().numpy()
        rows_of_numbers(sentence.tokens, rows, position, "Each position's embedding")
        return
    rotary = Rotary(network.config)
    st.markdown(
        f"{begin} brings position in later: in attention, it turns pairs of numbers by angles that "
        f"grow with the position, each pair at its own speed. {sentence.quoted(position)} is at "
        f"position {position}, so its first pair is turned by {math.degrees(position):.0f}°."
    )
    cosines = rotary.rotations[:length, :, 0].numpy()
    rows_of_numbers(sentence.tokens, cosines, position, "The cosine of each pair's angle")


def show_word_map(sentence: Sentence) -> None:
    writer = sentence.writer
    vocabulary, trained = writer.vocabulary, trained_entries(writer)
    st.markdown(
        "Nobody told the model what a word means, yet words that are used alike end up with "
        "similar rows. Look for the names, and for the verbs."
    )
    if not trained:
        st.info("Training showed no entry often enough for its row to mean anything.")
        return
    common = trained[:MAPPED]
    left, right = st.columns([4, 1])
    with right:
        lit = _show_neighbours(sentence, trained)
    if len(common) > 3:
        with left:
            words = entries_of(vocabulary, common)
            show_template(
                "word_map.html",
                entries=zip(common, words, _map(sentence.weights, writer, common), strict=True),
                grid=MAP_GRID,
                nearest=lit,
                names=vocabulary.prose.spellings,
            )
            st.caption(
                "The commonest entries in training. Only nearness means anything. On a narrow "
                "screen, the map scrolls sideways."
            )


def _show_neighbours(sentence: Sentence, trained: Sequence[int]) -> list[int]:
    """Returns the entry that was asked about, and its neighbours."""
    vocabulary, selected = sentence.writer.vocabulary, sentence.position
    typed = text_box("Nearest entries to", ASKED, placeholder=sentence.tokens[selected])
    index = (vocabulary.encode(typed) or [sentence.ids[selected]])[-1]
    [entry] = entries_of(vocabulary, [index])
    if typed and entry != typed.strip().lower():
        st.caption(f"Showing the entry {escape_markdown(entry)}.")
    if index not in trained:
        st.info("Training showed this entry too seldom for its neighbours to mean anything.")
        return []
    near = dict(neighbours(sentence.writer, index))
    table = {"Entry": entries_of(vocabulary, list(near)), "Cosine": np.round([*near.values()], 2)}
    st.dataframe(pd.DataFrame(table), hide_index=True, alt="The nearest entries")
    return [index, *near]


@st.cache_data(max_entries=16, show_spinner="Drawing the map")
def _map(weights: Stamp, _writer: Writer, ids: list[int]) -> np.ndarray:
    return spread_out(flat_map(_writer.network, ids), *MAP_GRID)
