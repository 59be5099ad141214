from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from genlab.vocab import VocabOptions, split_text
from tests.helpers import STORY, book_text, vocabulary_of


@cache
def subwords():
    return vocabulary_of(STORY, kind="subword", size=500, keep_case=True)


def test_subwords_have_the_chosen_size_and_are_the_same_every_time():
    assert len(subwords()) == len(set(subwords().entries)) == 500
    again = vocabulary_of(STORY, kind="subword", size=500, keep_case=True)
    assert again.entries == subwords().entries


def test_a_common_word_is_one_piece_and_a_new_one_is_several():
    assert subwords().tokenize("the") == [" the"]
    assert len(subwords().tokenize("French")) > 1


@given(st.text())
def test_any_text_encodes_with_no_unk(text):
    vocabulary = subwords()
    assert vocabulary.unk is None
    assert vocabulary.words(vocabulary.encode(text)) == vocabulary.split(text)


@given(st.lists(st.integers(0, 499)))
def test_any_indexes_decode_to_one_span_each(ids):
    assert len(subwords().render(ids)) == len(ids)


def test_characters_mark_where_each_word_begins():
    vocabulary = vocabulary_of("It is, it is.", kind="char")
    assert vocabulary.tokenize("It, x") == [" ", "i", "t", " ", ",", " ", "x"]
    assert vocabulary.decode(vocabulary.encode("it is, x")) == "It is, <UNK>"


@pytest.mark.parametrize("kind", ["word", "subword", "char"])
def test_every_kind_holds_out_the_same_words(kind):
    book, vocabulary = split_text(STORY, VocabOptions()), vocabulary_of(STORY, kind=kind)
    ids, cut = vocabulary.encode_book(book)
    assert vocabulary.words(ids[cut:].tolist()) == book.tokens(book.cut)


def test_tea_comes_back_through_the_verdicts_subwords(corpora):
    vocabulary = vocabulary_of(book_text(corpora / "en/the-verdict.txt"), kind="subword")
    text = "Hello, do you like tea?"
    assert vocabulary.decode(vocabulary.encode(text)) == text
