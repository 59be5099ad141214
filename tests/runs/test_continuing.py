"""A finished model is never made worse without a way back, and no failure is a dead end."""

import errno
import json
import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
import torch

import genlab
from genlab import GenlabError
from genlab.common.folders import DATA
from genlab.kinds import make_dataset
from genlab.runs.run import Run
from genlab.runs.train import train_run
from genlab.training.config import Budget
from genlab.training.optimiser import Optimiser
from genlab.translation.dataset import PairDataset
from tests.helpers import QUICK, STORY, STORY_FILE, draft, train

MORE = Budget(steps=30, device="cpu")


def predictions(run):
    return genlab.load(run.folder).next_token_probabilities([1, 2]).tolist()


def after_steps(monkeypatch, steps, action):
    """Do something in the middle of training, as a person or a fault would."""
    step, taken = Optimiser.step, []

    def counted(*arguments):
        taken.append(1)
        if len(taken) == steps:
            action()
        return step(*arguments)

    monkeypatch.setattr(Optimiser, "step", counted)


def kill():
    raise SystemExit


def test_continuing_adds_to_the_same_run(run):
    before, vocabulary = run.record().figures(), (run.folder / "vocabulary.json").read_bytes()
    points = run.progress().points
    train_run(run, make_dataset, Budget(steps=300, device="cpu"))
    assert run.record().figures()["steps"] == before["steps"] + 300
    assert run.record().figures()["perplexity"] < before["perplexity"]
    assert run.continuation_warning() is None
    assert (run.folder / "vocabulary.json").read_bytes() == vocabulary
    assert run.progress().points[: len(points)] == points
    steps = [point.step for point in run.progress().points]
    assert steps == sorted(set(steps))


def test_a_stopped_continuation_is_named_and_can_be_undone(run, command, monkeypatch):
    before = predictions(run), genlab.load(run.folder).scores, run.progress().points
    after_steps(monkeypatch, 5, run.stop_signal.touch)
    assert command("resume", run.folder, "--steps", 99, "--learning-rate", 0.2)["steps"] == 125
    assert "unfinished, and its held-out perplexity went from" in run.continuation_warning()
    assert command("revert", run.folder) == before[1]
    assert (predictions(run), genlab.load(run.folder).scores, run.progress().points) == before
    assert run.progress().budget.steps == 120
    assert run.continuation_warning() is None


def test_a_finished_continuation_that_is_worse_says_so(run, capsys):
    from genlab.cli import main

    assert not main(["resume", str(run.folder), "--steps", "3", "--learning-rate", "0.3"])
    assert "made the model worse" in capsys.readouterr().err


def model_of(run):
    model = genlab.load(run.folder)
    return predictions(run), model.scores, model.curve, run.progress().points


def test_every_replaced_model_is_kept_with_its_own_curve(run, command):
    models = [model_of(run)]
    for steps, goes_back in ((3, False), (4, False), (5, True)):
        if goes_back:
            run.revert()
            assert model_of(run) == models[-2]
        train_run(run, make_dataset, Budget(steps=steps, device="cpu"))
        models.append(model_of(run))
    assert [model[1]["steps"] for model in models] == [120, 123, 127, 128]
    for model in models:
        kept = {each.steps: number for number, each in run.earlier_models().items()}
        assert len(kept) == 3
        command("revert", run.folder, "--to", kept[model[1]["steps"]])
        assert model_of(run) == model


def test_only_the_chosen_earlier_model_is_erased(run, refusal):
    for _ in range(2):
        train_run(run, make_dataset, Budget(steps=1, device="cpu"))
    run.erase_earlier(2)
    assert "no earlier model with the number 2" in refusal("revert", run.folder, "--to", 2)
    run.revert()
    assert run.checkpoint().steps == 120


def test_going_back_can_be_undone_with_its_chart(run, command, refusal):
    assert "no earlier model" in refusal("revert", run.folder)
    first = predictions(run), run.progress().points
    train_run(run, make_dataset, MORE)
    second = predictions(run), run.progress().points
    for expected in (first, second, first):
        run.stop_signal.touch()
        train_run(run, make_dataset, MORE)
        assert "nothing changed" in run.progress().message
        command("revert", run.folder)
        assert (predictions(run), run.progress().points) == expected


