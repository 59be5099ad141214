"""What was read of a book, what was left out, and the choices that change either."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial

import streamlit as st

from genlab.book.options import PreparedBook
from genlab.common.errors import GenlabError
from genlab.common.wording import count, escape_markdown, shorten
from genlab.corpus import Book
from genlab.corpus.clean import one_line
from genlab.runs.schema import digest
from genlab.ui.cache import OpenBook, as_guessed
from genlab.ui.components.files import encoding_select
from genlab.ui.components.tokens import Text, View, show_tokens
from genlab.ui.controls import (
    bind,
    bind_value,
    change,
    saved,
    select,
)
from genlab.ui.state import workspace
from genlab.vocab.coverage import repeats_notice
from genlab.workspace.settings import (
    CLEAN,
    COLUMNS,
    DROP,
    FORM,
    PER_BOOK,
    Choice,
    choose_form,
    encoding_choice,
    vocab_options,
)
from genlab.workspace.uploads import Upload, file_id

FORMS = {"prose": "Prose", "verse": "Verse, play or chat", "list": "List"}
MEANINGS = {
    "prose": "line breaks count as spaces",
    "verse": "each line break is a token",
    "list": "each line is an item, spelled in characters",
}

SHOWN_CHARACTERS = 300
SHOWN_LINES = 8


def show_reading(upload: Upload, current: OpenBook | None) -> None:
    """The fold is open if the person may have to act. `current` is None if reading failed."""
    book = current.book if current else None
    recurring = book.recurring if book else ()
    title = "What was read"
    if recurring:
        title += f": it has {count(len(recurring), 'recurring line')} that you may leave out"
    needs_attention = not book or bool(book.warnings or recurring or saved(DROP))
    with st.expander(title, needs_attention):
        with st.container():  # always there, so that the elements after it keep their places
            if current:
                show_report(current.prepared(vocab_options(workspace().choices)))
                show_ends(current.book.text, keep_lines=current.book.reading.keep_lines)
        reading_inputs(upload)
        drop_inputs(recurring)


def show_report(prepared: PreparedBook) -> None:
    report, split = prepared.book.report, prepared.split
    tokens = len(split)
    if prepared.vocabulary.options.kind != "word":
        tokens = prepared.vocabulary.count_tokens(split, 0, len(split)).total()
    form, markers = saved(FORM), split.options.markers
    totals = [
        f"That makes {count(tokens, 'token')}, read as {FORMS[form].lower()}: {MEANINGS[form]}.",
        f"Kept whole, as markers: {' '.join(markers)}" if markers else None,
        repeats_notice(split),
    ]
    with st.container(height=240 if len(report) > SHOWN_LINES else "content", border=False):
        st.text("\n".join(report))
    st.text("\n".join(filter(None, totals)))


def show_ends(text: str, *, keep_lines: bool) -> None:
    first, last = text[:SHOWN_CHARACTERS], text[-SHOWN_CHARACTERS:]
    if keep_lines:
        first = "\n".join(first.split("\n")[:SHOWN_LINES])
        last = "\n".join(last.split("\n")[-SHOWN_LINES:])
    is_long = len(first) + len(last) < len(text)
    if not keep_lines:  # no half of a word
        first, last = first.rsplit(maxsplit=1)[0], last.split(maxsplit=1)[-1]
    passages = {"It begins": f"{first}…", "It ends": f"…{last}"} if is_long else {"It reads": text}
    texts = [
        Text(title, [passage if keep_lines else " ".join(passage.split())], start)
        for start, (title, passage) in enumerate(passages.items())
    ]
    show_tokens("ends", View(texts=texts))


def reading_inputs(upload: Upload) -> None:
    """Draw the controls for reading, even if that fails, so that a wrong choice can be undone."""
    row = st.container(horizontal=True, vertical_alignment="bottom", gap="medium")
    with row:
        _form_control()
        if not upload.pasted:
            _file_encoding(upload)
    with st.container(), suppress(GenlabError):  # the page has said why
        guessed = as_guessed(upload).book
        with row:
            _column_select(guessed)
        st.caption(f"**{FORMS[guessed.form]}** is suggested for this text.")
    with row:
        meaning = "Licences, stamps and addresses. A table's rows are also mended and put in order."
        st.toggle("Leave out boilerplate", help=meaning, **bind(CLEAN))


def _file_encoding(upload: Upload) -> None:
    """Draw the menu for one file's encoding. With several files, the person first picks one."""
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
        chosen = [name for name in saved(COLUMNS) if name in guessed.columns]
        st.multiselect(
            "Columns",
            guessed.columns,
            help="With several, each row's cells are read together, in this order.",
            width=320,
            **bind_value(
                COLUMNS.name,
                chosen or list(guessed.used_columns),
                partial(change, COLUMNS),
                guessed.columns,
            ),
        )


def drop_inputs(recurring: Sequence[tuple[str, int]]) -> None:
    """Draw a tick box for each recurring line, and a box that lists every phrase to leave out."""

    def drop(phrases: Iterable[str]) -> None:
        change(DROP, tuple(dict.fromkeys(filter(None, map(one_line, phrases)))))

    def tick(line: str, is_ticked: bool) -> None:
        drop([*saved(DROP), line] if is_ticked else [each for each in saved(DROP) if each != line])

    if recurring:
        st.caption("These lines recur word for word. Tick those that an app or a site wrote.")
    with st.container(horizontal=True):
        for line, times in recurring:
            name = f"{DROP.name}.{digest(line.encode())[:16]}"
            label = f"{escape_markdown(shorten(line, 60))} ({times:,})"
            st.checkbox(label, **bind_value(name, line in saved(DROP), partial(tick, line)))
    st.text_area(
        "Phrases to leave out wherever they stand, one to a line",
        placeholder="You might also like",
        height=68,
        **bind_value(DROP.name, "\n".join(saved(DROP)), lambda typed: drop(typed.splitlines())),
    )
