import math
from dataclasses import replace
from types import SimpleNamespace

import pytest

from genlab import GenlabError
from genlab.novel.compare import ComparedModel, caveats, gather, html_report, table, verdict
from genlab.novel.generate import load_vocabulary
from genlab.scoring.scores import bits_per_char, unknown_bits
from genlab.vocab import VocabOptions, split_text
from tests.helpers import STORY, STORY_FILE, train, vocabulary_of


def compared(*runs):
    return gather([(run, load_vocabulary(run)) for run in runs])


def scored(label, *scores, unk=0.1, perplexity=50, state="finished"):
    def record(score):
        figures = {
            "bits_per_char": score,
            "unk_bits_per_char": unk,
            "model_bits_per_char": score - unk,
            "seen_before": False,
            "perplexity": perplexity,
            "baselines": {"bigram": 60},
        }
        return SimpleNamespace(figures=lambda: figures, checkpoint=SimpleNamespace(state=state))

    return ComparedModel(label, None, [None] * len(scores), [record(score) for score in scores])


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
        ([scored("A", 1.5, unk=0.5), scored("B", 1.4)], "B wins, at 1.400 bits per character"),
        ([scored("A", 1.401), scored("B", 1.4)], "A tie between B and A"),
        ([scored("A", 1.41, 1.47), scored("B", 1.40, 1.42)], "A tie between B and A"),
        ([scored("A", 1.43, 1.47), scored("B", 1.40, 1.42)], "B wins"),
        ([scored("A", 1.5)], "A takes 1.500"),
        ([scored("A", 1.5, state="stopped"), scored("B", 1.4)], "There is no winner yet: 1 model"),
        ([scored("A", 1.5, perplexity=61), scored("B", 1.4)], "There is no winner yet: with A,"),
    ],
)
def test_the_verdict(models, start):
    assert verdict(models).startswith(start)


@pytest.mark.parametrize(
    ("unk", "reason"),
    [
        (0.1, "its model predicts the text less well."),
        (0.2, "spelling out the words behind UNK costs it 0.100 more."),
        (0.4, "which saves 0.200, but spelling out the words behind UNK costs 0.300 more."),
        (0.0, "harder to predict, which costs 0.200 more."),
        (0.13, "costs 0.070 more, and spelling out the words behind UNK 0.030 more."),
    ],
)
def test_the_stated_reason_is_true(unk, reason):
    assert verdict([scored("A", 1.5, unk=unk), scored("B", 1.4)]).endswith(reason)


def test_seeds_are_repeats_and_their_spread_is_shown(command, tmp_path):
    from genlab.runs.run import find_runs

    arguments = "--sizes", "50", "--repeats", 2, "--steps", 5, "--out", tmp_path / "sweep"
    [summary] = command("sweep", STORY_FILE, *arguments)["runs"]
    [row] = table(compared(*find_runs(tmp_path)))
    assert (row["seeds"], row["bits_per_char"]) == (2, pytest.approx(summary["bits_per_char"]))
    assert row["lowest_bits_per_char"] < row["bits_per_char"] < row["highest_bits_per_char"]


def test_the_same_seed_twice_is_not_a_repeat(trained, run):
    assert [len(model.runs) for model in compared(trained, run)] == [1, 1]


def test_uneven_comparisons_are_marked_and_impossible_ones_refused(trained, tmp_path):
    cut = train(STORY, tmp_path / "cut", options=VocabOptions(size=50), steps=2)
    models = compared(trained, cut)
    assert [model.label.endswith("*") for model in models] == [True, False]
    assert [note[:12] for note in caveats(models)] == [
        "* This vocab",
        "The larger o",
        "These models",
    ]
    cased = train(STORY, tmp_path / "cased", options=VocabOptions(keep_case=True), steps=2)
    for other in (cased, train(STORY[:9000], tmp_path / "part", steps=2)):
        with pytest.raises(GenlabError, match="different scales"):
            compared(trained, other)


def test_the_report_is_self_contained_and_keeps_text_as_text(run):
    attack = '<script src="x">{{ 7 * 7 }}'
    run.write("run.json", replace(run.info(), source=replace(run.info().source, name=attack)))
    page = html_report(compared(run), [([attack, " <UNK>"], 1)], "Seed 1.")
    assert page.count("&lt;script src=&#34;x&#34;&gt;{{ 7 * 7 }}") == 3
    assert " <mark>&lt;UNK&gt;</mark>" in page
    assert not any(part in page for part in ("<script", "<link", "http"))


def test_a_label_that_begins_another_is_no_namesake(tmp_path):
    options = VocabOptions(size=50, vocab_from="train")
    marked = train(STORY, tmp_path / "marked", options=VocabOptions(size=50), steps=2)
    plain, twin = (train(STORY, tmp_path / name, options=options, steps=2) for name in "ab")
    labels = [model.label for model in compared(marked, plain, twin)]
    assert labels == ["50 words *", "50 words", "50 words (2)"]
