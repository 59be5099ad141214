"""The first page: a model writes at any vocabulary size, in a demo's words or your book's."""

from functools import partial

import streamlit as st

from genlab.common import folders
from genlab.common.wording import escape_markdown, shorten
from genlab.corpus.catalogue import download, read_catalogue
from genlab.training.config import Budget, TrainOptions
from genlab.ui.cache import OpenBook, open_book
from genlab.ui.components.book import (
    BOOK_FILES,
    FROM_BASE,
    HEAD_START_SECONDS,
    MEANING,
    base_suits,
    get_worker_ready,
    longest_seconds,
    offer_pieces,
    start_training,
    use_story_if_no_book,
)
from genlab.ui.components.files import offer, show_warnings
from genlab.ui.controls import (
    action_button,
    heading,
    reporting,
    select,
    show_failure,
)
from genlab.ui.screens.compare_sweeps import start_five_sizes
from genlab.ui.screens.text_reading import show_reading
from genlab.ui.screens.text_writing import (
    demos_by_size,
    describe_size,
    show_demo,
    show_preview,
    warm_up,
)
from genlab.ui.state import link_to, this_tab, workspace
from genlab.vocab import VocabOptions
from genlab.workspace.settings import (
    Choice,
    vocab_options,
)
from genlab.workspace.uploads import Upload

LISTING = Choice("text.listing", str, "")
LONGEST_NAME = 44  # characters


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


def show_next_steps(current: OpenBook, options: VocabOptions) -> None:
    vocabulary = current.vocabulary(options)
    has_head_start = base_suits(current.split(options), vocabulary)
    seconds = longest_seconds(HEAD_START_SECONDS if has_head_start else Budget.seconds)
    start = FROM_BASE if has_head_start else TrainOptions()
    train = partial(start_training, current.id, start, Budget(seconds=seconds))
    name = escape_markdown(shorten(current.book.name, LONGEST_NAME))
    with st.container(horizontal=True, vertical_alignment="center"):
        label = f"Train on {name}, with {describe_size(vocabulary)} ({seconds} s)"
        meaning = MEANING if has_head_start else None
        action_button(label, "train at once", train, then="train", type="primary", help=meaning)
        compare = partial(start_five_sizes, current.id)
        action_button("Compare five sizes", "five sizes", compare, then="compare")
        link_to("vocabulary", "See its vocabulary")
    show_failure("train at once")
    show_failure("five sizes")


def show_first_visit() -> None:
    heading("genlab", "A tiny GPT writes by guessing the next word, as ChatGPT does. Try it!")
    if demos := demos_by_size():
        show_demo(demos)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Now train one on your own book", anchor=False, width="stretch")
        meaning = "No file at hand? This model-written story of 15,000 words needs no network."
        action_button(BOOK_FILES.sample_label, "first book", use_story_if_no_book, help=meaning)
    choose_book()
    warm_up(demos)


def show_own_book(upload: Upload) -> None:
    options, current = vocab_options(workspace().choices), None
    header = st.container(horizontal=True, vertical_alignment="center", gap="small")
    with st.container(), reporting():
        current = open_book(upload)
        name = escape_markdown(shorten(current.book.name, LONGEST_NAME))
        header.title(name, anchor=False, width="content")
        different = len(current.split(options).words)
        header.markdown(f"{different:,} different words", width="content")
        header.space("stretch")
    with st.container():
        # A menu would hide a refusal, or the way out of a book that cannot be read.
        is_needed = not current or this_tab().refusals.get(BOOK_FILES.slot)
        key = f"another book {current and current.sha256}"  # a new key closes the menu
        with st.container() if is_needed else header.popover("Use another book", key=key):
            choose_book()
    with st.container(), reporting():
        if current:
            show_warnings(current.book.warnings)
            offer_pieces(current.split(options), options)
            show_preview(current, options)
            show_next_steps(current, options)
    show_reading(upload, current)
    get_worker_ready()


if own := workspace().upload("book"):
    show_own_book(own)
else:
    show_first_visit()
