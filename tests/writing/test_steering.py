"""Text fit to read: whole sentences, paired marks, no loops, and rules that can be seen."""

import re

import pytest

import genlab
from genlab import GenlabError
from genlab.common.folders import DEMOS
from genlab.model.sampling import Sampling
from genlab.model.trace import look_inside
from genlab.ui.components.tokens import typeset
from genlab.writing.options import STYLES
from genlab.writing.sentences import Sentences
from genlab.writing.steering import Request, Steering, Stopping, should_stop
from tests.bench.reading import is_whole, loops
from tests.exported import SPEECH
from tests.helpers import STORY, vocabulary_of

TALK = "“Come in,” she said (at last). “It is _very_ late. Don’t wait.” He went home. " * 20


@pytest.fixture(scope="module")
def austen():
    return genlab.load(DEMOS / "word-all")


def steering(vocabulary, *, tokens=99, penalty=1.0):
    stopping = Stopping(tokens=tokens, finish=True)
    request = Request(
        prompt="", prompt_ids=[], stopping=stopping, sampling=Sampling(), repetition_penalty=penalty
    )
    return Steering(vocabulary, request)


def allowed(vocabulary, text, **settings):
    rules = steering(vocabulary, **settings).rules(vocabulary.encode(text))
    banned = {index for rule in rules if not rule.factor for index in rule.ids}
    return {entry for index, entry in enumerate(vocabulary.entries) if index not in banned}


def test_natural_samples_are_whole_balanced_and_do_not_loop(austen):
    samples = austen.generate(tokens=60, style="natural", samples=20, seed=1).samples
    assert sum(is_whole(sample.text) for sample in samples) >= 19
    assert not any(loops(sample.tokens) for sample in samples)
    assert all(austen.vocabulary.decode(sample.ids) == sample.text for sample in samples)
    assert len({sample.text for sample in samples}) == 20


@pytest.mark.parametrize("kind", ["word", "subword", "char"])
@pytest.mark.parametrize("quotes", ["“”", "‘’"])
def test_even_a_poor_model_closes_what_it_opens(kind, quotes):
    text = TALK.translate(str.maketrans("“”", quotes))
    model = genlab.train(text=text, kind=kind, preset="tiny", steps=25, progress=False)
    for sample in model.generate(tokens=15, style="natural", samples=6, seed=0).samples:
        words = list(filter(None, model.vocabulary.words(sample.ids)))
        assert Sentences(model.vocabulary).awaited(words) == [], sample.text
        assert not sample.text.startswith((quotes[1], ")", "."))


def test_the_penalty_ends_a_greedy_loop(austen):
    assert loops(austen.generate("It was", 200, temperature=0).tokens)
    assert not loops(austen.generate("It was", 200, temperature=0, repetition_penalty=1.3).tokens)
    with pytest.raises(GenlabError, match="penalty"):
        austen.generate(repetition_penalty=0.5)


def test_a_style_is_its_settings_and_a_given_one_wins(austen):
    settings = STYLES["wild"]._asdict() | {"temperature": 0.3}
    styled = austen.generate("She", 30, style="wild", temperature=0.3, seed=2)
    assert styled.ids == austen.generate("She", 30, finish=True, seed=2, **settings).ids


def test_what_may_follow():
    vocabulary = vocabulary_of(TALK)
    marks = set("“”()_’.,")
    assert allowed(vocabulary, "") & marks == {"“"}
    assert allowed(vocabulary, "It is _") & marks == set()
    assert allowed(vocabulary, "He went") & marks == marks - set("”)’")
    assert allowed(vocabulary, "“Come in,") & marks == marks - set("“)’")
    assert allowed(vocabulary, "“Come (at") & marks == marks - set("“”(’")
    assert allowed(vocabulary, "“Come in.", tokens=2) == {"”"}
    assert allowed(vocabulary, "It is _very late.") == {"_"}


def test_a_spanish_question_begins_with_a_word_and_ends_with_its_own_mark():
    vocabulary = vocabulary_of("—¿Qué dices? —dijo D. Luis—. ¡Nada, hija! Ven aquí.\n\n" * 20)
    marks = set("¿?¡!—.,")
    assert allowed(vocabulary, "") & marks == set("¿¡—")
    assert allowed(vocabulary, "¡") & marks == set()
    assert allowed(vocabulary, "¿Qué dices") & marks == set("?¡—,")
    assert allowed(vocabulary, "¿Qué dijo D") & marks == set("?¡—,.")
    assert allowed(vocabulary, "¡Nada") & marks == set("!¿—,")
    assert allowed(vocabulary, "Ven aquí") & marks == set("¿¡—.,")


