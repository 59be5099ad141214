"""What the pages are working with, named under the list of pages."""

from contextlib import suppress

import streamlit as st

from genlab.errors import GenlabError
from genlab.hosting.book_choices import vocab_options
from genlab.hosting.selection import model_in_use
from genlab.novel.planning import describe
from genlab.runs.records import Kind
from genlab.ui.loading import current_book
from genlab.ui.visitor import workspace
from genlab.wording import escape_markdown

OTHER_KINDS: dict[str, Kind] = {"Translate": "translation", "Music": "music"}


def show_in_use(page: str) -> None:
    space, facts = workspace(), {}
    with suppress(GenlabError):  # the pages say what is wrong with the book
        current = current_book()
        facts["Book"] = current.book.name
        facts["Vocabulary"] = describe(current.vocabulary(vocab_options(space.choices)))
    if model := model_in_use(space, OTHER_KINDS.get(page, "novel")):
        facts["Model"] = model.name
    lines = [f":gray[{title}]  \n**{escape_markdown(fact)}**" for title, fact in facts.items()]
    st.markdown("\n\n".join(lines))
