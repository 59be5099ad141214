"""Text, tokens and indexes side by side, so that the eye can follow one token through them."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path
from typing import Any, Literal

import msgspec
import regex
import streamlit as st

from genlab.common.errors import GenlabError
from genlab.model.sampling import Guess
from genlab.ui.controls import reporting, text_box
from genlab.vocab import UnknownTokenError, Vocabulary
from genlab.vocab.scripts import BREAK, GAP
from genlab.vocab.split import split_typed
from genlab.workspace.drafts import VersionId
from genlab.workspace.settings import Choice
from genlab.writing.draft import MOST_CHARACTERS, FullDraftError, new_speakers

HERE = Path(__file__).parent
JS = "\n".join((HERE / f"{name}.js").read_text("utf-8") for name in ("tokens", "live", "editor"))
HTML = (HERE / "tokens.html").read_text("utf-8")
CSS = (HERE / "tokens.css").read_text("utf-8")

CLICK_A_WORD = "Click an underlined word to see what else could have come."

# What Python prints around indexes, as in tensor([2, 0, 3], device='cuda:0').
PYTHON_WRAPPING = re.compile(r"[A-Za-z_][\w.]*\(|\b(?:device|dtype|shape)=(?:\([^)]*\)|[^,)]*)")
ITALICS = regex.compile(r"(?<!\w)_[^_\s](?:[^_\n]{0,200}[^_\s])?_(?!\w)")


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
    empty: str = ""  # shown if there is no card


@dataclass(frozen=True)
class Editor:
    """Makes a view's one text a box to type in."""

    draft_id: str
    version_id: VersionId
    text: str
    saved: str  # the id of the editor's latest outbox that `text` includes
    offers: Sequence[str]  # ways to go on, shown in place of the guesses
    most_characters: int = MOST_CHARACTERS
    too_long: str = str(FullDraftError())


@dataclass(frozen=True, kw_only=True)
class View:
    # The texts stand above the panels, as a pair of equal height, beside the model's guesses, or
    # each in a row of its own.
    layout: Literal["stacked", "pair", "beside", "rows"] = "stacked"
    large: bool = False  # for the back of a room
    texts: Sequence[Text] = ()
    panels: Sequence[Panel] = ()
    marks: dict[str, list[int]] = field(default_factory=dict)  # by class in the style sheet
    shades: dict[int, float] = field(default_factory=dict)  # orange, from 0 to 1
    card_rows: int = 5  # a panel with more scrolls
    hint: str = ""  # says what can be clicked, such as CLICK_A_WORD
    new_from: int | None = None  # when a text changes, its tokens from this one on are written live
    draws: dict[int, list[dict[str, Any]]] = field(default_factory=dict)  # made by `draws_of`
    pickable: Sequence[int] = ()  # the tokens that can be clicked
    selected: int | None = None  # the token that is outlined
    inspection: dict[str, Any] | None = None
    editor: Editor | None = None


def show_tokens(key: str, view: View, **callbacks: Callable[[], None]) -> None:
    """Draw a view. `on_pick_change` hears of a click on a token.

    An editor keeps its unsaved typing in the state `typing`. It sends all else as a `command`: the
    name of a Desk's action, with a candidate's index or an offer's number if it needs one.
    """
    component = st.components.v2.component("genlab_tokens", html=HTML, js=JS, css=CSS)
    component(data=msgspec.to_builtins(view), key=key, **callbacks)  # type: ignore[arg-type]


def visibly(token: str) -> str:
    """A token with its spaces and breaks drawn."""
    return token.replace(" ", "·").replace(GAP, "·").replace(BREAK, "¶")


def entries_of(vocabulary: Vocabulary, ids: Sequence[int]) -> list[str]:
    return [visibly(vocabulary.entries[index]) for index in ids]


def unknowns(vocabulary: Vocabulary, ids: Sequence[int]) -> list[int]:
    return [position for position, index in enumerate(ids) if index == vocabulary.unk]


def draws_of(
    vocabulary: Vocabulary, ids: Sequence[int], guesses: Sequence[Sequence[Guess]], start: int
) -> dict[int, list[dict[str, Any]]]:
    """The bars for each of `ids`: the guesses that it was drawn from."""
    return {
        position: [
            {
                "id": index,
                "token": visibly(vocabulary.entries[index]),
                "after": round(chance, 4),
                "chosen": index == drawn,
            }
            for index, chance in its_guesses
        ]
        for position, (drawn, its_guesses) in enumerate(zip(ids, guesses, strict=True), start)
    }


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


def typeset(spans: Sequence[str], start: int = 0) -> dict[str, list[int]]:
    """The positions of the spans that get each of the style sheet's classes."""
    text = "".join(spans)
    ends = list(accumulate(map(len, spans)))

    def position_of(character: int) -> int:
        return start + bisect_right(ends, character)

    marks: dict[str, list[int]] = {"italic": [], "italic-mark": [], "new-speaker": []}
    for found in ITALICS.finditer(text):
        first, last = position_of(found.start()), position_of(found.end() - 1)
        marks["italic"] += range(first + 1, last)
        marks["italic-mark"] += [first, last]
    marks["new-speaker"] = [start + position for position in new_speakers(spans)]
    return marks


def typeset_view(texts: Mapping[str, str]) -> View:
    """Whole texts under their titles, for which no tokens are shown."""
    shown, start = [], 0
    marks: dict[str, list[int]] = defaultdict(list)
    for title, text in texts.items():
        spans = regex.findall(r"\s*(?:[\p{L}\p{M}\p{N}]+|\S)|\s+", text)
        shown.append(Text(title, spans, start))
        for name, positions in typeset(spans, start).items():
            marks[name] += positions
        start += len(spans)
    return View(texts=shown, marks=dict(marks))


def encode_and_decode(vocabulary: Vocabulary, example: str) -> None:
    left, right = st.columns(2)
    with left, reporting():
        _encoder(vocabulary, example)
    with right, reporting():
        _decoder(vocabulary)


def typed_text(label: str, example: str, lines: bool = False) -> str:
    looks = {} if lines else {"live": True}
    return text_box(label, Choice(f"typed.{label}", str, example), lines=lines, **looks)


def _encoder(vocabulary: Vocabulary, example: str) -> None:
    text = typed_text("Text to encode", example, vocabulary.options.keep_lines)
    try:
        ids = vocabulary.encode(text)
    except UnknownTokenError:
        st.caption(
            "A vocabulary is a fixed list, made from one book. A word that the book never uses "
            "has no index. The UNK entry exists to stand for all such words."
        )
        raise
    view = View(
        panels=[encoding("Encoded", vocabulary, text)],
        texts=[Text("Decoded again", vocabulary.render(ids))],
        marks={"unk": unknowns(vocabulary, ids)},
    )
    show_tokens("encoded", view)


def _decoder(vocabulary: Vocabulary) -> None:
    example = " ".join(str(index) for index in (2, 0, 3, 1) if index < len(vocabulary))
    typed = typed_text("Indexes to decode", example)
    numbers = re.findall(r"[^\s,;\[\]()]+", PYTHON_WRAPPING.sub(" ", typed))
    if wrong := [number for number in numbers if not re.fullmatch(r"-?\d{1,18}", number)]:
        raise GenlabError(f"{wrong[0][:20]} is not an index. Type whole numbers, like 2 0 3.")
    ids = [int(number) for number in numbers]
    view = View(
        texts=[Text("Decoded", vocabulary.render(ids))],
        panels=[decoding("Looked up", vocabulary, ids)],
        marks={"unk": unknowns(vocabulary, ids)},
    )
    show_tokens("decoded", view)
