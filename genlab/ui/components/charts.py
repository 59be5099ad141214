"""The charts, as Vega-Lite specifications."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from genlab.music.events import Note

TEAL, ORANGE, GREY = "#2b8f9b", "#e08a2e", "#8a8f98"
INK = "currentColor"  # the page's own colour for text, which follows the theme
Spec = dict[str, Any]


def show(rows: Any, spec: Spec, alt: str, height: int = 260, **events: Any) -> None:
    text = {"labelColor": INK, "titleColor": INK}  # Streamlit's own grey is too pale to read
    spec = spec | {"config": {"axis": text, "legend": text}}
    st.vega_lite_chart(pd.DataFrame(rows), spec, height=height, alt=alt, **events)


def number(
    field: str, title: str | None, *, log: bool = False, form: str = ",~f", **scale: Any
) -> Spec:
    return {
        "field": field,
        "type": "quantitative",
        "title": title,
        "scale": {"type": "log" if log else "linear", **scale},
        "axis": {"format": form, "tickCount": 5},
    }


def colours(field: str, palette: dict[str, str], legend: str = "top") -> Spec:
    scale = {"domain": list(palette), "range": list(palette.values())}
    return {
        "field": field,
        "scale": scale,
        "legend": {"title": None, "orient": legend, "labelLimit": 0},
    }


def shading(field: str) -> Spec:
    """An opacity for a share, which leaves text on it readable in either theme."""
    scale = {"domain": [0, 1], "range": [0.07, 0.8]}
    return {"field": field, "type": "quantitative", "scale": scale, "legend": None}


def frequency_charts(counts: np.ndarray, size: int) -> None:
    """Draw count and coverage by rank. `counts` are of all the distinct tokens, falling."""
    if not len(counts):  # the training part of a tiny text may be empty
        return
    ranks = np.unique(np.geomspace(1, len(counts), 200).round().astype(int))
    coverage = counts.cumsum()[ranks - 1] / counts.sum()
    rows = {"rank": ranks, "count": counts[ranks - 1], "coverage": coverage}
    yours = {
        "data": {"values": [{"rank": size}]},
        "mark": {"type": "rule", "color": ORANGE, "strokeDash": [4, 3]},
    }
    charts = {
        "A few tokens do most of the work": ("Rank", number("count", "Count", log=True)),
        "So a small vocabulary covers a lot": (
            "Vocabulary size",
            number("coverage", "Share of the text covered", form=".0%"),
        ),
    }
    for column, (title, (across, up)) in zip(st.columns(2), charts.items(), strict=True):
        line = {"mark": {"type": "line", "color": TEAL, "tooltip": True}, "encoding": {"y": up}}
        x = number("rank", across, log=True, nice=False)
        with column:
            st.markdown(f"**{title}**")
            show(rows, {"encoding": {"x": x}, "layer": [line, yours]}, title)
    caption = f"The dashed line is the size of your vocabulary, {size:,}."
    if size > len(counts) + 1:
        caption += f" The text uses only {len(counts):,} of its entries."
    st.caption(caption)


def piano_roll(notes: Sequence[Note], prompt: Sequence[Note]) -> None:
    """Draw notes by time and pitch. Those that the `prompt` strikes get their own colour."""
    struck = {(note.pitch, note.start) for note in prompt}
    rows = [
        {
            "start": note.start,
            "end": note.end,
            "low": note.pitch,
            "high": note.pitch + 0.9,
            "part": "Prompt" if (note.pitch, note.start) in struck else "Generated",
        }
        for note in notes
    ]
    colour = colours("part", {"Prompt": ORANGE, "Generated": TEAL})
    encoding = {
        "x": number("start", "Seconds"),
        "x2": {"field": "end"},
        "y": number("low", "Pitch (60 is middle C)", zero=False),
        "y2": {"field": "high"},
        "color": colour if prompt else {"value": TEAL},
    }
    mark = {"type": "rect", "cornerRadius": 2, "opacity": 0.85}
    show(rows, {"mark": mark, "encoding": encoding}, "The notes, by time and pitch", 300)
