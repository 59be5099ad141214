"""Step 5: from a logit for every entry to one drawn index, and back to text."""

import numpy as np
import pandas as pd
import streamlit as st

from genlab.hosting.choices import Choice
from genlab.model.sampling import Sampling
from genlab.novel.walkthrough import Draw, draw_at
from genlab.ui.binding import bind, saved
from genlab.ui.inside.sentence import Sentence
from genlab.ui.widgets import charts
from genlab.ui.widgets.sampling_inputs import another_seed_button, seed_choice
from genlab.ui.widgets.token_view import entries_of
from genlab.wording import escape_markdown

TEMPERATURE = Choice("inside.temperature", float, 1.0)
TOP_K = Choice("inside.top_k", int, 5)
TOP_P = Choice("inside.top_p", float, 1.0)
ROWS, PLOTTED = 6, 1_500


def show(sentence: Sentence) -> None:
    vocabulary, position = sentence.writer.vocabulary, sentence.position
    st.markdown(
        f"After {sentence.quoted(position)}, the output layer gives each of the "
        f"{len(vocabulary):,} entries a score, its *logit*. Divided by the temperature, the logits "
        "go through the *softmax*, which makes probabilities, and one of the likeliest is drawn."
    )
    with st.container(horizontal=True, gap="medium", vertical_alignment="center"):
        sampling = Sampling(
            temperature=st.slider("Temperature", 0.1, 2.0, step=0.1, **bind(TEMPERATURE)),
            top_k=st.slider("Top-k (0 keeps all)", 0, 50, **bind(TOP_K)),
            top_p=st.slider("Top-p", 0.05, 1.0, step=0.05, **bind(TOP_P)),
            seed=saved(seed_choice("inside")),
        )
        another_seed_button("inside", "Draw again")
    drawn = draw_at(sentence.trace, sentence.ids, position, sampling)
    text = vocabulary.decode([*sentence.ids[: position + 1], drawn.index])
    [entry] = entries_of(vocabulary, [drawn.index])
    st.markdown(
        f"It drew index **{drawn.index}**, which is the entry **“{escape_markdown(entry)}”**. "
        f"The text is now: {escape_markdown(text)}"
    )
    left, right = st.columns([1, 3])
    with left:
        _all_logits(drawn.output_logits)
    with right:
        _table(sentence, drawn)
    if sentence.writer.network.pointer is not None:
        st.caption(
            f"The pointer moves {drawn.copied.sum():.1%} of the probability to tokens that the "
            "sentence has already used. The logits after it are the logs of the result."
        )


def _all_logits(logits: np.ndarray) -> None:
    """A large vocabulary is drawn in groups of neighbouring indexes, by the highest of each."""
    groups = np.array_split(np.arange(len(logits)), min(len(logits), PLOTTED))
    ids = [group[logits[group].argmax()] for group in groups]
    spec = {
        "mark": {"type": "circle", "size": 14, "color": charts.TEAL, "tooltip": True},
        "encoding": {
            "x": charts.number("index", "Index", form="~s", nice=False),
            "y": charts.number("logit", "Logit", zero=False),
        },
    }
    rows = {"index": ids, "logit": logits[ids].astype(float).round(2)}
    charts.show(rows, spec, "The logit of every entry", 250)


def _table(sentence: Sentence, drawn: Draw) -> None:
    ids = list(dict.fromkeys([*np.argsort(-drawn.logits)[:ROWS].tolist(), drawn.index]))
    columns = {"Logit": (drawn.output_logits, "{:.2f}")}
    if sentence.writer.network.pointer is not None:
        columns["Pointer's share"] = drawn.copied, "{:.1%}"
        columns["Logit after it"] = drawn.logits, "{:.2f}"
    columns["÷ temperature"] = drawn.tempered, "{:.2f}"
    columns["Softmax"] = drawn.probabilities, "{:.1%}"
    columns["Top-k, top-p"] = drawn.chances, "{:.1%}"
    table = pd.DataFrame(
        {"Index": ids, "Entry": entries_of(sentence.writer.vocabulary, ids)}
        | {title: numbers[ids] for title, (numbers, _) in columns.items()}
    )
    styled = table.style.format({title: form for title, (_, form) in columns.items()})
    drawn_row = pd.IndexSlice[[ids.index(drawn.index)], :]
    styled.set_properties(drawn_row, **{"background-color": "#e08a2e40"})
    st.dataframe(styled, hide_index=True, alt="The likeliest entries, from logit to chance")
