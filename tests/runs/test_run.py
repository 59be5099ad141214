import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import safetensors.numpy
import torch
from safetensors import safe_open

import genlab
from genlab import GenlabError
from genlab.kinds import attach_files, make_dataset
from genlab.runs.run import find_runs
from genlab.runs.train import train_run
from genlab.runs.weights import load_weights, weights_file
from genlab.training.config import Budget, TrainOptions
from genlab.vocab import VocabOptions
from tests.helpers import QUICK, STORY, STORY_FILE, draft, train


def test_saving_and_loading_give_the_same_weights(run):
    model, checkpoint = load_weights(run)
    model.token_embedding.weight.data.normal_(generator=torch.Generator().manual_seed(0))
    (run.folder / "model.safetensors").write_bytes(weights_file(model, checkpoint))
    loaded = genlab.load(run.folder).network
    torch.testing.assert_close(loaded.state_dict(), model.state_dict(), rtol=0, atol=0)


def test_steps_and_a_seed_reproduce_a_run_exactly(tmp_path):
    first, second, other = (
        train(STORY, tmp_path / name, steps=10, design=TrainOptions(seed=seed)).checkpoint().sha256
        for name, seed in (("a", 3), ("b", 3), ("c", 4))
    )
    assert first == second != other


def test_a_run_is_named_for_its_book_and_vocabulary():
    plan = draft(name="Frankenstein", options=VocabOptions(size=1_026))
    assert plan.info.name == "Frankenstein · 1,026-word vocabulary"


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


def test_zeroed_weights_fail_their_checksum_and_are_not_exported(run, refusal, tmp_path):
    path = run.folder / "model.safetensors"
    path.write_bytes(path.read_bytes()[:-2_000] + bytes(2_000))
    assert "model.safetensors is damaged" in refusal("generate", run.folder)
    assert "is damaged" in refusal("export", run.folder, "--out", tmp_path / "run.genlab")
    assert not (tmp_path / "run.genlab").exists()


def test_weights_too_large_to_compute_with_are_damaged(run, refusal):
    model, checkpoint = load_weights(run)
    for weight in model.parameters():
        weight.data.fill_(3e38)
    (run.folder / "model.safetensors").write_bytes(weights_file(model, checkpoint))
    assert "damaged" in refusal("generate", run.folder)


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("format", "1e999"),
        ("format", "0"),
        ("format", '"one"'),
        ("batch_tokens", "0"),
        ("epochs", "0"),
        ("seed", "-1"),
        ("learning_rate", "NaN"),
        ("heads", "0"),
    ],
)
def test_an_impossible_setting_is_damage(run, refusal, field, value):
    path = run.folder / "run.json"
    path.write_text(path.read_text("utf-8").replace(f'"{field}":', f'"{field}":{value},"was":'))
    assert "run.json is damaged" in refusal("resume", run.folder, "--steps", 1)


@pytest.mark.parametrize(
    "change", [{"threads": 0}, {"device": "abacus"}, {"tokens": -1}, {"seconds": float("inf")}]
)
def test_an_impossible_session_is_damage(run, refusal, tmp_path, change):
    path = run.folder / "model.safetensors"
    with safe_open(path, "numpy") as file:
        checkpoint = json.loads(file.metadata()["checkpoint"])
    checkpoint["sessions"][0] |= change
    weights = safetensors.numpy.load(path.read_bytes())
    path.write_bytes(safetensors.numpy.save(weights, {"checkpoint": json.dumps(checkpoint)}))
    assert "is damaged" in refusal("repeat", run.folder, "--out", tmp_path / "twin")


def test_a_folder_is_never_overwritten(run, tmp_path):
    with pytest.raises(GenlabError, match="already holds a run"):
        draft().create(run.folder)
    (tmp_path / "text.txt").write_text("mine")
    with pytest.raises(GenlabError, match="overwrite"):
        draft().create(tmp_path)


def test_a_folder_whose_creation_was_killed_can_be_used_again(command, tmp_path):
    script = """if True:
        import os, pathlib, sys, genlab.runs.run as module, tests.helpers as helpers
        write = module.write_file
        module.write_file = lambda p, data: os._exit(9) if p.name == "run.json" else write(p, data)
        helpers.draft().create(pathlib.Path(sys.argv[1]))"""
    assert subprocess.run([sys.executable, "-c", script, tmp_path], check=False).returncode == 9
    assert (tmp_path / "text.txt").exists()
    assert command("train", STORY_FILE, "--out", tmp_path, *QUICK)["state"] == "finished"


def test_deleting_spares_what_a_person_put_in_the_folder(run):
    train_run(run, make_dataset, Budget(steps=1, device="cpu"))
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


def test_training_needs_unk():
    with pytest.raises(GenlabError, match="needs the UNK entry"):
        draft(options=VocabOptions(no_unk=True))


def test_under_windows_rules_a_runs_whole_life_goes_on(run, command, tmp_path, monkeypatch):
    """Every other attempt on a file finds it in use. safetensors then says that it is absent."""

    def busy_at_first(action, error):
        busy = set()

        def attempt(path, *arguments, **keywords):
            if str(path).startswith(str(tmp_path)) and not str(path).endswith(".lock"):
                busy.symmetric_difference_update({path})
                if path in busy:
                    raise error(path)
            return action(path, *arguments, **keywords)

        return attempt

    for name in ("read_bytes", "replace", "rename", "unlink"):
        monkeypatch.setattr(Path, name, busy_at_first(getattr(Path, name), PermissionError))
    monkeypatch.setattr("genlab.runs.run.safe_open", busy_at_first(safe_open, FileNotFoundError))
    monkeypatch.setattr("genlab.common.files.time.sleep", lambda _: None)

    assert command("resume", run.folder, "--steps", 2)["steps"] == 122
    assert command("revert", run.folder)["steps"] == 120
    run.rename("Another name")
    command("export", run.folder, "--out", tmp_path / "run.genlab", "--with-text")
    command("import", tmp_path / "run.genlab", "--out", tmp_path / "copy")
    assert command("generate", tmp_path / "copy", "--tokens", 3)["text"]
    run.delete()
    assert not os.path.lexists(run.folder)
