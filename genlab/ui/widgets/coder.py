"""Encoding a typed text, and decoding typed or pasted indexes."""

import re

import streamlit as st

from genlab.errors import GenlabError
from genlab.hosting.choices import Choice
from genlab.ui.binding import text_box
from genlab.ui.widgets.messages import reporting
from genlab.ui.widgets.token_view import Text, View, decoding, encoding, show_tokens, unknowns
from genlab.vocab import UnknownTokenError, Vocabulary


def encode_and_decode(vocabulary: Vocabulary) -> None:
    left, right = st.columns(2)
    with left, reporting():
        _encoder(vocabulary)
    with right, reporting():
        _decoder(vocabulary)


def typed_text(label: str, example: str, lines: bool = False) -> str:
    typed = Choice(f"typed.{label}", str, example)
    return text_box(label, typed, lines=True) if lines else text_box(label, typed, live=True)


def _encoder(vocabulary: Vocabulary) -> None:
    text = typed_text("Text to encode", "Hello, do you like tea?", vocabulary.options.keep_lines)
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
    numbers = re.findall(r"[^\s,;\[\]()]+", typed_text("Indexes to decode", example))
    if wrong := [number for number in numbers if not re.fullmatch(r"-?\d{1,18}", number)]:
        raise GenlabError(f"{wrong[0][:20]} is not an index. Type whole numbers, like 2 0 3.")
    ids = [int(number) for number in numbers]
    view = View(
        texts=[Text("Decoded", vocabulary.render(ids))],
        panels=[decoding("Looked up", vocabulary, ids)],
        marks={"unk": unknowns(vocabulary, ids)},
    )
    show_tokens("decoded", view)
