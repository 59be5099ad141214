"""A worker: it trains the runs that wait in the queue, and then exits."""

import argparse
import importlib
import os
from pathlib import Path

from genlab.common.machine import MOST_THREADS, capped_threads
from genlab.common.priority import lower_priority
from genlab.runs.run import Run
from genlab.training.config import Budget
from genlab.workspace.host import on_the_clock
from genlab.workspace.queue import JobQueue


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m genlab.workspace.worker", description=__doc__)
    parser.add_argument("home", type=Path)
    parser.add_argument("slot", type=int, nargs="?", default=0)
    parser.add_argument("--threads", type=int, help="use only so many, at low priority")
    parser.add_argument("--linger", type=float, help="wait so many seconds for a first job")
    args = parser.parse_args()

    def train(run: Run, budget: Budget) -> None:
        # torch is imported only now, so that a worker with nothing to do starts and exits quickly.
        from genlab.kinds import make_dataset
        from genlab.runs.train import train_run

        with capped_threads(min(args.threads or MOST_THREADS, MOST_THREADS)):
            on_the_clock(run, budget, lambda: train_run(run, make_dataset, budget))

    if args.threads:
        lower_priority(lowest=True)
    # Beside the server and a browser, the cores are busy in bursts. So torch's threads spin only
    # briefly while they wait: that costs nothing on idle cores, and little on busy ones.
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")
    queue = JobQueue(args.home)
    if args.linger:
        importlib.import_module("genlab.kinds")  # and with it torch, which takes seconds
        queue.await_job(args.linger)
    queue.serve(train, args.slot)


if __name__ == "__main__":
    main()
