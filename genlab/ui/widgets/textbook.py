"""Following a textbook: setting its options, and ticking off its figures."""

from functools import partial

import streamlit as st

from genlab.corpus import Form
from genlab.hosting.book_choices import FORM, PER_BOOK, choose_form, choose_options
from genlab.hosting.choices import Choice
from genlab.novel.textbooks import SECTIONS
from genlab.runs.records import SCRATCH
from genlab.ui.actions import action_button
from genlab.ui.binding import change, saved, select
from genlab.ui.loading import OpenBook
from genlab.ui.visitor import workspace
from genlab.ui.widgets.head_start import PRESET, START
from genlab.vocab import VocabOptions
from genlab.wording import escape_markdown

SECTION = Choice("textbook.section", str, "")
FORM_BEFORE: Choice[Form | None] = Choice(f"{PER_BOOK}form_before_textbook", Form, None)


def textbook_menu() -> None:
    names = {"": "No textbook" if saved(SECTION) else "Follow a textbook…"} | {
        name: name for name in SECTIONS
    }
    select(
        "Follow a textbook", SECTION, names, save=_follow, width=210, label_visibility="collapsed"
    )


def _follow(name: str) -> None:
    """The textbooks read prose. Leaving one brings back the usual options and the text's form."""
    section, before = SECTIONS.get(name), SECTIONS.get(saved(SECTION))
    choices = workspace().choices
    choose_options(choices, section.options if section else VocabOptions())
    if section:
        if not before or saved(FORM) != "prose":
            change(FORM_BEFORE, saved(FORM))
        choose_form(choices, "prose")
    elif form := saved(FORM_BEFORE):
        choose_form(choices, form)
    if section and section.preset:
        change(PRESET, section.preset)
        change(START, SCRATCH)
    elif before and before.preset:
        change(PRESET, PRESET.default)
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
            f"The options are right, so the text differs: you have {escape_markdown(current.book.name)}, "
            f"and the book uses {section.text}."
        )
    show = st.warning if differs else st.success
    show("  \n".join([*lines, section.note]))
