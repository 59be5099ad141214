"""The sentence that is followed through the model, and its one selected token."""

from dataclasses import dataclass

import streamlit as st

from genlab.files import Stamp, stamp
from genlab.hosting.choices import Choice
from genlab.hosting.saved_runs import SavedRun
from genlab.model.trace import Trace
from genlab.novel.prompting import lead_in
from genlab.novel.writer import Writer
from genlab.runs.run import WEIGHTS
from genlab.ui.binding import change, saved, text_box
from genlab.ui.loading import model_of
from genlab.ui.widgets.token_view import View, encoded, entries_of, show_tokens, unknowns
from genlab.wording import escape_markdown

SENTENCE = Choice("inside.sentence", str, "")
# A position, with the indexes of the sentence in which it was picked.
SELECTED: Choice[tuple[list[int], int]] = Choice("inside.selected", tuple[list[int], int], ([], 0))
EXAMPLE = "She looked at her sister, and her sister smiled."
MOST_TOKENS = 32


@dataclass(frozen=True, kw_only=True)
class Sentence:
    model: SavedRun
    writer: Writer
    weights: Stamp
    ids: list[int]
    trace: Trace
    position: int  # of the selected token

    @property
    def tokens(self) -> list[str]:
        return entries_of(self.writer.vocabulary, self.ids)

    def quoted(self, position: int) -> str:
        """A token, for a sentence in Markdown."""
        return f"**“{escape_markdown(self.tokens[position])}”**"


def ask_for_sentence(model: SavedRun) -> Sentence:
    weights, writer = stamp(model.run.folder / WEIGHTS), model_of(model.run)
    vocabulary, example = writer.vocabulary, _example(weights, writer)
    left, right = st.columns([2, 5], vertical_alignment="top")
    with left:
        typed = text_box("A sentence", SENTENCE, placeholder=example)
    whole = vocabulary.encode(typed) or vocabulary.encode(example) or [0]
    whole = lead_in(vocabulary, whole) + whole  # a list's model reads a line break first
    ids = whole[: min(MOST_TOKENS, writer.network.config.context)]
    picked_in, position = saved(SELECTED)
    if picked_in != ids or position not in range(len(ids)):
        position = max(len(ids) - 4, 0)

    def pick() -> None:
        if (picked := st.session_state.sentence_view["pick"]) in range(len(ids)):
            change(SELECTED, (ids, picked))

    title = "Click the token to follow"
    if len(ids) < len(whole):
        title += f", among the first {len(ids)}"
    view = View(
        panels=[encoded(title, vocabulary, ids)],
        marks={"unk": unknowns(vocabulary, ids)},
        pick_from=0,
        selected=position,
    )
    with right:
        show_tokens("sentence_view", view, on_pick_change=pick)
    traced = writer.trace(ids)
    return Sentence(
        model=model, writer=writer, weights=weights, ids=ids, trace=traced, position=position
    )


@st.cache_data(max_entries=16, show_spinner=False)
def _example(weights: Stamp, _writer: Writer) -> str:
    """In English if the book has those words, and else something that the model writes."""
    vocabulary = _writer.vocabulary
    if vocabulary.options.kind != "char" and vocabulary.unk not in vocabulary.encode(EXAMPLE):
        return EXAMPLE
    tokens = 20 if vocabulary.options.kind == "char" else 11
    return _writer.generate(tokens=tokens, seed=0).text
