"""The Vocabulary page's controls, and following a textbook."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import streamlit as st

from genlab.book.textbooks import SECTIONS
from genlab.common.wording import escape_markdown
from genlab.runs.schema import SCRATCH
from genlab.ui.cache import OpenBook, current_book
from genlab.ui.components.book import PRESET, SECTION, START, leave_textbook
from genlab.ui.controls import action_button, bind, bind_value, change, number, saved, select
from genlab.ui.state import workspace
from genlab.vocab import VocabOptions
from genlab.vocab.options import BYTES, KIND_NAMES
from genlab.vocab.subwords import DEFAULT_SUBWORD_SIZE
from genlab.workspace import settings
from genlab.workspace.settings import choose_form, choose_options

STOPS = [step * 10**power for power in range(6) for step in (1, 2, 3, 5, 7)]
ALL = 0  # the slider's last stop
ORDERS = {"frequency": "frequency", "alphabetical": "alphabetical"}
TIES = {"alphabetical": "alphabetical", "first": "by first appearance"}
HYPHENS = {"split": "split", "drop": "drop", "keep": "keep"}
PARTS = {"all": "the whole text", "train": "the training part only"}


def kind_control() -> None:
    st.segmented_control(
        "What is an entry?",
        list(KIND_NAMES),
        format_func=lambda kind: KIND_NAMES[kind].title(),
        required=True,
        **bind(settings.KIND),
    )


def size_slider(
    options: VocabOptions,
    distinct: int,
    offered: Sequence[int] = STOPS,
    label: str = "Vocabulary size",
    **looks: Any,
) -> None:
    if options.kind == "subword":
        size = options.size or DEFAULT_SUBWORD_SIZE
        stops = sorted({BYTES, size, *(stop for stop in offered if BYTES < stop <= 10_000)})
    else:
        size = options.size or ALL
        stops = [*sorted({size, *(stop for stop in offered if stop <= distinct)} - {ALL}), ALL]

    largest = "All" if options.min_count == 1 else f"All seen {options.min_count} times"

    def save(stop: int) -> None:
        change(settings.size_choice(options.kind), None if stop == ALL else stop)

    st.select_slider(
        label,
        stops,
        format_func=lambda stop: largest if stop == ALL else f"{stop:,}",
        disabled=options.no_unk,
        **bind_value(f"size slider {options.kind}", size, save, stops),
        **looks,
    )


def expert_options(options: VocabOptions, *, expanded: bool = False) -> None:
    with st.expander("More options", expanded=expanded):
        sizes, rules, switches = st.columns(3)
        with sizes:
            number(
                "Exact size",
                settings.size_choice(options.kind),
                settings.smallest_size(options.kind),
                placeholder=f"{DEFAULT_SUBWORD_SIZE:,}"
                if options.kind == "subword"
                else "No limit",
                disabled=options.no_unk,
            )
            meaning = "Rarer words become UNK."
            number(
                "Minimum count",
                settings.VOCABULARY["min_count"],
                1,
                help=meaning,
                disabled=options.no_unk,
            )
        with rules:
            select("Order", settings.VOCABULARY["order"], ORDERS)
            select("Equal counts", settings.VOCABULARY["ties"], TIES)
            meaning = "Split: a token of its own. Drop: a space. Keep: part of the word."
            select("Hyphens", settings.VOCABULARY["hyphens"], HYPHENS, help=meaning)
            select("Count", settings.VOCABULARY["vocab_from"], PARTS, disabled=options.no_unk)
        with switches:
            st.toggle("Keep capitals", **bind(settings.VOCABULARY["keep_case"]))
            meaning = "A paragraph break becomes a token."
            st.toggle(
                "Keep paragraphs",
                help=meaning,
                disabled=options.keep_lines,
                **bind(settings.VOCABULARY["keep_paragraphs"]),
            )
            st.toggle(
                "No UNK entry",
                help="Nothing is then cut, and an unknown word is an error. Training needs UNK.",
                disabled=options.kind == "subword",
                **bind(settings.VOCABULARY["no_unk"]),
            )
            _markers_input()


def _markers_input() -> None:
    save = partial(settings.choose_markers, workspace().choices)
    st.text_area(
        "Markers, one to a line",
        placeholder="<|endoftext|>",
        help="Each is kept whole, as an entry just before UNK. Among subwords or characters, a "
        "marker needs a mark in it, such as < or #.",
        height=68,
        **bind_value(settings.MARKERS.name, saved(settings.MARKERS), save),
    )


def textbook_menu() -> None:
    names = {"": "No textbook" if saved(SECTION) else "Follow a textbook…"} | {
        name: name for name in SECTIONS
    }
    select(
        "Follow a textbook", SECTION, names, save=_follow, width=210, label_visibility="collapsed"
    )


def _follow(name: str) -> None:
    """The textbooks read prose. Leaving one brings back the usual options and the text's form."""
    section, choices = SECTIONS.get(name), workspace().choices
    choose_options(choices, section.options if section else VocabOptions())
    choose_form(choices, "prose" if section else current_book().book.form)
    leave_textbook()
    if section and section.preset:
        change(PRESET, section.preset)
        change(START, SCRATCH)
    change(SECTION, name)


def show_ticks(current: OpenBook, options: VocabOptions) -> None:
    name = saved(SECTION)
    if not (section := SECTIONS.get(name)):
        return
    if options != section.options:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info(f"The options are no longer those of {name}.")
            action_button("Set them again", f"follow {name}", partial(_follow, name))
        return
    split, vocabulary = current.split(options), current.vocabulary(options)
    lines, differs = [f"{name}, of *{section.book}*:"], False
    for figure in section.figures:
        found = figure.measure(split, vocabulary)
        if found == figure.printed:
            lines.append(f"✓ {escape_markdown(figure.name)}: **{escape_markdown(found)}**")
        else:
            differs = True
            lines.append(
                f"✗ {escape_markdown(figure.name)}: **{escape_markdown(found)}** here, "
                f"**{escape_markdown(figure.printed)}** in the book"
            )
    if differs:
        lines.append(
            f"The options are right, so the text differs: you have "
            f"{escape_markdown(current.book.name)}, and the book uses {section.text}."
        )
    show = st.warning if differs else st.success
    show("  \n".join([*lines, section.note]))
