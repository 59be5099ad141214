"""What each vocabulary size writes: all in rows, or one at a time beside what it sees."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import streamlit as st

from genlab.files import Stamp, stamp
from genlab.hosting.choices import Choice
from genlab.novel.comparison import ComparedModel
from genlab.novel.passages import indexes_of, passage
from genlab.novel.report import Output
from genlab.novel.request import Request, make_request
from genlab.novel.writer import steps
from genlab.runs.run import WEIGHTS, Run
from genlab.ui.binding import bind_value, change, saved
from genlab.ui.loading import model_of, split_of
from genlab.ui.widgets.token_view import Text, View, show_tokens
from genlab.ui.widgets.typesetting import typeset
from genlab.vocab import UNK, Vocabulary

Reveal = Literal["Texts", "Perplexity", "Bits per character"]  # each also shows the earlier ones
TOKENS = {"word": 26, "subword": 36, "char": 120}  # about as much text from each
PASSAGE_WORDS = 45
SIZE = Choice("compare.size", str, "")
STAND_IN = (  # model-written, for a run that came without its book
    "It was a fine morning, and Elizabeth walked to the village with her sister. They talked of "
    "the ball, of the officers, and of their mother's nerves, until a carriage overtook them, "
    "and a gentleman bowed with evident reluctance."
)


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
    config = model.runs[0].info().config.model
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
    ids = asked.prompt_ids + [step.id for step in steps(writer, asked, asked.stopping)]
    return Output(writer.vocabulary.render(ids), len(asked.prompt_ids))
