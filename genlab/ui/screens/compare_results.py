"""The Compare page's results: what each model writes, the verdict, and the downloads."""

from collections import defaultdict
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import streamlit as st

from genlab.common.files import Stamp, stamp
from genlab.common.wording import escape_markdown
from genlab.experiments.compare import ComparedModel, Comparison
from genlab.experiments.repeating import TEXT_FILE
from genlab.experiments.report import (
    HOLDS_WORDS,
    Output,
    Row,
    SharedRequest,
    csv_rows,
    html_report,
    rows_of,
)
from genlab.experiments.verdict import BITS_MEAN, WHY_NOT_PERPLEXITY, Verdict, caveats
from genlab.export.web_page import web_page
from genlab.runs.run import WEIGHTS, Run
from genlab.ui.cache import model_of, split_of
from genlab.ui.components.files import as_csv, download
from genlab.ui.components.tokens import CLICK_A_WORD, Text, View, draws_of, show_tokens, typeset
from genlab.ui.controls import bind_value, change, saved, text_box
from genlab.vocab import UNK, Vocabulary
from genlab.vocab.coverage import indexes_of, passage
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


# The writing


def output_of(row: Row) -> Output:
    return _write(stamp(row.model.run.folder / WEIGHTS), row.request)


@st.cache_data(max_entries=200, show_spinner=False)
def _write(weights: Stamp, request: SharedRequest) -> Output:
    return request.write(model_of(Run(weights[0].parent)))


def show_rows(comparison: Comparison, request: SharedRequest, reveal: Reveal, large: bool) -> None:
    rows = rows_of(comparison, request)
    outputs = {label: (output_of(row), row.model.vocabulary) for label, row in rows.items()}
    notes = {label: _scores(row.model, reveal) for label, row in rows.items()}
    show_tokens("outputs", _view(outputs, notes, layout="rows", large=large))


def show_one_model(
    comparison: Comparison, request: SharedRequest, reveal: Reveal, large: bool
) -> None:
    rows = rows_of(comparison, request)
    label = saved(SHOWN_MODEL) if saved(SHOWN_MODEL) in rows else next(iter(rows))
    if len(rows) > 1:
        bound = bind_value(SHOWN_MODEL.name, label, partial(change, SHOWN_MODEL), list(rows))
        st.select_slider(comparison.question.title, list(rows), format_func=_slider_label, **bound)
    model = rows[label].model
    seen = "The book" if model.run.has_text() else "A model-written passage"
    titled = {
        f"{seen}, as this vocabulary sees it": (Output(_passage(model)), model.vocabulary),
        "What its model writes": (output_of(rows[label]), model.vocabulary),
    }
    show_tokens("one_size", _view(titled, {}, layout="stacked", large=large))
    entries, width = model.info.config.model.vocab_size, model.info.config.model.width
    configs = [each.info.config.model for each in comparison.models]
    largest = max(config.vocab_size * config.width for config in configs)
    size = f"Its embedding table: {entries:,} × {width} = {entries * width:,} numbers"
    st.subheader(" · ".join([size, *_scores(model, reveal)]), anchor=False)
    st.progress(entries * width / largest)


def _slider_label(label: str) -> str:
    """A slider reads Markdown but makes no lists, so a leading number needs no word joiner."""
    return escape_markdown(label).removeprefix("\u2060")


def _passage(model: ComparedModel) -> list[str]:
    run, vocabulary = model.run, model.vocabulary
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


def show_verdict(verdict: Verdict) -> None:
    if verdict.winner:
        st.success(escape_markdown(verdict.sentence), icon=":material/trophy:")
    else:
        st.info(escape_markdown(verdict.sentence), icon=":material/balance:")


def explain_scores(comparison: Comparison, verdict: Verdict, has_bits: bool) -> None:
    sentences = [BITS_MEAN, verdict.explanation] if has_bits else [PERPLEXITY_MEANS]
    if has_bits and verdict.can_rank and comparison.unk_differs:
        sentences.append(WHY_NOT_PERPLEXITY)
    st.markdown(escape_markdown(" ".join(sentences)))
    for caveat in caveats(comparison):
        st.warning(escape_markdown(caveat))


# The downloads


def offer_report(chosen: str, comparison: Comparison, request: SharedRequest) -> None:
    """Ask for the report's name and conclusion, and offer the downloads.

    The downloads are in a popover, because the click that opens it also sends what was just typed.
    """
    sweep, runs = comparison.sweep, [model.run for model in comparison.models]
    book = comparison.models[0].info.source.name
    outputs = {label: output_of(row) for label, row in rows_of(comparison, request).items()}
    written = Choice(f"compare.conclusion.{chosen}", str, "")
    st.subheader("Write it up", anchor=False)
    conclusion = text_box("Your conclusion", written, lines=True, placeholder="What did you find?")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        author = text_box("Your name", AUTHOR, width=300)
        has_slider = sweep and sweep.variable.sets_entries  # the web page's is over vocabularies
        if has_slider:
            opening = Choice(f"compare.page_prompt.{chosen}", str, "")
            prompt = text_box("The web page's prompt", opening, placeholder="None", width=300)
        menu = st.popover(
            "Save", icon=":material/download:", key="save_comparison", on_change="rerun"
        )
    with menu:
        report = partial(html_report, comparison, request, outputs, author, conclusion)
        download("Report, with texts and scores", f"{book} comparison", ".html", report)
        rows = partial(as_csv, csv_rows(comparison, outputs))
        download("Table as CSV", f"{book} comparison", ".csv", rows)
        if has_slider:
            page = partial(web_page, runs, replace(request, prompt=prompt).for_model)
            download("Save as a web page that writes", f"{book} models", ".html", page)
        st.caption(
            f"What you save {HOLDS_WORDS}." + " A web page holds them all." * bool(has_slider)
        )
        if sweep and not sweep.terms.files and runs[0].has_text():
            stem, _, suffix = TEXT_FILE.partition(".")
            download("The whole text, for the report's command", stem, f".{suffix}", runs[0].text)
