"""The Compare page's results: what each model writes, the verdict, the charts and the downloads."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import pandas as pd
import streamlit as st

from genlab.export.web_page import web_page
from genlab.files import Stamp, stamp
from genlab.novel.compare import CHARTS, COLUMNS, ComparedModel, learning_curves, table
from genlab.novel.repeating import TEXT_FILE
from genlab.novel.report import (
    COLOURS,
    Author,
    Comparison,
    Output,
    Row,
    SharedRequest,
    html_report,
)
from genlab.novel.verdict import BITS_MEAN, WHY_NOT_PERPLEXITY, caveats, explanation, has_winner
from genlab.runs.run import WEIGHTS, Run, terms_of
from genlab.ui.cache import model_of, split_of
from genlab.ui.components.charts import GREY, INK, ORANGE, TEAL, Spec, colours, number, show
from genlab.ui.components.files import as_csv, download
from genlab.ui.components.tokens import CLICK_A_WORD, Text, View, draws_of, show_tokens, typeset
from genlab.ui.controls import bind_value, change, saved, text_box
from genlab.vocab import UNK, Vocabulary
from genlab.vocab.coverage import indexes_of, passage
from genlab.wording import escape_markdown
from genlab.workspace.settings import Choice

# The first three each add to the one before. The charts then take the place of the texts.
Reveal = Literal["Texts", "Perplexity", "Bits per character", "Charts"]
PASSAGE_WORDS = 45
SHOWN_MODEL = Choice("compare.size", str, "")
AUTHOR = Choice("compare.author", str, "")
STAND_IN = (  # model-written, for a run that came without its book
    "It was a fine morning, and Elizabeth walked to the village with her sister. They talked of "
    "the ball, of the officers, and of their mother's nerves, until a carriage overtook them, "
    "and a gentleman bowed with evident reluctance."
)

PERPLEXITY_MEANS = (
    "Perplexity is about how many entries a model hesitates between, on the held-out part of the "
    "book, which it never read. Lower looks better."
)
# The values that are numbers: their key in a row of the table, and the title of their axis.
AXES = {
    "size": ("vocab_size", "Vocabulary size"),
    "context": ("context", "Context, in tokens"),
    "layers": ("layers", "Layers"),
    "width": ("width", "Width"),
    "share": ("share", "Share of the book"),
}
BOTH_STARTS = "Can a model that has read more use more words?"
CHART_HEIGHT = 340
BITS = "Bits per character"


# The writing


def output_of(row: Row) -> Output:
    return _write(stamp(row.model.runs[0].folder / WEIGHTS), row.request)


@st.cache_data(max_entries=200, show_spinner=False)
def _write(weights: Stamp, request: SharedRequest) -> Output:
    return request.write(model_of(Run(weights[0].parent)))


def show_rows(comparison: Comparison, request: SharedRequest, reveal: Reveal, large: bool) -> None:
    rows = comparison.rows(request)
    outputs = {label: (output_of(row), row.model.vocabulary) for label, row in rows.items()}
    notes = {label: _scores(row.model, reveal) for label, row in rows.items()}
    show_tokens("outputs", _view(outputs, notes, layout="rows", large=large))


def show_one_model(
    comparison: Comparison, request: SharedRequest, reveal: Reveal, large: bool
) -> None:
    rows = comparison.rows(request)
    label = saved(SHOWN_MODEL) if saved(SHOWN_MODEL) in rows else next(iter(rows))
    if len(rows) > 1:
        title = comparison.variable.title if comparison.variable else "Model"
        bound = bind_value(SHOWN_MODEL.name, label, partial(change, SHOWN_MODEL), list(rows))
        st.select_slider(title, list(rows), format_func=_slider_label, **bound)
    model = rows[label].model
    seen = "The book" if model.runs[0].has_text() else "A model-written passage"
    titled = {
        f"{seen}, as this vocabulary sees it": (Output(_passage(model)), model.vocabulary),
        "What its model writes": (output_of(rows[label]), model.vocabulary),
    }
    show_tokens("one_size", _view(titled, {}, layout="stacked", large=large))
    entries, width = _table_shape(model)
    largest = max(math.prod(_table_shape(each)) for each in comparison.models)
    size = f"Its embedding table: {entries:,} × {width} = {entries * width:,} numbers"
    st.subheader(" · ".join([size, *_scores(model, reveal)]), anchor=False)
    st.progress(entries * width / largest)


def _slider_label(label: str) -> str:
    """A slider reads Markdown but makes no lists, so a leading number needs no word joiner."""
    return escape_markdown(label).removeprefix("\u2060")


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
    outputs: dict[str, tuple[Output, Vocabulary]],
    notes: dict[str, list[str]],
    *,
    layout: Literal["rows", "stacked"],
    large: bool,
) -> View:
    texts, start = [], 0
    draws: dict[int, list[dict[str, Any]]] = {}
    marks: dict[str, list[int]] = defaultdict(list)
    for title, ((spans, prompt_length, drawn, guesses), vocabulary) in outputs.items():
        draws |= draws_of(vocabulary, drawn, guesses, start + prompt_length)
        texts.append(Text(title, spans, start, notes.get(title, [])))
        marks["prompt"] += range(start, start + prompt_length)
        marks["unk"] += [i for i, span in enumerate(spans, start) if UNK in span]
        for name, positions in typeset(spans, start).items():
            if name != "new-speaker" or layout != "rows":  # a row has no lines to spare
                marks[name] += positions
        start += len(spans)
    view = View(layout=layout, large=large, texts=texts, marks=dict(marks))
    # Rows are written live. Under a slider, a text that is whole at once is easier to compare.
    if layout != "rows":
        return view
    return replace(view, new_from=0, draws=draws, pickable=list(draws), hint=CLICK_A_WORD)


# The scores


def show_verdict(comparison: Comparison) -> None:
    words = escape_markdown(comparison.verdict)
    if has_winner(comparison.models, comparison.unscored):
        st.success(words, icon=":material/trophy:")
    else:
        st.info(words, icon=":material/balance:")


def explain_scores(comparison: Comparison, has_bits: bool) -> None:
    sentences = [PERPLEXITY_MEANS]
    if has_bits:
        sentences = [BITS_MEAN, explanation(comparison.models, comparison.unscored)]
        if comparison.can_be_ranked and comparison.unk_differs:
            sentences.append(WHY_NOT_PERPLEXITY)
    st.markdown(escape_markdown(" ".join(sentences)))
    for caveat in caveats(comparison.models):
        st.warning(escape_markdown(caveat))


def show_charts(comparison: Comparison, lines: Mapping[str, Sequence[ComparedModel]]) -> None:
    """Draw the scores, the curves, and the score against the value.

    `lines` are the sweeps to draw against the value, by their names.
    """
    rows = table(comparison.models)
    if not comparison.can_be_ranked:
        st.markdown("**The learning curves**, each on its own scale")
        _curves(comparison.models)
        return
    scores, curves, by_value = st.columns(3)
    with scores:
        st.markdown("**The scores:** lower is better")
        _score_bars(rows)
    with curves:
        st.markdown("**The learning curves**, on the held-out part")
        _curves(comparison.models)
    with by_value:
        has_both_starts = len(lines) > 1 and comparison.varied == "size"
        st.markdown(f"**{BOTH_STARTS if has_both_starts else 'The score against the value'}**")
        if comparison.varied in AXES:
            tables = {name: table(models) for name, models in lines.items()}
            _score_lines(tables or {"These runs": rows}, *AXES[comparison.varied])
        else:
            _score_points(rows)
    if len(lines) > 1:
        st.markdown("Compare values along each line: the two starts differ in model size too.")


def show_figures(comparison: Comparison) -> None:
    rows = table(comparison.models)
    st.subheader("What else changes", anchor=False)
    figures = pd.DataFrame({title: [row[key] for row in rows] for key, title, _ in COLUMNS})
    styled = figures.style.format({title: form for _, title, form in COLUMNS})
    st.dataframe(styled, hide_index=True, alt="The figures of every model")
    for pair in (CHARTS[:2], CHARTS[2:]):
        for column, chart in zip(st.columns(len(pair)), pair, strict=True):
            with column:
                _by_model(rows, *chart)


def _score_bars(rows: list[dict[str, Any]]) -> None:
    """Stacked bars, with whiskers for the spread over seeds."""
    parts = {"model_bits_per_char": "The model's bits", "unk_bits_per_char": "Bits to spell UNKs"}
    stacked = [
        {**row, "part": part, "bits": round(row[key], 3), "order": order}
        for row in rows
        for order, (key, part) in enumerate(parts.items())
    ]
    color = colours("part", dict(zip(parts.values(), (TEAL, ORANGE), strict=True)), "bottom")
    color["legend"]["columns"] = 1
    once = [{"filter": "datum.order == 0"}]
    highest = max(row["highest_bits_per_char"] for row in rows)
    x = number("bits", BITS, domain=[0, 1.25 * highest], nice=False)
    bars = {"x": x, "color": color, "order": {"field": "order"}}
    end = {"field": "highest_bits_per_char", "type": "quantitative"}
    total = {"field": "bits_per_char", "format": ".3f"}
    layers = [
        {"mark": {"type": "bar", "tooltip": True}, "encoding": bars},
        {
            "transform": once,
            "mark": {"type": "rule", "strokeWidth": 4, "color": INK},
            "encoding": {"x": end, "x2": {"field": "lowest_bits_per_char"}},
        },
        {
            "transform": once,
            "mark": {"type": "text", "align": "left", "dx": 5, "color": INK, "fontSize": 13},
            "encoding": {"x": end, "text": total},
        },
    ]
    spec = {"encoding": {"y": _models()}, "layer": layers}
    show(stacked, spec, "Bits per character for each model", max(CHART_HEIGHT, 24 * len(rows)))


def _curves(models: Sequence[ComparedModel]) -> None:
    title, points = learning_curves(models)
    palette = {model.label: COLOURS[i % len(COLOURS)] for i, model in enumerate(models)}
    color = colours("model", palette, "bottom")
    color["legend"] |= {"columns": 2, "symbolType": "stroke"}
    spec = {
        "mark": {"type": "line", "point": {"size": 15}, "tooltip": True},
        "encoding": {
            "x": number("across", title, nice=False),
            "y": number("bits_per_char", BITS, zero=False),
            "color": color,
        },
    }
    show(points, spec, "Each model's held-out score as its training goes on", CHART_HEIGHT)


def _score_lines(sweeps: Mapping[str, list[dict[str, Any]]], key: str, title: str) -> None:
    """A line for each of one or two sweeps, by its name, with whiskers over the seeds."""
    rows = [{**row, "sweep": name} for name, each in sweeps.items() for row in each]
    x = number(
        key, title, log=True, form=".0%" if key == "share" else ",~f", nice=False, padding=15
    )
    x["axis"] |= {"values": sorted({row[key] for row in rows}), "labelOverlap": True}
    color = colours("sweep", dict(zip(sweeps, (TEAL, ORANGE), strict=False)), "bottom")
    color["legend"]["columns"] = 1
    encoding = {"x": x, "color": color, "detail": {"field": "kind"}}
    spec = {"encoding": encoding, "layer": _with_whiskers({"type": "line", "point": {"size": 70}})}
    show(rows, spec, f"Bits per character against {title.lower()}", CHART_HEIGHT)


def _score_points(rows: list[dict[str, Any]]) -> None:
    """The same for values that are names, which no line should join."""
    encoding = {"x": _models() | {"axis": {"labelAngle": -20}}, "color": {"value": TEAL}}
    spec = {"encoding": encoding, "layer": _with_whiskers({"type": "circle", "size": 120})}
    show(rows, spec, "Bits per character against the value", CHART_HEIGHT)


def _with_whiskers(mark: Spec) -> list[Spec]:
    tooltip = [{"field": "model"}, {"field": "bits_per_char", "format": ".3f", "title": "Bits"}]
    means = {"y": number("bits_per_char", BITS, zero=False), "tooltip": tooltip}
    whiskers = {
        "y": number("lowest_bits_per_char", BITS, zero=False),
        "y2": {"field": "highest_bits_per_char"},
    }
    return [
        {"mark": mark, "encoding": means},
        {"mark": {"type": "rule", "strokeWidth": 2}, "encoding": whiskers},
    ]


def _by_model(rows: list[dict[str, Any]], key: str, title: str, form: str) -> None:
    spec = {
        "mark": {"type": "bar", "color": GREY},
        "encoding": {
            "y": _models(),
            "x": number(key, title, form=".0%" if "%" in form else "~s"),
            "tooltip": [{"field": "model"}, {"field": key, "format": ",.3~f", "title": title}],
        },
    }
    show(rows, spec, f"{title} for each model", 80 + 24 * len(rows))


def _models() -> Spec:
    return {"field": "model", "type": "nominal", "sort": None, "title": None}


# The downloads


def offer_report(chosen: str, comparison: Comparison, request: SharedRequest) -> None:
    """Ask for the report's name and conclusion, and offer the downloads.

    Those are in a popover, since its click also sends whatever was just typed.
    """
    models, runs = comparison.models, [model.runs[0] for model in comparison.models]
    book = models[0].info.source.name
    outputs = {label: output_of(row) for label, row in comparison.rows(request).items()}
    conclusion = Choice(f"compare.conclusion.{chosen}", str, "")
    st.subheader("Write it up", anchor=False)
    text_box("Your conclusion", conclusion, lines=True, placeholder="What did you find?")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        text_box("Your name", AUTHOR, width=300)
        menu = st.popover(
            "Save", icon=":material/download:", key="save_comparison", on_change="rerun"
        )
    author = Author(name=saved(AUTHOR), conclusion=saved(conclusion))
    with menu:
        report = partial(html_report, comparison, request, outputs, author)
        download("Report, with texts and scores", f"{book} comparison", ".html", report)
        download("Table as CSV", f"{book} comparison", ".csv", lambda: as_csv(table(models)))
        if comparison.varied in ("size", "kind"):  # the page has a slider only for vocabularies
            page = partial(web_page, runs, request.for_model)
            download("Save as a web page that writes", f"{book} models", ".html", page)
        if comparison.sweep and not terms_of(comparison.sweep).files and runs[0].has_text():
            stem, _, suffix = TEXT_FILE.partition(".")
            download("The text, for the report's command", stem, f".{suffix}", runs[0].text)
