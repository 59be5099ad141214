"""Emoji, other scripts, typesetting and numbers."""

import pytest

from genlab.vocab import VocabOptions, split_text
from tests.helpers import comes_back, vocabulary_of

EMOJI = ["👩🏿‍🚀", "👨‍👩‍👧‍👦", "🇧🇷", "🇮🇳", "☺️", "✌🏻", "🏳️‍🌈", "3️⃣", "🏴󠁧󠁢󠁷󠁬󠁳󠁿"]
TURKISH = "Ilık su içtik. İnek ılık süt verdi. Bu inek iri. Sonra İstanbul'a gittik. " * 5
KINDS = pytest.mark.parametrize("kind", ["word", "subword", "char"])


def tokens(text, **options):
    return split_text(text, VocabOptions(**options)).tokens()


def test_an_emoji_or_a_flag_is_one_token():
    assert tokens("".join(EMOJI)) == tokens(" ".join(EMOJI)) == EMOJI
    assert comes_back(vocabulary_of(" so ".join(EMOJI)), "🇧🇷 ✌🏻") == "🇧🇷 ✌🏻"


@KINDS
@pytest.mark.parametrize("text", ["น้ำเย็นมาก เราไปทะเล", "ราคา 20 บาท OK ครับ", "ສະບາຍດີ ຂອບໃຈ"])
def test_thai_and_lao_keep_their_spaces(text, kind):
    assert comes_back(vocabulary_of(f"{text}\n" * 9, kind=kind), text) == text


def test_chinese_lines_are_still_joined_without_a_space():
    assert tokens("山水\n人家") == ["山", "水", "人", "家"]


@KINDS
def test_turkish_pairs_its_dotted_and_dotless_letters(kind):
    vocabulary = vocabulary_of(TURKISH, kind=kind)
    assert vocabulary.split("ILIK İRİ") == ["ılık", "iri"]
    assert comes_back(vocabulary, "su iri. iri inek. ılık istanbul") == (
        "Su iri. İri inek. Ilık İstanbul"
    )


def test_a_turkish_name_in_english_changes_no_other_word():
    text = "I think it is in İzmir, I said, and I like Izmir in winter."
    assert {"i", "izmir"} <= set(tokens(text))
    assert tokens(text).count("izmir") == 2


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("oﬃce ﬂag", "office flag"),
        ("a har-\nbour, the harbour", "a harbour , the harbour"),
        ("a har-  \r\n  bour", "a harbour"),
        ("HAR-\nBOUR", "harbour"),
        ("sea-\nwall, sea-wall", "sea - wall , sea - wall"),
        ("sea-\nwall, sea-wall, tide-\nmark", "sea - wall , sea - wall , tide - mark"),
        ("Anglo-\nIrish", "anglo - irish"),
        ("up-\nand down, up and away", "up - and down , up and away"),
        ("wait--\nno, page 3-\n4, end-\n\nnext", "wait - - no , page 3 - 4 , end - next"),
    ],
)
def test_ligatures_and_broken_words_match_their_plain_spelling(text, expected):
    assert " ".join(tokens(text)) == expected


@KINDS
@pytest.mark.parametrize(
    "sentence",
    [
        "We sail at 6:45, for 12.75 or 1,200.",
        "Write to nell@ferry.example or see tides.org today.",
        "It was 1802. Then 3, 4 and 5 came at 9 a.m.",
    ],
)
def test_numbers_and_addresses_decode_as_typed(sentence, kind):
    text = "He said: go. She said: stay, please. They went. " * 5 + sentence
    assert comes_back(vocabulary_of(text, kind=kind), sentence) == sentence


def test_a_time_that_the_book_never_has_decodes_as_typed():
    vocabulary = vocabulary_of("He said: 7 or 15. She said: no. " * 5)
    assert comes_back(vocabulary, "She said 7:15 or 15.7") == "She said 7:15 or 15.7"
