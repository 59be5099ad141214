import pytest

import genlab
from genlab.runs.outcome import accuracy_sentence, outcome_of
from genlab.runs.weights import record_of
from tests.helpers import STORY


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
        ({"start": "base"}, "good", ""),
    ],
)
def test_a_weak_run_gets_a_reason_and_a_next_step(options, grade, advice):
    record = record_of(genlab.train(text=STORY[:30_000], progress=False, **{"steps": 2} | options))
    outcome = outcome_of(record.info, record.checkpoint, record.progress, "word")
    assert outcome.grade == grade
    assert advice in outcome.advice
