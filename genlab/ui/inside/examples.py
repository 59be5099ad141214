"""Step 1: a text is cut into inputs, and targets that are shifted by one."""

import streamlit as st

from genlab.hosting.choices import Choice
from genlab.novel.passages import indexes_of, passage
from genlab.novel.planning import training_tokens
from genlab.novel.walkthrough import example_at, example_starts
from genlab.ui.binding import bind, saved
from genlab.ui.inside.pictures import show_template
from genlab.ui.inside.sentence import Sentence
from genlab.ui.loading import split_of
from genlab.ui.widgets.token_view import entries_of
from genlab.wording import count

CONTEXT = Choice("inside.context", int, 4)
STRIDE = Choice("inside.stride", int, 4)
OF_BOOK = Choice("inside.examples_of_book", bool, True)
MOST, COLUMNS, SHOWN = 8, 17, 4


def show(sentence: Sentence) -> None:
    st.markdown(
        "The model learns from examples that are cut out of the book. Each example's targets are "
        "its inputs shifted by one, so every token is asked for the token that follows it."
    )
    run, vocabulary = sentence.model.run, sentence.writer.vocabulary
    with st.container(horizontal=True, gap="large", vertical_alignment="center"):
        context = st.slider("Context: tokens in an example", 1, MOST, **bind(CONTEXT))
        stride = st.slider("Stride: how far to the next one", 1, MOST, **bind(STRIDE))
        if run.has_text():
            st.toggle("Cut the book, not my sentence", **bind(OF_BOOK))

    ids, source, tokens = sentence.ids, "Your sentence", len(sentence.ids)
    marked = [sentence.position]
    if run.has_text() and saved(OF_BOOK):
        book = split_of(run)
        ids = indexes_of(book, passage(book, 1, COLUMNS), vocabulary)
        source, tokens = "The book's training part", training_tokens(book, vocabulary)
        marked = [i for i, index in enumerate(ids) if index == sentence.ids[sentence.position]]
    ids = ids[:COLUMNS]
    starts = example_starts(len(ids), context, stride)[:SHOWN]
    show_template(
        "examples.html",
        tokens=entries_of(vocabulary, ids),
        ids=ids,
        marked=marked,
        examples=[example_at(start, context) for start in starts],
    )
    real = sentence.writer.network.config.context
    caption = (
        f"{source} gives {count(len(example_starts(tokens, context, stride)), 'example')}. "
        f"This model was trained with a context and a stride of {real}."
    )
    if not run.has_text():
        caption += " It came without its book, so your sentence is cut instead."
    st.caption(caption)
