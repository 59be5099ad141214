"""Step 3: how much each token draws on each token before it."""

import numpy as np
import streamlit as st

from genlab.hosting.choices import Choice
from genlab.ui.binding import select
from genlab.ui.inside.pictures import height_for, labelled, outline_of_row
from genlab.ui.inside.sentence import Sentence
from genlab.ui.widgets import charts

LAYER = Choice("inside.layer", int, 0)
HEAD = Choice("inside.head", int, 0)
MOST_WITH_FIGURES = 18  # tokens


def show(sentence: Sentence) -> None:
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
        text = {"type": "text", "fontSize": 13, "color": charts.ink()}
        layers.append({"mark": text, "encoding": {"x": x, "text": share}})
    spec = {"encoding": {"y": labelled("row", sentence.tokens, None)}, "layer": layers}
    charts.show(cells, spec, "One head's attention", height_for(len(weights), around=60))
