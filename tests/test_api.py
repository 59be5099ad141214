import numpy as np
import pytest
import torch

import genlab
from genlab import GenlabError
from genlab.common.folders import DEMOS
from tests.helpers import STORY, STORY_FILE

QUICK = {"steps": 12, "preset": "tiny", "device": "cpu", "progress": False}


@pytest.fixture(scope="module")
def model():
    return genlab.train(STORY_FILE, size=500, **QUICK)


def test_a_vocabulary_from_a_path_from_paths_and_from_text(tmp_path):
    (tmp_path / "a.txt").write_text("The cat saw")
    (tmp_path / "b.txt").write_text("the dog.")
    joined = genlab.build_vocabulary([tmp_path / "a.txt", str(tmp_path / "b.txt")])
    typed = genlab.build_vocabulary(text="The cat saw the dog.")
    assert joined.encode("The bird saw.") == typed.encode("The bird saw.") == [0, 5, 4, 1]
    assert len(genlab.build_vocabulary(STORY_FILE, size=np.int64(50))) == 50


def test_training_is_the_train_command(model, command, tmp_path):
    options = "--size", 500, "--steps", 12, "--preset", "tiny", "--device", "cpu"
    printed = command("train", STORY_FILE, *options, "--out", tmp_path / "run")
    assert set(model.scores) == set(printed)
    for key in set(printed) - {"train_seconds", "tokens_per_second"}:
        assert model.scores[key] == printed[key], key


def test_training_shows_progress_and_writes_only_where_it_is_told(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "absent"))
    monkeypatch.setenv("TORCHINDUCTOR_CACHE_DIR", str(tmp_path.parent / "torch"))
    in_memory = genlab.train(text=STORY, **QUICK | {"progress": True})
    assert not list(tmp_path.iterdir())
    printed = capsys.readouterr()
    assert (printed.out, "Training 100%" in printed.err) == ("", True)
    recorded = genlab.train(text=STORY, out="run", **QUICK)
    assert genlab.load("run").scores == recorded.scores
    assert recorded.scores["perplexity"] == in_memory.scores["perplexity"]


def test_a_saved_model_is_a_whole_run(model, command, tmp_path):
    model.save(tmp_path / "run")
    command("export", tmp_path / "run", "--out", tmp_path / "run.genlab")
    download = genlab.load(tmp_path / "run.genlab")
    download.save(tmp_path / "again")
    for copy in (genlab.load(tmp_path / "run"), download, genlab.load(tmp_path / "again")):
        assert copy.scores == model.scores
        assert copy.generate(seed=1).ids == model.generate(seed=1).ids
    assert command("resume", tmp_path / "run", "--steps", 1)["steps"] == 13
    with pytest.raises(GenlabError, match="already holds a run"):
        model.save(tmp_path / "run")


@pytest.mark.parametrize("demo", ["word-30", "translation", "music"])
def test_every_kind_of_model_can_be_traced_and_saved(demo, tmp_path):
    model = genlab.load(DEMOS / demo)
    model.save(tmp_path / "copy")
    copy = genlab.load(tmp_path / "copy")
    assert np.array_equal(copy.trace([4, 5, 6]).logits, model.trace([4, 5, 6]).logits)
    assert copy.scores == model.scores


def test_the_network_and_the_trace_give_the_public_probabilities(model):
    ids = model.vocabulary.encode("Nell went to the river, and Nell")
    logits = model.network(torch.tensor([ids, ids])).detach()
    assert logits.shape == (2, len(ids), 500)
    expected = model.next_token_probabilities(ids)
    assert logits[0, -1].softmax(-1).numpy() == pytest.approx(expected, rel=1e-4)
    trace = model.trace(ids)
    assert trace.logits == pytest.approx(logits[0].numpy(), abs=1e-4)
    assert (trace.embeddings.shape, trace.attention.shape) == ((8, 64), (1, 2, 8, 8))


