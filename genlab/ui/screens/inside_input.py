"""Inside, steps 1 to 3: training examples, embeddings with their map, and attention."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
import streamlit as st

from genlab.book.plan import training_tokens
from genlab.common.files import Stamp
from genlab.common.wording import count, escape_markdown
from genlab.model.gpt import Rotary
from genlab.ui.cache import split_of
from genlab.ui.components import charts
from genlab.ui.components.tokens import entries_of
from genlab.ui.controls import bind, saved, select, text_box
from genlab.ui.screens.inside_sentence import (
    Sentence,
    height_for,
    labelled,
    outline_of_row,
    rows_of_numbers,
    show_template,
)
from genlab.vocab import Vocabulary
from genlab.vocab.coverage import indexes_of, passage
from genlab.workspace.settings import Choice
from genlab.writing.word_map import flat_map, neighbours, spread_out, trained_entries
from genlab.writing.writer import Writer

CONTEXT = Choice("inside.context", int, 4)
STRIDE = Choice("inside.stride", int, 4)
OF_BOOK = Choice("inside.examples_of_book", bool, False)
MOST, COLUMNS, SHOWN = 8, 17, 4

SHOWN_COLUMNS = 128

MAPPED = 200
MAP_GRID = 13, 26  # columns and rows; a cell has room for one word
NEAR, CAPITAL, OTHER = "The nearest", "Written with a capital", "Other entries"
ASKED = Choice("inside.neighbours_of", str, "")

LAYER = Choice("inside.layer", int, 0)
HEAD = Choice("inside.head", int, 0)
MOST_WITH_FIGURES = 18  # tokens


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
    starts = range(0, len(ids) - context, stride)[:SHOWN]
    show_template(
        "examples.html",
        tokens=entries_of(vocabulary, ids),
        ids=ids,
        marked=marked,
        examples=[
            {
                "inputs": range(start, start + context),
                "targets": range(start + 1, start + context + 1),
            }
            for start in starts
        ],
    )
    real = sentence.writer.network.config.context
    caption = (
        f"{source} gives {count(len(range(0, tokens - context, stride)), 'example')}. "
        f"This model was trained with a context and a stride of {real}."
    )
    if context < asked:
        caption += f" Your sentence is long enough for a context of only {context}."
    st.caption(caption)


def show_embeddings(sentence: Sentence) -> None:
    titles = ["The rows", "Position", "Map of words"]
    tabs = st.tabs(titles, key="embeddings_tab", on_change="rerun")
    for tab, show_tab in zip(tabs, (_rows, _position, show_word_map), strict=True):
        if tab.open:
            with tab:
                show_tab(sentence)


def _rows(sentence: Sentence) -> None:
    config, position = sentence.writer.network.config, sentence.position
    first = ", ".join(f"{number:.2f}" for number in sentence.trace.embeddings[position, :4])
    st.markdown(
        f"Each index picks one row, its embedding, from a learned table of {config.vocab_size:,} "
        f"rows of {config.width} numbers. {sentence.quoted(position)} is index "
        f"{sentence.ids[position]}, and its row begins {first}."
    )
    _show(sentence, sentence.trace.embeddings, "Each token's embedding")


def _position(sentence: Sentence) -> None:
    network, position, length = sentence.writer.network, sentence.position, len(sentence.ids)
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
        _show(sentence, rows, "Each position's embedding")
        return
    rotary = Rotary(network.config)
    st.markdown(
        f"{begin} brings position in later: in attention, it turns pairs of numbers by angles that "
        f"grow with the position, each pair at its own speed. {sentence.quoted(position)} is at "
        f"position {position}, so its first pair is turned by {math.degrees(position):.0f}°."
    )
    cosines = rotary.rotations[:length, :, 0].numpy()
    rows_of_numbers(sentence, cosines, "The cosine of each pair's angle", "Rotary positions")


def _show(sentence: Sentence, rows: np.ndarray, alt: str) -> None:
    across = (
        f"The first {SHOWN_COLUMNS} numbers" if rows.shape[1] > SHOWN_COLUMNS else "Its numbers"
    )
    rows_of_numbers(sentence, rows[:, :SHOWN_COLUMNS], across, alt)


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
            places = _map(sentence.weights, writer, common)
            kinds = [NEAR if index in lit else _kind(vocabulary, index) for index in common]
            _show_map(entries_of(vocabulary, common), places, kinds)
            st.caption("The commonest entries in training. Only nearness means anything.")


def _kind(vocabulary: Vocabulary, index: int) -> str:
    return CAPITAL if vocabulary.entries[index].lower() in vocabulary.prose.spellings else OTHER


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


def _show_map(words: Sequence[str], places: np.ndarray, kinds: Sequence[str]) -> None:
    axis = {"type": "quantitative", "axis": None, "scale": {"nice": False, "padding": 25}}
    rows = {"word": words, "x": places[:, 0], "y": places[:, 1], "kind": kinds}
    palette = {NEAR: charts.ORANGE, CAPITAL: "#b05fc4", OTHER: charts.TEAL}
    spec = {
        "mark": {"type": "text", "fontSize": 14},
        "encoding": {
            "x": {"field": "x", **axis},
            "y": {"field": "y", **axis},
            "text": {"field": "word"},
            "color": charts.colours("kind", palette, "bottom"),
        },
    }
    charts.show(rows, spec, "Common words, with similar ones close together", 560)


@st.cache_data(max_entries=16, show_spinner="Drawing the map")
def _map(weights: Stamp, _writer: Writer, ids: list[int]) -> np.ndarray:
    return spread_out(flat_map(_writer.network, ids), *MAP_GRID)


def show_attention(sentence: Sentence) -> None:
    layers, heads = sentence.trace.attention.shape[:2]
    st.markdown(
        "In attention, each token (a row) gathers from itself and the tokens before it (the "
        "columns), in shares that add up to 100%. The upper half is empty because no token may "
        "see a later one, which is what *causal* means."
    )
    left, right = st.columns([4, 1])
    with right:
        layer = select("Layer", LAYER, {number: str(number + 1) for number in range(layers)})
        head = select("Head", HEAD, {number: str(number + 1) for number in range(heads)})
        weights = sentence.trace.attention[layer, head]
        shares = weights[sentence.position]
        st.markdown(
            f"Here {sentence.quoted(sentence.position)} attends most to "
            f"{sentence.quoted(int(shares.argmax()))}: {shares.max():.0%}."
        )
    with left:
        _matrix(sentence, weights)


def _matrix(sentence: Sentence, weights: np.ndarray) -> None:
    row, column = np.tril_indices(len(weights))
    cells = {"row": row, "column": column, "share": weights[row, column].astype(float)}
    x = labelled("column", sentence.tokens, None, labelAngle=-30)
    strength = charts.shading("share")
    share = {"field": "share", "format": ".0%"}
    layers = [
        {
            "mark": {"type": "rect", "color": charts.TEAL},
            "encoding": {"x": x, "opacity": strength, "tooltip": share},
        },
        outline_of_row(sentence.position),
    ]
    if len(weights) <= MOST_WITH_FIGURES:
        text = {"type": "text", "fontSize": 13, "color": charts.INK}
        layers.append({"mark": text, "encoding": {"x": x, "text": share}})
    spec = {"encoding": {"y": labelled("row", sentence.tokens, None)}, "layer": layers}
    charts.show(cells, spec, "One head's attention", height_for(len(weights), around=60))
