"""A piece of generated text that a person can extend, inspect and send down another path."""

import math
import time
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from genlab import limits
from genlab.files import Stamp
from genlab.hosting.saved_runs import SavedRun
from genlab.model.sampling import Step
from genlab.novel.candidates import look_inside
from genlab.novel.prompting import lead_in
from genlab.novel.request import Request, Stopping
from genlab.novel.steering import Steering
from genlab.novel.stopping import most_tokens, should_stop
from genlab.novel.writer import Writer, steps
from genlab.ui.widgets.token_view import (
    Text,
    View,
    decoding,
    encoding,
    entries_of,
    show_tokens,
    unknowns,
)
from genlab.ui.widgets.typesetting import typeset

REDRAW_SECONDS = 0.15
MOST_BITS = 12  # of a token's loss, for the darkest shade


@dataclass(kw_only=True)
class Writing:
    """It keeps the weights that wrote it. Positions count through the prompt, then the rest."""

    writer: Writer
    model: SavedRun
    weights: Stamp
    request: Request
    edits: object  # the person's edits of its settings, when it was last checked against them
    written: list[Step] = field(default_factory=list)
    # The rules for ending depend on the length asked for, which grows as a text is extended.
    length: int
    lengths: list[int] = field(default_factory=list)  # as it was when each token was drawn
    picked: int | None = None
    new_from: int | None = None
    candidates: list[Step] = field(default_factory=list)  # at the picked position
    goal: Stopping | None = None  # where to write on to, if there is more to write
    settled: int = 0  # tokens that were there before the goal was set, and so cannot reach it

    @property
    def inputs(self) -> object:
        return self.weights, self.request

    @property
    def prompt_ids(self) -> list[int]:
        return self.request.prompt_ids

    @property
    def ids(self) -> list[int]:
        return self.prompt_ids + [step.id for step in self.written]

    def request_for(self, length: int) -> Request:
        return replace(self.request, stopping=replace(self.request.stopping, tokens=length))

    def extend(self, tokens: int) -> None:
        self.length = min(len(self.written) + tokens, limits.OUTPUT_TOKENS)
        self.goal, self.picked = self.request_for(self.length).stopping, None
        self.settled = len(self.written)

    def step(self) -> None:
        if len(self.written) < limits.OUTPUT_TOKENS:
            self.goal, self.picked = Stopping(tokens=len(self.written) + 1), len(self.ids)
            self.settled = len(self.written)

    def go_on_from(self, position: int, candidate: Step) -> None:
        kept = self.settled = position - len(self.prompt_ids)
        self.goal = self.request_for(min(len(self.written), self.length)).stopping
        self.written[kept:] = [candidate]
        del self.lengths[kept + 1 :]

    def has_reached(self, goal: Stopping) -> bool:
        vocabulary, new = self.writer.vocabulary, len(self.written)
        if new >= min(most_tokens(goal, vocabulary), limits.OUTPUT_TOKENS):
            return True
        return new > self.settled and should_stop(goal, vocabulary, self.ids, new)


def write_on(writing: Writing) -> None:
    """Write on to the goal. If that takes a while, show the text as it grows."""
    writer, goal = writing.writer, writing.goal
    if goal and not writing.has_reached(goal):
        writing.new_from, shown, stage = len(writing.ids), time.monotonic(), st.empty()
        request = writing.request_for(writing.length)
        for step in steps(writer, request, goal, [step.id for step in writing.written]):
            writing.written.append(step)
            writing.lengths.append(writing.length)
            if time.monotonic() - shown > REDRAW_SECONDS:
                stage.text(writer.vocabulary.decode(writing.ids[-400:]))
                writing.new_from, shown = None, time.monotonic()
        stage.empty()
    writing.goal = None


def show_writing(writing: Writing, copied: dict[str, list[int]], shade: bool) -> None:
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


def _inspection(writing: Writing) -> dict[str, Any] | None:
    if (position := writing.picked) is None:
        return None
    vocabulary, ids = writing.writer.vocabulary, writing.ids
    context = lead_in(vocabulary, writing.prompt_ids) + ids[:position]
    request = writing.request_for(writing.lengths[position - len(writing.prompt_ids)])
    rules = Steering(vocabulary, request).rules(ids[:position])
    prediction = look_inside(
        writing.writer.network, context, ids[position], writing.request.sampling, rules
    )
    writing.candidates = [Step(c.id, c.before) for c in prediction.candidates]
    weights = enumerate(prediction.attention, position - len(prediction.attention))
    attention = {place: weight for place, weight in weights if place >= 0}
    most = sorted(attention, key=attention.__getitem__, reverse=True)[:3]
    tokens = entries_of(vocabulary, [ids[place] for place in most])
    return {
        "token": position,
        "title": f"Step {position - len(writing.prompt_ids) + 1}",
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
