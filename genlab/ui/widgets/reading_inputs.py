"""The controls for how the book's files are read."""

from contextlib import suppress
from functools import partial

import streamlit as st

from genlab.corpus import ENCODINGS, Book
from genlab.errors import GenlabError
from genlab.hosting.book_choices import CLEAN, COLUMN, FORM, PER_BOOK, choose_form, encoding_choice
from genlab.hosting.choices import Choice
from genlab.hosting.uploads import Upload, file_id
from genlab.ui.binding import bind, bind_value, saved, select
from genlab.ui.loading import as_guessed
from genlab.ui.visitor import workspace
from genlab.wording import escape_markdown

FORMS = {"prose": "Prose", "verse": "Verse or play", "list": "List"}
MEANINGS = {
    "prose": "line breaks count as spaces",
    "verse": "each line break is a token",
    "list": "each line is an item, spelled in characters",
}
SHOWN_WARNINGS = 3


def reading_inputs(upload: Upload | None) -> None:
    """They are drawn even if the book cannot be read as chosen, so that a choice can be undone."""
    row = st.container(horizontal=True, vertical_alignment="bottom", gap="medium")
    with row:
        if upload:
            _form_control()
        if upload and not upload.pasted:
            _file_encoding(upload)
    if upload:
        with st.container(), suppress(GenlabError):  # the page goes on to say why
            guessed = as_guessed(upload).book
            with row:
                _column_select(guessed)
            _explain_form(guessed)
    with row:
        meaning = "Project Gutenberg's header and licence, and Aozora Bunko's notes."
        st.toggle("Leave out boilerplate", help=meaning, **bind(CLEAN))


def encoding_select(choice: Choice[str]) -> None:
    meaning = "The file's encoding. Change it if accents or quotation marks look garbled."
    select("Read as", choice, {"": "Best guess"} | ENCODINGS, help=meaning, width=220)


def show_warnings(warnings: tuple[str, ...]) -> None:
    with st.container():  # always there, so that the elements after it keep their places
        for warning in warnings[:SHOWN_WARNINGS]:
            st.warning(escape_markdown(warning), icon=":material/warning:")
        if others := warnings[SHOWN_WARNINGS:]:
            with st.expander(f"{len(others):,} more"):
                st.container(height=240, border=False).text("\n".join(others))


def _file_encoding(upload: Upload) -> None:
    """Each file has an encoding of its own. With several, the person first picks the file."""
    files = {file_id(file): file for file in upload.files}
    shown = next(iter(files))
    if len(files) > 1:
        names = {each: name for each, (name, _) in files.items()}
        shown = select("File", Choice(f"{PER_BOOK}shown_file", str, ""), names, width=180)
    encoding_select(encoding_choice(files[shown]))


def _form_control() -> None:
    st.segmented_control(
        "What is it?",
        list(FORMS),
        format_func=FORMS.__getitem__,
        required=True,
        **bind_value(FORM.name, saved(FORM), partial(choose_form, workspace().choices)),
    )


def _column_select(guessed: Book) -> None:
    if guessed.columns:
        chosen = saved(COLUMN) if saved(COLUMN) in guessed.columns else guessed.column
        names = {name: name for name in guessed.columns}
        select("Column", COLUMN, names, current=chosen, width=200)


def _explain_form(guessed: Book) -> None:
    form, suggested = saved(FORM), FORMS[guessed.form]
    if form == guessed.form:
        st.caption(f"**{suggested}** is suggested for this text: {MEANINGS[form]}.")
    else:
        st.caption(f"Now {MEANINGS[form]}. **{suggested}** is suggested for this text.")
