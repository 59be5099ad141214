"""A run's learning curves and samples, with a slider that goes back through them, and a replay."""

import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal, get_args

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from genlab.common.wording import count
from genlab.runs.schema import BUSY, Point, Progress
from genlab.ui.components import charts
from genlab.ui.components.charts import GREY, ORANGE, TEAL, Spec
from genlab.ui.components.tokens import show_tokens, typeset_view
from genlab.ui.controls import bind, bind_value, saved
from genlab.ui.state import this_tab
from genlab.workspace.saved_runs import SavedRun
from genlab.workspace.settings import Choice

Measure = Literal["perplexity", "loss"]

MEASURE: Choice[Measure] = Choice("train.measure", Measure, "perplexity")
REPLAY_FRAMES, FRAME_SECONDS = 12, 1.0
COUNTING = {"unigram": "Counting singles", "bigram": "Counting pairs", "5-gram": "Counting fives"}
HEIGHT, PLOT_HEIGHT, LABEL_HEIGHT = 280, 120, 15  # pixels; the plot's is the least that it gets


def show_history(shown: SavedRun, progress: Progress) -> None:
    tab, last = this_tab(), len(progress.points) - 1
    training = f"{shown.id} {progress.points[last].step}"
    if progress.state in BUSY:
        _show_up_to(progress, last)
    elif training in tab.replays:
        _replay(progress, training)
    else:
        number = tab.shown_points.get(training, last)
        with _show_up_to(progress, number):
            if last:
                _slider(progress.points, number, training)
            _measure_control()


@st.fragment(run_every=FRAME_SECONDS)
def _replay(progress: Progress, training: str) -> None:
    tab, last = this_tab(), len(progress.points) - 1
    frame = int((time.monotonic() - tab.replays.get(training, 0)) / FRAME_SECONDS)
    number = max(frame, frame * last // REPLAY_FRAMES)
    if number >= last:
        tab.replays.pop(training, None)
        tab.shown_points.pop(training, None)
        st.rerun()
    _show_up_to(progress, number)


def _show_up_to(progress: Progress, number: int) -> DeltaGenerator:
    """Show the writing before and after, and the chart, up to the point with this number.

    Returns the place beside the chart.
    """
    points = [progress.points[0], progress.points[number]]
    with st.container():
        if samples := {_title(point): point.sample for point in points if point.sample}:
            show_tokens("samples", replace(typeset_view(samples), layout="pair"))
    left, right = st.columns([3, 2], gap="medium")
    with left:
        learning_curves(progress, progress.points[: number + 1], saved(MEASURE))
    right.markdown(_explanation(progress))
    return right


def _slider(points: list[Point], number: int, training: str) -> None:
    tab = this_tab()
    steps = [point.step for point in points]

    def go_to(step: int) -> None:
        tab.shown_points[training] = steps.index(step)

    def start_replay() -> None:
        tab.replays[training] = time.monotonic()

    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        bound = bind_value("shown point", steps[number], go_to, (training, steps))
        st.select_slider("Steps of training", steps, format_func="{:,}".format, **bound)
        st.button("Replay", icon=":material/replay:", on_click=start_replay)


def _title(point: Point) -> str:
    if not point.step:
        return "Before any training"
    return f"After {point.seconds:.0f} s and {count(point.step, 'step')}"


def _explanation(progress: Progress) -> str:
    explanation = "**Perplexity** is how many choices the model hesitates between."
    if saved(MEASURE) == "loss":
        explanation = "The **loss** is what training lowers: the logarithm of the perplexity."
    explanation += (
        " The **held-out part** is kept from training, as a test. If its curve turns up, the "
        "model is learning by heart."
    )
    return explanation + (" Dashed lines guess by counting alone." if progress.baselines else "")


def _measure_control() -> None:
    st.segmented_control(
        "The chart shows",
        get_args(Measure),
        format_func=str.title,
        required=True,
        label_visibility="collapsed",
        **bind(MEASURE),
    )


def learning_curves(progress: Progress, shown: Sequence[Point], measure: Measure) -> None:
    """Draw the curves up to the points `shown`."""
    training = "Training part (estimate)" if progress.sampled_loss else "Training part"
    curves = {
        "Held-out part": [(point, point.held_out) for point in shown],
        training: [(point, point.training) for point in shown if point.training],
    }
    rows = [
        {
            "part": part,
            "epochs": round(point.epochs, 3),
            "seconds": round(point.seconds, 1),
            measure: _measured(perplexity, measure),
        }
        for part, points in curves.items()
        for point, perplexity in points
    ]
    # The axes are those of the whole training, so that they hold still in a replay.
    end = max(point.epochs for point in progress.points) or 1
    values = [
        value for point in progress.points for value in (point.held_out, point.training) if value
    ]
    values += progress.baselines.values()
    span = [_measured(min(values), measure), _measured(max(values), measure)]
    title = f"{measure.title()} (lower is better)"
    y = charts.number(measure, title, log=measure == "perplexity", domain=span, padding=18)
    x_title = "Epochs: times through the training part"
    lines = {
        "mark": {"type": "line", "point": True, "tooltip": True},
        "encoding": {
            "x": charts.number("epochs", x_title, domain=[0, end], nice=False),
            "color": charts.colours("part", dict(zip(curves, (TEAL, ORANGE), strict=True))),
        },
    }
    y["scale"] |= {"nice": False, "zero": False}
    spec = {"encoding": {"y": y}, "layer": [*_baselines(progress.baselines, measure, span), lines]}
    charts.show(rows, spec, f"{measure.title()} as training goes on", HEIGHT)


def _measured(perplexity: float, measure: Measure) -> float:
    """A perplexity as the chart shows it: itself, or the loss, which is its logarithm."""
    return round(math.log(perplexity), 3) if measure == "loss" else round(perplexity, 2)


def _baselines(
    perplexities: Mapping[str, float], measure: Measure, span: list[float]
) -> list[Spec]:
    """A dashed line for each counting baseline, with a label in the margin at its right.

    Lines may nearly meet, so a label moves up until it is clear of the one below.
    """
    logs = [math.log(value) for value in span] if measure == "perplexity" else span
    pixels_per_nat = PLOT_HEIGHT / max(logs[1] - logs[0], 1e-6)
    layers, lowest_free = [], -math.inf
    for name in sorted(perplexities, key=perplexities.__getitem__):
        value = _measured(perplexities[name], measure)
        height = pixels_per_nat * math.log(perplexities[name])
        lift = max(lowest_free - height, 0)
        lowest_free = height + lift + LABEL_HEIGHT
        text = f"{COUNTING.get(name, name)}: {value:{'.2f' if measure == 'loss' else ',.1f'}}"
        label = {"type": "text", "x": "width", "align": "left", "dx": 8, "dy": -round(lift)}
        layers.append(
            {
                "data": {"values": [{measure: value}]},
                "layer": [
                    {"mark": {"type": "rule", "color": GREY, "strokeDash": [4, 3]}},
                    {"mark": {**label, "text": text, "fontSize": 13, "color": charts.INK}},
                ],
            }
        )
    return layers
