"""What a model has learned: the entries whose embeddings lie near one another."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import streamlit as st

from genlab.files import Stamp
from genlab.hosting.choices import Choice
from genlab.novel.word_map import flat_map, neighbours, spread_out, trained_entries
from genlab.novel.writer import Writer
from genlab.ui.binding import text_box
from genlab.ui.inside.sentence import Sentence
from genlab.ui.widgets import charts
from genlab.ui.widgets.token_view import entries_of
from genlab.vocab import Vocabulary
from genlab.wording import escape_markdown

MAPPED = 200
MAP_GRID = 13, 26  # columns and rows; a cell has room for one word
NEAR, CAPITAL, OTHER = "The nearest", "Written with a capital", "Other entries"
ASKED = Choice("inside.neighbours_of", str, "")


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
