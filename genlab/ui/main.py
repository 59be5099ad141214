"""The frame around every page."""

import streamlit as st
import torch

from genlab.ui.navigation import GROUPS, page
from genlab.ui.visitor import remember_visitor
from genlab.ui.widgets.messages import reporting


def show_app() -> None:
    torch.set_num_threads(1)  # pages predict one token at a time, and the worker needs the cores
    st.set_page_config(
        page_icon="📖",  # a Material icon here would be fetched from Google
        layout="wide",
        initial_sidebar_state=210,
    )
    current = st.navigation({title: [*map(page, names)] for title, names in GROUPS.items()})
    st.set_page_config(page_title=f"{current.title} · genlab")
    with reporting():
        remember_visitor()
        current.run()
