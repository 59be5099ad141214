"""The Compare page's results: what each size writes, the verdict, the charts and the downloads."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import pandas as pd
import streamlit as st

from genlab.export.web_page import web_page
from genlab.files import Stamp, stamp
from genlab.novel.compare import (
    CHARTS,
    COLUMNS,
    WHY_NOT_PERPLEXITY,
    ComparedModel,
    Output,
    caveats,
    has_winner,
    html_report,
    table,
    verdict,
)
from genlab.novel.generate import draw_tokens
from genlab.novel.steering import Request, make_request
from genlab.runs.run import WEIGHTS, Run
from genlab.ui.cache import model_of, split_of
from genlab.ui.components.charts import GREY, ORANGE, TEAL, Spec, colours, number, show
from genlab.ui.components.files import as_csv, download
from genlab.ui.components.tokens import Text, View, show_tokens, typeset
from genlab.ui.controls import bind_value, change, saved
from genlab.vocab import UNK, Vocabulary
from genlab.vocab.coverage import indexes_of, passage
from genlab.wording import escape_markdown
from genlab.workspace.settings import Choice

Reveal = Literal["Texts", "Perplexity", "Bits per character"]  # each also shows the earlier ones
TOKENS = {"word": 26, "subword": 36, "char": 120}  # about as much text from each
PASSAGE_WORDS = 45
SIZE = Choice("compare.size", str, "")
STAND_IN = (  # model-written, for a run that came without its book
    "It was a fine morning, and Elizabeth walked to the village with her sister. They talked of "
    "the ball, of the officers, and of their mother's nerves, until a carriage overtook them, "
    "and a gentleman bowed with evident reluctance."
)

LEGEND = 45  # pixels under the fair score's chart, so that the bars beside it line up


@dataclass(frozen=True, kw_only=True)
class SharedRequest:
    """What every model is asked to write."""

    prompt: str
    seed: int
    temperature: float
    allow_unk: bool

    def for_model(self, vocabulary: Vocabulary) -> Request:
        return make_request(
            vocabulary,
            self.prompt,
            TOKENS[vocabulary.options.kind],
            temperature=self.temperature,
            seed=self.seed,
            allow_unk=self.allow_unk,
            finish=True,
        )

    def __str__(self) -> str:
        prompt = f"The prompt is “{self.prompt}”" if self.prompt else "There is no prompt"
        unk = "allowed" if self.allow_unk else "turned off"
        return f"{prompt}; the seed is {self.seed}, the temperature {self.temperature}, UNK {unk}."


def output_of(model: ComparedModel, request: SharedRequest) -> Output:
    return _write(stamp(model.runs[0].folder / WEIGHTS), request)


def show_rows(
    models: Sequence[ComparedModel], request: SharedRequest, reveal: Reveal, large: bool
) -> None:
    titled = {model.label: output_of(model, request) for model in models}
    notes = {model.label: _scores(model, reveal) for model in models}
    show_tokens("outputs", _view(titled, notes, layout="rows", large=large))


def show_one_size(
    models: Sequence[ComparedModel], request: SharedRequest, reveal: Reveal, large: bool
) -> None:
    by_label = {model.label: model for model in models}
    label = saved(SIZE) if saved(SIZE) in by_label else models[0].label
    if len(models) > 1:
        bound = bind_value(SIZE.name, label, lambda new: change(SIZE, new), list(by_label))
        st.select_slider("Vocabulary size", list(by_label), **bound)
    model = by_label[label]
    has_text = model.runs[0].has_text()
    seen = "The book" if has_text else "A model-written passage"
    titled = {
        f"{seen}, as this vocabulary sees it": Output(_passage(model), 0),
        "What its model writes": output_of(model, request),
    }
    show_tokens("one_size", _view(titled, {}, layout="stacked", large=large))
    tables = {each.label: _table_shape(each) for each in models}
    rows, width = tables[label]
    st.subheader(
        f"Its embedding table: {rows:,} × {width} = {rows * width:,} numbers", anchor=False
    )
    st.progress(rows * width / max(math.prod(shape) for shape in tables.values()))
    if scores := _scores(model, reveal):
        st.subheader(" · ".join(scores), anchor=False)


def _table_shape(model: ComparedModel) -> tuple[int, int]:
    config = model.info.config.model
    return config.vocab_size, config.width


def _passage(model: ComparedModel) -> list[str]:
    run, vocabulary = model.runs[0], model.vocabulary
    if not run.has_text():
        return vocabulary.render(vocabulary.encode(STAND_IN))
    book = split_of(run)
    return vocabulary.render(indexes_of(book, passage(book, 1, PASSAGE_WORDS), vocabulary))


def _scores(model: ComparedModel, reveal: Reveal) -> list[str]:
    scores = []
    if reveal != "Texts":
        scores.append(f"Perplexity {model.mean('perplexity'):,.1f}")
    if reveal == "Bits per character":
        scores.append(f"{model.mean('bits_per_char'):.3f} bits a character")
    return scores


def _view(
    outputs: dict[str, Output],
    notes: dict[str, list[str]],
    *,
    layout: Literal["rows", "stacked"],
    large: bool,
) -> View:
    texts, start = [], 0
    marks: dict[str, list[int]] = defaultdict(list)
    for title, (spans, prompt_length) in outputs.items():
        texts.append(Text(title, spans, start, notes.get(title, [])))
        marks["prompt"] += range(start, start + prompt_length)
        marks["unk"] += [i for i, span in enumerate(spans, start) if UNK in span]
        for name, positions in typeset(spans, start).items():
            if name != "new-speaker" or layout != "rows":  # a row has no lines to spare
                marks[name] += positions
        start += len(spans)
    return View(layout=layout, large=large, texts=texts, marks=dict(marks))


@st.cache_data(max_entries=200, show_spinner=False)
def _write(weights: Stamp, request: SharedRequest) -> Output:
    writer = model_of(Run(weights[0].parent))
    asked = request.for_model(writer.vocabulary)
    ids = asked.prompt_ids + [step.id for step in draw_tokens(writer, asked, asked.stopping)]
    return Output(writer.vocabulary.render(ids), len(asked.prompt_ids))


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
    """Draw the scores. `lines` are the sweeps to draw against vocabulary size, by their names."""
    rows = table(models)
    height = 110 + 34 * len(rows)
    fair, misleading = st.columns([3, 2])
    with fair:
        fair_score(rows)
    with misleading:
        by_model(rows, *CHARTS[0], height - LEGEND)
    caption = WHY_NOT_PERPLEXITY
    if any(row["seeds"] > 1 for row in rows):
        caption += " Grey whiskers span the seeds."
    st.caption(caption)

    if lines:
        st.subheader("Can a model that has read more use more words?", anchor=False)
        score_by_size({name: table(each) for name, each in lines.items()})
        caption = "Sizes are compared along each line. The two starts differ in model size too."
        if len(lines) == 1:
            caption = "Sweep this book with the other start too, and both show here."
        st.caption(caption)

    st.subheader("What else changes with size", anchor=False)
    for pair in (CHARTS[1:3], CHARTS[3:]):
        for column, chart in zip(st.columns(2), pair, strict=True):
            with column:
                by_model(rows, *chart, math.ceil(0.7 * height))
    _show_table(rows)


def _show_table(rows: list[dict[str, Any]]) -> None:
    figures = pd.DataFrame({title: [row[key] for row in rows] for key, title, _ in COLUMNS})
    styled = figures.style.format({title: form for _, title, form in COLUMNS})
    st.dataframe(styled, hide_index=True, alt="The figures of every model")


def offer_downloads(
    models: Sequence[ComparedModel], unscored: int, request: SharedRequest, terms: str
) -> None:
    """Offer the downloads in a popover. Its click also sends a prompt that was just typed."""
    book = models[0].info.source.name
    outputs = [output_of(model, request) for model in models]

    def report() -> str:
        return html_report(models, outputs, str(request), terms=terms, unscored=unscored)

    with st.popover("Save", icon=":material/download:", key="save_comparison", on_change="rerun"):
        runs = [model.runs[0] for model in models]
        page = partial(web_page, runs, request.for_model)
        download("Save as a web page that writes", f"{book} models", ".html", page)
        download("Report, with texts and scores", f"{book} comparison", ".html", report)
        download("Table as CSV", f"{book} comparison", ".csv", lambda: as_csv(table(models)))


def fair_score(rows: list[dict[str, Any]]) -> None:
    """Stacked bars, with whiskers for the spread over seeds."""
    parts = {"model_bits_per_char": "The model's bits", "unk_bits_per_char": "Bits to spell UNKs"}
    stacked = [
        {**row, "part": part, "bits": round(row[key], 3), "order": order}
        for row in rows
        for order, (key, part) in enumerate(parts.items())
    ]
    once = [{"filter": "datum.order == 0"}]
    highest = max(row["highest_bits_per_char"] for row in rows)
    x = number(
        "bits", "Bits per character (lower is better)", domain=[0, 1.15 * highest], nice=False
    )
    palette = dict(zip(parts.values(), (TEAL, ORANGE), strict=True))
    bars = {"x": x, "color": colours("part", palette, "bottom"), "order": {"field": "order"}}
    end = {"field": "highest_bits_per_char", "type": "quantitative"}
    total = {"field": "bits_per_char", "format": ".3f"}
    layers = [
        {"mark": {"type": "bar", "tooltip": True}, "encoding": bars},
        {
            "transform": once,
            "mark": {"type": "rule", "strokeWidth": 4, "color": GREY},
            "encoding": {"x": end, "x2": {"field": "lowest_bits_per_char"}},
        },
        {
            "transform": once,
            "mark": {"type": "text", "align": "left", "dx": 5, "color": GREY, "fontSize": 13},
            "encoding": {"x": end, "text": total},
        },
    ]
    spec = {"encoding": {"y": _models()}, "layer": layers}
    show(stacked, spec, "Bits per character for each vocabulary", 110 + 34 * len(rows))


def by_model(rows: list[dict[str, Any]], key: str, title: str, form: str, height: int) -> None:
    spec = {
        "mark": {"type": "bar", "color": GREY},
        "encoding": {
            "y": _models(),
            "x": number(key, title, form=".0%" if "%" in form else "~s"),
            "tooltip": [{"field": "model"}, {"field": key, "format": ",.3~f", "title": title}],
        },
    }
    show(rows, spec, f"{title} for each vocabulary", height)


def _models() -> Spec:
    return {"field": "model", "type": "nominal", "sort": None, "title": None}


def score_by_size(sweeps: Mapping[str, list[dict[str, Any]]]) -> None:
    """A line for each of one or two sweeps, by its name."""
    rows = [{**row, "sweep": name} for name, table in sweeps.items() for row in table]
    tooltip = [{"field": "model"}, {"field": "bits_per_char", "format": ".3f", "title": "Bits"}]
    spec = {
        "mark": {"type": "line", "point": {"size": 70}},
        "encoding": {
            "x": number("vocab_size", "Vocabulary size", log=True, nice=False, padding=15),
            "y": number("bits_per_char", "Bits per character", zero=False),
            "color": colours("sweep", dict(zip(sweeps, (TEAL, ORANGE), strict=False))),
            "detail": {"field": "kind"},
            "tooltip": tooltip,
        },
    }
    show(rows, spec, "Bits per character against vocabulary size", 300)
