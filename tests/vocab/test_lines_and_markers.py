import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from genlab import GenlabError
from genlab.vocab import UNK, build_vocabulary, split_text
from genlab.vocab.saving import vocabulary_from_json, vocabulary_to_json
from tests.helpers import book_text, comes_back, options_for, vocabulary_of

SCENE = """NELL:
The tide is out, the boat is dry,
And Tom has gone to town.

Old Ferryman:
Then wait, good Nell, till by and by
The water settles down.


TOM:
I hear the old ferryman cry.

"""
KINDS = pytest.mark.parametrize("kind", ["word", "subword", "char"])
END = "<|end-of-text|>"


@KINDS
def test_lines_blank_lines_and_capitals_come_back(kind):
    vocabulary = vocabulary_of(SCENE * 9, kind=kind, keep_lines=True)
    assert comes_back(vocabulary, SCENE) == SCENE
    assert vocabulary.encode(SCENE.replace("\n", " \r\n")) == vocabulary.encode(SCENE)
    assert vocabulary.tokenize(SCENE).count("\n") == SCENE.count("\n")


def test_the_characters_of_lines_are_those_of_the_text():
    vocabulary = vocabulary_of("ab c\nba\n", kind="char", keep_lines=True)
    assert vocabulary.tokenize("ab c\nba\n") == list("ab c\nba\n")


@KINDS
@given(st.lists(st.sampled_from(["a", "Be", " ", "\n", ".", END, "é", "🇧🇷", "ไ"]), min_size=1))
def test_a_book_encodes_as_its_words_do_one_by_one(kind, pieces):
    options = options_for(kind=kind, keep_lines=True, markers=[END])
    book = split_text("".join(pieces), options)
    vocabulary = build_vocabulary(book, options)
    ids, cut = vocabulary.encode_book(book)
    assert [vocabulary.entries[index] for index in ids] == vocabulary.spell(book.tokens())
    assert cut == len(vocabulary.spell(book.tokens(0, book.cut)))
    assert vocabulary.words(ids.tolist()) == book.tokens()
    assert sum(vocabulary.counts) == len(ids)


@KINDS
def test_markers_are_whole_entries_at_the_end(kind):
    text = f"Go home.{END}Stay here. * * * Come back.{END}" * 5
    vocabulary = vocabulary_of(text, kind=kind, hyphens="drop", markers=[END, "* * *", "<Pad>"])
    last = [END, "* * *", "<Pad>"] if kind == "subword" else [END, "* * *", "<Pad>", UNK]
    assert vocabulary.entries[-len(last) :] == last
    assert vocabulary.counts[vocabulary.index(END)] == 10
    copy = vocabulary_from_json(json.loads(json.dumps(vocabulary_to_json(vocabulary))))
    assert copy.encode(END) == [vocabulary.index(END)]
    assert comes_back(copy, f"go home.{END}stay here. * * * come") == text[:44].rstrip()


def test_markers_count_toward_the_size_and_outlast_any_cut():
    vocabulary = vocabulary_of("a a b c END", size=3, min_count=2, markers=["END"])
    assert (vocabulary.entries, vocabulary.counts) == (["a", "END", UNK], [2, 1, 2])
    assert vocabulary.split("FRIEND END End") == ["friend", "END", "end"]
    assert len(vocabulary_of(SCENE * 9, kind="subword", size=270, markers=[END])) == 270


@pytest.mark.parametrize(
    "options",
    [
        {"markers": [" "]},
        {"markers": [UNK]},
        {"markers": ["END"], "kind": "char"},
        {"markers": [END], "size": 1},
    ],
)
def test_impossible_markers(options):
    with pytest.raises(GenlabError, match="marker"):
        options_for(**options)


def test_raschkas_figures_with_a_marker(corpora):
    options = {"keep_case": True, "hyphens": "keep", "order": "alphabetical"}
    text = book_text(corpora / "en/the-verdict.txt")
    vocabulary = vocabulary_of(text, **options, markers=["<|endoftext|>"])
    ids = vocabulary.encode(
        "Hello, do you like tea? <|endoftext|> In the sunlit terraces of the palace."
    )
    assert len(vocabulary) == 1_132
    assert ids == [1131, 5, 355, 1126, 628, 975, 10, 1130, 55, 988, 956, 984, 722, 988, 1131, 7]
    assert "tea? <|endoftext|> In" in vocabulary.decode(ids)
