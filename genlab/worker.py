"""`python -m genlab.worker HOME [--polite]` trains the runs that wait in the queue, then exits."""

import os
import sys
from functools import cache
from pathlib import Path

from genlab.hosting.queue import JobQueue
from genlab.runs.run import Run
from genlab.training.config import Budget

POLITE = "--polite" in sys.argv


def train(run: Run, budget: Budget) -> None:
    # torch is imported only now, so that a worker with nothing to do starts and exits quickly.
    from genlab.kinds import make_dataset
    from genlab.runs.recording import train_run

    _set_cores_and_priority()
    train_run(run, make_dataset, budget)


@cache
def _set_cores_and_priority() -> None:
    from genlab.training.device import share_cores

    share_cores(spare=POLITE)
    if POLITE and hasattr(os, "nice"):
        os.nice(10)


if __name__ == "__main__":
    # torch's threads spin as they wait for one another. Beside a browser that wants a core too,
    # a shorter spin than the default trains faster.
    os.environ.setdefault("GOMP_SPINCOUNT", "10000")
    JobQueue(Path(sys.argv[1])).serve(train)
