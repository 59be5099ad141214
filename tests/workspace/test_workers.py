import os
import subprocess
import sys
import threading
import time
from dataclasses import replace
from types import SimpleNamespace

import psutil
import pytest

from genlab import GenlabError
from genlab.common import priority
from genlab.runs.run import PROGRESS
from genlab.training.config import Budget
from genlab.workspace import queue
from genlab.workspace.queue import OVERHEAD_SECONDS, JobQueue, Wait, wait_of
from tests.helpers import STORY, draft, wait_for

PLAN = draft(STORY[:3_000])


@pytest.mark.parametrize(
    ("cores", "setting", "number", "threads"),
    [(1, "", 1, 1), (2, "", 1, 1), (4, "", 3, 1), (32, "", 8, 3), (8, "2", 2, 3), (2, "3", 3, 1)],
)
def test_a_host_uses_its_cores_but_one(home, monkeypatch, cores, setting, number, threads):
    monkeypatch.setattr(queue, "usable_cores", lambda: cores)
    monkeypatch.setenv("GENLAB_WORKERS", setting)
    pool = JobQueue(home, shared=True).workers
    assert (pool.number, pool.threads) == (number, threads)
    assert JobQueue(home).workers.number == 1


def test_a_worker_that_is_slow_to_start_is_started_once(home, monkeypatch):
    started, popen = [], subprocess.Popen

    def never_ready(_, **settings):
        started.append(popen([sys.executable, "-c", "import time; time.sleep(600)"], **settings))
        return started[-1]

    monkeypatch.setattr(subprocess, "Popen", never_ready)
    queue, run = JobQueue(home), PLAN.create(home / "run")
    try:
        queue.join(run, Budget())
        monkeypatch.setattr(time, "monotonic", lambda now=time.monotonic: now() + 600)
        assert queue.progress(run).state == "waiting"
        assert len(started) == 1
    finally:
        for process in started:
            process.kill()


@pytest.mark.slow
def test_a_worker_that_was_started_ahead_takes_the_job_and_exits(home):
    queue, run = JobQueue(home), PLAN.create(home / "run")
    queue.warm_up()
    worker = queue.workers.processes[0]
    try:
        queue.warm_up()
        queue.join(run, Budget(steps=2, device="cpu"))
        wait_for(lambda: worker.poll() == 0)
        assert queue.workers.processes == {0: worker}
        assert run.progress().state == "finished"
    finally:
        worker.kill()


@pytest.mark.parametrize(
    ("loads", "policy"), [([[3, 5]], None), ([[99, 5], [9, 5]], None), ([[99, 5]] * 5, "PASSIVE")]
)
def test_threads_sleep_only_beside_a_program_that_stays_busy(monkeypatch, loads, policy):
    looks = iter(loads)
    monkeypatch.setattr(priority, "sys", SimpleNamespace(modules={}))
    monkeypatch.setattr(priority, "os", SimpleNamespace(environ={}))
    monkeypatch.setattr(psutil, "cpu_percent", lambda *_, **__: next(looks))
    monkeypatch.setattr(psutil, "cpu_count", lambda **_: 2)
    monkeypatch.setattr(psutil.Process, "cpu_affinity", lambda _: [0, 1], raising=False)
    priority.choose_wait_policy()
    assert priority.os.environ.get("OMP_WAIT_POLICY") == policy


def test_windows_gets_a_low_priority_class(monkeypatch):
    levels = []
    process = SimpleNamespace(nice=levels.append)
    windows = SimpleNamespace(WINDOWS=True, IDLE_PRIORITY_CLASS=64, Process=lambda: process)
    monkeypatch.setattr(priority, "psutil", windows)
    priority.lower_priority(lowest=True)
    assert levels == [64]


def test_a_wrong_number_of_workers_is_named(home, monkeypatch):
    monkeypatch.setenv("GENLAB_WORKERS", "many")
    with pytest.raises(GenlabError, match="GENLAB_WORKERS"):
        JobQueue(home, shared=True)


def test_a_run_that_joins_later_gets_the_second_worker(home, monkeypatch):
    monkeypatch.setenv("GENLAB_WORKERS", "2")
    queue = JobQueue(home, shared=True)
    runs = [PLAN.create(home / name) for name in "abc"]
    try:
        for run in runs:
            wait_for(lambda: not queue.waiting())
            queue.join(run, Budget(seconds=300, device="cpu", end_early=False))
        assert [queue.progress(run).state for run in runs] == ["training", "training", "waiting"]
    finally:
        for worker in queue.workers.processes.values():
            worker.kill()
            worker.wait()


@pytest.mark.skipif(os.name != "posix", reason="Windows has no sessions or process groups")
def test_a_worker_escapes_ctrl_c_but_not_its_low_priority(home):
    queue = JobQueue(home, shared=True)
    queue.join(PLAN.create(home / "run"), Budget(seconds=300, device="cpu", end_early=False))
    worker = queue.workers.processes[0]
    try:
        assert os.getpgid(worker.pid) != os.getpgid(0)
        assert os.getsid(worker.pid) == os.getsid(0)  # Linux weighs priorities within a session
    finally:
        worker.kill()
        worker.wait()


def test_each_run_is_taken_by_one_worker(home, monkeypatch):
    monkeypatch.setattr(JobQueue, "wake_worker", lambda _: None)
    queue, served = JobQueue(home), []
    runs = [PLAN.create(home / str(number)) for number in range(12)]
    for run in runs:
        queue.join(run, Budget())
    threads = [
        threading.Thread(target=queue.serve, args=(lambda run, _: served.append(run), slot))
        for slot in range(3)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(served, key=runs.index) == runs


@pytest.mark.parametrize(("number", "seconds"), [(1, 7 + 3 * 10), (2, (7 + 3 * 10) / 2)])
def test_the_wait_counts_people_and_shares_runs_among_workers(home, monkeypatch, number, seconds):
    monkeypatch.setattr(JobQueue, "wake_worker", lambda _: None)
    monkeypatch.setenv("GENLAB_WORKERS", str(number))
    queue = JobQueue(home, shared=True)
    training, mine = PLAN.create(home / "ann" / "run"), PLAN.create(home / "me" / "run")
    for run in [*(PLAN.create(home / "sweeper" / name) for name in "abc"), mine]:
        queue.join(run, Budget(seconds=10 - OVERHEAD_SECONDS))
    left = 7 - OVERHEAD_SECONDS
    training.write(PROGRESS, replace(training.progress(), state="training", seconds_left=left))
    queue.workers.note_run(0, training)
    with training.locked():
        assert wait_of(queue, mine) == Wait(people=2, runs=4, seconds=seconds)
        assert wait_of(queue, training).seconds == 0
    assert wait_of(queue, mine).people == 1  # its worker has died
