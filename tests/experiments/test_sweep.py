import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import genlab
from genlab import GenlabError
from genlab.cli import main, sweep
from genlab.experiments.values import parse_sizes, type_values
from genlab.runs.run import WEIGHTS, Run, find_runs, terms_of
from genlab.runs.weights import load_weights, weights_file
from genlab.training.config import Budget
from genlab.training.optimiser import Optimiser
from genlab.training.regularisation import Regularisation
from genlab.workspace.host import seconds_for
from tests.helpers import STORY, STORY_FILE, draft

TINY = ["--preset", "tiny", "--device", "cpu"]


@pytest.mark.parametrize(
    ("typed", "sizes"),
    [
        (" 100, 500 ALL,", [100, 500, "all"]),
        ("100,500", [100, 500]),
        ("30,100,500,2000", [30, 100, 500, 2000]),
        ("1, 100, all", [1, 100, "all"]),
        ("30,100, 500", [30, 100, 500]),
        ("5,100,all", [5, 100, "all"]),
        ("1, 500", [1, 500]),
        ("20,char:all,subword:300", [20, "char:all", "subword:300"]),
        ("12,500", [12, 500]),
        ("2000,500,100", [2000, 500, 100]),
    ],
)
def test_typed_sizes(typed, sizes):
    assert parse_sizes(typed) == sizes
    assert parse_sizes(type_values(sizes, ",")) == sizes


@pytest.mark.parametrize(
    ("typed", "number"),
    [
        ("1,500", 1500),
        ("2,000", 2000),
        ("2,500", 2500),
        ("100,1,500,all", 1500),
        ("100, 2,500, all", 2500),
        ("500, 12,500", 12500),
        ("20,000", 20000),
    ],
)
def test_a_likely_thousands_mark_is_refused_with_the_way_to_write_it(typed, number):
    with pytest.raises(GenlabError, match=f"write {number:,} as {number}"):
        parse_sizes(typed)


def test_by_default_every_size_takes_the_same_steps(capsys, tmp_path):
    (tmp_path / "book.txt").write_text(STORY[:3_000], "utf-8")
    arguments = tmp_path / "book.txt", "--sizes", "5,100,all", *TINY, "--out", tmp_path / "s"
    assert not main(["sweep", *map(str, arguments)])
    assert "The values for size are 5, 100 and all." in capsys.readouterr().err
    runs = find_runs(tmp_path / "s")
    assert len({run.checkpoint().steps for run in runs}) == 1
    assert terms_of(runs).budget.epochs == 10


@pytest.mark.parametrize("typed", ["", "ten", "0", "-5", "1.5", "5,05"])
def test_what_is_no_size(typed):
    with pytest.raises(GenlabError):
        parse_sizes(typed)


def test_every_size_gets_the_same_steps_and_regularisation(command, tmp_path, monkeypatch):
    strengths, grow = set(), Regularisation.grow
    monkeypatch.setattr(
        Regularisation, "grow", lambda self, read: strengths.add(self.capacity) or grow(self, read)
    )
    sizes = "--sizes", "20,5000,all"
    result = command("sweep", STORY_FILE, *sizes, "--epochs", 0.5, *TINY, "--out", tmp_path / "s")
    assert {run["steps"] for run in result["runs"]} == {32}
    assert len(strengths) == 1
    assert (len(result["runs"]), len(find_runs(tmp_path))) == (3, 2)
    assert (result["varied"], [run["value"] for run in result["runs"]]) == (
        "size",
        [20, 5000, "all"],
    )
    assert "5,000 and all give the same" in result["caveats"][0]
    assert "no better than a bigram" in result["verdict"]


