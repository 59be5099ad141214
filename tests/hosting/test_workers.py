import os
import threading
from dataclasses import replace

import pytest

from genlab import GenlabError
from genlab.hosting import workers
from genlab.hosting.queue import JobQueue
from genlab.hosting.waiting import BESIDES_SECONDS, Wait, wait_of
from genlab.runs.run import PROGRESS
from genlab.training.config import Budget
from tests.helpers import STORY, draft, wait_for

PLAN = draft(STORY[:3_000])


@pytest.mark.parametrize(
    ("cores", "setting", "number", "threads"),
    [(1, "", 1, 1), (2, "", 1, 1), (4, "", 3, 1), (32, "", 8, 3), (8, "2", 2, 3), (2, "3", 3, 1)],
)
def test_a_host_uses_its_cores_but_one(home, monkeypatch, cores, setting, number, threads):
    monkeypatch.setattr(workers, "usable_cores", lambda: cores)
    monkeypatch.setenv("GENLAB_WORKERS", setting)
    pool = JobQueue(home, shared=True).workers
    assert (pool.number, pool.threads) == (number, threads)
    assert JobQueue(home).workers.number == 1


def test_a_containers_quota_and_a_wrong_setting(home, tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "CPU_QUOTA", tmp_path / "cpu.max")
    without = workers.usable_cores()
    for quota, cores in (("max 100000", without), ("50000 100000", 1)):
        workers.CPU_QUOTA.write_text(quota)
        assert workers.usable_cores() == cores
    monkeypatch.setenv("GENLAB_WORKERS", "many")
    with pytest.raises(GenlabError, match="GENLAB_WORKERS"):
        JobQueue(home, shared=True)


def test_two_workers_train_at_once(home, monkeypatch):
    monkeypatch.setenv("GENLAB_WORKERS", "2")
    queue = JobQueue(home, shared=True)
    runs = [PLAN.create(home / name) for name in "abc"]
    try:
        for run in runs:
            queue.join(run, Budget(seconds=300, device="cpu", end_early=False))
        wait_for(lambda: queue.waiting() == runs[2:])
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


@pytest.mark.parametrize(("number", "seconds"), [(1, 7 + 3 * 10), (2, 7 + 10)])
def test_the_wait_counts_people_and_shares_runs_among_workers(home, monkeypatch, number, seconds):
    monkeypatch.setattr(JobQueue, "wake_worker", lambda _: None)
    monkeypatch.setenv("GENLAB_WORKERS", str(number))
    queue = JobQueue(home, shared=True)
    training, mine = PLAN.create(home / "ann" / "run"), PLAN.create(home / "me" / "run")
    for run in [*(PLAN.create(home / "sweeper" / name) for name in "abc"), mine]:
        queue.join(run, Budget(seconds=10 - BESIDES_SECONDS))
    left = 7 - BESIDES_SECONDS
    training.write(PROGRESS, replace(training.progress(), state="training", seconds_left=left))
    queue.workers.note_run(0, training)
    with training.locked():
        assert wait_of(queue, mine) == Wait(people=2, runs=4, seconds=seconds)
        assert wait_of(queue, training).seconds == 0
    assert wait_of(queue, mine).people == 1  # its worker has died
