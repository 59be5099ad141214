"""A run's learning curves and samples, with a slider that goes back through them, and a replay."""

import math
import time
from collections.abc import Mapping, Sequence
from typing import Literal, get_args

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from genlab.runs.schema import BUSY, Point, Progress
from genlab.ui.components import charts
from genlab.ui.components.book import scratch_twin
from genlab.ui.components.charts import GREY, ORANGE, TEAL, Spec
from genlab.ui.components.tokens import show_tokens, typeset_view
from genlab.ui.controls import bind, bind_value, saved
from genlab.ui.state import this_tab
from genlab.wording import count
from genlab.workspace.saved_runs import SavedRun
from genlab.workspace.settings import Choice

Measure = Literal["perplexity", "loss"]

MEASURE: Choice[Measure] = Choice("train.measure", Measure, "perplexity")
REPLAY_FRAMES, FRAME_SECONDS = 12, 1.0
HELD_OUT, FROM_NOTHING = "Held-out part", "Held-out part, from nothing"
LABEL_WIDTH = 120  # pixels
HEIGHT = 310


def show_history(shown: SavedRun, progress: Progress) -> None:
    tab, last = this_tab(), len(progress.points) - 1
    training = f"{shown.id} {progress.points[last].step}"
    if progress.state in BUSY:
        _show_moving(shown, progress, last)
    elif training in tab.replays:
        _replay(shown, progress, training)
    else:
        number = tab.shown_points.get(training, last)
        with _beside_chart(shown, progress, number):
            if last:
                _slider(progress.points, number, training)
            _show_samples([progress.points[number]])


@st.fragment(run_every=FRAME_SECONDS)
def _replay(shown: SavedRun, progress: Progress, training: str) -> None:
    tab, last = this_tab(), len(progress.points) - 1
    frame = int((time.monotonic() - tab.replays.get(training, 0)) / FRAME_SECONDS)
    number = max(frame, frame * last // REPLAY_FRAMES)
    if number >= last:
        tab.replays.pop(training, None)
        tab.shown_points.pop(training, None)
        st.rerun()
    _show_moving(shown, progress, number)


def _show_moving(shown: SavedRun, progress: Progress, number: int) -> None:
    first, latest = progress.points[0], progress.points[number]
    with _beside_chart(shown, progress, number):
        _show_samples([latest, first] if number else [first])


def _beside_chart(shown: SavedRun, progress: Progress, number: int) -> DeltaGenerator:
    """Draws the chart up to the point with this number, and returns the place next to it."""
    left, right = st.columns([6, 5], gap="medium")
    with left:
        learning_curves(
            progress, progress.points[: number + 1], saved(MEASURE), scratch_twin(shown)
        )
    return right


def _show_samples(points: list[Point]) -> None:
    if samples := {f"A sample {_when(point)}": point.sample for point in points if point.sample}:
        show_tokens("samples", typeset_view(samples))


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


def _when(point: Point) -> str:
    if not point.step:
        return "before any training"
    return f"after {point.seconds:.0f} s and {count(point.step, 'step')}"


def explain_chart(progress: Progress) -> None:
    caption = (
        "The loss is what training lowers, and perplexity is e to its power. If the held-out "
        "curve turns up while the other falls, the model is overfitting. Held-out points before "
        "the last are estimates."
    )
    if progress.baselines:
        caption += " Dashed lines predict by counting alone."
    with st.container(horizontal=True, vertical_alignment="center"):
        st.segmented_control(
            "The chart shows",
            get_args(Measure),
            format_func=str.title,
            required=True,
            label_visibility="collapsed",
            **bind(MEASURE),
        )
        st.caption(caption)


def learning_curves(
    progress: Progress, shown: Sequence[Point], measure: Measure, scratch: Progress | None = None
) -> None:
    """Draw the curves up to the points `shown`, and beside them a `scratch` run's, if given."""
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
    """A perplexity as the chart shows it: itself, or the loss, which is its logarithm."""
    return round(math.log(perplexity), 3) if measure == "loss" else round(perplexity, 2)


def _baselines(perplexities: Mapping[str, float], measure: Measure) -> list[Spec]:
    """A dashed line and a label for each counting baseline.

    Lines may nearly meet. So the lowest label hangs below, and the others stand side by side.
    """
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
