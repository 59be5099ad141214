"""What a model has learned: the entries whose embeddings lie near one another."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import streamlit as st

from genlab.hosting.choices import Choice
from genlab.novel.inside import flat_map, neighbours, spread_out, trained_entries
from genlab.novel.writer import Writer
from genlab.ui.binding import bind
from genlab.ui.loading import Stamp
from genlab.ui.widgets import charts
from genlab.ui.widgets.messages import literal
from genlab.ui.widgets.token_view import entries_of

MAPPED = 200
MAP_GRID = 14, 38  # columns and rows; a cell has room for one word


def show_embeddings(writer: Writer, weights: Stamp) -> None:
    vocabulary, trained = writer.vocabulary, trained_entries(writer)
    st.markdown(
        "Each entry has a row of numbers, its embedding. Nobody told the model what a word means, "
        "yet words that are used alike end up with similar rows."
    )
    if not len(trained):
        st.info("Training showed no entry often enough for its row to mean anything.")
        return
    common = list(trained[:MAPPED])
    left, right = st.columns([1, 3])
    with left:
        chosen = _show_neighbours(writer, trained)
    if len(common) > 3:
        with right:
            charts.word_map(entries_of(vocabulary, common), _map(weights, writer, common), chosen)
            st.caption(
                "The commonest entries in training. Only nearness means anything. Scroll to zoom."
            )


def _show_neighbours(writer: Writer, trained: Sequence[int]) -> str:
    """Returns the entry that was asked about."""
    vocabulary = writer.vocabulary
    example = vocabulary.entries[trained[min(20, len(trained) - 1)]].strip()
    if vocabulary.token_to_index.get("said") in trained:
        example = "said"
    word = Choice("generate.neighbours_of", str, example)
    typed = st.text_input("Nearest neighbours of", max_chars=100, **bind(word))
    ids = vocabulary.encode(typed)
    if not ids:
        return ""
    [chosen] = entries_of(vocabulary, ids[-1:])
    if chosen != typed.strip().lower():
        st.caption(f"Showing the entry {literal(chosen)}.")
    if ids[-1] not in trained:
        st.info("Training showed this entry too seldom for its neighbours to mean anything.")
        return chosen
    near = dict(neighbours(writer, ids[-1]))
    table = {"Token": entries_of(vocabulary, list(near)), "Cosine": np.round([*near.values()], 2)}
    st.dataframe(pd.DataFrame(table), hide_index=True, alt="The nearest entries")
    return chosen


@st.cache_data(max_entries=16, show_spinner="Drawing the map")
def _map(weights: Stamp, _writer: Writer, ids: list[int]) -> np.ndarray:
    return spread_out(flat_map(_writer.network, ids), *MAP_GRID)
