import os
import random
import time

import pytest

import genlab
from genlab import GenlabError
from genlab.hosting.queue import JobQueue
from genlab.kinds import make_dataset
from genlab.runs.recording import train_run
from genlab.training.config import Budget
from tests.helpers import draft, wait_for

LONG = Budget(seconds=300, device="cpu", end_early=False)
KILLS = int(os.environ.get("GENLAB_KILLS", "3"))


@pytest.fixture
def line(home):
    line = JobQueue(home)
    yield line
    if line._worker:
        line._worker.kill()
        line._worker.wait()


def test_the_worker_serves_the_line_in_order_and_then_exits(line, home):
    first, leaver, broken, last = (draft().create(home / name) for name in "abcd")
    (broken.folder / "vocabulary.json").write_text("{")
    line.join(first, LONG)
    for run in (leaver, broken, last):
        line.join(run, Budget(steps=5, device="cpu"))
    wait_for(lambda: line.progress(first).points)
    assert list(line.waiting().values()) == [leaver, broken, last]
    for busy in (first, last):
        with pytest.raises(GenlabError, match=r"being trained|already waiting"):
            line.join(busy, LONG)

    line.stop(leaver)
    line.stop(first)
    wait_for(lambda: line.progress(last).state == "finished")
    assert [line.progress(run).state for run in (first, leaver, broken)] == [
        *("stopped", "stopped", "failed")
    ]
    assert first.figures()["perplexity"] > 1
    assert leaver.checkpoint() is None
    assert line._worker.wait(60) == 0


@pytest.mark.parametrize("seed", range(KILLS))
def test_a_killed_worker_loses_nothing(line, run, home, seed):
    """Every third kill lands while the weights are being saved."""
    finished = genlab.load(run.folder).generate(seed=0).ids
    victim = draft().create(home / "victim")
    line.join(victim, LONG)
    wait_for(lambda: victim.progress().state == "training")
    if seed % 3:
        time.sleep(random.Random(seed).uniform(0, 6))
    else:
        wait_for(lambda: victim.checkpoint())
        while not any(victim.folder.glob(".model*.part")) and line._worker.poll() is None:
            pass
    line._worker.kill()
    line._worker.wait()

    assert genlab.load(run.folder).generate(seed=0).ids == finished
    assert line.progress(victim).state == "interrupted"
    steps = victim.checkpoint().steps if victim.checkpoint() else 0
    train_run(victim, make_dataset, Budget(steps=3, device="cpu"))
    assert (line.progress(victim).state, victim.figures()["steps"]) == ("finished", steps + 3)
    assert not list(victim.folder.glob("*.part"))
