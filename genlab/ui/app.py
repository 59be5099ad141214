"""The frame around every page: the navigation, the sidebar, and the order of each rerun."""

import gc
from contextlib import suppress
from functools import cache
from pathlib import Path

import streamlit as st
import torch

from genlab.book.plan import describe
from genlab.common.errors import GenlabError
from genlab.common.wording import escape_markdown, shorten
from genlab.runs.schema import Kind
from genlab.ui.cache import open_book
from genlab.ui.controls import (
    perform_presses,
    reporting,
    save_edits,
    show_toasts,
    watch_clicks,
)
from genlab.ui.state import (
    GROUPS,
    forget_workspace,
    page_named,
    remember_visitor,
    this_tab,
    workspace,
)
from genlab.workspace.selection import chosen_model
from genlab.workspace.settings import vocab_options

OTHER_KINDS: dict[str, Kind] = {"Translate": "translation", "Music": "music"}
LONGEST_NAME = 36  # characters, so that the sidebar fits a laptop's screen
MARK = Path(__file__).with_name("mark.svg").read_text("utf-8")


def show_app() -> None:
    torch.set_num_threads(1)  # pages predict one token at a time, and the worker needs the cores
    _tune_collector()
    forget_workspace()
    st.set_page_config(page_icon=MARK, layout="wide", initial_sidebar_state=210)
    st.logo(MARK, size="large")
    st.html(Path(__file__).with_name("app.css"))
    current = st.navigation({title: [*map(page_named, names)] for title, names in GROUPS.items()})
    st.set_page_config(page_title=f"{current.title} · genlab")
    tab = this_tab()
    with reporting():
        with st.sidebar:
            in_use = st.container()
            watch_clicks()
            remember_visitor()
        with st.container(), tab.acting:  # spinners must not shift the page's elements
            save_edits()
            perform_presses()
        tab.show(current.title)
        if tab.next_page:
            st.switch_page(page_named(tab.next_page))
        with reporting():
            current.run()
        with in_use:
            show_in_use(current.title)
    show_toasts()


@cache
def _tune_collector() -> None:
    """Make the garbage collector run seldom. By default, pages spend much of their time in it."""
    gc.freeze()  # or each full collection walks all of torch's objects again
    gc.set_threshold(50_000)


def show_in_use(page: str) -> None:
    space, facts = workspace(), {}
    with suppress(GenlabError):  # the pages say what is wrong with the book
        if upload := space.upload("book"):
            current = open_book(upload)
            vocabulary = current.vocabulary(vocab_options(space.choices))
            facts["Book"] = shorten(current.book.name, LONGEST_NAME)
            with_unk = "" if vocabulary.unk is None else ", counting UNK"
            facts["Vocabulary"] = describe(vocabulary) + with_unk
    # The Text page says for itself which model writes there.
    if page != "Text" and (model := chosen_model(space, OTHER_KINDS.get(page, "novel"))):
        facts["Model"] = "A demo" if model.is_demo else shorten(model.name, 2 * LONGEST_NAME)
    lines = [f"**{title}**  \n{escape_markdown(fact)}" for title, fact in facts.items()]
    st.caption("\n\n".join(lines))
