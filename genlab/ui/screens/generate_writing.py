"""The Generate page's text: writing it, inspecting a token, and checking it for copying."""

import math
import time
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

import streamlit as st

from genlab.files import Stamp
from genlab.model.sampling import DrawnToken
from genlab.novel.generate import Item, item_places, read_item
from genlab.novel.writing import Writing
from genlab.runs.run import Run
from genlab.scoring.copying import PASSAGE, CopyFinder, Passage, longest_places
from genlab.ui.cache import copy_finder, items_in, split_of
from genlab.ui.components.tokens import (
    Text,
    View,
    decoding,
    encoding,
    entries_of,
    show_tokens,
    typeset,
    unknowns,
)
from genlab.vocab import Vocabulary
from genlab.wording import percent
from genlab.workspace.saved_runs import SavedRun

REDRAW_SECONDS = 0.15
MOST_BITS = 12  # of a token's loss, for the darkest shade

AROUND = 25  # tokens of the book on each side of a copied passage
SHOWN_PASSAGES = 5


@dataclass(kw_only=True)
class ShownWriting(Writing):
    """A Writing on the Generate page, with the model that wrote it and what is highlighted."""

    model: SavedRun
    weights: Stamp
    edits: object  # the person's edits of its settings, when it was last checked against them
    picked: int | None = None  # the position whose candidates are shown
    new_from: int | None = None  # the position from which tokens appear one by one
    candidates: list[DrawnToken] = field(default_factory=list)  # at the picked position

    @property
    def inputs(self) -> object:
        return self.weights, self.request


def write_on(writing: ShownWriting) -> None:
    """Write on to the goal. If that takes a while, show the text as it grows."""
    if writing.is_unfinished:
        writing.new_from, shown, stage = len(writing.ids), time.monotonic(), st.empty()
        for _ in writing.write_on():
            if time.monotonic() - shown > REDRAW_SECONDS:
                stage.text(writing.writer.vocabulary.decode(writing.ids[-400:]))
                writing.new_from, shown = None, time.monotonic()
        stage.empty()


def show_writing(writing: ShownWriting, copied: dict[str, list[int]], shade: bool) -> None:
    vocabulary, ids, start = writing.writer.vocabulary, writing.ids, len(writing.prompt_ids)
    spans = vocabulary.render(ids)

    def pick() -> None:
        position = st.session_state.writing_view["pick"]
        writing.picked = position if position in range(start, len(ids)) else None

    def choose() -> None:
        chosen = [c for c in writing.candidates if c.id == st.session_state.writing_view["choose"]]
        if chosen and writing.picked is not None:
            writing.go_on_from(writing.picked, chosen[0])

    losses = (-math.log2(step.probability + 1e-30) for step in writing.written)
    going_in = encoding("Going in", vocabulary, writing.request.prompt)
    coming_out = decoding("Coming out", vocabulary, ids[start:], start)
    view = View(
        layout="beside",
        texts=[Text("The writing", spans)],
        panels=[going_in, coming_out] if start else [coming_out],
        marks={
            "prompt": list(range(start)),
            "unk": unknowns(vocabulary, ids),
            **copied,
            **typeset(spans),
        },
        shades={i: min(bits / MOST_BITS, 1) for i, bits in enumerate(losses, start) if shade},
        new_from=writing.new_from,
        pick_from=start,
        inspection=_inspection(writing),
    )
    show_tokens("writing_view", view, on_pick_change=pick, on_choose_change=choose)
    writing.new_from = None


def _inspection(writing: ShownWriting) -> dict[str, Any] | None:
    if (position := writing.picked) is None:
        return None
    vocabulary, ids = writing.writer.vocabulary, writing.ids
    prediction = writing.explain(position)
    writing.candidates = [DrawnToken(c.id, c.before) for c in prediction.candidates]
    weights = enumerate(prediction.attention, position - len(prediction.attention))
    attention = {place: weight for place, weight in weights if place >= 0}
    most = sorted(attention, key=attention.__getitem__, reverse=True)[:3]
    tokens = entries_of(vocabulary, [ids[place] for place in most])
    return {
        "token": position,
        "title": f"DrawnToken {position - len(writing.prompt_ids) + 1}",
        "candidates": [
            c._asdict()
            | {"token": entries_of(vocabulary, [c.id])[0], "chosen": c.id == ids[position]}
            for c in prediction.candidates
        ],
        "attention": attention,
        "attended": ", ".join(
            f"“{t}” {attention[p]:.0%}" for t, p in zip(tokens, most, strict=True)
        )
        or "nothing yet",
    }


@dataclass(frozen=True)
class Copies:
    finder: CopyFinder
    passages: list[Passage]  # in words
    fraction: float
    marks: dict[str, list[int]]  # the positions of the tokens to underline, by style


def find_copies(run: Run, vocabulary: Vocabulary, ids: list[int], start: int) -> Copies:
    """Find the book's passages among the generated tokens, `ids[start:]`."""
    finder = copy_finder(split_of(run))
    passages, fraction = finder.find(vocabulary.words(ids[start:]))
    edges = list(accumulate(map(len, vocabulary.group(ids[start:])), initial=start))
    marks: dict[str, list[int]] = {"copied": [], "copied-next": []}
    for passage in passages:
        positions = range(edges[passage.start], edges[passage.stop])
        # Two passages that touch must not look like one.
        touches = marks["copied"][-1:] == [positions.start - 1]
        marks["copied-next" if touches else "copied"] += positions
    return Copies(finder, passages, fraction, marks)


def show_copies(copies: Copies) -> None:
    st.markdown(
        f"A passage counts as copied if {PASSAGE} or more tokens in a row stand in the training "
        "text. Each underline above is one such passage; a change of style begins another. "
        "Authors repeat themselves too, so compare the two. This looks only at your book, not "
        "at any that the model read for its head start."
    )
    with st.container(horizontal=True):
        st.metric("Copied in this text", percent(copies.fraction))
        st.metric("In the author's own held-out text", percent(copies.finder.held_out_share))
    book = copies.finder.book
    texts: list[Text] = []
    marked: list[int] = []
    for passage in longest_places(copies.passages, SHOWN_PASSAGES):
        place, length = passage.place, passage.length
        first, offset = max(place - AROUND, 0), sum(len(text.spans) for text in texts)
        title = f"{length} tokens, {place / book.cut:.0%} of the way through the training part"
        texts.append(Text(title, book.written(first, place + length + AROUND), offset))
        marked += range(offset + place - first, offset + place - first + length)
    if texts:
        show_tokens("copied_view", View(texts=texts, marks={"copied": marked}))


@dataclass(frozen=True)
class CopiedItems:
    items: list[Item]  # all that were written
    marks: dict[str, list[int]]


def find_copied_items(run: Run, vocabulary: Vocabulary, ids: list[int], start: int) -> CopiedItems:
    known = items_in(run)
    items: list[Item] = []
    copied: list[int] = []
    for place in item_places(vocabulary, ids):
        if place.stop >= start:
            items.append(read_item(vocabulary, ids[place.start : place.stop], known))
            if not items[-1].new:
                copied += place
    return CopiedItems(items, {"copied": copied})


def show_copied_items(copies: CopiedItems) -> None:
    st.markdown("An item is new if no line of the list spells it, held-out lines included.")
    new = ", ".join(item.text for item in copies.items if item.new)
    old = ", ".join(item.text for item in copies.items if not item.new)
    texts = [Text("New", [new or "None"]), Text("In the list already", [old or "None"], start=1)]
    show_tokens("copied_view", View(texts=texts))
