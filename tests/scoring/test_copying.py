import pytest

from genlab.scoring.copying import CopyFinder, Passage, longest_places
from genlab.vocab import UNK, VocabOptions, split_text

WORDS = [f"w{n}" for n in range(180)]
# The held-out tenth is 20 tokens, of which 10 repeat the training part.
FINDER = CopyFinder(split_text(" ".join([*WORDS, *WORDS[50:60], *"abcdefghij"]), VocabOptions()))


def test_a_passage_is_found_at_its_full_length_and_place():
    assert FINDER.find(["x", *WORDS[20:32], "y", "z", "w1"]) == ([Passage(1, 13, 20)], 12 / 16)


@pytest.mark.parametrize(
    "words",
    [[], WORDS[:7], [*WORDS[:5], UNK, *WORDS[6:12]], [UNK] * 20, list("abcdefghij")],
    ids=["nothing", "seven tokens", "broken by UNK", "only UNK", "held out"],
)
def test_what_is_not_a_copy(words):
    assert FINDER.find(words) == ([], 0)


def test_two_passages_that_touch_stay_two():
    assert FINDER.find(WORDS[:8] + WORDS[172:]) == ([Passage(0, 8, 0), Passage(8, 16, 172)], 1)


def test_the_authors_own_share():
    assert FINDER.held_out_share == 0.5


@pytest.mark.parametrize(("more", "rest"), [(4, []), (9, [Passage(14, 23, 26)])])
def test_matches_that_overlap_are_not_merged(more, rest):
    """The book has "a… b…" in one place and "b… c…" in another, but "a… b… c…" nowhere."""
    a, b, c = WORDS[:9], WORDS[9:14], WORDS[14 : 14 + more]
    book = " ".join([*a, *b, *"stuvwxy", *b, *c, *WORDS[100:]])
    passages, _ = CopyFinder(split_text(book, VocabOptions())).find([*a, *b, *c])
    assert passages == [Passage(0, 14, 0), *rest]


def test_the_list_shows_each_place_once():
    passages, _ = FINDER.find([*WORDS[:10], "x", *WORDS[1:10], "x", *WORDS[30:38]])
    assert [passage.place for passage in passages] == [0, 1, 30]
    assert [passage.place for passage in longest_places(passages, 5)] == [0, 30]
