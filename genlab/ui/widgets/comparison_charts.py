"""The charts of a comparison. Their rows are those of `comparison.table`."""

from collections.abc import Mapping
from typing import Any

from genlab.ui.widgets.charts import GREY, ORANGE, TEAL, Spec, colours, number, show


def fair_score(rows: list[dict[str, Any]]) -> None:
    """Stacked bars, with whiskers for the spread over seeds."""
    parts = {"model_bits_per_char": "The model's bits", "unk_bits_per_char": "Bits to spell UNKs"}
    stacked = [
        {**row, "part": part, "bits": round(row[key], 3), "order": order}
        for row in rows
        for order, (key, part) in enumerate(parts.items())
    ]
    once = [{"filter": "datum.order == 0"}]
    highest = max(row["highest_bits_per_char"] for row in rows)
    x = number(
        "bits", "Bits per character (lower is better)", domain=[0, 1.15 * highest], nice=False
    )
    palette = dict(zip(parts.values(), (TEAL, ORANGE), strict=True))
    bars = {"x": x, "color": colours("part", palette, "bottom"), "order": {"field": "order"}}
    end = {"field": "highest_bits_per_char", "type": "quantitative"}
    total = {"field": "bits_per_char", "format": ".3f"}
    layers = [
        {"mark": {"type": "bar", "tooltip": True}, "encoding": bars},
        {
            "transform": once,
            "mark": {"type": "rule", "strokeWidth": 4, "color": GREY},
            "encoding": {"x": end, "x2": {"field": "lowest_bits_per_char"}},
        },
        {
            "transform": once,
            "mark": {"type": "text", "align": "left", "dx": 5, "color": GREY, "fontSize": 13},
            "encoding": {"x": end, "text": total},
        },
    ]
    spec = {"encoding": {"y": _models()}, "layer": layers}
    show(stacked, spec, "Bits per character for each vocabulary", 110 + 34 * len(rows))


def by_model(rows: list[dict[str, Any]], key: str, title: str, form: str, height: int) -> None:
    spec = {
        "mark": {"type": "bar", "color": GREY},
        "encoding": {
            "y": _models(),
            "x": number(key, title, form=".0%" if "%" in form else "~s"),
            "tooltip": [{"field": "model"}, {"field": key, "format": ",.3~f", "title": title}],
        },
    }
    show(rows, spec, f"{title} for each vocabulary", height)


def _models() -> Spec:
    return {"field": "model", "type": "nominal", "sort": None, "title": None}


def score_by_size(sweeps: Mapping[str, list[dict[str, Any]]]) -> None:
    """A line for each of one or two sweeps, by its name."""
    rows = [{**row, "sweep": name} for name, table in sweeps.items() for row in table]
    tooltip = [{"field": "model"}, {"field": "bits_per_char", "format": ".3f", "title": "Bits"}]
    spec = {
        "mark": {"type": "line", "point": {"size": 70}},
        "encoding": {
            "x": number("vocab_size", "Vocabulary size", log=True, nice=False, padding=15),
            "y": number("bits_per_char", "Bits per character", zero=False),
            "color": colours("sweep", dict(zip(sweeps, (TEAL, ORANGE), strict=False))),
            "detail": {"field": "kind"},
            "tooltip": tooltip,
        },
    }
    show(rows, spec, "Bits per character against vocabulary size", 300)
