"""These run on every GPU that is present."""

import math

import pytest
import torch

import genlab
from genlab.common.folders import DATA
from genlab.kinds import make_dataset
from genlab.runs.train import train_run
from genlab.training import train as training
from genlab.training.config import Budget
from genlab.training.device_choice import available_devices
from genlab.training.schedule import Schedule
from tests.helpers import STORY, train


@pytest.fixture(params=["cuda", "mps"])
def device(request):
    if request.param not in available_devices():
        pytest.skip(f"no GPU: {request.param} is not available")
    return request.param


def test_it_learns_as_on_the_cpu_and_loads_there(device, trained, tmp_path):
    run = train(STORY, tmp_path / "run", steps=120, device=device)
    assert run.record().figures()["device"] == device
    assert run.record().figures()["perplexity"] == pytest.approx(
        trained.record().figures()["perplexity"], rel=0.1
    )
    assert len(genlab.load(run.folder).generate("Nell", 20).ids) == 20


def test_a_cpu_run_continues_on_the_gpu(device, run):
    before = run.record().figures()["perplexity"]
    train_run(run, make_dataset, Budget(steps=100, device=device))
    assert run.record().figures()["perplexity"] < before


def test_both_devices_predict_alike(device, trained):
    ids = torch.tensor([[3, 1, 4, 1, 5]])
    there = genlab.load(trained.folder).network.to(device)(ids.to(device)).cpu()
    torch.testing.assert_close(
        there, genlab.load(trained.folder).network(ids), atol=1e-4, rtol=1e-2
    )


def test_a_translator_trains(device, command, tmp_path):
    arguments = "--out", tmp_path / "run", "--steps", 200, "--device", device
    assert command("translate", "train", DATA / "pairs.tsv", *arguments)["chrf"] > 5


@pytest.mark.parametrize("device", ["cuda"], indirect=True)
def test_a_step_does_not_wait_for_the_gpu(device, trained, monkeypatch):
    """The second step is watched, since the first copies the text to the GPU."""
    model, dataset = genlab.load(trained.folder).network.to(device), make_dataset(trained.record())
    modes = iter(["default", "error", "default"])

    def before_each_step():
        torch.cuda.set_sync_debug_mode(next(modes))
        return False

    monkeypatch.setattr(Schedule, "_report_interval", lambda _: math.inf)
    try:
        session = training.train(
            model,
            dataset,
            trained.info().config,
            Budget(steps=3),
            tokens_read=3 * dataset.tokens,
            should_stop=before_each_step,
        )
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert session.finished
