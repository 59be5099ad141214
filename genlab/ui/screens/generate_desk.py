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

from genlab import limits
from genlab.model.trace import Candidate
from genlab.novel.draft import Continuation, Cowriter, Draft, FullDraftError, Settings
from genlab.ui.cache import model_of, vocabulary_of
from genlab.ui.components.sampling import OPENING, SHADE, RequestInputs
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
)
from genlab.ui.controls import saved
from genlab.ui.state import this_tab, workspace
from genlab.vocab import UNK
from genlab.workspace.drafts import Drafts, Typing
from genlab.workspace.saved_runs import SavedRun
from genlab.workspace.workspace import RunGoneError

MOST_BITS = 12  # of a token's loss, for the darkest shade
OFFERS, OFFER_SHARE = 3, 0.3  # the number of ways on, and their share of the usual length


@dataclass(kw_only=True)
class Desk:
    model: SavedRun
    draft_id: str  # empty until the person has a draft
    draft: Draft = field(default_factory=Draft)  # as this tab last showed it or changed it
    taken_edit: tuple[str, int] = ("", 0)  # an editor's id, and the number of its latest edit
    picked: int | None = None  # the position whose candidates are shown; None is the next token
    candidates: list[Candidate] = field(default_factory=list)
    latest: Continuation | None = None  # what was just written, and so is shown live
    page_visit: int = 0

    def refresh(self, model: SavedRun) -> None:
        """Catch up with the disk, where typing, Undo or another tab may have changed the draft."""
        draft, visit = Drafts(workspace()).history(self.draft_id).draft, this_tab().page_visits
        if (draft, visit, model.id) != (self.draft, self.page_visit, self.model.id):
            self.picked = self.latest = None
        self.model, self.draft, self.page_visit = model, draft, visit

    def cowriter(self) -> Cowriter:
        return Cowriter(model_of(self.model.run), self.draft)

    def inputs(self) -> RequestInputs:
        return RequestInputs(vocabulary_of(self.model.run))

    # Actions

    def take_typing(self, state: Mapping[str, Any]) -> None:
        """Save what the person has typed, from the editor's state."""
        space = workspace()
        if not state.get("typing"):
            return
        typing, drafts = msgspec.convert(state["typing"], Typing), Drafts(space)
        latest_edit = typing.editor, typing.edits[-1].number
        if latest_edit == self.taken_edit:
            return
        try:
            drafts.take(typing)
        except FullDraftError:  # the editor must not send that again
            self.taken_edit = latest_edit
            raise
        self.taken_edit = latest_edit
        opening = drafts.history(typing.draft_id).draft.opening
        space.choices.set(OPENING, opening[: limits.PROMPT_CHARACTERS])

    def write(self, *, one_token: bool = False) -> None:
        drafts, settings = self._get_ready()
        with st.spinner("Writing"):
            [written] = self.cowriter().write(settings, one_token=one_token)
        self._save(drafts, written)

    def offer(self) -> None:
        drafts, settings = self._get_ready()
        short = replace(settings, tokens=math.ceil(OFFER_SHARE * settings.tokens))
        with st.spinner("Writing"):
            cowriter = self.cowriter()
            offers = [each.draft for each in cowriter.write(short, OFFERS)]
        self._save(drafts, Continuation(replace(cowriter.draft, offers=offers), []))

    def accept(self, offer: Draft) -> None:
        drafts = Drafts(workspace())
        if offer in drafts.history(self.draft_id).draft.offers:
            self._save(drafts, Continuation(offer, []))

    def go_on_from(self, shown: Draft, position: int, candidate: Candidate) -> None:
        """Put a candidate at a position, unless the text has changed since it was shown."""
        drafts, settings = self._get_ready()
        if shown == self.draft:
            with st.spinner("Writing"):
                token = candidate.id, candidate.before
                rewritten = self.cowriter().rewrite_from(position, token, settings)
            self._save(drafts, rewritten)

    def begin(self, opening: str = "") -> None:
        """Open a new draft, unless the one on show has never been written in."""
        drafts = Drafts(workspace())
        if not self.draft_id or drafts.history(self.draft_id).latest_text():
            self.draft_id = drafts.begin(Draft().typed_in(0, 0, opening))

    def reopen(self, draft_id: str) -> None:
        Drafts(workspace()).reopen(draft_id)
        self.draft_id = draft_id

    def undo(self) -> None:
        Drafts(workspace()).undo(self.draft_id)

    def redo(self) -> None:
        Drafts(workspace()).redo(self.draft_id)

    def _get_ready(self) -> tuple[Drafts, Settings]:
        """Take a new seed, and the draft's latest version, which may be another tab's."""
        if not self.model.has_weights():
            raise RunGoneError
        inputs, drafts = self.inputs(), Drafts(workspace())
        inputs.draw_new_seed()
        self.draft = drafts.history(self.draft_id).draft
        return drafts, inputs.settings()

    def _save(self, drafts: Drafts, written: Continuation) -> None:
        drafts.revise(self.draft_id, written.draft)
        self.draft, self.picked = written.draft, None
        self.latest = written if written.guesses else None


