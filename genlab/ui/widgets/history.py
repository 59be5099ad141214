"""A run's chart and samples, with a slider that goes back through them, and a replay."""

import time
from typing import get_args

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from genlab.hosting.choices import Choice
from genlab.hosting.saved_runs import SavedRun
from genlab.runs.records import BUSY, Point, Progress
from genlab.ui.binding import bind, bind_value, saved
from genlab.ui.browser_tab import this_tab
from genlab.ui.widgets.head_start import scratch_twin
from genlab.ui.widgets.learning_curves import Measure, learning_curves
from genlab.ui.widgets.token_view import show_tokens
from genlab.ui.widgets.typesetting import typeset_view
from genlab.wording import count

MEASURE: Choice[Measure] = Choice("train.measure", Measure, "perplexity")
REPLAY_FRAMES, FRAME_SECONDS = 12, 1.0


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
