from pathlib import Path

import pytest

import genlab
from genlab.common.folders import DEMOS
from genlab.runs.outcome import accuracy_sentence, outcome_of, training_gain
from genlab.runs.run import Run
from genlab.runs.weights import record_of
from tests.helpers import STORY, STORY_FILE


@pytest.mark.parametrize(
    ("accuracy", "baseline", "words"),
    [
        (0.26, 0.17, "1 time in 4; counting manages 1 in 6."),
        (0.216, 0.197, "22 times in 100; counting manages 20 in 100."),
        (0.62, 0.31, "62 times in 100; counting manages 31 in 100."),
        (0.62, 0.41, "6 times in 10; counting manages 4 in 10."),
        (1.0, 0.0, "100 times in 100; counting manages 0 in 100."),
    ],
)
def test_accuracy_in_plain_words(accuracy, baseline, words):
    assert accuracy_sentence("word", accuracy, baseline).endswith(f"next word right {words}")


@pytest.mark.parametrize(
    ("options", "grade", "advice"),
    [
        ({"size": 1}, "nothing", "larger vocabulary"),
        ({"learning_rate": 1e-9}, "nothing", "learning rate was so low"),
        ({"steps": 25}, "fair", "Train it some more"),
        ({"start": "base", "steps": 1, "learning_rate": 2e-4}, "fair", "head start earned this"),
        ({"start": "base", "steps": 12}, "good", ""),
    ],
)
def test_a_weak_run_gets_a_reason_and_a_next_step(options, grade, advice):
    record = record_of(genlab.train(text=STORY[:30_000], progress=False, **{"steps": 2} | options))
    outcome = outcome_of(record.info, record.checkpoint, record.progress, "word")
    assert outcome.grade == grade
    assert advice in outcome.advice


def test_a_head_start_is_scored_before_training_on_the_same_tokens():
    model = genlab.train(STORY_FILE, start="base", steps=1, learning_rate=1e-12, progress=False)
    before, record = model.scores["untrained_perplexity"], record_of(model)
    assert before == pytest.approx(model.scores["perplexity"], rel=1e-5)
    assert model.curve[0]["held_out"] == pytest.approx(before)
    gain = training_gain(record.checkpoint, record.progress)
    assert f"{before:.1f} before any training" in gain
    assert "hardly read the book" in gain


@pytest.mark.parametrize(("name", "grade"), [("old", "nothing"), ("demo", "good")])
def test_a_translator_is_judged_by_its_translations(name, grade):
    old = Path(__file__).parents[1] / "fixtures" / "format-1"
    record = Run((old if name == "old" else DEMOS) / "translation").record()
    assert record.progress.points[-1].held_out < record.progress.points[0].held_out / 2
    assert outcome_of(record.info, record.checkpoint, record.progress, "subword").grade == grade
