"""A vocabulary's entries, at a glance, and as a table to search and to download."""

import json
from collections import Counter
from itertools import islice
from pathlib import Path

import pandas as pd
import streamlit as st
from jinja2 import Template

from genlab.common.wording import count
from genlab.ui.components.files import as_csv, download
from genlab.ui.components.tokens import visibly
from genlab.vocab import Vocabulary
from genlab.vocab.coverage import excerpt, lost_tokens

ROWS = 20_000  # the most that are sent to the browser
SORTED_LIST = Template(
    Path(__file__).with_name("sorted_list.html").read_text("utf-8"), autoescape=True
)


def sorted_list(vocabulary: Vocabulary, counts: Counter[str]) -> None:
    lost = count(len(lost_tokens(vocabulary, counts)), "more becomes", "more become")
    rows = excerpt(vocabulary, counts)
    st.html(SORTED_LIST.render(rows=rows, lost=lost, unk=vocabulary.unk, visibly=visibly))


def entry_rows(vocabulary: Vocabulary, count_column: str) -> list[dict[str, object]]:
    return [
        {"index": index, "token": token, count_column: vocabulary.counts[index]}
        for index, token in enumerate(vocabulary.entries)
    ]


def entries_table(vocabulary: Vocabulary, name: str, key: str, *, training_only: bool) -> None:
    """A searchable table of the entries. With `training_only`, the counts are of that part."""
    title = "Count in the training part" if training_only else "Count in the whole text"
    column = "count_in_training_part" if training_only else "count"

    def rows() -> list[dict[str, object]]:
        return entry_rows(vocabulary, column)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        wanted = st.text_input("Search for a token or an index", key=f"{key}_search", live=True)
        download("CSV", f"{name} {key}", ".csv", lambda: as_csv(rows()))
        download("JSON", f"{name} {key}", ".json", lambda: json.dumps(rows(), ensure_ascii=False))
    wanted = wanted.strip().casefold()
    matches = (
        index
        for index, token in enumerate(vocabulary.entries)
        if wanted in token.casefold() or wanted == str(index)
    )
    ids = list(islice(matches, ROWS))
    table = {
        "Index": ids,
        "Token": [visibly(vocabulary.entries[index]) for index in ids],
        title: [vocabulary.counts[index] for index in ids],
    }
    st.dataframe(pd.DataFrame(table), hide_index=True, height=320, alt="The vocabulary's entries")
    if len(ids) == ROWS:
        st.caption(f"These are the first {ROWS:,}. Search for the others, or download them all.")
