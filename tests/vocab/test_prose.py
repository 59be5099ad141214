import gzip
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from genlab.corpus import read_book
from genlab.runs.migrate import upgrade_vocabulary
from genlab.vocab import VocabOptions, build_vocabulary, split_text
from genlab.vocab.detokenize import learn_prose
from genlab.vocab.saving import vocabulary_from_json, vocabulary_to_json
from tests.helpers import STORY, book_text, comes_back, options_for, vocabulary_of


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


@pytest.mark.parametrize(
    "sentence",
    [
        "He said, 'I like the rain.' She went home.",
        'He said, "I like the rain." She went (home).',
        "He said, ‘I like the rain.’ She went [home].",
        '"Oh!" said Croft. "Why?" she said.',
        "'The boys' rain!' said Croft. 'I like it.'",
        "The U.S. is home.",
        "She said: «Why?» ¿Why? ¡Oh!",
    ],
)
def test_marks_of_which_the_book_has_no_example_get_sound_spaces(sentence):
    book = (
        "Then he said that I like the rain, and Croft went home. Oh, why is it? The boys said so."
    )
    prose = vocabulary_of(book + " Then she went to the U and the S.").prose
    words = split_text(sentence, VocabOptions()).tokens()
    assert "".join(prose.write(words, VocabOptions())) == sentence


def test_either_apostrophe_gives_the_books_commoner_one():
    vocabulary = vocabulary_of(
        "So I don’t go, and I don’t ask. " * 2 + "It says: WE DON'T SELL. " * 3
    )
    assert vocabulary.encode("I don't ask.") == vocabulary.encode("I don’t ask.")
    assert comes_back(vocabulary, "I don't ask.") == "I don’t ask."


def test_dashes_that_set_off_the_narrator_open_and_close():
    book = "—No voy —dijo Ana—, y basta.\n\n—El pan —dijo Luis— está duro.\n\n—Ya —dijo ella.\n\n"
    vocabulary = vocabulary_of(book * 2)
    for line in ("—El pan —dijo ella— está duro.", "—Ya voy —dijo Luis— y basta."):
        assert comes_back(vocabulary, line) == line


def test_a_word_that_is_always_elided_joins_words_that_never_followed_it():
    verbs = ["arrête", "assied", "avance", "écarte", "éloigne", "endort", "enfuit", "éveille"]
    book = " ".join(f"Il s'{verb} ici." for verb in verbs) + " Il imagine. Il dit: 'Ici.'"
    assert comes_back(vocabulary_of(book), "Il s'imagine ici.") == "Il s'imagine ici."


def test_a_text_does_not_begin_in_the_capitals_that_open_the_books_chapters():
    book = "".join(f"{n}\n\nTHE day came, and the sun rose.\n\nThe sun set.\n\n" for n in "123")
    assert comes_back(vocabulary_of(book, keep_paragraphs=True), "The day came.") == "The day came."


def test_one_unpaired_quote_does_not_turn_the_later_ones_round():
    talk = '"Come in," said Nell. "It is late." He went home.'
    vocabulary = vocabulary_of(f"{talk} " * 20)
    assert comes_back(vocabulary, f'Late," said Nell. {talk}').endswith(f"Nell. {talk}")


@given(st.lists(st.sampled_from([*"Ka:| \t\n'’\"é.-ไ山", "<UNK>", "<end>", "  "]), min_size=1))
def test_characters_with_capitals_and_lines_give_back_the_text_exactly(pieces):
    text = "".join(pieces) + "."
    options = options_for(kind="char", keep_case=True, keep_lines=True, markers=["<end>"])
    book = split_text(text, options)
    vocabulary = vocabulary_from_json(vocabulary_to_json(build_vocabulary(book, options)))
    ids = vocabulary.encode_book(book)[0].tolist()
    assert vocabulary.encode(text) == ids
    assert vocabulary.decode(ids) == text
    assert vocabulary.words(ids) == book.tokens()


def test_an_older_vocabulary_keeps_its_books_habits():
    old = {
        "spacing": [{"?|None": " x ", "-|None": "x", ",|None": "x"}, {",|None|word": "x "}],
        "capitals": [{}, {"mme|. |aa": "aa"}],
        "spellings": {"paris": "Paris"},
        "pairing": {"'|word|word": [0, 0, 90]},
        "quotes": dict.fromkeys("'‘’", (0, 0)),
        "joined": {"a.m": 2},
    }
    words = "mme . va - t - elle , ( à 9 a . m . ) s ' y plaire , à paris ?"
    options = {"kind": "char", "keep_case": False}
    saved = {"entries": sorted(set(words)), "counts": [], "options": options, "prose": old}
    vocabulary = vocabulary_from_json(upgrade_vocabulary(saved))
    assert vocabulary.options.ties == "first"
    assert comes_back(vocabulary, words).replace("S'", "s'") == (
        "Mme. va-t-elle, (à 9 a.m.) s'y plaire, à Paris ?"
    )
    # Its characters had a space before each mark, even with capitals and lines kept.
    saved["options"] |= {"keep_case": True, "keep_lines": True}
    vocabulary = vocabulary_from_json(upgrade_vocabulary(saved))
    assert vocabulary.decode(map(vocabulary.index, "va , elle .")) == "va, elle."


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


@pytest.mark.parametrize("book", ["fr_tour-du-monde_800-8.txt", "de_verwandlung_22367-8.txt"])
def test_spaces_and_capitals_in_french_and_german(corpora, book):
    known, rows = rewritten(split_text(book_text(corpora / "world" / book), VocabOptions()))
    capitals = [r.strip() == o.strip() for t, r, o in rows if t in known and t.isalpha()]
    assert sum((real[0] == " ") == (ours[0] == " ") for _, real, ours in rows) / len(rows) >= 0.999
    assert sum(capitals) / len(capitals) >= 0.975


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
