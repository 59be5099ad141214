"""The Generate page's desk: the draft that this tab shows, and all that can be done to it.

An action may be run again if its rerun is interrupted, which any call of Streamlit can cause. So
each action saves the draft last, and calls nothing of Streamlit after that.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec
import streamlit as st

from genlab.model.sampling import Guess
from genlab.ui.cache import model_of, vocabulary_of
from genlab.ui.components.sampling import HOLD_SEED, SHADE, generate_settings, next_seed
from genlab.ui.components.tokens import (
    CLICK_A_WORD,
    Editor,
    Panel,
    Text,
    View,
    decoding,
    draws_of,
    entries_of,
    unknowns,
    visibly,
)
from genlab.ui.controls import saved, tell
from genlab.ui.state import this_tab, workspace
from genlab.vocab import UNK
from genlab.workspace.drafts import DamagedDraftError, Drafts, History, Typing, new_id
from genlab.workspace.saved_runs import SavedRun
from genlab.workspace.workspace import RunGoneError
from genlab.writing.draft import Continuation, Cowriter, Draft
from genlab.writing.options import WritingOptions

MOST_BITS = 12  # of a token's loss, for the darkest shade
OFFERS, OFFER_SHARE = 3, 0.3  # the number of ways on, and their share of the usual length


KEPT_APART = (
    "This text had changed meanwhile, so what you see is kept as a new text. "
    "The other is under Texts."
)
REWRITTEN = "The model has written on afresh from your pick. Undo brings back what stood there."


@dataclass(kw_only=True)
class Desk:
    model: SavedRun
    draft_id: str  # empty until the person has a draft
    history: History = field(default_factory=History)  # as this tab last read it
    saved_outbox: str = ""  # the id of the editor's latest outbox that is on disk
    notice: str = ""  # says why this draft is on show, if the person did not ask for it
    picked: int | None = None  # the position whose candidates are shown; None is the next token
    latest: Continuation | None = None  # what was just written, and so is shown live
    page_visit: int = 0  # in which the page was last drawn

    @property
    def draft(self) -> Draft:
        return self.history.draft

    def refresh(self, model: SavedRun) -> None:
        """Catch up with the disk, where typing, Undo or another tab may have changed the draft."""
        shown, visit = self.draft, this_tab().page_visits
        try:
            self.history = drafts().history(self.draft_id)
        except DamagedDraftError as error:
            self.draft_id, self.history, self.notice = new_id(), History(), str(error)
        if (visit, model.id) != (self.page_visit, self.model.id):
            self.picked = self.latest = None
        if self.draft != shown:
            self.picked = None
        if self.latest and self.latest.draft != self.draft:
            self.latest = None
        self.model, self.page_visit = model, visit

    def cowriter(self) -> Cowriter:
        return Cowriter(model_of(self.model.run), self.draft)

    def settings(self) -> WritingOptions:
        return generate_settings(vocabulary_of(self.model.run).options)

    # Actions

    def take_typing(self, state: Mapping[str, Any]) -> None:
        """Save the editor's outbox, and show the draft that was last typed in."""
        outbox, store = state.get("typing"), drafts()
        if not outbox or outbox["id"] == self.saved_outbox:
            return
        for typing in msgspec.convert(outbox["typings"], list[Typing]):
            self._show(store.take(typing), asked=typing.draft_id)
        self.saved_outbox = outbox["id"]

    def write(self, *, one_token: bool = False) -> None:
        store, settings = self._get_ready()
        with st.spinner("Writing"):
            [written] = self.cowriter().write(settings, one_token=one_token)
        self._save(store, written)

    def offer(self) -> None:
        store, settings = self._get_ready()
        short = replace(settings, tokens=math.ceil(OFFER_SHARE * settings.tokens))
        with st.spinner("Writing"):
            cowriter = self.cowriter()
            offers = [each.draft for each in cowriter.write(short, OFFERS)]
        self._save(store, Continuation(replace(cowriter.draft, offers=offers), []))

    def accept(self, offer: Draft) -> None:
        store = drafts()
        self.history = store.history(self.draft_id)
        if offer in self.draft.offers:
            self._save(store, Continuation(offer, []))

    def go_on_from(self, shown: Draft, position: int, token: Guess) -> None:
        """Put a token at a position, unless the text has changed since it was shown."""
        store, settings = self._get_ready()
        if shown != self.draft:
            return
        with st.spinner("Writing"):
            cowriter = self.cowriter()
            rewritten = cowriter.rewrite_from(position, token, settings)
        if position < len(cowriter.ids) - 1:
            tell(REWRITTEN)
        self._save(store, rewritten)

    def begin(self, opening: str) -> None:
        """Open a new draft, and let the model write on from its opening."""
        self._show(new_id())
        self.history = History()
        if opening:
            self._save(drafts(), Continuation(Draft().retyped(opening), []))
        self.write()

    def reopen(self, draft_id: str) -> None:
        drafts().reopen(draft_id)
        self._show(draft_id)

    def delete(self, draft_id: str) -> None:
        drafts().delete(draft_id)
        if draft_id == self.draft_id:
            self.reopen(new_id())

    def restore(self, deleted_id: str) -> None:
        self._show(drafts().restore(deleted_id))

    def undo(self) -> None:
        drafts().undo(self.draft_id)

    def redo(self) -> None:
        drafts().redo(self.draft_id)

    def _get_ready(self) -> tuple[Drafts, WritingOptions]:
        """Take a new seed, and the draft's latest version, which may be another tab's."""
        if not self.model.has_weights():
            raise RunGoneError
        if not saved(HOLD_SEED):
            next_seed("generate")
        self.history = drafts().history(self.draft_id)
        return drafts(), self.settings()

    def _save(self, store: Drafts, written: Continuation) -> None:
        self.notice = ""
        draft_id = store.revise(self.draft_id, self.history.version_id, written.draft)
        self._show(draft_id, asked=self.draft_id)
        self.latest = written if written.guesses else None

    def _show(self, draft_id: str, asked: str = "") -> None:
        """Show a draft. If a change to the draft `asked` was saved in this one instead, say so."""
        if asked and asked != draft_id:
            self.notice = KEPT_APART
        elif draft_id != self.draft_id:
            self.notice = ""
        self.draft_id, self.picked = draft_id, None