@pytest.mark.parametrize("renames", [0, 1, 2])
def test_a_kill_while_going_back_loses_neither_model(run, monkeypatch, renames):
    curves = {120: genlab.load(run.folder).curve}
    train_run(run, make_dataset, MORE)
    curves[150] = genlab.load(run.folder).curve
    allowed = iter([Path.replace] * renames)
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(Path, "replace", lambda *paths: next(allowed, lambda *_: kill())(*paths))
        run.revert()
    assert {each.steps for each in [run.checkpoint(), *run.earlier_models().values()]} == {120, 150}
    assert genlab.load(run.folder).curve == curves[run.checkpoint().steps]


def test_the_finished_model_outlasts_a_kill_and_the_training_after_it(run, monkeypatch):
    before = predictions(run), run.record().figures()
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr("genlab.book.dataset.BookDataset.score", lambda *_: kill())
        after_steps(patch, 5, run.stop_signal.touch)
        train_run(run, make_dataset, MORE)
    assert "unfinished" in run.continuation_warning()
    train_run(run, make_dataset, MORE)
    run.revert()
    assert (predictions(run), run.record().figures()) == before


def test_weights_are_saved_before_they_are_scored(command, tmp_path, monkeypatch):
    monkeypatch.setattr(PairDataset, "score", lambda *_: kill())
    with pytest.raises(SystemExit):
        command("translate", "train", DATA / "pairs.tsv", "--out", tmp_path / "run", *QUICK)
    assert genlab.load(tmp_path / "run").scores["steps"] == 8


def test_scoring_tells_its_progress(run, monkeypatch):
    monkeypatch.setattr("genlab.runs.train.TELL_SECONDS", 0)
    told = []
    train_run(run, make_dataset, MORE, lambda progress: told.append(progress.scored))
    assert told == sorted(told)
    assert any(0 < fraction < 1 for fraction in told)


def test_a_run_stopped_before_its_first_step_has_no_model(tmp_path):
    run = draft().create(tmp_path / "run")
    run.stop_signal.touch()
    train_run(run, make_dataset, MORE)
    assert (run.checkpoint(), run.progress().state) == (None, "stopped")


def test_a_continuation_stopped_before_its_first_step_changes_nothing(run):
    before = run.checkpoint()
    run.stop_signal.touch()
    train_run(run, make_dataset, MORE)
    assert (run.checkpoint(), run.earlier_models()) == (before, {})
    assert run.progress().state == "finished"


def test_ctrl_c_ends_a_repeat(run, command, tmp_path, monkeypatch):
    train_run(run, make_dataset, MORE)
    after_steps(monkeypatch, 5, Run(tmp_path / "twin").stop_signal.touch)
    result = command("repeat", run.folder, "--out", tmp_path / "twin")
    assert (result["state"], result["steps"], result["sessions"]) == ("stopped", 5, 1)


def test_ctrl_c_before_a_sweeps_next_model_keeps_the_others(command, tmp_path, monkeypatch):
    second = Run(tmp_path / "word-50-seed-0")

    def stopped_while_getting_ready(record):
        if second.folder.exists():
            second.stop_signal.touch()
        return make_dataset(record)

    monkeypatch.setattr("genlab.kinds.make_dataset", stopped_while_getting_ready)
    result = command("sweep", STORY_FILE, "--sizes", "20,50,90", "--out", tmp_path, *QUICK)
    assert [run["vocab_size"] for run in result["runs"]] == [20]


def test_the_message_counts_the_epochs_of_every_session(tmp_path):
    run = train(STORY[:900], tmp_path / "run", seconds=900)
    train_run(run, make_dataset, Budget(seconds=900, device="cpu"))
    assert "20 times" in run.progress().message or "21 times" in run.progress().message


@contextmanager
def failing_to_continue(run, cause):
    """The fault is set up inside the block."""
    train_run(run, make_dataset, Budget(steps=1, device="cpu"))
    before = predictions(run), run.record().figures(), run.earlier_models()
    yield
    with pytest.raises(GenlabError, match=cause):
        train_run(run, make_dataset, MORE)
    assert (predictions(run), run.record().figures(), run.earlier_models()) == before
    assert (run.progress().state, cause in run.progress().message) == ("finished", True)
    assert not list(run.folder.glob("*.part"))


