import os
import random
import time
from dataclasses import replace
from pathlib import Path

import pytest

import genlab
from genlab import GenlabError
from genlab.kinds import make_dataset
from genlab.runs.train import train_run
from genlab.training.config import Budget
from genlab.workspace.host import Caps, on_the_clock
from genlab.workspace.queue import JobQueue
from genlab.workspace.workspace import Workspace
from tests.helpers import STORY, draft, wait_for

LONG = Budget(seconds=300, device="cpu", end_early=False)
KILLS = int(os.environ.get("GENLAB_KILLS", "3"))


@pytest.fixture
def queue(home):
    queue = JobQueue(home)
    yield queue
    for worker in queue.workers.processes.values():
        worker.kill()
        worker.wait()


def test_the_worker_serves_the_queue_in_order_and_then_exits(queue, home):
    first, leaver, broken, last = (draft().create(home / name) for name in "abcd")
    (broken.folder / "vocabulary.json").write_text("{")
    queue.join(first, LONG)
    for run in (leaver, broken, last):
        queue.join(run, Budget(steps=5, device="cpu"))
    wait_for(first.checkpoint)
    assert queue.waiting() == [leaver, broken, last]
    for busy in (first, last):
        with pytest.raises(GenlabError, match=r"being trained|already waiting"):
            queue.join(busy, LONG)

    queue.stop(leaver)
    queue.stop(first)
    wait_for(lambda: queue.progress(last).state == "finished")
    assert [queue.progress(run).state for run in (first, leaver, broken)] == [
        "stopped",
        "stopped",
        "failed",
    ]
    assert first.record().figures()["perplexity"] > 1
    assert leaver.checkpoint() is None
    assert queue.workers.processes[0].wait(60) == 0


def test_a_hosts_clock_stops_a_job_whatever_was_estimated(idle_queue, monkeypatch):
    def serve(caps, *steps):
        space = Workspace.for_visitor("a", idle_queue, caps)
        job = space.start([draft(STORY[:2_000], steps=each) for each in steps])
        idle_queue.serve(
            lambda run, budget: on_the_clock(
                run, budget, lambda: train_run(run, make_dataset, budget)
            )
        )
        return [saved.run.progress() for saved in job]

    monkeypatch.setattr("genlab.workspace.host.job_seconds", lambda _: 0)
    for progress in serve(Caps(max_seconds=0.3), 1_000_000, 1_000_000):
        assert progress.state == "stopped"
        assert "allows 0.3 s" in progress.message
    assert [progress.state for progress in serve(Caps(max_seconds=600), 3)] == ["finished"]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(KILLS))
def test_a_killed_worker_loses_nothing(queue, run, home, seed):
    """Every third kill lands while the weights are being saved."""
    finished = genlab.load(run.folder).generate(seed=0).ids
    victim = draft().create(home / "victim")
    queue.join(victim, LONG)
    wait_for(lambda: victim.progress().state == "training")
    if seed % 3:
        time.sleep(random.Random(seed).uniform(0, 6))
    else:
        wait_for(lambda: victim.checkpoint())
        while (
            not any(victim.folder.glob(".model*.part"))
            and queue.workers.processes[0].poll() is None
        ):
            pass
    queue.workers.processes[0].kill()
    queue.workers.processes[0].wait()

    assert genlab.load(run.folder).generate(seed=0).ids == finished
    assert queue.progress(victim).state == "interrupted"
    steps = victim.checkpoint().steps if victim.checkpoint() else 0
    train_run(victim, make_dataset, Budget(steps=3, device="cpu"))
    assert (queue.progress(victim).state, victim.record().figures()["steps"]) == (
        "finished",
        steps + 3,
    )
    assert not list(victim.folder.glob("*.part"))


@pytest.fixture
def open_tickets(monkeypatch):
    """Windows' rule: the files in this set are open, and cannot be deleted or replaced."""
    held, unlink, replace = set(), Path.unlink, Path.replace

    def refuse(*paths):
        if held.intersection(paths):
            raise PermissionError(13, "The file is being used by another process")

    monkeypatch.setattr(Path, "unlink", lambda path, **how: refuse(path) or unlink(path, **how))
    monkeypatch.setattr(Path, "replace", lambda path, to: refuse(path, to) or replace(path, to))
    monkeypatch.setattr(JobQueue, "wake_worker", lambda _: None)
    return held


def test_tickets_that_are_open_are_served_once_each(queue, home, open_tickets):
    first, leaver, last = runs = [draft().create(home / name) for name in "abc"]
    for run in runs:
        queue.join(run, LONG)
    open_tickets.update(queue.folder.glob("*.ticket"))
    queue.stop(leaver)
    served = []
    queue.serve(lambda run, _: served.append(run))
    assert served == [first, last]
    assert queue.waiting() == []

    open_tickets.clear()
    assert queue.waiting() == []
    assert {path.suffix for path in queue.folder.iterdir()} <= {".lock", ".run"}


def test_waiting_and_leaving_change_nothing_in_a_finished_run(queue, run, open_tickets):
    before = run.progress()
    queue.join(run, LONG)
    assert queue.progress(run).state == "waiting"
    queue.stop(run)
    assert replace(queue.progress(run), message="") == before
    assert "nothing changed" in queue.progress(run).message


def test_a_damaged_ticket_holds_up_nobody(queue, run, open_tickets):
    queue.join(run, LONG)
    (queue.folder / f"{1:020}-0.ticket").write_bytes(b"\0\xff{")
    served = []
    queue.serve(lambda *job: served.append(job))
    assert served == [(run, LONG)]
