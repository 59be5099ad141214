"""A run's chart and samples, with a slider that goes back through them, and a replay."""

import time
from typing import get_args

import streamlit as st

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
    name = f"moment {shown.id} {progress.points[-1].step}"
    if progress.state in BUSY:
        _show_moment(shown, progress, len(progress.points) - 1)
    elif name in this_tab().replays:
        _replay(shown, progress, name)
    else:
        _show_moment(shown, progress, this_tab().moments.get(name, len(progress.points) - 1), name)


@st.fragment(run_every=FRAME_SECONDS)
def _replay(shown: SavedRun, progress: Progress, name: str) -> None:
    tab, last = this_tab(), len(progress.points) - 1
    frame = int((time.monotonic() - tab.replays.get(name, 0)) / FRAME_SECONDS)
    moment = max(frame, frame * last // REPLAY_FRAMES)
    if moment >= last:
        tab.replays.pop(name, None)
        tab.moments.pop(name, None)
        st.rerun()
    _show_moment(shown, progress, moment)


def _show_moment(shown: SavedRun, progress: Progress, moment: int, slider: str = "") -> None:
    """`slider` names the slider's value, if there is to be one."""
    points = progress.points
    left, right = st.columns([6, 5], gap="medium")
    with left:
        learning_curves(progress, points[: moment + 1], saved(MEASURE), scratch_twin(shown))
    with right:
        if slider and len(points) > 1:
            _slider(points, moment, slider)
        samples = {f"A sample {_when(points[moment])}": points[moment].sample}
        if moment and not slider:
            samples["Before any training"] = points[0].sample
        if points[moment].sample:
            show_tokens("samples", typeset_view(samples))


def _slider(points: list[Point], moment: int, name: str) -> None:
    tab = this_tab()
    steps = [point.step for point in points]

    def go_to(step: int) -> None:
        tab.moments[name] = steps.index(step)

    def start_replay() -> None:
        tab.replays[name] = time.monotonic()

    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        bound = bind_value("moment", steps[moment], go_to, (name, steps))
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
