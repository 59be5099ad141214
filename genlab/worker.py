"""A worker: it trains the runs that wait in the queue, and then exits."""

import argparse
import os
from pathlib import Path

from genlab.hosting.queue import JobQueue
from genlab.runs.run import Run
from genlab.training.config import Budget


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m genlab.worker", description=__doc__)
    parser.add_argument("home", type=Path)
    parser.add_argument("slot", type=int, nargs="?", default=0)
    parser.add_argument("--polite", type=int, metavar="THREADS", help="and at low priority")
    args = parser.parse_args()

    def train(run: Run, budget: Budget) -> None:
        # torch is imported only now, so that a worker with nothing to do starts and exits quickly.
        from genlab.kinds import make_dataset
        from genlab.runs.recording import train_run
        from genlab.training.device import share_cores

        share_cores(args.polite)
        train_run(run, make_dataset, budget)

    # torch's threads spin as they wait for one another. Beside a browser that wants a core too,
    # a shorter spin than the default trains faster.
    os.environ.setdefault("GOMP_SPINCOUNT", "10000")
    if args.polite and hasattr(os, "nice"):
        os.nice(10)
    JobQueue(args.home).serve(train, args.slot)


if __name__ == "__main__":
    main()
