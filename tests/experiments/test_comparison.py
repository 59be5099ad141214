import math
from types import SimpleNamespace

import pytest

from genlab.experiments.compare import (
    ComparedModel,
    Comparison,
    Member,
    compare_runs,
    compare_sweep,
    learning_curves,
    table,
)
from genlab.experiments.verdict import caveats, judge
from genlab.runs.run import sweep_in
from genlab.scoring.bits import bits_per_char, unknown_bits
from genlab.training.config import Budget
from genlab.vocab import VocabOptions, split_text
from genlab.writing.writer import load_vocabulary
from tests.helpers import STORY, STORY_FILE, train, vocabulary_of

TALE = STORY[:4_000]


def compared(*runs):
    return compare_runs({run.folder.name: Member.read(run, load_vocabulary(run)) for run in runs})


def scored(label, *scores, unk=0.1, perplexity=50, state="finished", size=5):
    def member(score):
        figures = {
            "bits_per_char": score,
            "unk_bits_per_char": unk,
            "model_bits_per_char": score - unk,
            "seen_before": False,
            "perplexity": perplexity,
            "baselines": {"bigram": 60},
            "sessions": 1,
            "steps": 1,
        }
        checkpoint, budget = SimpleNamespace(state=state), Budget(steps=1)
        record = SimpleNamespace(
            figures=lambda: figures, checkpoint=checkpoint, info=info, budget=budget
        )
        return Member(None, vocabulary, record)

    info = SimpleNamespace(source=SimpleNamespace(id="one text"), seen_before=False)
    vocabulary = vocabulary_of(TALE, size=size, vocab_from="train")
    return ComparedModel(label, list(map(member, scores)))


def verdict(models):
    return judge(Comparison(models=models)).sentence


def explanation(models):
    return judge(Comparison(models=models)).explanation


def test_the_fair_score_by_hand():
    # The held-out tenth is "the dog": 2 tokens, and 8 characters with their separators.
    text = "the cat " * 8 + "the dog the dog"
    book, vocabulary = (
        split_text(text, VocabOptions()),
        vocabulary_of(text, size=3, vocab_from="train"),
    )
    scores = bits_per_char(book, vocabulary, perplexity=4)
    [dog] = unknown_bits(["dog"], {"the": 9, "cat": 8, "dog": 1}, {"the", "cat"})
    assert scores["unk_rate"] == 1 / 2
    assert scores["model_bits_per_char"] == 2 * math.log2(4) / 8
    assert scores["bits_per_char"] == pytest.approx(0.5 + dog / 8)


def test_only_unk_has_a_perplexity_of_one_and_loses(command, tmp_path):
    arguments = "--sizes", "300,1", "--steps", 250, "--preset", "tiny", "--out", tmp_path / "sweep"
    result = command("sweep", STORY_FILE, *arguments)
    real, empty = result["runs"]
    assert (empty["perplexity"], empty["unk_rate"]) == (pytest.approx(1, abs=1e-4), 1)
    assert empty["bits_per_char"] > real["bits_per_char"]
    assert result["verdict"].startswith("300 words wins")
    assert command("generate", empty["folder"], "--tokens", 2)["tokens"] == ["<UNK>", "<UNK>"]


def test_on_anna_karenina_perplexity_rises_while_bits_fall(command, corpora, tmp_path):
    arguments = "--sizes", "100,500,2000", "--steps", 300, "--out", tmp_path / "sweep"
    small, middle, large = command("sweep", corpora / "en/anna-karenina.txt", *arguments)["runs"]
    assert small["perplexity"] < middle["perplexity"] < large["perplexity"]
    assert small["bits_per_char"] > middle["bits_per_char"] > large["bits_per_char"]


