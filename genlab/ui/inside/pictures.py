"""The pictures that several steps share. Their axes hold positions, labelled with the tokens."""

import json
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import streamlit as st
from jinja2 import Template

from genlab.ui.inside.sentence import Sentence
from genlab.ui.widgets import charts
from genlab.ui.widgets.charts import GREY, ORANGE, TEAL, Spec

MOST_HEIGHT = 400  # pixels


def labelled(field: str, labels: Sequence[str], title: str | None, **axis: object) -> Spec:
    """A token may come twice, so it cannot be the axis's value."""
    return {
        "field": field,
        "type": "ordinal",
        "title": title,
        "scale": {"domain": list(range(len(labels)))},
        "axis": {
            "labelExpr": f"{json.dumps(list(labels))}[datum.value]",
            "labelFontSize": 14,
            "labelOverlap": False,
            **axis,
        },
    }


def outline_of_row(row: int, colour: str = ORANGE) -> Spec:
    mark = {"type": "rect", "filled": False, "stroke": colour, "strokeWidth": 2.5}
    return {"data": {"values": [{"row": row}]}, "mark": mark}


def rows_of_numbers(sentence: Sentence, numbers: np.ndarray, across: str, alt: str) -> None:
    """A row of colours for each token."""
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
        "encoding": {"y": labelled("row", sentence.tokens, None)},
        "layer": [colours, outline_of_row(sentence.position, charts.ink())],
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
        "x": labelled("place", labels, None, labelAngle=-30),
        "xOffset": {"field": "series", "sort": None},
        "y": charts.number("value", title, form=form),
    }
    colour = charts.colours("series", palette) | ({} if len(series) > 1 else {"legend": None})
    selected = {"test": f"datum.place == {sentence.position}", "value": ORANGE}
    bars = {
        "mark": {"type": "bar", "strokeWidth": 3},
        "encoding": {"color": colour, "stroke": {"condition": selected, "value": None}},
    }
    figures = {
        "mark": {"type": "text", "dy": -9, "color": GREY, "fontSize": 13},
        "encoding": {"text": {"field": "value", "format": form}},
    }
    layers = [bars, figures] if len(rows) <= 26 else [bars]
    charts.show(rows, {"encoding": place, "layer": layers}, f"{title}, token by token", 320)


def height_for(rows: int, around: int) -> int:
    return around + max(min(26 * rows, MOST_HEIGHT - around), 15 * rows)


def show_template(name: str, **values: object) -> None:
    source = Path(__file__).with_name(name).read_text("utf-8")
    st.html(Template(source, autoescape=True).render(**values))
