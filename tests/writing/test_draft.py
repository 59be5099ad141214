"""A person and a model writing one text."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import genlab
from genlab import GenlabError
from genlab.common.folders import DEMOS
from genlab.writing.draft import MOST_CHARACTERS, Cowriter, Draft, Passage, encode_typed
from genlab.writing.options import WritingOptions
from tests.helpers import STORY, vocabulary_of

NATURAL = WritingOptions(
    tokens=12,
    temperature=0.8,
    top_k=0,
    top_p=0.95,
    repetition_penalty=1.3,
    seed=1,
    allow_unk=False,
    finish=True,
    stop_at_marker=False,
)
WILD = replace(NATURAL, temperature=1.5, seed=2)
VOCABULARIES = [
    vocabulary_of(STORY[:5_000], **options)
    for options in (
        {},
        {"keep_paragraphs": True, "hyphens": "drop"},
        {"kind": "char", "keep_lines": True},
        {"kind": "char", "keep_paragraphs": True, "size": 10},
        {"kind": "subword", "size": 400, "keep_paragraphs": True},
    )
]
PIECES = [
    " ",
    "  ",
    "\n",
    "\n\n",
    "The",
    "boat",
    "Zorp",
    "ﬁne",
    "e\u0301",
    '"',
    "'",
    "-",
    ".",
    "<UNK>",
]


@pytest.fixture(scope="module")
def austen():
    return genlab.load(DEMOS / "word-all")


def typed(text):
    return Draft().retyped(text)


def written(model, draft, settings=NATURAL, **options):
    return Cowriter(model, draft).write(settings, **options)[0].draft


@given(st.sampled_from(VOCABULARIES), st.lists(st.sampled_from([*PIECES, "猫", "ไก่ ไข่", "🙂"])))
def test_the_spans_of_a_typed_text_spell_it_exactly(vocabulary, pieces):
    text = "".join(pieces)
    ids, spans = encode_typed(vocabulary, text)
    assert len(ids) == len(spans)
    assert "".join(spans) == (text if ids else "")


def test_each_token_keeps_its_own_letters():
    words, paragraphs, letters, *_ = VOCABULARIES
    assert encode_typed(words, 'The  Zorp, "no" ')[1] == ["The", "  Zorp", ",", ' "', "no", '" ']
    assert encode_typed(words, "ﬁne cafe\u0301 ﬂy")[1] == ["ﬁne", " cafe\u0301", " ﬂy"]
    assert encode_typed(letters, "A\nBe c")[1] == ["A", "\n", "B", "e", " ", "c"]
    ids, _ = encode_typed(paragraphs, "The\nboat\n")
    assert [paragraphs.entries[index] for index in ids] == ["the", "\n", "boat", "\n"]


def test_typed_words_stay_as_typed_while_the_model_reads_unk(austen):
    draft = written(austen, typed("It was RAINING at  Longbourn"))
    cowriter = Cowriter(austen, draft)
    assert draft.passages[0] == Passage("It was RAINING at  Longbourn")
    assert cowriter.prompt_ids == austen.vocabulary.encode("It was raining at Longbourn")
    assert (cowriter.spans[2], cowriter.ids[2]) == (" RAINING", austen.vocabulary.unk)
    alone = austen.generate("It was raining at Longbourn", 12, seed=1, style="natural")
    assert cowriter.ids[cowriter.first_predicted :] == alone.ids


def test_writing_token_by_token_gives_the_same_text(austen):
    draft = Draft()
    for _ in range(3):
        draft = written(austen, draft, one_token=True)
    assert len(draft.predicted) == 3
    whole = written(austen, Draft())
    assert [token.id for token in draft.predicted] == [token.id for token in whole.predicted[:3]]


def test_a_style_applies_only_to_what_comes_next(austen):
    first = written(austen, typed("Jane"))
    second = written(austen, first, WILD)
    assert second.text.startswith(first.text)
    assert [p.settings and p.settings.temperature for p in second.passages] == [None, 0.8, 1.5]
    cowriter = Cowriter(austen, second)
    for position, settings in enumerate(cowriter.authors[1:], 1):
        candidates = cowriter.explain(position, settings)
        [drawn] = [each for each in candidates if each.id == cowriter.ids[position]]
        assert drawn.before == pytest.approx(second.predicted[position - 1].probability, rel=1e-3)
        assert drawn.after > 0


def test_an_edit_takes_over_only_the_words_that_it_touches(austen):
    draft = Draft(passages=[Passage("Jane"), Passage(" was very glad.", NATURAL)])
    cowriter = Cowriter(austen, draft.retyped("Jane was not very glad."))
    assert [bool(each) for each in cowriter.authors] == [False, True, False, True, True, True]
    cowriter = Cowriter(austen, draft.retyped("Jane was very gladly."))
    assert [bool(each) for each in cowriter.authors] == [False, True, True, False, True]


def test_an_edit_or_another_model_encodes_the_whole_text_afresh(austen):
    draft, small = written(austen, typed("Jane")), genlab.load(DEMOS / "word-30")
    for model, version in ((austen, draft.retyped(f"Dear {draft.text}")), (small, draft)):
        cowriter = Cowriter(model, version)
        assert cowriter.ids == cowriter.prompt_ids == model.vocabulary.encode(version.text)
        assert written(model, version).text.startswith(version.text)


def test_each_new_token_comes_with_the_guesses_that_it_was_drawn_from(austen):
    ways = Cowriter(austen, typed("Jane ")).write(NATURAL, 3)
    assert len({way.draft.text for way in ways}) == 3
    for draft, guesses in ways:
        assert not draft.text.startswith("Jane  ")
        for token, its_guesses in zip(draft.predicted, guesses, strict=True):
            assert 0 < dict(its_guesses)[token.id] <= sum(dict(its_guesses).values()) < 1.001


def test_a_picked_token_rewrites_the_models_words_and_keeps_the_persons(austen):
    draft, sister = written(austen, typed("Jane")), (austen.vocabulary.index("sister"), 0.1)
    cowriter = Cowriter(austen, draft)
    picked = Cowriter(austen, cowriter.rewrite_from(3, sister, NATURAL).draft)
    assert picked.ids[:4] == [*cowriter.ids[:3], sister[0]]
    assert len(picked.draft.predicted) == len(picked.ids) - 1 > 3

    ended = draft.retyped(f"{draft.text} THE END.", after_caret=0)
    rewritten = Cowriter(austen, ended).rewrite_from(3, sister, NATURAL).draft
    assert rewritten.text.startswith("".join(picked.spans[:4]))
    assert rewritten.passages[-1] == Passage(" THE END.")


def test_an_early_pick_writes_as_much_as_stood_after_it(austen):
    draft = written(austen, typed("Jane"), replace(NATURAL, tokens=80))
    sister = austen.vocabulary.index("sister"), 0.1
    rewritten = Cowriter(austen, draft).rewrite_from(2, sister, NATURAL).draft
    assert len(rewritten.predicted) >= len(draft.predicted) >= 80


@given(st.text("ab ", max_size=8), st.text("ab ", max_size=4), st.data())
def test_the_caret_tells_which_of_equal_letters_were_typed(text, keys, data):
    caret = data.draw(st.integers(0, len(text)))
    draft = Draft(passages=[Passage(text, NATURAL)])
    retyped = draft.retyped(text[:caret] + keys + text[caret:], len(text) - caret)
    expected = [Passage(text[:caret], NATURAL), Passage(keys), Passage(text[caret:], NATURAL)]
    assert retyped.passages == Draft(passages=expected).between(0, len(text + keys))


def test_a_long_text_is_kept_whole_and_its_end_is_read(austen):
    text = "Jane was glad. " * 2_000
    cowriter = Cowriter(austen, written(austen, typed(text)))
    assert cowriter.draft.text.startswith(text)
    assert 0 < cowriter.first_predicted - cowriter.first_seen <= austen.network.config.context
    with pytest.raises(GenlabError, match="50,000 characters"):
        typed("a" * (MOST_CHARACTERS + 1))
