"""The training tab that the Translate and Music pages share."""

from collections.abc import Callable

import streamlit as st

from genlab.runs.records import Kind
from genlab.runs.run import RunPlan
from genlab.training.config import Budget, TrainOptions
from genlab.ui.loading import runs_of
from genlab.ui.visitor import workspace
from genlab.ui.widgets.messages import reporting
from genlab.ui.widgets.runs import budget_inputs, choose_run, on_present_device
from genlab.ui.widgets.watching import watch


def page_tabs(kind: Kind, titles: list[str]) -> list:
    """The first tab uses a model, and the last trains one. A reload goes back to a busy run."""
    key = f"{kind}_tab"
    if st.session_state.get(f"{kind}_asked_for"):
        st.session_state[key] = titles[0]
    elif key not in st.session_state and {*workspace().busy()} & {*runs_of(kind)}:
        st.session_state[key] = titles[-1]
    return list(st.tabs(titles, key=key, on_change="rerun"))


def train_and_watch(
    kind: Kind, seconds: float, draft: Callable[[TrainOptions, Budget], RunPlan]
) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        budget = budget_inputs(kind, seconds)
        pressed = st.button("Train", type="primary", icon=":material/play_arrow:")
    if pressed:
        with reporting():
            [run] = workspace().start([draft(TrainOptions(), on_present_device(budget))])
            st.session_state[f"{kind}_watched"] = str(run.folder)
    if runs := runs_of(kind, demos=False):
        watch(choose_run("Run", runs, f"{kind}_watched"))
