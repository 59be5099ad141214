import gzip
import re

import pytest

from genlab.corpus import read_book
from genlab.vocab import VocabOptions, split_text
from genlab.vocab.detokenize import learn_prose
from tests.helpers import STORY, book_text, comes_back, vocabulary_of


@pytest.mark.parametrize(
    "sentence",
    [
        "“Are you sure?” said Nell. “It was eight on Sunday.”",
        'He said, "It\'s a well-known fact." Then Anna left.',
        "Quoi ? L’homme dit : « Viens ici ! »",
        "Der Hund sah die Katze. „Warum?“, fragte er.",
        "¿Dónde está? ¡Aquí, dijo Sancho!",
        "Он сказал: «Да». Потом Печорин ушёл.",
        "私は猫だ。「そうか」と彼は言った。",
        "वह घर गया। फिर, वह सो गया।",
    ],
)
def test_each_languages_habits_are_learned_from_the_text(sentence):
    assert comes_back(vocabulary_of("\n\n".join([sentence] * 20)), sentence) == sentence


def test_straight_quotes_find_curly_entries_and_the_reverse():
    curly, straight = "“I don’t know,” she said.", '"I don\'t know," she said.'
    vocabulary = vocabulary_of(f"{curly} " * 20)
    assert vocabulary.encode(straight) == vocabulary.encode(curly)
    assert vocabulary.unk not in vocabulary.encode(straight)
    assert '"' not in vocabulary.entries
    vocabulary = vocabulary_of(f"{straight} " * 20)
    assert comes_back(vocabulary, curly) == straight


def test_unk_stands_as_a_word():
    assert comes_back(vocabulary_of(STORY), "Zorp, said the blick.") == "<UNK>, said the <UNK>."


def test_the_verdict_comes_back_character_for_character(corpora):
    text = book_text(corpora / "en/the-verdict.txt")
    vocabulary = vocabulary_of(text, keep_case=True, hyphens="keep", no_unk=True)
    sentence = re.search(r'"[^"]+" [^"]+ said with pardonable pride\.', text)[0]
    for phrase in (sentence, sentence[1:], re.search(r"\w+ \w+--\w+ \w+", text)[0]):
        assert comes_back(vocabulary, phrase) == phrase


def rewritten(book):
    """The training words; and each held-out token, as written and as their rules write it."""
    prose = learn_prose(book.forms, book.form_stream[: book.cut], book.options, book.casing)
    tokens = book.tokens(book.cut)
    rows = zip(tokens, book.written(book.cut), prose.write(tokens, book.options), strict=True)
    return set(book.tokens(0, book.cut)), list(rows)


def test_line_breaks_and_capitals_on_held_out_shakespeare(corpora):
    text = (corpora / "forms/tiny-shakespeare.txt").read_text("utf-8")
    known, rows = rewritten(split_text(text, VocabOptions(keep_lines=True)))
    assert [real == "\n" for _, real, _ in rows] == [ours == "\n" for _, _, ours in rows]
    words = [(real.strip(), ours.strip()) for t, real, ours in rows if t in known and t.isalpha()]
    capitalised = [real == ours for real, ours in words if not real.islower()]
    assert sum(real == ours for real, ours in words) / len(words) >= 0.97
    assert sum(capitalised) / len(capitalised) >= 0.9


def test_spaces_and_capitals_on_the_held_out_tenths(corpora):
    spaces, capitals = [], []
    for path in sorted((corpora / "en").glob("*.txt")):
        known, rows = rewritten(split_text(book_text(path), VocabOptions()))
        own = [(real[0] == " ") == (ours[0] == " ") for _, real, ours in rows]
        assert sum(own) / len(own) >= 0.99 or len(own) < 1_000, path.name
        spaces += own
        capitals += [r.strip() == o.strip() for t, r, o in rows if t in known and t.isalpha()]
    assert sum(spaces) / len(spaces) >= 0.99
    assert sum(capitals) / len(capitals) >= 0.985


def test_single_quotes_keep_their_spaces():
    text = (
        "'We can't,' said Bo. 'That's the bakers' van. Ask 'em why they call it 'the bus' here.' "
        "'I'll ask,' said Al. 'It's two days' walk, and yo' know it.'"
    )
    vocabulary = vocabulary_of(text)
    assert comes_back(vocabulary, text).lower() == text.lower()
    assert comes_back(vocabulary, "Ask the days' van").lower() == "ask the days' van"


@pytest.mark.parametrize("book", ["730_oliver_twist", "4276_north_and_south"])
def test_single_quotes_seldom_glue_words_together(corpora, book):
    data = gzip.decompress((corpora / "reading-list" / f"{book}.txt.gz").read_bytes())
    text = read_book([(book, data)]).text
    vocabulary = vocabulary_of(text)
    paragraphs = [" ".join(each.split()) for each in text.split("\n\n") if "'" in each]
    glued = [
        any(
            pair not in paragraph.lower()
            for pair in re.findall(r"\w+'\w+", comes_back(vocabulary, paragraph).lower())
        )
        for paragraph in paragraphs
    ]
    assert sum(glued) / len(glued) < 0.01


def test_korean_keeps_its_spaces_beside_han_characters():
    text = "그는 新聞 한 부와 牛乳 두 병을 샀다. 學校에 가서, 先生님과 大韓 民國을 배웠다."
    vocabulary = vocabulary_of(text)
    for phrase in (text, "牛乳에 新聞 두 부와 學校"):
        assert comes_back(vocabulary, phrase) == phrase