def test_a_full_disk_leaves_the_run_finished(run, monkeypatch):
    def fsync(descriptor):
        if os.fstat(descriptor).st_size > 100_000:
            raise OSError(errno.ENOSPC, "No space left on device")

    with failing_to_continue(run, "disk is full"):
        monkeypatch.setattr(os, "fsync", fsync)


def test_running_out_of_memory_is_named(run, monkeypatch):
    def step(*_):
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2 GiB")

    with failing_to_continue(run, "ran out of memory"):
        monkeypatch.setattr(Optimiser, "step", step)


def test_a_diverging_loss_keeps_the_last_good_model(run, monkeypatch):
    with failing_to_continue(run, "diverged"):
        monkeypatch.setattr("genlab.runs.train.usual_rate", lambda *_: 1e5)


def test_a_diverged_run_goes_on_at_a_lower_rate_and_stays_there(command, capsys, tmp_path):
    from genlab.cli import main

    run = Run(tmp_path / "run")
    assert main(["train", str(STORY_FILE), "--out", str(run.folder), "--learning-rate=1e5", *QUICK])
    assert "lower learning rate" in capsys.readouterr().err
    assert run.progress().state == "failed"
    command("resume", run.folder, "--steps", 5, "--learning-rate", 0.01)
    assert command("resume", run.folder, "--steps", 5)["state"] == "finished"
    assert [each.budget.learning_rate for each in run.checkpoint().sessions] == [0.01, 0.01]


@pytest.mark.parametrize("contents", [None, b"", b"null", b"\xff{", b'{"budget": {"seconds": 0}}'])
def test_a_lost_progress_file_blocks_nothing(run, command, tmp_path, contents):
    (run.folder / "progress.json").unlink()
    if contents is not None:
        (run.folder / "progress.json").write_bytes(contents)
    assert run.progress().state == "finished"
    command("export", run.folder, "--out", tmp_path / "run.genlab")
    command("import", tmp_path / "run.genlab", "--out", tmp_path / "copy")
    assert command("resume", run.folder, "--steps", 1)["steps"] == 121


def test_a_released_run_comes_back_whole_after_a_continuation(command, tmp_path):
    fixture = Path(__file__).parents[1] / "fixtures" / "format-1" / "word"
    run = Run(shutil.copytree(fixture, tmp_path / "run"))
    command("resume", run.folder, STORY_FILE, "--steps", 3)
    assert predictions(run) != predictions(Run(fixture))
    command("revert", run.folder)
    assert predictions(run) == predictions(Run(fixture))
    assert run.record().figures() == Run(fixture).record().figures()


@pytest.mark.parametrize("went_back", [False, True])
def test_both_models_of_an_older_run_outlast_further_training(command, tmp_path, went_back):
    fixture = Path(__file__).parents[1] / "fixtures" / "format-2" / "textbook"
    run = Run(shutil.copytree(fixture, tmp_path / "run"))
    if went_back:  # as format 3 left such a run
        for old, new in (("model", "x"), ("previous", "model"), ("x", "previous")):
            (run.folder / f"{old}.safetensors").rename(run.folder / f"{new}.safetensors")
        progress = json.loads((run.folder / "progress.json").read_bytes())
        progress["undone_points"] = [progress["points"].pop()]
        (run.folder / "progress.json").write_text(json.dumps(progress))
    for _ in range(2):
        command("resume", run.folder, "--steps", 1)
    curves = [[point.step for point in each.points] for each in run.earlier_models().values()]
    assert sorted(curves[:2]) == [[0, 30], [0, 30, 35]]
    command("revert", run.folder, "--to", 0 if went_back else 1)
    assert model_of(run)[:3] == model_of(Run(fixture))[:3]


def test_weights_of_format_1_keep_the_hash_by_which_other_runs_know_them():
    checkpoint = Run(Path(__file__).parents[1] / "fixtures" / "format-1" / "word").checkpoint()
    assert checkpoint.sha256 == "6be9b1c48c359c03b40efa3280794f602767100bd8432bd47f9a87a004e28b2c"
    assert checkpoint.points[-1].epochs == pytest.approx(51_008 / (0.9 * 18_433), rel=0.01)
