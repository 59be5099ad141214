import json
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from genlab import GenlabError, UnknownTokenError
from genlab.common import limits
from genlab.vocab import UNK, VocabOptions, split_text
from genlab.vocab.coverage import size_notice, words_notice
from genlab.vocab.saving import shareable, vocabulary_from_json, vocabulary_to_json
from genlab.vocab.split import plain_spelling
from tests.helpers import STORY, book_text, vocabulary_of


@pytest.mark.parametrize(
    ("text", "options", "tokens"),
    [
        ("It's 42,\nreally.", {}, "it ' s 42 , really ."),
        ("It Is", {"keep_case": True}, "It Is"),
        ("well-known--so", {}, "well - known - - so"),
        ("well-known--so", {"hyphens": "drop"}, "well known so"),
        ("well-known--so", {"hyphens": "keep"}, "well-known -- so"),
        ("a\nb\n\n\nc", {"keep_paragraphs": True}, "a b \n c"),
        ("हिन्दी किताब।", {}, "हिन्दी किताब ।"),
        ("私は猫。OK", {}, "私 は 猫 。 ok"),
        ("שָׁלוֹם עולם", {}, "שָׁלוֹם עולם"),
        (unicodedata.normalize("NFD", "Été"), {}, "été"),
        ("snake_case <UNK>", {}, "snake _ case <UNK>"),
    ],
)
def test_splitting(text, options, tokens):
    expected = unicodedata.normalize("NFC", tokens).split(" ")
    assert split_text(text, VocabOptions(**options)).tokens() == expected


def test_an_endless_word_is_cut_into_tokens():
    tokens = split_text("a" * 250, VocabOptions()).tokens()
    assert list(map(len, tokens)) == [limits.TOKEN_CHARACTERS, limits.TOKEN_CHARACTERS, 50]


def test_entries_sort_by_count_then_by_first_appearance_with_unk_last():
    vocabulary = vocabulary_of("The cat saw the dog. Dog!", ties="first")
    assert vocabulary.entries == ["the", "dog", "cat", "saw", ".", "!", UNK]
    assert vocabulary.counts == [2, 2, 1, 1, 1, 1, 0]
    assert vocabulary.encode("the bird saw") == [0, 6, 3]
    assert vocabulary.index_to_token[1] == "dog"


def test_ties_are_alphabetical_also_where_a_size_cuts_them():
    text = "The door code is zebra. The apple"
    assert vocabulary_of(text).entries == ["the", ".", "apple", "code", "door", "is", "zebra", UNK]
    assert vocabulary_of(text, size=4).entries == ["the", ".", "apple", UNK]
    assert vocabulary_of(text, size=4, ties="first").entries == ["the", "door", "code", UNK]


@pytest.mark.parametrize("kind", ["word", "subword", "char"])
def test_a_shareable_vocabulary_has_the_entries_in_the_default_order(kind):
    options = {"kind": kind, "markers": ["<z>", "<a>"]}
    private = vocabulary_of(STORY, ties="first", **options)
    saved, old = shareable(private)
    shared = vocabulary_from_json(saved)
    assert shared.entries == vocabulary_of(STORY, **options).entries != private.entries
    assert [old[index] for index in shared.encode(STORY[:500])] == private.encode(STORY[:500])
    assert shared.counts == private.counts


@pytest.mark.parametrize(
    "options", [{"size": 30}, {"kind": "char"}, {"kind": "subword", "size": 280}]
)
def test_a_shareable_vocabulary_holds_no_word_that_is_not_an_entry(options):
    secret = "Ask Zuleika's aunt, o'Quux (4821), at zq7@xylo.example. Dr. Vrabec: \"Plugh!\" "
    private = vocabulary_of(STORY + secret * 3, **options)
    assert "zuleika" in json.dumps(vocabulary_to_json(private))
    shared = json.dumps(shareable(private)[0]["prose"]).lower()
    for word in ("zuleika", "quux", "4821", "zq7", "xylo", "vrabec", "plugh"):
        assert word not in shared


