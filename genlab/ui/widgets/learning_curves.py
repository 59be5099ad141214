"""The chart of a training: loss or perplexity, epoch by epoch, beside the counting baselines."""

import math
from collections.abc import Mapping, Sequence
from typing import Literal

from genlab.runs.records import Point, Progress
from genlab.ui.widgets import charts
from genlab.ui.widgets.charts import GREY, ORANGE, TEAL, Spec

Measure = Literal["perplexity", "loss"]
HELD_OUT, FROM_NOTHING = "Held-out part", "Held-out part, from nothing"
LABEL_WIDTH = 120  # pixels
HEIGHT = 310


def learning_curves(
    progress: Progress, shown: Sequence[Point], measure: Measure, scratch: Progress | None = None
) -> None:
    """`shown` are the points so far. `scratch` is a run from nothing, to draw beside them."""
    training = "Training part (estimate)" if progress.sampled_loss else "Training part"
    curves = {
        HELD_OUT: [(point, point.held_out) for point in shown],
        training: [(point, point.training) for point in shown if point.training],
    }
    if scratch:
        curves[FROM_NOTHING] = [(point, point.held_out) for point in scratch.points]
    every_point = [*progress.points, *(scratch.points if scratch else [])]
    across = "seconds" if any(point.epochs is None for point in every_point) else "epochs"
    rows = [
        {
            "part": part,
            "epochs": round(point.epochs or 0, 3),
            "seconds": round(point.seconds, 1),
            measure: _measured(perplexity, measure),
        }
        for part, points in curves.items()
        for point, perplexity in points
    ]
    # The axes are those of the whole training, so that they hold still in a replay.
    end = max(getattr(point, across) for point in every_point) or 1
    values = [value for point in every_point for value in (point.held_out, point.training) if value]
    values += progress.baselines.values()
    span = [_measured(min(values), measure), _measured(max(values), measure)]
    title = f"{measure.title()} (lower is better)"
    y = charts.number(measure, title, log=measure == "perplexity", domain=span, padding=18)
    x_title = "Epochs: times through the training part" if across == "epochs" else "Seconds"
    lines = {
        "mark": {"type": "line", "point": True, "tooltip": True},
        "encoding": {
            "x": charts.number(across, x_title, domain=[0, end], nice=False),
            "color": charts.colours("part", dict(zip(curves, (TEAL, ORANGE, GREY), strict=False))),
        },
    }
    y["scale"] |= {"nice": False, "zero": False}
    spec = {"encoding": {"y": y}, "layer": [*_baselines(progress.baselines, measure), lines]}
    charts.show(rows, spec, f"{measure.title()} as training goes on", HEIGHT)


def _measured(perplexity: float, measure: Measure) -> float:
    """Perplexity is e to the power of the loss."""
    return round(math.log(perplexity), 3) if measure == "loss" else round(perplexity, 2)


def _baselines(perplexities: Mapping[str, float], measure: Measure) -> list[Spec]:
    """Lines may nearly meet. So the lowest label hangs below, and the others stand side by side."""
    layers = []
    for rank, name in enumerate(sorted(perplexities, key=perplexities.__getitem__)):
        value = _measured(perplexities[name], measure)
        text = f"{name}: {value:.2f}" if measure == "loss" else f"{name}: {value:,.1f}"
        place = {"dx": -LABEL_WIDTH * (rank - 1), "dy": -8} if rank else {"dx": 0, "dy": 9}
        label = {"type": "text", "x": "width", "align": "right", "fontSize": 13, "color": GREY}
        layers.append(
            {
                "data": {"values": [{measure: value}]},
                "layer": [
                    {"mark": {"type": "rule", "color": GREY, "strokeDash": [4, 3]}},
                    {"mark": {**label, **place, "text": text}},
                ],
            }
        )
    return layers
