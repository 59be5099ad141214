"""A comparison's scores on the page: the verdict, the charts, the table and the downloads."""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from genlab.export.web_page import web_page
from genlab.novel.comparison import ComparedModel, table
from genlab.novel.report import CHARTS, COLUMNS, WHY_NOT_PERPLEXITY, html_report
from genlab.novel.verdict import caveats, has_winner, verdict
from genlab.ui.widgets import comparison_charts
from genlab.ui.widgets.downloads import as_csv, download
from genlab.ui.widgets.size_views import SharedRequest, output_of
from genlab.wording import escape_markdown

LEGEND = 45  # pixels under the fair score's chart, so that the bars beside it line up


def show_verdict(models: Sequence[ComparedModel], unscored: int) -> None:
    words = escape_markdown(verdict(models, unscored))
    if has_winner(models, unscored):
        st.success(words, icon=":material/trophy:")
    else:
        st.info(words, icon=":material/balance:")


def show_caveats(models: Sequence[ComparedModel]) -> None:
    for caveat in caveats(models):
        st.warning(escape_markdown(caveat))


def show_charts(
    models: Sequence[ComparedModel], lines: Mapping[str, Sequence[ComparedModel]]
) -> None:
    """`lines` are the sweeps to draw against vocabulary size, by their names."""
    rows = table(models)
    height = 110 + 34 * len(rows)
    fair, misleading = st.columns([3, 2])
    with fair:
        comparison_charts.fair_score(rows)
    with misleading:
        comparison_charts.by_model(rows, *CHARTS[0], height - LEGEND)
    caption = WHY_NOT_PERPLEXITY
    if any(row["seeds"] > 1 for row in rows):
        caption += " Grey whiskers span the seeds."
    st.caption(caption)

    if lines:
        st.subheader("Can a model that has read more use more words?", anchor=False)
        comparison_charts.score_by_size({name: table(each) for name, each in lines.items()})
        caption = "Sizes are compared along each line. The two starts differ in model size too."
        if len(lines) == 1:
            caption = "Sweep this book with the other start too, and both show here."
        st.caption(caption)

    st.subheader("What else changes with size", anchor=False)
    for pair in (CHARTS[1:3], CHARTS[3:]):
        for column, chart in zip(st.columns(2), pair, strict=True):
            with column:
                comparison_charts.by_model(rows, *chart, math.ceil(0.7 * height))
    _show_table(rows)


def _show_table(rows: list[dict[str, Any]]) -> None:
    figures = pd.DataFrame({title: [row[key] for row in rows] for key, title, _ in COLUMNS})
    styled = figures.style.format({title: form for _, title, form in COLUMNS})
    st.dataframe(styled, hide_index=True, alt="The figures of every model")


def offer_downloads(
    models: Sequence[ComparedModel], unscored: int, request: SharedRequest, terms: str
) -> None:
    """Behind a click, by which time a prompt that was just typed has reached the server."""
    book = models[0].runs[0].info().source.name
    outputs = [output_of(model, request) for model in models]

    def report() -> str:
        return html_report(models, outputs, str(request), terms=terms, unscored=unscored)

    with st.popover("Save", icon=":material/download:", key="save_comparison", on_change="rerun"):
        runs = [model.runs[0] for model in models]
        page = partial(web_page, runs, request.for_model)
        download("Save as a web page that writes", f"{book} models", ".html", page)
        download("Report, with texts and scores", f"{book} comparison", ".html", report)
        download("Table as CSV", f"{book} comparison", ".csv", lambda: as_csv(table(models)))
