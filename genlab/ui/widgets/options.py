"""The controls for a vocabulary's options. They live in the workspace, so a reload keeps them."""

from dataclasses import replace
from typing import Any

import streamlit as st

from genlab.novel.planning import KIND_NAMES
from genlab.ui.visitor import workspace
from genlab.ui.widgets.messages import reporting
from genlab.vocab.building import SUBWORDS
from genlab.vocab.options import BYTES

STOPS = [step * 10**power for power in range(6) for step in (1, 2, 3, 5, 7)]
ALL = 0  # the slider's last stop


def _bound(name: str, key: str = "", shown: object = None) -> dict[str, Any]:
    """The arguments that tie a control to one option."""
    key, options = key or f"option_{name}", workspace().choices.options
    st.session_state[key] = getattr(options, name) if shown is None else shown

    def save() -> None:
        value = st.session_state[key]
        changes: dict[str, Any] = {name: value or None if name == "size" else value}
        if name == "kind":
            changes |= {"size": None, "no_unk": False}
        if name == "no_unk":  # nothing may be cut, since no entry could stand for it
            changes |= {"size": None, "min_count": 1, "vocab_from": "all"}
        with reporting():
            workspace().choose(options=replace(options, **changes))

    return {"key": key, "on_change": save}


def kind_control() -> None:
    st.segmented_control(
        "What is an entry?",
        list(KIND_NAMES),
        format_func=lambda kind: KIND_NAMES[kind].title(),
        required=True,
        **_bound("kind"),
    )


def size_slider(distinct: int) -> None:
    options = workspace().choices.options
    if options.kind == "subword":
        size = options.size or SUBWORDS
        stops = sorted({BYTES, size, *(stop for stop in STOPS if BYTES < stop <= 10_000)})
    else:
        size = options.size or ALL
        stops = [*sorted({size, *(stop for stop in STOPS if stop <= distinct)} - {ALL}), ALL]
    st.select_slider(
        "Vocabulary size",
        stops,
        format_func=lambda stop: f"{stop:,}" if stop else "All",
        disabled=options.no_unk,
        **_bound("size", "size_slider", size),
    )


def expert_options() -> None:
    options = workspace().choices.options
    cutting: dict[str, Any] = {"disabled": options.no_unk}
    with st.expander("More options"):
        sizes, order, switches = st.columns(3)
        sizes.number_input("Exact size", 1, placeholder="No limit", **cutting, **_bound("size"))
        sizes.number_input(
            "Minimum count", 1, help="Rarer words become UNK.", **cutting, **_bound("min_count")
        )
        order.selectbox("Order", ["frequency", "alphabetical"], **_bound("order"))
        order.selectbox(
            "Hyphens",
            ["split", "drop", "keep"],
            help="Split: a token of its own. Drop: a space. Keep: part of the word.",
            **_bound("hyphens"),
        )
        parts = {"all": "the whole text", "train": "the training part only"}
        order.selectbox(
            "Count", list(parts), format_func=parts.__getitem__, **cutting, **_bound("vocab_from")
        )
        switches.toggle("Keep capitals", **_bound("keep_case"))
        switches.toggle(
            "Keep paragraphs",
            help="A paragraph break becomes a token.",
            **_bound("keep_paragraphs"),
        )
        switches.toggle(
            "No UNK entry",
            help="An unknown word is then an error. For encoding only: training needs UNK.",
            disabled=options.kind == "subword",
            **_bound("no_unk"),
        )