@pytest.mark.parametrize(
    ("models", "start"),
    [
        ([scored("A", 1.5, unk=0.5), scored("B", 1.4)], "B wins"),
        ([scored("A", 1.401), scored("B", 1.4)], "A tie between B and A"),
        ([scored("A", 1.41, 1.47), scored("B", 1.40, 1.42)], "A tie between B and A"),
        ([scored("A", 1.43, 1.47), scored("B", 1.40, 1.42)], "B wins"),
        ([scored("A", 1.5)], "A takes 1.500"),
        ([scored("A", 1.5, state="stopped"), scored("B", 1.4)], "There is no winner yet: 1 model"),
        (
            [scored("A", 1.5, perplexity=61, size=9), scored("B", 1.4)],
            "There is no winner yet: with A,",
        ),
    ],
)
def test_the_verdict(models, start):
    assert verdict(models).startswith(start)
    assert ". " not in verdict(models), "it is one sentence"


def test_the_verdict_gives_the_spread_over_seeds():
    assert verdict([scored("A", 1.43, 1.47), scored("B", 1.40, 1.42)]).endswith(
        "at 1.410 bits per character (1.400 to 1.420 over 2 seeds) against 1.450 (1.430 to 1.470 "
        "over 2 seeds) for A."
    )
    assert "with one seed each" in verdict([scored("A", 1.5), scored("B", 1.4)])


def test_a_win_that_rests_on_spelling_out_unk_gets_a_caveat():
    def notes(unk):
        return " ".join(caveats(Comparison(models=[scored("A", 3.3), scored("B", 3.0, unk=unk)])))

    assert "With B, most of the score" in notes(unk=2.9)
    assert "most of the score" not in notes(unk=0.2)


def test_a_context_that_learns_little_loses_but_one_that_leads_must_have_learned():
    weak = scored("A", 1.5, perplexity=61)
    assert verdict([weak, scored("B", 1.4)]).startswith("B wins")
    assert "no winner" in verdict([weak, scored("B", 1.6)])


@pytest.mark.parametrize(
    ("unk", "reason"),
    [
        (0.4, "0.200 less to predict its tokens, and 0.300 more to spell"),
        (0.0, "0.200 more to predict its tokens, and 0.100 less to spell"),
        (0.13, "0.070 more to predict its tokens, and 0.030 more to spell"),
    ],
)
def test_the_stated_reason_is_true(unk, reason):
    assert reason in explanation([scored("A", 1.5, unk=unk), scored("B", 1.4)])
    assert not explanation([scored("A", 1.5), scored("B", 1.4)]), "UNK costs these the same"


def test_seeds_are_repeats_and_their_spread_is_shown(command, tmp_path):
    arguments = "--sizes", "50", "--repeats", 2, "--steps", 5, "--out", tmp_path / "sweep"
    [summary] = command("sweep", STORY_FILE, *arguments)["runs"]
    members = [Member.read(run, load_vocabulary(run)) for run in sweep_in(tmp_path / "sweep")]
    [row] = table(compare_sweep(members).models)
    assert (row["seeds"], row["bits_per_char"]) == (2, pytest.approx(summary["bits_per_char"]))
    assert row["lowest_bits_per_char"] < row["bits_per_char"] < row["highest_bits_per_char"]


def test_any_runs_go_by_their_names_and_are_ranked_only_on_one_scale(trained, tmp_path):
    cut = compared(trained, train(STORY, tmp_path / "cut", options=VocabOptions(size=50), steps=2))
    assert [model.label for model in cut.models] == ["story", "cut *"]
    assert judge(cut).can_rank
    for fact in ("held-out part included", "several things", "not all trained for as long"):
        assert sum(fact in note for note in caveats(cut)) == 1

    unlike = {
        "keeps capitals": (STORY, VocabOptions(keep_case=True)),
        "split the text in different ways": (STORY, VocabOptions(hyphens="drop")),
        "different texts": (TALE, VocabOptions()),
    }
    for reason, (text, options) in unlike.items():
        result = judge(compared(trained, train(text, tmp_path / reason, options=options, steps=1)))
        assert (result.can_rank, result.winner) == (False, None)
        assert reason in result.sentence


def test_a_learning_curve_ends_at_the_models_score(trained):
    [model] = compared(trained).models
    _, points = learning_curves([model])
    assert points[-1]["bits_per_char"] == pytest.approx(model.mean("bits_per_char"))
    assert points[0]["bits_per_char"] > points[-1]["bits_per_char"]
