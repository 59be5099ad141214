"""The training tab that the Translate and Music pages share."""

from collections.abc import Callable

import streamlit as st

from genlab.hosting.selection import await_run
from genlab.runs.creating import RunPlan
from genlab.runs.records import Kind
from genlab.training.config import Budget
from genlab.ui.actions import action_button, show_failure
from genlab.ui.browser_tab import this_tab
from genlab.ui.visitor import workspace
from genlab.ui.widgets.budget_inputs import BudgetInputs, on_present_device
from genlab.ui.widgets.model_picker import pick_watched
from genlab.ui.widgets.watching import watch


def page_tabs(kind: Kind, titles: list[str]) -> list:
    """The first tab uses a model, and the last trains one. A reload goes back to a busy run."""
    key, browser_tab = f"{kind}_tab", this_tab()
    if browser_tab.opening_model:
        st.session_state[key] = titles[0]
    elif key not in st.session_state and any(busy.kind == kind for busy in workspace().busy()):
        st.session_state[key] = titles[-1]
    browser_tab.opening_model = False
    return list(st.tabs(titles, key=key, on_change="rerun"))


def train_button(kind: Kind, seconds: float, plan: Callable[[Budget], RunPlan]) -> None:
    inputs = BudgetInputs(kind, seconds)

    def start() -> None:
        space = workspace()
        [started] = space.start([plan(on_present_device(inputs.budget()))])
        await_run(space, started)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        inputs.show()
        action_button("Train", f"train {kind}", start, type="primary", icon=":material/play_arrow:")
    show_failure(f"train {kind}")


def watch_own(kind: Kind) -> None:
    if watched := pick_watched(kind):
        watch(watched)
