import errno
import json
import os

import numpy as np
import pytest
import torch

import genlab
from genlab import GenlabError
from genlab.kinds import attach_files, make_dataset
from genlab.runs.recording import train_run
from genlab.runs.run import find_runs
from genlab.runs.weights import load_weights, save_weights
from genlab.training.config import Budget, TrainOptions
from genlab.vocab import VocabOptions
from tests.helpers import STORY, draft, train

MORE = Budget(steps=30, device="cpu")


def test_saving_and_loading_give_the_same_probabilities(run):
    model = load_weights(run).requires_grad_(False)
    model.embeddings.normal_(generator=torch.Generator().manual_seed(0))
    save_weights(run, model, run.checkpoint())
    torch.testing.assert_close(load_weights(run).state_dict(), model.state_dict(), rtol=0, atol=0)
    expected = model(torch.tensor([[5, 6, 7]]))[0].numpy()
    # A writer stores its table column by column, so its sums round differently, by about 1e-5.
    assert genlab.load(run.folder).next_token_probabilities([5, 6, 7]) == pytest.approx(
        expected, rel=1e-4
    )


def test_steps_and_a_seed_reproduce_a_run_exactly(tmp_path):
    first, second, other = (
        load_weights(
            train(STORY, tmp_path / name, steps=10, design=TrainOptions(seed=seed))
        ).embeddings
        for name, seed in (("a", 3), ("b", 3), ("c", 4))
    )
    assert torch.equal(first, second)
    assert not torch.equal(first, other)


def test_continuing_adds_to_the_same_run(run):
    before, vocabulary = run.figures(), (run.folder / "vocabulary.json").read_bytes()
    train_run(run, make_dataset, Budget(steps=300, device="cpu"))
    assert run.figures()["steps"] == before["steps"] + 300
    assert run.figures()["perplexity"] < before["perplexity"]
    assert (run.folder / "vocabulary.json").read_bytes() == vocabulary
    steps = [point.step for point in run.progress().points]
    assert steps == sorted(set(steps))


def test_weights_never_open_with_another_vocabulary(run):
    path = run.folder / "vocabulary.json"
    saved = json.loads(path.read_bytes())
    saved["entries"][:2] = saved["entries"][1::-1]
    path.write_text(json.dumps(saved))
    with pytest.raises(GenlabError, match="do not match its vocabulary"):
        genlab.load(run.folder)


@pytest.mark.parametrize("name", ["run.json", "vocabulary.json", "model.safetensors"])
@pytest.mark.parametrize("keep", [0, 0.5, 0.999])
def test_a_truncated_file_is_named(run, name, keep):
    data = (run.folder / name).read_bytes()
    (run.folder / name).write_bytes(data[: int(keep * len(data))])
    with pytest.raises(GenlabError, match=f"{name} is damaged"):
        genlab.load(run.folder)
    assert find_runs(run.folder.parent) == [run]


def test_a_folder_is_never_overwritten(run, tmp_path):
    with pytest.raises(GenlabError, match="already holds a run"):
        draft().create(run.folder)
    (tmp_path / "text.txt").write_text("mine")
    with pytest.raises(GenlabError, match="overwrite"):
        draft().create(tmp_path)


def test_deleting_spares_what_a_person_put_in_the_folder(run):
    (run.folder / "notes.md").write_text("mine")
    run.delete()
    assert [path.name for path in run.folder.iterdir()] == ["notes.md"]


def test_a_name_is_never_a_path(run):
    run.rename("../../x\n<b>")
    assert run.info().name == "../../x <b>"
    assert find_runs(run.folder.parent) == [run]
    with pytest.raises(GenlabError, match="needs a name"):
        run.rename("  ")


def test_a_text_is_verified_before_it_is_taken_back(run):
    (run.folder / "text.txt").unlink()
    with pytest.raises(GenlabError, match="not the text"):
        attach_files(run, [("story.txt", STORY[:-20].encode())])
    assert not run.has_text()
    attach_files(run, [("renamed.txt", STORY.replace("\n", "\r\n").encode("utf-16"))])
    assert run.text() == STORY


def fail_to_continue(run, cause):
    before = genlab.load(run.folder).next_token_probabilities([1])
    with pytest.raises(GenlabError, match=cause):
        train_run(run, make_dataset, MORE)
    assert np.array_equal(genlab.load(run.folder).next_token_probabilities([1]), before)
    assert (run.progress().state, cause in run.progress().message) == ("failed", True)
    assert not list(run.folder.glob("*.part"))


def test_a_full_disk_keeps_the_last_good_model(run, monkeypatch):
    def fsync(descriptor):
        if os.fstat(descriptor).st_size > 100_000:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    fail_to_continue(run, "disk is full")


def test_a_diverging_loss_keeps_the_last_good_model(run, monkeypatch):
    monkeypatch.setattr("genlab.training.loop.CONTINUED_RATE", 1e7)
    fail_to_continue(run, "diverged")


def test_running_out_of_memory_is_named(run, monkeypatch):
    def step(*_):
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2 GiB")

    monkeypatch.setattr("genlab.training.step.Stepper.step", step)
    fail_to_continue(run, "ran out of memory")


def test_training_needs_unk():
    with pytest.raises(GenlabError, match="needs the UNK entry"):
        draft(options=VocabOptions(no_unk=True))
