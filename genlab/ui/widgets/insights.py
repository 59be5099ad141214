"""Two questions that people ask of a model: is it just copying, and what has it learned?"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import pandas as pd
import streamlit as st

from genlab.hosting.choices import Choice
from genlab.novel.inside import flat_map, neighbours, spread_out, trained_entries
from genlab.novel.writer import Writer
from genlab.runs.run import Run
from genlab.scoring.copying import PASSAGE, CopyFinder, Passage, longest_places
from genlab.ui.binding import bind
from genlab.ui.loading import Stamp, copy_finder, split_of
from genlab.ui.widgets import charts
from genlab.ui.widgets.messages import literal
from genlab.ui.widgets.token_view import Text, View, entries_of, show_tokens
from genlab.vocab import Vocabulary
from genlab.wording import percent

AROUND = 25  # tokens of the book on each side of a copied passage
SHOWN_PASSAGES = 5
MAPPED = 200
MAP_GRID = 14, 38  # columns and rows; a cell has room for one word


@dataclass(frozen=True)
class Copies:
    finder: CopyFinder
    passages: list[Passage]  # in words
    fraction: float
    marks: dict[str, list[int]]  # the positions of the tokens to underline, by style


def find_copies(run: Run, vocabulary: Vocabulary, ids: list[int], start: int) -> Copies:
    """Among the generated tokens, `ids[start:]`."""
    finder = copy_finder(split_of(run))
    passages, fraction = finder.find(vocabulary.words(ids[start:]))
    edges = list(accumulate(map(len, vocabulary.group(ids[start:])), initial=start))
    marks: dict[str, list[int]] = {"copied": [], "copied-next": []}
    for passage in passages:
        positions = range(edges[passage.start], edges[passage.stop])
        # Two passages that touch must not look like one.
        touches = marks["copied"][-1:] == [positions.start - 1]
        marks["copied-next" if touches else "copied"] += positions
    return Copies(finder, passages, fraction, marks)


def show_copies(copies: Copies) -> None:
    st.markdown(
        f"A passage counts as copied if {PASSAGE} or more tokens in a row stand in the training "
        "text. Each underline above is one such passage; a change of style begins another. "
        "Authors repeat themselves too, so compare the two."
    )
    with st.container(horizontal=True):
        st.metric("Copied in this text", percent(copies.fraction))
        st.metric("In the author's own held-out text", percent(copies.finder.held_out_share))
    book = copies.finder.book
    texts: list[Text] = []
    marked: list[int] = []
    for passage in longest_places(copies.passages, SHOWN_PASSAGES):
        place, length = passage.place, passage.length
        first, offset = max(place - AROUND, 0), sum(len(text.spans) for text in texts)
        title = f"{length} tokens, {place / len(book):.0%} of the way through the book"
        texts.append(Text(title, book.written(first, place + length + AROUND), offset))
        marked += range(offset + place - first, offset + place - first + length)
    if texts:
        show_tokens("copied_view", View(texts=texts, marks={"copied": marked}))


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
