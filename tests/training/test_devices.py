"""What genlab does about GPUs, with stand-ins for them. test_gpu.py needs real ones."""

import copy
import math
from itertools import islice

import numpy as np
import pytest
import torch

import genlab
from genlab import GenlabError
from genlab.folders import DATA
from genlab.kinds import make_dataset
from genlab.runs.run import Run
from genlab.scoring.scores import IGNORE
from genlab.training import device_choice
from genlab.training import train as training
from genlab.training.device_choice import choose_device, nvidia_advice, trial_seconds
from tests.helpers import STORY, train


@pytest.fixture
def card(monkeypatch, tmp_path):
    """An NVIDIA card, as the driver and torch report it."""
    monkeypatch.setattr(device_choice, "cache_folder", lambda: tmp_path / "cache")

    def plug_in(*, reported=True, works=True, build="13.0", seconds=0.1):
        monkeypatch.setattr("shutil.which", lambda name: f"/usr/bin/{name}")
        monkeypatch.setattr(torch.cuda, "is_available", lambda: reported)
        monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
        monkeypatch.setattr(torch.version, "cuda", build)
        monkeypatch.setattr(device_choice, "_works", lambda _: works)
        monkeypatch.setattr(device_choice, "trial_seconds", {"cuda": seconds, "cpu": 1}.get)

    return plug_in


@pytest.mark.parametrize(("seconds", "chosen"), [(0.1, "cuda"), (2, "cpu"), (math.inf, "cpu")])
def test_auto_takes_a_card_only_if_it_is_quicker(card, seconds, chosen):
    card(seconds=seconds)
    assert (choose_device("auto"), choose_device("cuda"), nvidia_advice()) == (chosen, "cuda", None)
    with pytest.raises(GenlabError, match=r"no MPS device.*Choose auto"):
        choose_device("mps")


@pytest.mark.parametrize(("first", "remembered"), [(2, "cpu"), (math.inf, "cuda")])
def test_a_trial_is_remembered_unless_a_device_failed_in_it(card, monkeypatch, first, remembered):
    card(seconds=first)
    assert choose_device("auto") == "cpu"
    card(seconds=0.1)
    assert choose_device("auto") == remembered
    monkeypatch.setattr(torch, "__version__", "99.0")
    assert choose_device("auto") == "cuda"


@pytest.mark.parametrize(
    ("state", "advice"),
    [
        ({"works": False}, "CUDA 12.6"),
        ({"reported": False, "build": None}, "CPU only"),
        ({"reported": False}, "driver for CUDA 13.0"),
    ],
)
def test_a_card_that_torch_cannot_use_is_passed_over_with_advice(card, state, advice):
    card(**state)
    assert choose_device("auto") == "cpu"
    with pytest.raises(GenlabError, match=advice):
        choose_device("cuda")


def test_the_trial_leaves_torch_as_it_was():
    before = torch.get_num_threads(), torch.get_rng_state()
    assert math.isfinite(trial_seconds.__wrapped__("cpu"))
    assert torch.get_num_threads() == before[0]
    assert torch.equal(torch.get_rng_state(), before[1])
    assert not device_choice._works("meta")  # it takes tensors, but cannot compute


def short_of_memory(monkeypatch, most_rows):
    def loss(model, inputs, targets, full_loss=training.full_loss):
        if len(inputs) > most_rows:
            raise torch.OutOfMemoryError("CUDA out of memory.")
        return full_loss(model, inputs, targets)

    monkeypatch.setattr(training, "sampling_pays", lambda *_: False)
    monkeypatch.setattr(training, "full_loss", loss)


def test_a_batch_that_does_not_fit_is_taken_in_parts_to_the_same_effect(trained, monkeypatch):
    dataset, network = make_dataset(trained.record()), genlab.load(trained.folder).network
    inputs, targets = next(dataset.batches(torch.device("cpu"), np.random.default_rng(0)))
    targets = targets.clone()
    targets[0, 3:] = IGNORE  # so that the parts differ in weight
    results = []
    for most_rows in (len(inputs), 3):
        short_of_memory(monkeypatch, most_rows)
        model = copy.deepcopy(network)
        trainer = training.Trainer(model, dataset, trained.info().config)
        monkeypatch.setattr(trainer.optimiser, "step", lambda *_: None)
        loss = trainer.step(inputs, targets, 0.01, epochs=0)
        results.append([loss, *(weight.grad for weight in model.parameters())])
    assert trainer.micro_batches > 1
    torch.testing.assert_close(*results)


def test_a_model_that_never_fits_says_so(tmp_path, monkeypatch):
    short_of_memory(monkeypatch, most_rows=0)
    with pytest.raises(GenlabError, match="ran out of memory"):
        train(STORY[:3_000], tmp_path / "run", steps=2)


def test_a_gpu_gets_all_the_pairs_in_few_shapes(command, tmp_path):
    command("translate", "train", DATA / "pairs.tsv", "--steps", 1, "--out", tmp_path / "run")
    dataset, rng = make_dataset(Run(tmp_path / "run").record()), np.random.default_rng(0)
    groups = list(dataset._even_groups(rng))
    assert {pair for group, _ in groups for pair in group} == set(range(len(dataset.lengths)))
    assert all(dataset.lengths[group].max() <= length for group, length in groups)
    batches = islice(dataset.batches(torch.device("meta"), rng), 3 * len(groups))
    assert len({inputs.shape for inputs, _ in batches}) <= 10