def drafts() -> Drafts:
    return Drafts(workspace())


def view_of(desk: Desk, cowriter: Cowriter, copied: dict[str, list[int]]) -> View:
    """The editor, with the model's guesses beside it, and the indexes that go in and come out."""
    vocabulary, ids, spans = cowriter.vocabulary, cowriter.ids, cowriter.spans
    authors, start = cowriter.authors, cowriter.first_predicted
    unknown = unknowns(vocabulary, ids)
    bits = (-math.log2(token.probability + 1e-30) for token in cowriter.draft.predicted)
    shades = {position: min(each / MOST_BITS, 1) for position, each in enumerate(bits, start)}
    new_from, draws = None, {}
    if desk.latest and desk.latest.draft == cowriter.draft:
        new_from = len(ids) - len(desk.latest.guesses)
        draws = draws_of(vocabulary, ids[new_from:], desk.latest.guesses, new_from)
    pickable = [position for position, author in enumerate(authors) if author]
    if desk.picked not in pickable:
        desk.picked = None
    coming_out = decoding("Coming out", vocabulary, ids[start:], start)
    text = desk.draft.text
    offers = [offer.text[len(text) :].strip() for offer in desk.draft.offers]
    return View(
        layout="beside",
        texts=[Text("", spans)],
        panels=[_going_in(cowriter), replace(coming_out, empty="Nothing yet. Press Write.")],
        marks={
            "typed": [position for position, author in enumerate(authors) if not author],
            "marker": list(range(len(cowriter.lead_in))),
            "unk": [position for position in unknown if UNK in spans[position]],
            "unknown": [position for position in unknown if UNK not in spans[position]],
            **copied,
        },
        shades=shades if saved(SHADE) else {},
        card_rows=2,
        hint=CLICK_A_WORD,
        new_from=new_from,
        draws=draws,
        pickable=pickable,
        selected=desk.picked,
        inspection=_inspection(desk, cowriter),
        editor=Editor(desk.draft_id, desk.history.version_id, text, desk.saved_outbox, offers),
    )


def _going_in(cowriter: Cowriter) -> Panel:
    """The cards of what the model read: as much of the text as its context holds."""
    vocabulary, first, stop = cowriter.vocabulary, cowriter.first_seen, cowriter.first_predicted
    ids, spans = cowriter.ids[first:stop], cowriter.spans[first:stop]
    typed = [
        span.strip().replace(UNK, "") if index == vocabulary.unk else ""
        for index, span in zip(ids, spans, strict=True)
    ]
    title = "Going in"
    if first:
        title += f": the last {len(ids):,}"
    elif not cowriter.prompt_ids:
        title += ": a cue to begin"
    return Panel(title, {"typed": typed, "token": entries_of(vocabulary, ids), "index": ids}, first)


def _inspection(desk: Desk, cowriter: Cowriter) -> dict[str, Any]:
    """The candidates for the picked token or, if none is picked, for the next one."""
    vocabulary, ids, picked = cowriter.vocabulary, cowriter.ids, desk.picked
    position, settings = len(ids), cowriter.next_settings(desk.settings())
    title, note = "Its guesses for what comes next. Pick one!", ""
    if picked is not None:
        position, settings = picked, cowriter.authors[picked] or settings
        entry = visibly(vocabulary.entries[ids[picked]])
        title = f"Pick a token to go on from, in place of “{entry}”"
    if position < cowriter.first_predicted:
        note = "These are its guesses for the text as it now stands."
    candidates = [
        candidate._asdict()
        | {
            "token": visibly(vocabulary.entries[candidate.id]),
            "chosen": [candidate.id] == ids[position:][:1],
            "turned_off": candidate.id == vocabulary.unk and not settings.allow_unk,
        }
        for candidate in cowriter.explain(position, settings)
    ]
    return {"title": title, "candidates": candidates, "note": note}