@pytest.mark.parametrize(
    ("options", "entries"),
    [
        ({"size": 3}, ["c", "b", UNK]),
        ({"size": 1}, [UNK]),
        ({"min_count": 3}, ["c", "b", UNK]),
        ({"order": "alphabetical", "size": 4}, ["a", "b", "c", UNK]),
        ({"no_unk": True}, ["c", "b", "a", "z"]),
        ({"vocab_from": "train"}, ["c", "b", "a", UNK]),
    ],
)
def test_options(options, entries):
    assert vocabulary_of("a a b b b c c c c z", **options).entries == entries


def test_too_large_a_size_is_a_notice():
    assert "only 3 of the 50" in size_notice(vocabulary_of("a b", size=50))
    assert size_notice(vocabulary_of("a b", size=3)) is None


@pytest.mark.parametrize(
    "options",
    [{"size": 0}, {"min_count": 0}, {"kind": "subword", "size": 255}, {"no_unk": True, "size": 9}],
)
def test_impossible_options(options):
    with pytest.raises(GenlabError):
        VocabOptions(**options)


def test_unk_in_a_book_or_a_prompt_is_the_entry():
    vocabulary = vocabulary_of("UNK and <UNK> <UNK> or or", keep_case=True, size=3)
    assert (vocabulary.entries, vocabulary.counts) == (["or", "UNK", UNK], [2, 1, 3])
    assert vocabulary.encode("UNK or <UNK>") == [1, 0, 2]
    assert vocabulary_of("unk", kind="char").tokenize("<UNK>") == [" ", UNK]


@pytest.mark.parametrize("options", [{"no_unk": True}, {"kind": "subword"}])
def test_unk_in_a_book_gives_no_unk_entry_to_a_vocabulary_that_has_none(options):
    vocabulary = vocabulary_of("A <UNK> and a <UNK>. " * 9, **options)
    assert vocabulary.unk is None
    assert vocabulary.decode(vocabulary.encode("a <UNK>.")) == "A <UNK>."


def test_a_text_of_ever_new_words_is_told_that_words_suit_it_badly():
    text = " ".join(f"the w{n}" for n in range(100))
    assert "50% of its held-out" in words_notice(split_text(text, VocabOptions()))
    assert words_notice(split_text(STORY, VocabOptions())) is None


@pytest.mark.parametrize("index", [-1, 3, 1.5, "1"])
def test_an_index_out_of_range(index):
    with pytest.raises(GenlabError, match="from 0 to 2" if type(index) is int else "whole numbers"):
        vocabulary_of("a b").decode([index])


@given(st.text(min_size=1))
def test_any_text_maps_both_ways(text):
    vocabulary = vocabulary_of(text, keep_case=True)
    ids, _ = vocabulary.encode_book(split_text(text, vocabulary.options))
    letters = "".join(plain_spelling(text).split())
    assert "".join(vocabulary.decode(ids).split()) == letters
    assert sum(vocabulary.counts) == len(ids)


@pytest.mark.parametrize("kind", ["word", "subword", "char"])
def test_a_saved_vocabulary_behaves_the_same(kind):
    vocabulary = vocabulary_of(STORY, kind=kind)
    copy = vocabulary_from_json(json.loads(json.dumps(vocabulary_to_json(vocabulary))))
    ids = vocabulary.encode(STORY[:2000])
    assert copy.encode(STORY[:2000]) == ids
    assert copy.decode(ids) == vocabulary.decode(ids)


def test_lius_figures(corpora):
    vocabulary = vocabulary_of(book_text(corpora / "en/anna-karenina.txt"), hyphens="drop")
    assert (sum(vocabulary.counts), len(vocabulary)) == (437_098, 12_779)
    assert vocabulary.entries[:3] == [",", ".", "the"]


def test_raschkas_figures(corpora):
    options = {"keep_case": True, "hyphens": "keep", "order": "alphabetical", "no_unk": True}
    vocabulary = vocabulary_of(book_text(corpora / "en/the-verdict.txt"), **options)
    assert (sum(vocabulary.counts), len(vocabulary)) == (4_690, 1_130)
    assert vocabulary.entries[:3] + vocabulary.entries[49:51] == ["!", '"', "'", "Her", "Hermia"]
    with pytest.raises(KeyError, match="Hello") as caught:
        vocabulary.encode("Hello, do you like tea?")
    assert isinstance(caught.value, UnknownTokenError)
