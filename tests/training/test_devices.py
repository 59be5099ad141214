"""What genlab does about GPUs, with stand-ins for them. test_gpu.py needs real ones."""

import math
from itertools import islice
from unittest.mock import Mock

import numpy as np
import pytest
import torch

import genlab
from genlab import GenlabError
from genlab.cli import main
from genlab.common.folders import DATA, DEMOS
from genlab.kinds import make_dataset
from genlab.model.gpt import GPT
from genlab.runs.run import Run
from genlab.training import device_choice
from genlab.training.device_choice import choose_device, nvidia_advice, trial_seconds
from tests.helpers import QUICK, STORY, STORY_FILE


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


@pytest.mark.parametrize(
    "error", [torch.OutOfMemoryError("CUDA out of memory."), RuntimeError("can't allocate memory")]
)
@pytest.mark.parametrize("out", [None, "run"])
def test_running_out_of_memory_gets_a_clear_error(tmp_path, monkeypatch, error, out):
    monkeypatch.setattr(torch.Tensor, "backward", Mock(side_effect=error))
    with pytest.raises(GenlabError, match=r"ran out of memory\. Choose a smaller model"):
        genlab.train(text=STORY[:3_000], out=out and tmp_path / out, steps=2, progress=False)


@pytest.fixture
def quota(monkeypatch):
    """A container that sees two cores and may use one. Gives the threads of each model's call."""
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    own, seen, embed = torch.get_num_threads(), set(), GPT.embed

    def noting(*arguments, **keywords):
        seen.add(torch.get_num_threads())
        return embed(*arguments, **keywords)

    monkeypatch.setattr(GPT, "embed", noting)
    torch.set_num_threads(2)
    yield seen
    torch.set_num_threads(own)


def test_the_api_keeps_to_a_containers_quota_and_puts_the_threads_back(quota):
    model = genlab.train(text=STORY[:3_000], steps=2, preset="tiny", progress=False)
    model.generate(tokens=2)
    model.next_token_probabilities([1])
    model.trace([1])
    genlab.load(DEMOS / "translation").translate("Hello.")
    genlab.load(DEMOS / "music").generate(tokens=2)
    assert (quota, torch.get_num_threads()) == ({1}, 2)


def test_the_commands_keep_to_a_containers_quota(quota, command, tmp_path):
    command("train", STORY_FILE, "--out", tmp_path / "run", *QUICK)
    command("export", tmp_path / "run", "--out", tmp_path / "page.html", "--format", "html")
    command("generate", tmp_path / "run", "--tokens", 2)
    assert quota == {1}


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    out = tmp_path_factory.mktemp("pairs") / "run"
    main(["translate", "train", str(DATA / "pairs.tsv"), "--steps=1", "--out", str(out)])
    return make_dataset(Run(out).record())


@pytest.mark.parametrize("device", [torch.device("cpu"), torch.device("meta")])
def test_an_epoch_of_pairs_has_the_steps_that_read_each_pair(dataset, device):
    batches = dataset.batches(device, np.random.default_rng(1))
    rows = sum(len(inputs) for inputs, _ in islice(batches, dataset.steps_per_epoch(device)))
    assert len(dataset.lengths) <= rows < 1.5 * len(dataset.lengths)  # a GPU fills up its batches


def test_a_gpu_gets_all_the_pairs_in_few_shapes(dataset):
    rng = np.random.default_rng(0)
    groups = list(dataset._even_groups(rng))
    assert {pair for group, _ in groups for pair in group} == set(range(len(dataset.lengths)))
    assert all(dataset.lengths[group].max() <= length for group, length in groups)
    batches = islice(dataset.batches(torch.device("meta"), rng), 3 * len(groups))
    assert len({inputs.shape for inputs, _ in batches}) <= 10
