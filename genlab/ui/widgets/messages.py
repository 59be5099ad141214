"""Showing errors and other people's words. Streamlit reads most strings as Markdown."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from genlab.errors import GenlabError, explain
from genlab.wording import escape_markdown


@contextmanager
def reporting() -> Iterator[None]:
    """Show a mistake where it happened, and carry on with the rest of the page."""
    try:
        yield
    except (GenlabError, OSError) as error:
        show_error(explain(error))


def show_error(message: str) -> None:
    st.error(escape_markdown(message), icon=":material/error:")


def heading(title: str, explanation: str) -> DeltaGenerator:
    """In one row, which leaves the first screen to the page's result. More may be put in it."""
    row = st.container(horizontal=True, vertical_alignment="center", gap="small")
    row.title(title, anchor=False, width="content")
    row.markdown(explanation, width="stretch")
    return row
