"""A comparison on the page: the verdict, the charts, and what each model writes."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import pandas as pd
import streamlit as st

from genlab.novel.comparison import ComparedModel, caveats, table, verdict
from genlab.novel.report import CHARTS, WHY_NOT_PERPLEXITY, html_report
from genlab.novel.styles import PLAIN
from genlab.runs.run import WEIGHTS, Run
from genlab.ui.loading import Stamp, model_of, stamp
from genlab.ui.widgets import charts
from genlab.ui.widgets.downloads import as_csv, download
from genlab.ui.widgets.messages import literal
from genlab.ui.widgets.sampling_inputs import (
    another_seed_button,
    prompt_input,
    seed_input,
    temperature_input,
)
from genlab.ui.widgets.token_view import Text, View, show_tokens
from genlab.ui.widgets.typesetting import typeset
from genlab.vocab import UNK

TOKENS = {"word": 50, "subword": 70, "char": 230}  # about as much text from each
LEGEND = 45  # pixels under the fair score's chart, so that the bars beside it line up


def show_comparison(models: Sequence[ComparedModel]) -> None:
    rows = table(models)
    st.success(literal(verdict(models)), icon=":material/trophy:")
    for caveat in caveats(models):
        st.warning(literal(caveat))
    height = 110 + 34 * len(rows)
    fair, misleading = st.columns([3, 2])
    with fair:
        charts.fair_score(rows)
    with misleading:
        charts.by_model(rows, *CHARTS[0], height - LEGEND)
    caption = WHY_NOT_PERPLEXITY
    if any(row["seeds"] > 1 for row in rows):
        caption += " Grey whiskers span the seeds."
    st.caption(caption)

    st.subheader("The same prompt and seed for all", anchor=False)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        prompt = prompt_input("compare", models[0].vocabulary.options)
        temperature, seed = (
            temperature_input("compare", PLAIN.temperature),
            seed_input("compare"),
        )
        another_seed_button("compare")
    weights = (stamp(model.runs[0].folder / WEIGHTS) for model in models)
    outputs = [_write(file, prompt, temperature, seed) for file in weights]
    _show_outputs(models, outputs)

    st.subheader("What else changes with size", anchor=False)
    for pair in (CHARTS[1:3], CHARTS[3:]):
        for column, chart in zip(st.columns(2), pair, strict=True):
            with column:
                charts.by_model(rows, *chart, math.ceil(0.7 * height))
    _show_table(rows)
    name, how = models[0].runs[0].info().source.name, f"Seed {seed}, temperature {temperature}."
    with st.container(horizontal=True):
        download("Table as CSV", f"{name} comparison", ".csv", lambda: as_csv(rows))
        download(
            "Everything as one web page",
            f"{name} comparison",
            ".html",
            lambda: html_report(models, outputs, how),
        )


def _show_table(rows: list[dict[str, Any]]) -> None:
    columns = [("model", "Model", "{}"), ("bits_per_char", "Bits per character", "{:.3f}"), *CHARTS]
    figures = pd.DataFrame({title: [row[key] for row in rows] for key, title, _ in columns})
    styled = figures.style.format({title: form for _, title, form in columns})
    st.dataframe(styled, hide_index=True, alt="The figures of every model")


def _show_outputs(
    models: Sequence[ComparedModel], outputs: Sequence[tuple[list[str], int]]
) -> None:
    texts, start = [], 0
    marks: dict[str, list[int]] = defaultdict(list)
    for model, (spans, prompt_length) in zip(models, outputs, strict=True):
        texts.append(Text(model.label, spans, start))
        marks["prompt"] += range(start, start + prompt_length)
        marks["unk"] += [i for i, span in enumerate(spans, start) if UNK in span]
        for name, positions in typeset(spans, start).items():
            marks[name] += positions
        start += len(spans)
    show_tokens("outputs", View(texts=texts, marks=dict(marks)))


@st.cache_data(max_entries=200, show_spinner=False)
def _write(weights: Stamp, prompt: str, temperature: float, seed: int) -> tuple[list[str], int]:
    writer = model_of(Run(weights[0].parent))
    tokens = TOKENS[writer.vocabulary.options.kind]
    written = writer.generate(
        prompt, tokens, temperature=temperature, seed=seed, allow_unk=True, finish=True
    )
    return writer.vocabulary.render(written.prompt_ids + written.ids), len(written.prompt_ids)
