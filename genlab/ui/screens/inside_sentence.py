"""The sentence that the Inside page follows, and the pictures that its steps share."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import streamlit as st
from jinja2 import Template

from genlab.common.errors import GenlabError
from genlab.common.files import Stamp, stamp
from genlab.common.wording import escape_markdown
from genlab.model.gpt import GPT
from genlab.model.trace import Trace
from genlab.runs.run import WEIGHTS
from genlab.ui.cache import model_of, split_of
from genlab.ui.components import charts
from genlab.ui.components.charts import GREY, INK, ORANGE, TEAL, Spec
from genlab.ui.components.tokens import View, encoded, entries_of, show_tokens, unknowns
from genlab.ui.controls import change, saved, text_box
from genlab.vocab.coverage import example_sentence
from genlab.workspace.saved_runs import SavedRun
from genlab.workspace.settings import Choice
from genlab.writing.steering import lead_in
from genlab.writing.writer import Writer

SENTENCE = Choice("inside.sentence", str, "")
# A position, with the indexes of the sentence in which it was picked.
SELECTED: Choice[tuple[list[int], int]] = Choice("inside.selected", tuple[list[int], int], ([], 0))
EXAMPLE = "She looked at her sister, and her sister smiled."
MOST_TOKENS = 32

MOST_HEIGHT = 400  # pixels
MOST_COLUMNS = 128


@dataclass(frozen=True, kw_only=True)
class Sentence:
    model: SavedRun
    writer: Writer
    weights: Stamp
    ids: list[int]
    trace: Trace
    position: int  # of the selected token

    @property
    def tokens(self) -> list[str]:
        return entries_of(self.writer.vocabulary, self.ids)

    @property
    def network(self) -> GPT:
        return self.writer.network

    def quoted(self, position: int) -> str:
        """A token, for a sentence in Markdown."""
        return f"**“{escape_markdown(self.tokens[position])}”**"


def ask_for_sentence(model: SavedRun) -> Sentence:
    weights, writer = stamp(model.run.folder / WEIGHTS), model_of(model.run)
    vocabulary, example = writer.vocabulary, _example(weights, model, writer)
    left, right = st.columns([2, 5], vertical_alignment="top")
    with left:
        typed = text_box("A sentence", SENTENCE, placeholder=example)
    whole = vocabulary.encode(typed) or vocabulary.encode(example) or [0]
    whole = lead_in(vocabulary, whole) + whole  # a list's model reads a line break first
    ids = whole[: min(MOST_TOKENS, writer.network.config.context)]
    picked_in, position = saved(SELECTED)
    if picked_in != ids or position not in range(len(ids)):
        position = max(len(ids) - 4, 0)

    def pick() -> None:
        if (picked := st.session_state.sentence_view["pick"]) in range(len(ids)):
            change(SELECTED, (ids, picked))

    title = "Click the token to follow"
    if len(ids) < len(whole):
        title += f", among the first {len(ids)}"
    view = View(
        panels=[encoded(title, vocabulary, ids)],
        marks={"unk": unknowns(vocabulary, ids)},
        pickable=list(range(len(ids))),
        selected=position,
    )
    with right:
        show_tokens("sentence_view", view, on_pick_change=pick)
    traced = writer.trace(ids)
    return Sentence(
        model=model, writer=writer, weights=weights, ids=ids, trace=traced, position=position
    )


@st.cache_data(max_entries=16, show_spinner=False)
def _example(weights: Stamp, _model: SavedRun, _writer: Writer) -> str:
    """A sentence to begin with: the book's own, or else an English one, or else the model's."""
    vocabulary = _writer.vocabulary
    if _model.run.has_text():
        with suppress(GenlabError):  # a model can be looked into without its text
            return example_sentence(split_of(_model.run))
    if vocabulary.options.kind == "word" and vocabulary.unk not in vocabulary.encode(EXAMPLE):
        return EXAMPLE
    tokens = 20 if vocabulary.options.kind == "char" else 11
    return _writer.generate(tokens=tokens, seed=0).text


def labelled(field: str, labels: Sequence[str], **axis: object) -> Spec:
    """An axis of positions that is labelled with tokens, since a token may come twice."""
    return {
        "field": field,
        "type": "ordinal",
        "title": None,
        "scale": {"domain": list(range(len(labels)))},
        "axis": {
            "labelExpr": f"{json.dumps(list(labels))}[datum.value]",
            "labelFontSize": 14,
            "labelOverlap": False,
            "labelFlush": False,
            **axis,
        },
    }


def labelled_across(field: str, labels: Sequence[str]) -> Spec:
    """A horizontal axis whose labels stand upright, and then shrink, as the chart gets narrow."""
    each = f"width / {len(labels)}"  # pixels
    return labelled(
        field,
        labels,
        labelAngle={"expr": f"{each} < 34 ? -90 : -35"},
        labelFontSize={"expr": f"min(0.8 * {each}, 14)"},
    )


def figures(field: str, form: str, columns: int, **mark: object) -> Spec:
    """A layer that prints each number, if the chart is wide enough for so many columns of them."""
    text = f"width / {columns} < 34 ? '' : format(datum.{field}, '{form}')"
    return {"mark": {"type": "text", "text": {"expr": text}, "fontSize": 13, "color": INK, **mark}}


def outline(colour: str, **place: int) -> Spec:
    """A layer that outlines a row, or one cell of it."""
    mark = {"type": "rect", "filled": False, "stroke": colour, "strokeWidth": 2.5}
    return {"data": {"values": [place]}, "mark": mark}


def rows_of_numbers(rows: Sequence[str], numbers: np.ndarray, marked: int, alt: str) -> None:
    """A row of colours for each label. Row number `marked` is outlined."""
    numbers, width = numbers[:, :MOST_COLUMNS], numbers.shape[1]
    across = f"{alt}: the first {MOST_COLUMNS} numbers" if width > MOST_COLUMNS else alt
    row, column = np.indices(numbers.shape).reshape(2, -1)
    cells = {"row": row, "column": column, "number": numbers.ravel().astype(float).round(3)}
    most = round(float(np.quantile(np.abs(numbers), 0.98)), 3)
    scale = {"scheme": "blueorange", "domain": [-most, most], "clamp": True}
    ticks = list(range(0, numbers.shape[1], max(numbers.shape[1] // 8, 1)))
    colours = {
        "mark": {"type": "rect", "tooltip": True},
        "encoding": {
            "x": {
                "field": "column",
                "type": "ordinal",
                "title": across,
                "axis": {"values": ticks, "labelAngle": 0},
            },
            "color": {"field": "number", "type": "quantitative", "scale": scale, "title": None},
        },
    }
    spec = {
        "encoding": {"y": labelled("row", rows)},
        "layer": [colours, outline(INK, row=marked)],
    }
    charts.show(cells, spec, alt, height_for(len(numbers), around=60))


def bars_by_target(
    sentence: Sentence, series: Mapping[str, np.ndarray], title: str, form: str
) -> None:
    """A bar, or a pair of them, for each token's prediction of the next."""
    rows = [
        {"place": place, "series": name, "value": round(float(value), 4)}
        for name, values in series.items()
        for place, value in enumerate(values)
    ]
    tokens = sentence.tokens
    labels = [f"{before} → {after}" for before, after in pairwise(tokens)]
    palette = dict(zip(series, (GREY, TEAL)[-len(series) :], strict=True))
    place = {
        "x": labelled_across("place", labels),
        "xOffset": {"field": "series", "sort": None},
        "y": charts.number("value", title, form=form),
    }
    colour = charts.colours("series", palette) | ({} if len(series) > 1 else {"legend": None})
    selected = {"test": f"datum.place == {sentence.position}", "value": ORANGE}
    bars = {
        "mark": {"type": "bar", "strokeWidth": 3},
        "encoding": {"color": colour, "stroke": {"condition": selected, "value": None}},
    }
    layers = [bars, figures("value", form, len(rows), dy=-9)]
    charts.show(rows, {"encoding": place, "layer": layers}, f"{title}, token by token", 320)


def show_table(
    labels: Mapping[str, list], columns: Mapping[str, tuple[np.ndarray, str]], marked: int, alt: str
) -> None:
    """Columns of labels, and of numbers with their formats. Row number `marked` is shaded."""
    table = pd.DataFrame({**labels, **{title: numbers for title, (numbers, _) in columns.items()}})
    styled = table.style.format({title: form for title, (_, form) in columns.items()})
    styled.set_properties(pd.IndexSlice[[marked], :], **{"background-color": f"{ORANGE}40"})
    st.dataframe(styled, hide_index=True, height="content", row_height=28, alt=alt)


def height_for(rows: int, around: int) -> int:
    return around + max(min(26 * rows, MOST_HEIGHT - around), 17 * rows)


def show_template(name: str, **values: object) -> None:
    source = Path(__file__).with_name(name).read_text("utf-8")
    st.html(Template(source, autoescape=True).render(**values))
