"""Text, tokens and indexes side by side, so that the eye can follow one token through them."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

import streamlit as st

from genlab.vocab import Vocabulary
from genlab.vocab.scripts import BREAK, GAP
from genlab.vocab.splitting import split_typed

JS, CSS = (Path(__file__).with_suffix(suffix).read_text("utf-8") for suffix in (".js", ".css"))


@dataclass(frozen=True)
class Text:
    """Running text, in one span for each token. Tokens are numbered through the whole view."""

    title: str
    spans: Sequence[str]
    start: int = 0
    notes: Sequence[str] = ()  # shown under the title


@dataclass(frozen=True)
class Panel:
    """A card for each token, with a line from each of the rows."""

    title: str
    rows: dict[str, Any]
    start: int = 0


@dataclass(frozen=True, kw_only=True)
class View:
    # The texts stand above the panels, or to their left, or each in a row with its title.
    layout: Literal["stacked", "beside", "rows"] = "stacked"
    large: bool = False  # for the back of a room
    texts: Sequence[Text] = ()
    panels: Sequence[Panel] = ()
    marks: dict[str, list[int]] = field(default_factory=dict)  # by class in the style sheet
    shades: dict[int, float] = field(default_factory=dict)  # from 0 to 1
    new_from: int | None = None  # tokens from this one on appear one by one
    pick_from: int | None = None  # tokens from this one on can be inspected
    selected: int | None = None  # the token that is outlined, if none is inspected
    inspection: dict[str, Any] | None = None


def show_tokens(key: str, view: View, **callbacks: Callable[[], None]) -> None:
    """The callbacks are `on_pick_change`, for a token, and `on_choose_change`, for a candidate."""
    component = st.components.v2.component("genlab_tokens", js=JS, css=CSS)
    component(data=asdict(view), key=key, **callbacks)  # type: ignore[arg-type]


def visibly(token: str) -> str:
    """A token with its spaces and breaks drawn."""
    return token.replace(" ", "·").replace(GAP, "·").replace(BREAK, "¶")


def entries_of(vocabulary: Vocabulary, ids: Sequence[int]) -> list[str]:
    return [visibly(vocabulary.entries[index]) for index in ids]


def unknowns(vocabulary: Vocabulary, ids: Sequence[int]) -> list[int]:
    return [position for position, index in enumerate(ids) if index == vocabulary.unk]


def encoding(title: str, vocabulary: Vocabulary, text: str) -> Panel:
    ids, typed = vocabulary.encode(text), vocabulary.tokenize(text)
    if vocabulary.options.kind == "word":  # with its capitals and its own quotation marks
        typed = [form.lstrip(" ") for form in split_typed(text, vocabulary.options)]
    tokens = entries_of(vocabulary, ids)
    # The typed form is shown only where it is another word, as it is for UNK.
    others = [
        "" if form.casefold() == token.casefold() else form
        for form, token in zip(map(visibly, typed), tokens, strict=True)
    ]
    return Panel(title, {"typed": others, "token": tokens, "index": ids})


def encoded(title: str, vocabulary: Vocabulary, ids: Sequence[int], start: int = 0) -> Panel:
    return Panel(title, {"token": entries_of(vocabulary, ids), "index": ids}, start)


def decoding(title: str, vocabulary: Vocabulary, ids: Sequence[int], start: int = 0) -> Panel:
    return Panel(title, {"index": ids, "token": entries_of(vocabulary, ids)}, start)