def test_an_interrupted_sweep_names_no_winner_and_resumes_to_the_same_models(
    command, refusal, capsys, tmp_path, monkeypatch
):
    arguments = ["sweep", str(STORY_FILE), "--sizes", "20,50,100", "--steps", "6", *TINY, "--out"]
    whole = command(*arguments, tmp_path / "whole")
    steps, usual = [], Optimiser.step

    def interrupted(*arguments):
        steps.append(usual(*arguments))
        if len(steps) == 8:
            Run(tmp_path / "cut" / "word-50-seed-0").stop_signal.touch()  # as Ctrl-C does
        return steps[-1]

    monkeypatch.setattr(Optimiser, "step", interrupted)
    assert main([*arguments, str(tmp_path / "cut")]) == 0
    printed = capsys.readouterr().out
    assert "no winner yet: 2 models are unfinished" in printed
    assert f"genlab resume {tmp_path / 'cut'}" in printed

    assert "own terms" in refusal("resume", tmp_path / "cut", "--seconds", 5)
    resumed = command("resume", tmp_path / "cut")
    assert len(steps) == 8 + 2 * 6
    assert [run["perplexity"] for run in resumed["runs"]] == [
        run["perplexity"] for run in whole["runs"]
    ]


def test_a_sweep_that_is_killed_at_once_can_be_resumed(command, tmp_path, monkeypatch):
    def killed(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(sweep, "train_here", killed)
        main(
            [
                "sweep",
                str(STORY_FILE),
                "--sizes",
                "20,50",
                "--steps",
                "2",
                *TINY,
                "--out",
                str(tmp_path / "s"),
            ]
        )
    assert [run["steps"] for run in command("resume", tmp_path / "s")["runs"]] == [2, 2]


def test_a_sweep_of_format_1_takes_its_terms_from_a_run_that_was_not_continued(
    command, trained, tmp_path
):
    runs = [Run(Path(shutil.copytree(trained.folder, tmp_path / name))) for name in "ab"]
    command("resume", runs[0].folder, "--steps", 1)
    for run in runs:
        run.write("run.json", replace(run.info(), format=2, sweep="old"))
    assert terms_of(runs).budget.steps == 120


def test_a_host_counts_steps_and_epochs_as_time():
    plan = draft(steps=1_000_000)
    assert seconds_for(plan.info.config, plan.budget, plan.vocabulary) > 1_000
    one, ten = (seconds_for(plan.info.config, Budget(epochs=n), plan.vocabulary) for n in (1, 10))
    assert ten == pytest.approx(10 * one)


def test_starting_over_keeps_weights_that_were_continued(command, run):
    command("resume", run.folder, "--steps", 1)
    run.start_over(Budget(steps=2))
    assert (run.checkpoint(), run.earlier_models()[run.way_back()].steps) == (None, 121)


def test_a_missing_start_is_found_before_anything_changes(command, refusal, run, tmp_path):
    arguments = "--steps", 2, "--device", "cpu", "--start", run.folder
    command("sweep", STORY_FILE, "--sizes", "20,50", *arguments, "--out", tmp_path / "s")
    cut_short = Run(tmp_path / "s" / "word-50-seed-0")
    model, checkpoint = load_weights(cut_short)
    (cut_short.folder / WEIGHTS).write_bytes(weights_file(model, replace(checkpoint, scores={})))
    run.delete()
    before = {path: path.read_bytes() for path in (tmp_path / "s").glob("*/*")}
    assert "starts from" in refusal("resume", tmp_path / "s")
    assert {path: path.read_bytes() for path in (tmp_path / "s").glob("*/*")} == before
    assert "starts from" in refusal("repeat", cut_short.folder, "--out", tmp_path / "twin")
    assert not (tmp_path / "twin").exists()


def test_a_sweeps_folder_takes_no_second_sweep_and_no_run(command, refusal, tmp_path):
    arguments = STORY_FILE, "--steps", 2, *TINY, "--out", tmp_path
    command("sweep", *arguments, "--sizes", "20")
    assert "already holds a sweep" in refusal("sweep", *arguments, "--sizes", "50")
    assert "already holds a sweep" in refusal("train", *arguments)
    assert [run["vocab_size"] for run in command("resume", tmp_path)["runs"]] == [20]


def test_a_start_with_one_entry_is_passed_over(command, tmp_path):
    command("train", STORY_FILE, "--size", 1, "--steps", 2, *TINY, "--out", tmp_path / "one")
    with pytest.warns(UserWarning, match="only one entry"):
        model = genlab.train(STORY_FILE, start=tmp_path / "one", steps=2, progress=False)
    assert model.scores["start"] == "scratch"
