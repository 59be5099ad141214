"""The Compare page's results: what each model writes, the verdict, and the downloads."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, Literal, NamedTuple

import streamlit as st

from genlab.book.head_start import start_of
from genlab.book.preview import preview
from genlab.common.errors import GenlabError
from genlab.common.files import Stamp, stamp
from genlab.common.wording import escape_markdown
from genlab.experiments.compare import ComparedModel, Comparison, Member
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
from genlab.experiments.variables import Variable
from genlab.experiments.verdict import BITS_MEAN, WHY_NOT_PERPLEXITY, Verdict, caveats
from genlab.export.web_page import web_page
from genlab.runs.run import VOCABULARY, WEIGHTS, Run
from genlab.runs.schema import BASE
from genlab.ui.cache import model_of, split_of
from genlab.ui.components.files import as_csv, download
from genlab.ui.components.tokens import CLICK_A_WORD, Text, View, draws_of, show_tokens, typeset
from genlab.ui.controls import text_box
from genlab.vocab import UNK, Vocabulary
from genlab.vocab.coverage import indexes_of, passage
from genlab.workspace.settings import Choice

# The first three each add to the one before. The charts then take the place of the texts.
Reveal = Literal["Texts", "Perplexity", "Bits per character", "Charts"]
PASSAGE_WORDS = 45
AUTHOR = Choice("compare.author", str, "")

PERPLEXITY_MEANS = (
    "Perplexity is about how many entries a model hesitates between, on the held-out part of the "
    "book, which it never read. Lower looks better."
)


# The writing


class ShownRow(NamedTuple):
    vocabulary: Vocabulary
    output: Output
    notes: list[str]


def output_of(row: Row) -> Output:
    return _write(stamp(row.model.run.folder / WEIGHTS), row.request)


@st.cache_data(max_entries=200, show_spinner=False)
def _write(weights: Stamp, request: SharedRequest) -> Output:
    return request.write(model_of(Run(weights[0].parent)))


def show_writing(
    comparison: Comparison, request: SharedRequest, reveal: Reveal, large: bool
) -> None:
    """A row for each text. A sweep's models that are not trained yet have their rows too."""
    trained = {
        label: ShownRow(row.model.vocabulary, output_of(row), _scores(row.model, reveal))
        for label, row in rows_of(comparison, request).items()
    }
    rows = trained
    if (sweep := comparison.sweep) and len(trained) < len(sweep.names):
        rows, labels = {}, {model.name: model.label for model in comparison.models}
        for value, name in sweep.names.items():
            if label := labels.get(name):
                rows[label] = trained[label]._replace(notes=trained[label].notes or ["Trained"])
            else:
                rows[name] = _untrained_row(sweep.by_value[value][0], sweep.variable, request)
    show_tokens("outputs", _view(rows, large))


def _untrained_row(member: Member, variable: Variable, request: SharedRequest) -> ShownRow:
    """What a row can show of its vocabulary before its model is trained."""
    run, vocabulary, start = member.run, member.vocabulary, member.record.info.head_start
    if not variable.sets_entries or not run.has_text():
        return ShownRow(vocabulary, Output([]), ["Not trained yet"])
    with suppress(GenlabError):  # its base may be an earlier genlab's
        if start and start.location == BASE:  # a host must not open a folder that a run names
            output = _preview(stamp(run.folder / VOCABULARY), request, member)
            return ShownRow(vocabulary, output, ["An untrained preview"])
    book = split_of(run)
    spans = vocabulary.render(indexes_of(book, passage(book, 1, PASSAGE_WORDS), vocabulary))
    return ShownRow(vocabulary, Output(spans), ["Untrained: this is the book"])


@st.cache_data(max_entries=200, show_spinner=False)
def _preview(vocabulary: Stamp, request: SharedRequest, _member: Member) -> Output:
    start = start_of(_member.record.info)
    assert start
    # Untrained, a small vocabulary loops unless repeats are penalised, as on the first screen.
    request = replace(request, options=replace(request.options, style="natural"))
    return request.write(preview(_member.vocabulary, start))


def _scores(model: ComparedModel, reveal: Reveal) -> list[str]:
    scores = []
    if reveal != "Texts":
        scores.append(f"Perplexity {model.mean('perplexity'):,.1f}")
    if reveal == "Bits per character":
        scores.append(f"{model.mean('bits_per_char'):.3f} bits a character")
    return scores


def _view(rows: dict[str, ShownRow], large: bool) -> View:
    texts, start = [], 0
    draws: dict[int, list[dict[str, Any]]] = {}
    marks: dict[str, list[int]] = defaultdict(list)
    for title, (vocabulary, (spans, prompt_length, drawn, guesses), notes) in rows.items():
        draws |= draws_of(vocabulary, drawn, guesses, start + prompt_length)
        texts.append(Text(title, spans, start, notes))
        marks["prompt"] += range(start, start + prompt_length)
        marks["unk"] += [i for i, span in enumerate(spans, start) if UNK in span]
        for name, positions in typeset(spans, start).items():
            if name != "new-speaker":  # a row has no lines to spare
                marks[name] += positions
        start += len(spans)
    return View(
        layout="rows",
        large=large,
        texts=texts,
        marks=dict(marks),
        new_from=0,
        draws=draws,
        pickable=list(draws),
        hint=CLICK_A_WORD,
    )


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


def offer_to_save(chosen: str, comparison: Comparison, request: SharedRequest) -> None:
    """The Save menu.

    A text box sends its words only when the person leaves it. So the report's boxes are in another
    tab than its button, and the web page's prompt is sent at each key.
    """
    sweep, runs = comparison.sweep, [model.run for model in comparison.models]
    book = comparison.models[0].info.source.name
    outputs = {label: output_of(row) for label, row in rows_of(comparison, request).items()}
    menu = st.popover("Save", icon=":material/download:", key="save_comparison")
    files, write_up = menu.tabs(["Files", "Write it up"])
    with write_up:
        written, hint = Choice(f"compare.conclusion.{chosen}", str, ""), "What did you find?"
        conclusion = text_box("Your conclusion", written, lines=True, placeholder=hint)
        author = text_box("Your name", AUTHOR)
        st.caption("Both go into the report, which is under Files.")
    with files:
        report = partial(html_report, comparison, request, outputs, author, conclusion)
        download("Report, with texts and scores", f"{book} comparison", ".html", report)
        rows = partial(as_csv, csv_rows(comparison, outputs))
        download("Table as CSV", f"{book} comparison", ".csv", rows)
        has_slider = sweep and sweep.variable.sets_entries  # the web page's is over vocabularies
        if has_slider:
            opening = Choice(f"compare.page_prompt.{chosen}", str, "")
            with st.container(horizontal=True, vertical_alignment="bottom"):
                prompt = text_box("The web page's prompt", opening, placeholder="None", live="0ms")
                page = partial(web_page, runs, replace(request, prompt=prompt).for_model)
                download("Save as a web page that writes", f"{book} models", ".html", page)
        st.caption(
            f"What you save {HOLDS_WORDS}." + " A web page holds them all." * bool(has_slider)
        )
        if sweep and not sweep.terms.files and runs[0].has_text():
            stem, _, suffix = TEXT_FILE.partition(".")
            download("The whole text, for the report's command", stem, f".{suffix}", runs[0].text)
