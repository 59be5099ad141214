"""Inside, step 3: one head's heat map, and one of its cells worked out."""

import numpy as np
import streamlit as st

from genlab.model.trace import Head, look_at_head
from genlab.ui.components import charts
from genlab.ui.controls import change, saved, select
from genlab.ui.screens.inside_sentence import (
    SELECTED,
    Sentence,
    figures,
    height_for,
    labelled,
    labelled_across,
    outline,
    rows_of_numbers,
    show_table,
)
from genlab.workspace.settings import Choice

LAYER = Choice("inside.layer", int, 0)
HEAD = Choice("inside.head", int, 0)
# The chosen cell's column, with the indexes of the sentence in which it was chosen.
KEY: Choice[tuple[list[int], int]] = Choice("inside.key", tuple[list[int], int], ([], 0))


def show_attention(sentence: Sentence) -> None:
    config, row = sentence.network.config, sentence.position
    st.markdown(
        "In attention, each token (a row) gathers from itself and the tokens before it (the "
        "columns), in shares that add up to 100%. The upper half is empty because no token may "
        "see a later one, which is what *causal* means."
    )
    left, right = st.columns([4, 1])
    with right:
        layer = select("Layer", LAYER, {n: str(n + 1) for n in range(config.layers)})
        number = select("Head", HEAD, {n: str(n + 1) for n in range(config.heads)})
        head = look_at_head(sentence.network, sentence.trace, layer, number)
        most = int(head.weights[row].argmax())
        st.markdown(
            f"Here {sentence.quoted(row)} attends most to {sentence.quoted(most)}: "
            f"{head.weights[row, most]:.0%}."
        )
    chosen_in, column = saved(KEY)
    if chosen_in != sentence.ids or column not in range(len(sentence.ids)):
        column = most
    with left:
        _heat_map(sentence, head.weights, column)
    st.subheader("Attention, worked out", anchor=False)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _choose_token("Query of", SELECTED, sentence, row)
        _choose_token("Key of", KEY, sentence, column)
        st.caption("Or click a cell of the heat map.")
    _query_and_key(sentence, head, column)
    _shares(sentence, head, column)
    _mixing(sentence, head)


def _choose_token(label: str, choice: Choice, sentence: Sentence, current: int) -> None:
    def save(position: int) -> None:
        change(choice, (sentence.ids, position))

    names = {position: f"{position}: {token}" for position, token in enumerate(sentence.tokens)}
    select(label, choice, names, current=current, save=save, width=160)


def _heat_map(sentence: Sentence, weights: np.ndarray, chosen_column: int) -> None:
    # A new key empties the chart's own selection, so that any cell can be clicked again.
    key = f"heat map {sentence.position} {chosen_column}"

    def choose() -> None:
        for cell in st.session_state[key]["selection"]["cell"]:
            change(SELECTED, (sentence.ids, cell["row"]))
            change(KEY, (sentence.ids, cell["column"]))

    row, column = np.indices(weights.shape).reshape(2, -1)
    cells = {"row": row, "column": column, "share": weights.ravel().astype(float)}
    x, is_seen = labelled_across("column", sentence.tokens), "datum.column <= datum.row"
    opacity = {"condition": {"test": is_seen, **charts.shading("share")}, "value": 0}
    shades = {
        "mark": {"type": "rect", "color": charts.TEAL, "cursor": "pointer"},
        "params": [{"name": "cell", "select": {"type": "point", "fields": ["row", "column"]}}],
        "encoding": {"opacity": opacity, "tooltip": {"field": "share", "format": ".0%"}},
    }
    shares = figures("share", ".0%", len(weights)) | {"transform": [{"filter": is_seen}]}
    cell = outline(charts.INK, row=sentence.position, column=chosen_column)
    spec = {
        "encoding": {"y": labelled("row", sentence.tokens)},
        "layer": [
            outline(charts.ORANGE, row=sentence.position),
            {"encoding": {"x": x}, "layer": [shades, shares, cell]},
        ],
    }
    height = height_for(len(weights), around=110)
    charts.show(cells, spec, "One head's attention", height, key=key, on_select=choose)


def _query_and_key(sentence: Sentence, head: Head, column: int) -> None:
    query, key = head.queries[sentence.position], head.keys[column]
    terms = " + ".join(f"({q:.2f} × {k:.2f})" for q, k in zip(query[:2], key[:2], strict=True))
    st.markdown(
        f"**1. The product.** In this head, each token makes a *query*, a *key* and a *value*, of "
        f"{len(query)} numbers each. The query of {sentence.quoted(sentence.position)} and the key "
        f"of {sentence.quoted(column)} are multiplied number by number, and added up: "
        f"{terms}{' + …' if len(query) > 2 else ''} = **{query @ key:.2f}**."
    )
    numbers = np.stack([query, key, query * key])
    rows_of_numbers(["Query", "Key", "Multiplied"], numbers, 2, "Their numbers")


def _shares(sentence: Sentence, head: Head, column: int) -> None:
    row, size = sentence.position, head.keys.shape[1]
    products = head.keys @ head.queries[row]
    scaled = products / np.sqrt(size)
    masked = np.where(np.arange(len(scaled)) <= row, scaled, -np.inf)
    verdict = "is not one of them" if column <= row else "is one of them"
    st.markdown(
        f"**2. The scale.** Dividing by √{size} keeps a long sum from growing large: "
        f"{products[column]:.2f} becomes **{scaled[column]:.2f}**.\n\n"
        f"**3. The mask.** The tokens after position {row} are hidden, by a score of −∞. "
        f"{sentence.quoted(column)}, at position {column}, {verdict}.\n\n"
        "**4. The softmax.** e to the power of each score, divided by the sum of those powers, "
        f"is that token's share: **{head.weights[row, column]:.1%}** for {sentence.quoted(column)}."
    )
    columns = {
        "Product": (products, "{:.2f}"),
        f"÷ √{size}": (scaled, "{:.2f}"),
        "Masked": (masked, "{:.2f}"),
        "Share": (head.weights[row], "{:.1%}"),
    }
    show_table({"Key": sentence.tokens}, columns, column, "From each product to its share")


def _mixing(sentence: Sentence, head: Head) -> None:
    row = sentence.position
    shares = head.weights[row, : row + 1]
    st.markdown(
        "**5. The values are mixed.** Each token's value is multiplied by its share. The sum is "
        f"what this head hands on for {sentence.quoted(row)}."
    )
    labels = [
        f"{share:.0%} × {token}" for share, token in zip(shares, sentence.tokens, strict=False)
    ]
    numbers = np.vstack([shares[:, None] * head.values[: row + 1], head.mixed[row]])
    rows_of_numbers([*labels, "Sum"], numbers, len(labels), "Each value, times its share")
