"""The frame around every page."""

import gc
from functools import cache

import streamlit as st
import torch

from genlab.hosting.selection import choose_finished
from genlab.ui.actions import ignore_second_clicks, perform_presses, show_toasts, tell
from genlab.ui.binding import save_edits
from genlab.ui.browser_tab import this_tab
from genlab.ui.navigation import GROUPS, page
from genlab.ui.sidebar import show_in_use
from genlab.ui.visitor import forget_workspace, remember_visitor, workspace
from genlab.ui.widgets.messages import reporting


def show_app() -> None:
    torch.set_num_threads(1)  # pages predict one token at a time, and the worker needs the cores
    _tune_collector()
    forget_workspace()
    st.set_page_config(
        page_icon="📖",  # a Material icon here would be fetched from Google
        layout="wide",
        initial_sidebar_state=210,
    )
    current = st.navigation({title: [*map(page, names)] for title, names in GROUPS.items()})
    st.set_page_config(page_title=f"{current.title} · genlab")
    with reporting():
        with st.sidebar:
            in_use = st.container()
            ignore_second_clicks()
            remember_visitor()
        with st.container():  # for spinners and errors, which must not shift the page's elements
            with reporting():
                for saved in choose_finished(workspace()):
                    tell(f"{saved.name} has finished, and is now the chosen model.")
            save_edits()
            perform_presses()
        this_tab().show(current.title)
        with reporting():
            current.run()
        with in_use:
            show_in_use(current.title)
    show_toasts()


@cache
def _tune_collector() -> None:
    """By default, pages would spend much of their time in the garbage collector."""
    gc.freeze()  # or each full collection walks all of torch's objects again
    gc.set_threshold(50_000)
