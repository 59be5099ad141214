"""The Compare page's charts, and its table of figures."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import streamlit as st

from genlab.experiments.compare import (
    COLUMNS,
    ComparedModel,
    Comparison,
    learning_curves,
    table,
)
from genlab.experiments.report import COLOURS
from genlab.experiments.variables import Variable, config_fields
from genlab.experiments.verdict import why_incomparable
from genlab.ui.components.charts import INK, ORANGE, TEAL, colours, number, show

BOTH_STARTS = "Can a model that has read more use more words?"
CHART_HEIGHT = 340
BITS = "Bits per character"


def show_charts(comparison: Comparison, lines: Sequence[Sequence[ComparedModel]]) -> None:
    """Draw the scores, the curves, and the score against the value, for each sweep in `lines`."""
    rows, variable = table(comparison.models), comparison.sweep and comparison.sweep.variable
    if why_incomparable(comparison.models):
        st.markdown("**The learning curves**, each on its own scale")
        _curves(comparison.models)
        return
    scores, curves, *by_value = st.columns(3 if variable and variable.axis else 2)
    with scores:
        st.markdown("**The scores:** lower is better")
        _score_bars(rows)
    with curves:
        st.markdown("**The learning curves**, on the held-out part")
        _curves(comparison.models)
    if variable and variable.axis:
        has_both_starts = len(lines) > 1 and variable.sets_entries
        with by_value[0]:
            st.markdown(f"**{BOTH_STARTS if has_both_starts else 'The score against the value'}**")
            _score_lines(lines, variable)
        if len(lines) > 1:
            st.markdown("Compare values along each line: the two starts differ in model size too.")


def show_figures(comparison: Comparison) -> None:
    rows = table(comparison.models)
    st.subheader("What else changes", anchor=False)
    figures = pd.DataFrame({title: [row[key] for row in rows] for key, title, _ in COLUMNS})
    styled = figures.style.format({title: form for _, title, form in COLUMNS})
    st.dataframe(styled, hide_index=True, alt="The figures of every model")


def _score_bars(rows: list[dict[str, Any]]) -> None:
    """Stacked bars, with whiskers for the spread over seeds."""
    parts = {"model_bits_per_char": "The model's bits", "unk_bits_per_char": "Bits to spell UNKs"}
    stacked = [
        {**row, "part": part, "bits": round(row[key], 3), "order": order}
        for row in rows
        for order, (key, part) in enumerate(parts.items())
    ]
    color = colours("part", dict(zip(parts.values(), (TEAL, ORANGE), strict=True)), "bottom")
    color["legend"]["columns"] = 1
    once = [{"filter": "datum.order == 0"}]
    highest = max(row["highest_bits_per_char"] for row in rows)
    x = number("bits", BITS, domain=[0, 1.25 * highest], nice=False)
    bars = {"x": x, "color": color, "order": {"field": "order"}}
    end = {"field": "highest_bits_per_char", "type": "quantitative"}
    total = {"field": "bits_per_char", "format": ".3f"}
    layers = [
        {"mark": {"type": "bar", "tooltip": True}, "encoding": bars},
        {
            "transform": once,
            "mark": {"type": "rule", "strokeWidth": 4, "color": INK},
            "encoding": {"x": end, "x2": {"field": "lowest_bits_per_char"}},
        },
        {
            "transform": once,
            "mark": {"type": "text", "align": "left", "dx": 5, "color": INK, "fontSize": 13},
            "encoding": {"x": end, "text": total},
        },
    ]
    spec = {
        "encoding": {"y": {"field": "model", "type": "nominal", "sort": None, "title": None}},
        "layer": layers,
    }
    show(stacked, spec, "Bits per character for each model", max(CHART_HEIGHT, 24 * len(rows)))


def _curves(models: Sequence[ComparedModel]) -> None:
    title, points = learning_curves(models)
    palette = {model.label: COLOURS[i % len(COLOURS)] for i, model in enumerate(models)}
    color = colours("model", palette, "bottom")
    color["legend"] |= {"columns": 2, "symbolType": "stroke"}
    spec = {
        "mark": {"type": "line", "point": {"size": 15}, "tooltip": True},
        "encoding": {
            "x": number("across", title, nice=False),
            "y": number("bits_per_char", BITS, zero=False),
            "color": color,
        },
    }
    show(points, spec, "Each model's held-out score as its training goes on", CHART_HEIGHT)


def _score_lines(lines: Sequence[Sequence[ComparedModel]], variable: Variable) -> None:
    """A line for each of one or two sweeps, with whiskers over the seeds."""
    rows = []
    for models in sorted(lines, key=lambda models: bool(models[0].info.head_start)):
        name = "With a head start" if models[0].info.head_start else "From nothing"
        name += " †, which had read the held-out part" * models[0].seen_before
        rows += [
            row | {"sweep": name, "value": config_fields(model.info)[variable.axis]}
            for model, row in zip(models, table(models), strict=True)
            if model.is_finished
        ]
    title, sweeps = variable.title, dict.fromkeys(row["sweep"] for row in rows)
    x = number("value", title, log=True, form=",~f", nice=False, padding=15)
    x["axis"] |= {"values": sorted({row["value"] for row in rows}), "labelOverlap": True}
    color = colours("sweep", dict(zip(sweeps, (TEAL, ORANGE), strict=False)), "bottom")
    color["legend"]["columns"] = 1
    tooltip = [{"field": "model"}, {"field": "bits_per_char", "format": ".3f", "title": "Bits"}]
    means = {"y": number("bits_per_char", BITS, zero=False), "tooltip": tooltip}
    whiskers = {
        "y": number("lowest_bits_per_char", BITS, zero=False),
        "y2": {"field": "highest_bits_per_char"},
    }
    spec = {
        "encoding": {"x": x, "color": color, "detail": {"field": "kind"}},
        "layer": [
            {"mark": {"type": "line", "point": {"size": 70}}, "encoding": means},
            {"mark": {"type": "rule", "strokeWidth": 2}, "encoding": whiskers},
        ],
    }
    show(rows, spec, f"Bits per character against {title.lower()}", CHART_HEIGHT)
