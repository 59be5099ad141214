from collections import Counter

import pytest

import genlab
from genlab.book.plan import choose_start
from genlab.book.preview import covers, example_prompts, preview
from genlab.common.folders import DEMOS
from genlab.kinds import open_model
from genlab.training.config import TrainOptions
from genlab.vocab import UNK, VocabOptions, build_vocabulary, split_text
from tests.helpers import STORY, book_text, vocabulary_of


def from_base(split, size):
    vocabulary = build_vocabulary(split, VocabOptions(size=size))
    base, _ = choose_start(split, vocabulary, TrainOptions(start="base"))
    return preview(vocabulary, base)


def shares_of_unk(writer, split, samples=6, **options):
    """UNK's share of the book, and of all that the writer writes."""
    entries = set(writer.vocabulary.entries)
    written = writer.generate("It was", 26, samples=samples, seed=0, allow_unk=True, **options)
    counts = Counter(token for sample in written.samples for token in sample.tokens)
    in_book = sum(token not in entries for token in split.tokens()) / len(split)
    return in_book, counts[UNK] / counts.total()


@pytest.fixture(scope="module")
def split():
    return split_text(STORY, VocabOptions())


@pytest.mark.parametrize(
    ("size", "options"),
    [
        (30, {"style": "natural"}),
        (100, {"temperature": 0}),
        (500, {"style": "careful"}),
        (None, {"style": "wild"}),
    ],
)
def test_a_preview_writes_unk_about_as_often_as_the_book_has_it(split, size, options):
    writer = from_base(split, size)
    assert writer.network.config.vocab_size == len(writer.vocabulary)
    in_book, written = shares_of_unk(writer, split, **options)
    assert written == pytest.approx(in_book, rel=1 / 3)


def test_a_preview_of_a_novel_is_fair_at_every_size(corpora):
    split = split_text(book_text(corpora / "en/moby-dick_2701-0.txt"), VocabOptions())
    for size in (30, 500, 5_000):
        in_book, written = shares_of_unk(from_base(split, size), split, style="natural")
        assert written == pytest.approx(in_book, rel=1 / 3)


def test_a_preview_from_a_trained_model_has_its_rows(trained, split):
    model = open_model(trained)
    assert preview(vocabulary_of(STORY), model).network is model.network
    smaller = preview(vocabulary_of(STORY, size=100), model)
    rows, theirs = smaller.network.token_embedding.weight, model.network.token_embedding.weight
    assert rows[:99].equal(theirs[:99])
    in_book, written = shares_of_unk(smaller, split, style="natural")
    assert written == pytest.approx(in_book, rel=1 / 3)


def test_a_model_that_knows_every_word_does_not_make_unk_certain_at_a_smaller_size():
    model = genlab.load(DEMOS / "word-all-head-start")
    smaller = preview(vocabulary_of(STORY, size=300), model)
    chances = smaller.next_token_probabilities(smaller.vocabulary.encode("She was"))
    assert 0.02 < chances[smaller.vocabulary.unk] < 0.6


@pytest.mark.parametrize(
    ("trained", "wanted", "expected"),
    [
        ({}, {"size": 30}, True),
        ({"size": 500}, {"size": 500}, True),
        ({"size": 500}, {}, False),
        ({}, {"keep_case": True}, False),
        ({}, {"keep_lines": True}, False),
        ({}, {"kind": "char"}, False),
        ({"kind": "subword", "size": 400}, {"kind": "subword", "size": 300}, False),
    ],
)
def test_a_model_covers_only_entries_that_it_has_learned(trained, wanted, expected):
    assert covers(vocabulary_of(STORY, **trained), vocabulary_of(STORY, **wanted)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "So then. " + "Then we left. Mrs. Hurst and I sat. " * 3 + "Aunt Ruth said no. " * 2,
            ["Aunt Ruth said", "Then we left"],
        ),
        ("CHAPTER THE FIRST. Nell ran home. THE VERY END. and so on.", ["Nell ran"]),
        ("So. " + "Going Far Down. " * 2 + "Nell went down there.", ["Nell went"]),
        ("Hello", []),
    ],
)
def test_example_prompts_are_how_the_books_sentences_begin(text, expected):
    assert example_prompts(split_text(text, VocabOptions())) == expected
