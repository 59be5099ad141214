"""Two questions that people ask of a model: is it just copying, and what has it learned?"""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import pandas as pd
import streamlit as st

from genlab.novel.inside import flat_map, neighbours, spread_out
from genlab.runs.run import WEIGHTS, Run
from genlab.scoring.copying import PASSAGE, CopyFinder, Passage
from genlab.ui.loading import Stamp, copy_finder, model_of, split_of, stamp
from genlab.ui.widgets import charts
from genlab.ui.widgets.messages import literal
from genlab.ui.widgets.token_view import Text, View, entries_of, show_tokens
from genlab.vocab import Vocabulary

AROUND = 25  # tokens of the book on each side of a copied passage
SHOWN_PASSAGES = 5
MAPPED = 200
MAP_GRID = 14, 38  # columns and rows; a cell has room for one word


@dataclass(frozen=True)
class Copies:
    finder: CopyFinder
    passages: list[Passage]  # in words
    share: float
    positions: list[int]  # of the copied tokens


def find_copies(run: Run, vocabulary: Vocabulary, ids: list[int], start: int) -> Copies:
    """Among the generated tokens, `ids[start:]`."""
    finder = copy_finder(split_of(run))
    passages, share = finder.find(vocabulary.words(ids[start:]))
    edges = list(accumulate(map(len, vocabulary.group(ids[start:])), initial=start))
    positions = [i for p in passages for i in range(edges[p.start], edges[p.stop])]
    return Copies(finder, passages, share, positions)


def show_copies(copies: Copies) -> None:
    st.markdown(
        f"A passage counts as copied if {PASSAGE} or more tokens in a row stand in the training "
        "text. Those are underlined above. Authors repeat themselves too, so compare the two."
    )
    with st.container(horizontal=True):
        st.metric("Copied in this text", f"{copies.share:.1%}")
        st.metric("In the author's own held-out text", f"{copies.finder.held_out_share:.1%}")
    book = copies.finder.book
    longest = sorted(copies.passages, key=lambda passage: passage.start - passage.stop)
    texts: list[Text] = []
    marked: list[int] = []
    for start, stop, place in longest[:SHOWN_PASSAGES]:
        first, offset = max(place - AROUND, 0), sum(len(text.shares) for text in texts)
        title = f"{stop - start} tokens, {place / len(book):.0%} of the way through the book"
        texts.append(Text(title, book.written(first, place + stop - start + AROUND), offset))
        marked += range(offset + place - first, offset + place - first + stop - start)
    if texts:
        show_tokens("copied_view", View(texts=texts, marks={"copied": marked}))


def show_embeddings(run: Run) -> None:
    writer = model_of(run)
    vocabulary = writer.vocabulary
    st.markdown(
        "Each entry has a row of numbers, its embedding. Nobody told the model what a word means, "
        "yet words that are used alike end up with similar rows."
    )
    common, places = _map(stamp(run.folder / WEIGHTS))
    left, right = st.columns([1, 3])
    example = vocabulary.entries[common[min(20, len(common) - 1)]]
    example = "said" if "said" in vocabulary.token_to_index else example.strip()
    typed = left.text_input("Nearest neighbours of", example, 100, key=f"near_{run.folder.name}")
    index = next(iter(vocabulary.encode(typed)[-1:]), None)
    chosen = "" if index is None else entries_of(vocabulary, [index])[0]
    if index is not None:
        if chosen != typed.strip().lower():
            left.caption(f"Showing the entry {literal(chosen)}.")
        near = dict(neighbours(writer.network, index))
        table = {
            "Token": entries_of(vocabulary, list(near)),
            "Cosine": np.round([*near.values()], 2),
        }
        left.dataframe(pd.DataFrame(table), hide_index=True, alt="The nearest entries")
    if places is not None:
        with right:
            charts.word_map(entries_of(vocabulary, common), places, chosen)
            st.caption("The commonest entries. Only nearness means anything. Scroll to zoom.")


@st.cache_data(max_entries=16, show_spinner="Drawing the map")
def _map(weights: Stamp) -> tuple[list[int], np.ndarray | None]:
    writer = model_of(Run(weights[0].parent))
    common = np.argsort(-np.array(writer.vocabulary.counts), kind="stable")[:MAPPED].tolist()
    if len(common) <= 3:
        return common, None
    return common, spread_out(flat_map(writer.network, common), *MAP_GRID)
