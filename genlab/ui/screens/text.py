"""The first page: a demo to play with until there is a book, and then what was read of it."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import streamlit as st

from genlab.book.options import PreparedBook
from genlab.common import folders
from genlab.common.errors import GenlabError
from genlab.common.wording import count, escape_markdown, shorten
from genlab.corpus import Book
from genlab.corpus.catalogue import download, read_catalogue
from genlab.corpus.clean import one_line
from genlab.runs.schema import digest
from genlab.training.config import Budget, TrainOptions
from genlab.ui.cache import BookId, OpenBook, as_guessed, open_book
from genlab.ui.components.book import (
    BOOK_FILES,
    FROM_BASE,
    HEAD_START_SECONDS,
    MEANING,
    SECTION,
    base_suits,
    book_if_unchanged,
    get_worker_ready,
    longest_seconds,
    offer_pieces,
    start_training,
    use_story_if_no_book,
)
from genlab.ui.components.files import encoding_select, offer, show_warnings
from genlab.ui.components.tokens import Text, View, show_tokens
from genlab.ui.controls import (
    action_button,
    bind,
    bind_value,
    change,
    heading,
    reporting,
    saved,
    select,
    show_failure,
)
from genlab.ui.screens.text_demo import demos_by_size, load_ahead, show_demo
from genlab.ui.state import link_to, workspace
from genlab.vocab.coverage import repeats_notice
from genlab.workspace.settings import (
    CLEAN,
    COLUMNS,
    DROP,
    FORM,
    PER_BOOK,
    VOCABULARY,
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
SHOWN_REPORT = 12  # lines; a longer report is folded away
LISTING = Choice("text.listing", str, "")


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
        _explain_form(guessed)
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


def _explain_form(guessed: Book) -> None:
    form, suggested = saved(FORM), FORMS[guessed.form]
    if form == guessed.form:
        st.caption(f"**{suggested}** is suggested for this text: {MEANINGS[form]}.")
    else:
        st.caption(f"Now {MEANINGS[form]}. **{suggested}** is suggested for this text.")


def use_pasted() -> None:
    file = "Pasted text", st.session_state.get("pasted", "").encode(errors="replace")
    offer(BOOK_FILES.slot, [file], partial(BOOK_FILES.take, pasted=True))


def pick_from_catalogue() -> None:
    listings = {
        f"{book.title}, by {book.author} ({book.language})": book
        for book in read_catalogue(folders.DATA / "catalogue.json")
    }

    def use_listed() -> None:
        listing = listings.get(workspace().choices.get(LISTING), listings[shown])
        with st.spinner("Downloading"):
            file = download(listing, folders.home() / ".books")
        offer(BOOK_FILES.slot, [file], BOOK_FILES.take)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        shown = select("From Project Gutenberg", LISTING, {title: title for title in listings})
        action_button("Download and use", "download", use_listed, icon=":material/download:")
    show_failure("download")


def choose_book() -> None:
    upload, paste, pick = st.tabs(["Upload", "Paste", "Pick a book"])
    with upload:
        BOOK_FILES.show_box()
    with paste, st.form("paste", border=False):
        st.text_area("Your text", height=140, key="pasted")
        action_button("Use this text", "paste", use_pasted, in_form=True)
    with pick:
        pick_from_catalogue()
    BOOK_FILES.show_files()


def show_book(current: OpenBook) -> None:
    options = vocab_options(workspace().choices)
    book, split = current.book, current.split(options)
    st.subheader(escape_markdown(book.name), anchor=False)
    show_warnings(book.warnings)
    offer_pieces(split, options)
    show_report(current.prepared(options))
    has_head_start = base_suits(split, current.vocabulary(options))
    seconds = longest_seconds(HEAD_START_SECONDS if has_head_start else Budget.seconds)
    train = partial(train_at_once, current.id, has_head_start, seconds)
    with st.container(horizontal=True, vertical_alignment="center"):
        how = "with a head start" if has_head_start else "from nothing"
        label = f"Train a model on it, {how} ({seconds} s)"
        meaning = MEANING if has_head_start else None
        action_button(label, "train at once", train, then="train", type="primary", help=meaning)
        link_to("vocabulary", "Or see its vocabulary first")
    show_failure("train at once")


def keeps_paragraphs() -> bool:
    """Whether the quick button keeps paragraphs. For prose it does, unless they are turned off."""
    choice = VOCABULARY["keep_paragraphs"]
    is_free = saved(FORM) == "prose" and not saved(SECTION)
    return saved(replace(choice, default=is_free))


def train_at_once(shown: BookId, has_head_start: bool, seconds: int) -> None:
    book_if_unchanged(shown)
    if keeps_paragraphs():
        change(VOCABULARY["keep_paragraphs"], True)
    start_training(shown, FROM_BASE if has_head_start else TrainOptions(), Budget(seconds=seconds))


def get_ready_to_train(current: OpenBook) -> None:
    """Build the quick button's vocabulary and start the worker ahead, unless this is a host."""
    if not workspace().caps:
        options = replace(vocab_options(workspace().choices), keep_paragraphs=keeps_paragraphs())
        current.vocabulary(options).decode([])  # which learns the book's spaces and capitals
    get_worker_ready()


def show_report(prepared: PreparedBook) -> None:
    report, split = prepared.book.report, prepared.split
    tokens = prepared.vocabulary.count_tokens(split, 0, len(split)).total()
    form, markers = saved(FORM), split.options.markers
    totals = [
        f"That makes {count(tokens, 'token')}, read as {FORMS[form].lower()}: {MEANINGS[form]}.",
        f"Kept whole, as markers: {' '.join(markers)}" if markers else None,
        repeats_notice(split),
    ]
    if len(report) > SHOWN_REPORT:
        with st.expander(f"What was read and left out, in {len(report):,} lines"):
            st.container(height=240, border=False).text("\n".join(report))
        report = ()
    st.text("\n".join([*report, *filter(None, totals)]))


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


def show_first_visit() -> None:
    heading("genlab", "A tiny GPT writes by guessing the next word, as ChatGPT does. Try it!")
    if demos := demos_by_size():
        show_demo(demos)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Now train one on your own book", anchor=False, width="stretch")
        meaning = "No file at hand? This model-written story of 15,000 words needs no network."
        action_button(BOOK_FILES.sample_label, "first book", use_story_if_no_book, help=meaning)
    choose_book()
    load_ahead(demos)


def show_own_book(upload: Upload) -> None:
    heading("Text", "genlab has read your book, and cut it into tokens: words and marks.")
    current = None
    with st.container(), reporting():
        current = open_book(upload)
        show_book(current)
    recurring = current.book.recurring if current else ()
    with st.expander("Leave out lines or phrases", expanded=bool(recurring or saved(DROP))):
        drop_inputs(recurring)
    with st.container():  # always there, so that the elements after it keep their places
        if current:
            show_ends(current.book.text, keep_lines=current.book.reading.keep_lines)
    with st.expander("Reading options", expanded=not current):
        reading_inputs(upload)
    choose_book()
    if current:
        with suppress(GenlabError):  # the page has said why
            get_ready_to_train(current)


if own := workspace().upload("book"):
    show_own_book(own)
else:
    show_first_visit()
