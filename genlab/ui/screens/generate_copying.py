"""The Generate page's check for copying: passages of the book, or items of the list."""

from collections.abc import Callable
from functools import partial
from itertools import accumulate, pairwise
from typing import NamedTuple

import streamlit as st

from genlab.common.files import stamp
from genlab.common.wording import percent
from genlab.runs.run import TEXT, Run
from genlab.scoring.copying import PASSAGE, CopyFinder, Passage, longest_places
from genlab.ui.cache import copy_finder, items_in, split_of
from genlab.ui.components.models import ask_for_text, find_text
from genlab.ui.components.tokens import Text, View, show_tokens
from genlab.vocab import UNK
from genlab.workspace.saved_runs import SavedRun
from genlab.writing.draft import Cowriter
from genlab.writing.writer import Item, item_places, novelty, read_item

AROUND = 25  # tokens of the book on each side of a copied passage
SHOWN_PASSAGES = 5


class Copies(NamedTuple):
    marks: dict[str, list[int]]  # the positions of the tokens to underline, by style
    show: Callable[[], None]  # draws the details
    summary: str = ""  # stands under the editor


def copies_in(cowriter: Cowriter, model: SavedRun) -> Copies:
    if not find_text(model):
        return Copies({}, partial(ask_for_text, model, "to check for copying"))
    find = find_copied_items if cowriter.vocabulary.options.is_list else find_copies
    return find(model.run, cowriter)


def find_copies(run: Run, cowriter: Cowriter) -> Copies:
    """Find the book's passages among all the words that the model wrote."""
    finder, vocabulary, ids = copy_finder(split_of(run)), cowriter.vocabulary, cowriter.ids
    edges = list(accumulate(map(len, vocabulary.group(ids)), initial=0))
    is_written = [all(cowriter.authors[start:stop]) for start, stop in pairwise(edges)]
    # A typed word is checked as UNK, which matches nothing.
    words = zip(vocabulary.words(ids), is_written, strict=True)
    passages, share = finder.find([word if is_its else UNK for word, is_its in words])
    fraction = round(share * len(is_written)) / max(sum(is_written), 1)
    marks: dict[str, list[int]] = {"copied": [], "copied-next": []}
    for passage in passages:
        positions = range(edges[passage.start], edges[passage.stop])
        # Two passages that touch must not look like one.
        touches = marks["copied"][-1:] == [positions.start - 1]
        marks["copied-next" if touches else "copied"] += positions
    return Copies(marks, partial(show_copies, finder, passages, fraction))


def show_copies(finder: CopyFinder, passages: list[Passage], fraction: float) -> None:
    st.markdown(
        f"A passage counts as copied if {PASSAGE} or more tokens in a row stand in the training "
        "text. Each solid underline above is one such passage; a change of style begins another. "
        "Authors repeat themselves too, so compare the two. This looks only at your book, not "
        "at any that the model read for its head start."
    )
    with st.container(horizontal=True):
        st.metric("Copied, of all that the model wrote", percent(fraction))
        st.metric("In the author's own held-out text", percent(finder.held_out_share))
    book = finder.book
    texts: list[Text] = []
    marked: list[int] = []
    for passage in longest_places(passages, SHOWN_PASSAGES):
        place, length = passage.place, passage.length
        first, offset = max(place - AROUND, 0), sum(len(text.spans) for text in texts)
        title = f"{length} tokens, {place / book.cut:.0%} of the way through the training part"
        texts.append(Text(title, book.written(first, place + length + AROUND), offset))
        marked += range(offset + place - first, offset + place - first + length)
    if texts:
        show_tokens("copied_view", View(texts=texts, marks={"copied": marked}))


def find_copied_items(run: Run, cowriter: Cowriter) -> Copies:
    known, vocabulary, ids = items_in(stamp(run.folder / TEXT)), cowriter.vocabulary, cowriter.ids
    items: list[Item] = []
    copied: list[int] = []
    for place in item_places(vocabulary, ids):
        if any(cowriter.authors[place.start : place.stop + 1]):
            items.append(read_item(vocabulary, ids[place.start : place.stop], known))
            if not items[-1].new:
                copied += place
    summary = f"**{novelty(items)}** Those in the list are underlined."
    return Copies({"copied": copied}, partial(show_copied_items, items), summary)


def show_copied_items(items: list[Item]) -> None:
    st.markdown("An item is new if no line of the list spells it, held-out lines included.")
    new = ", ".join(item.text for item in items if item.new)
    old = ", ".join(item.text for item in items if not item.new)
    texts = [Text("New", [new or "None"]), Text("In the list already", [old or "None"], start=1)]
    show_tokens("copied_view", View(texts=texts))