@pytest.mark.parametrize(
    "form", [tuple, iter, np.array, torch.tensor, lambda ids: [*torch.tensor(ids)]]
)
def test_ids_come_in_any_form(model, form):
    ids = [1, 5, 9]
    assert model.vocabulary.decode(form(ids)) == model.vocabulary.decode(ids)
    assert np.array_equal(model.trace(form(ids)).logits, model.trace(ids).logits)
    expected = model.next_token_probabilities(ids)
    assert np.array_equal(model.next_token_probabilities(form(ids)), expected)


def test_torchs_global_state_is_left_alone(tmp_path):
    torch.manual_seed(7)
    state, threads = torch.get_rng_state(), torch.get_num_threads()
    genlab.train(text=STORY, **QUICK).save(tmp_path / "run")
    genlab.load(tmp_path / "run").generate()
    assert torch.equal(torch.get_rng_state(), state)
    assert torch.get_num_threads() == threads


def test_the_held_out_text_changes_no_weight():
    """From text on, with the vocabulary counted on the training part, as a sweep's is."""
    words = [word for word in STORY.split() if word.isalpha()][:5_000]
    other_ending = [f"{word}x" for word in words[:250]] + words[:250][::-1]
    first, second = (
        genlab.train(text=" ".join(words[:4_500] + ending), vocab_from="train", **QUICK)
        for ending in (words[4_500:], other_ending)
    )
    assert first.scores["unk_rate"] != second.scores["unk_rate"]
    weights = first.network.state_dict(), second.network.state_dict()
    torch.testing.assert_close(*weights, rtol=0, atol=0)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda _: genlab.train(STORY_FILE, secs=5), "'secs'"),
        (lambda _: genlab.train(STORY_FILE, seconds="5"), "seconds must be a number"),
        (lambda _: genlab.train(STORY_FILE, seconds=5, steps=5), "seconds or steps"),
        (lambda _: genlab.train(STORY_FILE, preset="big"), "preset must be 'auto' or"),
        (lambda _: genlab.train(), "files, or its text"),
        (lambda _: genlab.train(STORY_FILE, text="Both."), "files, or its text"),
        (lambda _: genlab.train("absent.txt"), "absent.txt"),
        (lambda _: genlab.train(STORY), "text="),
        (lambda _: genlab.build_vocabulary(text="A b", size=2.5), "size must be a whole number"),
        (lambda _: genlab.build_vocabulary(text="A b", kind="words"), "kind must be 'word' or"),
        (lambda _: genlab.build_vocabulary(5), "files must be"),
        (lambda _: genlab.load(STORY_FILE), "story.txt is not a model"),
        (lambda model: model.generate(["It", "was"]), "prompt must be a string"),
        (lambda model: model.generate(temperature="hot"), "temperature must be a number"),
        (lambda model: model.vocabulary.encode([1]), "text must be a string"),
        (lambda model: model.trace("It was"), "ids must be a list of indexes"),
        (lambda model: model.trace([1.5]), "whole numbers"),
        (lambda model: model.trace(torch.tensor([[1, 2]])), "not a batch"),
        (lambda model: model.trace([500]), "no index 500"),
        (lambda model: model.trace([]), "nothing to trace"),
        (lambda model: model.trace([1] * 33), "at most 32 tokens"),
    ],
)
def test_a_wrong_argument_is_named(model, call, cause):
    with pytest.raises(GenlabError, match=cause):
        call(model)


@pytest.mark.parametrize("name", ["size", "min_count", "column", "steps", "seconds", "seed"])
def test_true_is_not_a_number(name):
    with pytest.raises(GenlabError, match=f"{name} must be"):
        genlab.train(STORY_FILE, **{name: True})


@pytest.mark.parametrize("name", ["x" * 5_000, "file/below", "nul\0byte"], ids=range(3))
def test_a_bad_path_is_a_genlab_error(trained, tmp_path, name):
    (tmp_path / "file").touch()
    path = tmp_path / name
    for call in (
        lambda: genlab.load(path),
        lambda: genlab.build_vocabulary(path),
        lambda: genlab.load(trained.folder).save(path),
        lambda: genlab.train(STORY_FILE, out=path, steps=1, progress=False),
        lambda: genlab.train(STORY_FILE, start=path, steps=1, progress=False),
    ):
        with pytest.raises(GenlabError):
            call()