def view_of(desk: Desk, cowriter: Cowriter, copied: dict[str, list[int]]) -> View:
    """The editor, with the model's guesses beside it, and the indexes that go in and come out."""
    vocabulary, ids, spans = cowriter.vocabulary, cowriter.ids, cowriter.spans
    authors, start = cowriter.authors(), cowriter.first_predicted
    unknown = unknowns(vocabulary, ids)
    bits = (-math.log2(token.probability + 1e-30) for token in cowriter.draft.predicted)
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
    placeholder = "Type how it begins, or leave that to the model. Ctrl+Enter asks it to write."
    return View(
        layout="beside",
        texts=[Text("Your words are in colour. Type anywhere.", spans)],
        panels=[_going_in(cowriter), replace(coming_out, empty="Nothing yet. Press Write.")],
        marks={
            "typed": [position for position, author in enumerate(authors) if not author],
            "marker": list(range(len(cowriter.lead_in))),
            "unk": [position for position in unknown if UNK in spans[position]],
            "unknown": [position for position in unknown if UNK not in spans[position]],
            **copied,
        },
        shades={i: min(b / MOST_BITS, 1) for i, b in enumerate(bits, start)}
        if saved(SHADE)
        else {},
        card_rows=2,
        hint=CLICK_A_WORD,
        new_from=new_from,
        draws=draws,
        pickable=pickable,
        inspection=_inspection(desk, cowriter, authors),
        editor=Editor(desk.draft_id, text, placeholder, desk.taken_edit, offers),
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


def _inspection(desk: Desk, cowriter: Cowriter, authors: list[Settings | None]) -> dict[str, Any]:
    """The candidates for the picked token or, with none picked, for the next one."""
    vocabulary, ids, picked = cowriter.vocabulary, cowriter.ids, desk.picked
    position = len(ids) if picked is None else picked
    settings = None if picked is None else authors[picked]
    settings = settings or cowriter.next_settings(desk.inputs().settings())
    prediction = cowriter.explain(position, settings)
    desk.candidates = prediction.candidates
    candidates = [
        candidate._asdict()
        | {
            "token": entries_of(vocabulary, [candidate.id])[0],
            "chosen": [candidate.id] == ids[position:][:1],
            "turned_off": candidate.id == vocabulary.unk and not settings.allow_unk,
        }
        for candidate in prediction.candidates
    ]
    if picked is None:
        return {"title": "Its guesses for what comes next. Pick one!", "candidates": candidates}

    weights = enumerate(prediction.attention, position - len(prediction.attention))
    attention = {place: weight for place, weight in weights if place >= 0}
    most = sorted(attention, key=attention.__getitem__, reverse=True)[:3]
    attended = ", ".join(
        f"“{entries_of(vocabulary, [ids[place]])[0]}” {attention[place]:.0%}" for place in most
    )
    note = f"It attended most to the blue words: {attended}." if most else ""
    if picked < cowriter.first_predicted:
        note += " These are its guesses for the text as it now stands."
    [token] = entries_of(vocabulary, [ids[picked]])
    return {
        "token": picked,
        "title": f"Pick a token to go on from, in place of “{token}”",
        "candidates": candidates,
        "attention": attention,
        "note": note,
    }
