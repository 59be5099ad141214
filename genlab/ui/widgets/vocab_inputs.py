"""The controls for a vocabulary's options."""

from functools import partial

import streamlit as st

from genlab.hosting import book_choices as choices
from genlab.ui.actions import action_button
from genlab.ui.binding import bind, bind_value, change, number, saved, select
from genlab.ui.visitor import workspace
from genlab.vocab import SplitText, VocabOptions
from genlab.vocab.advice import words_notice
from genlab.vocab.building import SUBWORDS
from genlab.vocab.options import BYTES, KIND_NAMES

STOPS = [step * 10**power for power in range(6) for step in (1, 2, 3, 5, 7)]
ALL = 0  # the slider's last stop
ORDERS = {"frequency": "frequency", "alphabetical": "alphabetical"}
HYPHENS = {"split": "split", "drop": "drop", "keep": "keep"}
PARTS = {"all": "the whole text", "train": "the training part only"}


def kind_control() -> None:
    st.segmented_control(
        "What is an entry?",
        list(KIND_NAMES),
        format_func=lambda kind: KIND_NAMES[kind].title(),
        required=True,
        **bind(choices.KIND),
    )


def offer_pieces(split: SplitText, options: VocabOptions) -> None:
    """Characters or subwords, for a text that words suit badly."""
    with st.container():  # always there, so that the elements after it keep their places
        if options.kind == "word" and (notice := words_notice(split)):
            st.warning(notice, icon=":material/warning:")
            with st.container(horizontal=True):
                for kind in ("char", "subword"):
                    use = partial(change, choices.KIND, kind)
                    action_button(f"Use {KIND_NAMES[kind]}", f"use {kind}", use)


def size_slider(options: VocabOptions, distinct: int) -> None:
    if options.kind == "subword":
        size = options.size or SUBWORDS
        stops = sorted({BYTES, size, *(stop for stop in STOPS if BYTES < stop <= 10_000)})
    else:
        size = options.size or ALL
        stops = [*sorted({size, *(stop for stop in STOPS if stop <= distinct)} - {ALL}), ALL]

    def save(stop: int) -> None:
        change(choices.size_choice(options.kind), None if stop == ALL else stop)

    st.select_slider(
        "Vocabulary size",
        stops,
        format_func=lambda stop: "All" if stop == ALL else f"{stop:,}",
        disabled=options.no_unk,
        **bind_value(f"size slider {options.kind}", size, save, stops),
    )


def expert_options(options: VocabOptions, *, expanded: bool = False) -> None:
    with st.expander("More options", expanded=expanded):
        sizes, rules, switches = st.columns(3)
        with sizes:
            number(
                "Exact size",
                choices.size_choice(options.kind),
                choices.smallest_size(options.kind),
                placeholder=f"{SUBWORDS:,}" if options.kind == "subword" else "No limit",
                disabled=options.no_unk,
            )
            meaning = "Rarer words become UNK."
            number("Minimum count", choices.MIN_COUNT, 1, help=meaning, disabled=options.no_unk)
        with rules:
            select("Order", choices.ORDER, ORDERS)
            meaning = "Split: a token of its own. Drop: a space. Keep: part of the word."
            select("Hyphens", choices.HYPHENS, HYPHENS, help=meaning)
            select("Count", choices.VOCAB_FROM, PARTS, disabled=options.no_unk)
        with switches:
            st.toggle("Keep capitals", **bind(choices.KEEP_CASE))
            meaning = "A paragraph break becomes a token."
            st.toggle(
                "Keep paragraphs",
                help=meaning,
                disabled=options.keep_lines,
                **bind(choices.KEEP_PARAGRAPHS),
            )
            st.toggle(
                "No UNK entry",
                help="Nothing is then cut, and an unknown word is an error. Training needs UNK.",
                disabled=options.kind == "subword",
                **bind(choices.NO_UNK),
            )
            _markers_input()


def _markers_input() -> None:
    save = partial(choices.choose_markers, workspace().choices)
    st.text_area(
        "Markers, one to a line",
        placeholder="<|endoftext|>",
        help="Each is kept whole, as an entry just before UNK. Among subwords or characters, a "
        "marker needs a mark in it, such as < or #.",
        height=68,
        **bind_value(choices.MARKERS.name, saved(choices.MARKERS), save),
    )