@pytest.mark.parametrize(("text", "misplaced"), SPEECH.values(), ids=SPEECH)
def test_each_language_can_write_its_own_speech_and_no_misplaced_mark(text, misplaced):
    vocabulary = vocabulary_of(f"{text}\n\n" * 20)
    for prompt, marks in misplaced.items():
        assert set(marks) <= set(vocabulary.entries) - allowed(vocabulary, prompt), prompt
    ids = vocabulary.encode(text)
    for place, index in enumerate(ids):
        rules = steering(vocabulary).rules(ids[:place])
        assert not [rule.reason for rule in rules if not rule.factor and index in rule.ids]
    assert ends(vocabulary, text)


def ends(vocabulary, text):
    ids = vocabulary.encode(text)
    return should_stop(Stopping(tokens=1, finish=True), vocabulary, ids, len(ids))


@pytest.mark.parametrize("kind", ["word", "subword", "char"])
@pytest.mark.parametrize(
    ("opener", "closer"), [("« ", " »"), "«»", "»«", "„“", "„”", "‚‘", "“”", '""', "''"]
)
def test_a_text_ends_only_when_its_quotation_has_closed(kind, opener, closer):
    whole = f"Er rief laut: {opener}Komm doch her.{closer}"
    vocabulary = vocabulary_of(f"{whole} Dann ging sie. {opener}Nein.{closer} " * 20, kind=kind)
    assert ends(vocabulary, whole)
    assert not ends(vocabulary, whole.removesuffix(closer))
    assert not ends(vocabulary, f"{whole} Dann ging sie. {opener}".rstrip())
    if kind == "word":
        assert allowed(vocabulary, whole.removesuffix(closer), tokens=2) == {closer.strip()}


def test_an_ordinal_or_an_initial_ends_no_sentence():
    vocabulary = vocabulary_of("Er kam am 3. Mai, z. B. mit dem Wagen. " * 9)
    assert ends(vocabulary, "Er kam mit dem Wagen.")
    assert not ends(vocabulary, "Er kam am 3.")
    assert not ends(vocabulary, "Er kam, z.")


def test_the_penalty_grows_with_the_passage_that_would_be_repeated():
    vocabulary = vocabulary_of("a b c d e x")
    rules = steering(vocabulary, penalty=2).rules(vocabulary.encode("a b c d x c e a b c"))
    factors = {vocabulary.entries[i]: rule.factor for rule in rules for i in rule.ids}
    assert factors == {"d": 1 / 8, "e": 1 / 2}


def test_every_rule_shows_among_the_candidates(austen):
    ids = austen.vocabulary.encode("“I am sure that I am")
    rules = steering(austen.vocabulary, penalty=1.3).rules(ids)
    candidates = look_inside(austen.network, ids, 0, Sampling(), rules)
    assert {reason for each in candidates for reason in each.reasons} == {r.reason for r in rules}
    assert all(each.after == 0 for each in candidates if "“ is still open" in each.reasons)


@pytest.mark.parametrize(("quotes", "closer"), [("‘’", "’"), ('""', None)])
def test_with_no_prompt_a_model_does_not_begin_by_closing_a_quote(quotes, closer):
    text = STORY.replace("“", '"').replace("”", '"')
    text = "".join(part + quotes[n % 2] for n, part in enumerate(text.split('"')))
    model = genlab.train(text=text, preset="tiny", steps=150, progress=False)
    starts = [sample.text for sample in model.generate(tokens=3, samples=20, seed=0).samples]
    assert sum(start.startswith((closer or '" ', '"said')) for start in starts) <= 2


def test_italics_and_new_speakers_are_marked():
    spans = ["“", "It", " _", "is", " so", "_", ".", "”", " “", "No", "_", "pe", "”"]
    assert typeset(spans, 10) == {"italic": [13, 14], "italic-mark": [12, 15], "new-speaker": [18]}


@pytest.mark.parametrize("apostrophe", ["’", "'"])
@pytest.mark.parametrize("keep_case", [False, True])
def test_an_apostrophe_joins_only_what_the_book_joins(apostrophe, keep_case):
    text = "I’ve said we didn’t see the boys’ boat, nor the boys. We did. " * 20
    text = (text + "I saw o’clock. I saw o’er. I saw o’mine. We’ll.").replace("’", apostrophe)
    vocabulary = vocabulary_of(text, min_count=2, keep_case=keep_case)
    assert allowed(vocabulary, f"I{apostrophe}") == {"ve"}
    assert allowed(vocabulary, "we didn") == {apostrophe}
    assert {"boat", "said"} <= allowed(vocabulary, f"the boys{apostrophe}")
    assert apostrophe in allowed(vocabulary, "I")
    assert not {apostrophe, "t", "ve", "o"} & allowed(vocabulary, "We")  # "ll" was cut


def test_a_head_start_breaks_no_contraction_in_any_style():
    model = genlab.train(text=STORY, start="base", steps=20, progress=False)
    broken = re.compile(r"\w+[^\Ws]’ ?\w+")
    for style in STYLES:
        samples = model.generate("I", 20, style=style, samples=32, seed=0).samples
        written = {word for each in samples for word in broken.findall(each.full_text.lower())}
        assert written <= set(broken.findall(STORY.lower()))
