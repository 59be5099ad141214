"""Step 2: each index picks a row of numbers, and position is brought in."""

import math

import numpy as np
import streamlit as st

from genlab.model.gpt import Rotary
from genlab.ui.inside.pictures import rows_of_numbers
from genlab.ui.inside.sentence import Sentence
from genlab.ui.inside.word_map import show_word_map

SHOWN_COLUMNS = 128


def show(sentence: Sentence) -> None:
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
