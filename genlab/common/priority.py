"""Sharing the machine's cores with other programs, on Linux, macOS and Windows."""

import os
import sys

import psutil

from genlab.common.machine import MOST_THREADS, usable_cores

LOOKS, LOOK_SECONDS = 5, 0.1


def lower_priority(*, lowest: bool = False) -> None:
    """Lower this process's priority, so that the pages answer first."""
    if psutil.WINDOWS:
        level = psutil.IDLE_PRIORITY_CLASS if lowest else psutil.BELOW_NORMAL_PRIORITY_CLASS
        psutil.Process().nice(level)
    else:
        os.nice(10 if lowest else 5)


def choose_wait_policy() -> None:
    """Make torch's threads sleep while they wait, if another program is using one of their cores.

    By default they spin, which is quickest on idle cores. But a thread that spins holds its core
    while the thread that it waits for has none, and training slows to a third. Fewer threads
    would cure that too, but would change the sums, and so the weights that a seed gives.

    torch reads the policy when it is imported, so call this before.
    """
    if "torch" not in sys.modules and all(_is_busy() for _ in range(LOOKS)):
        os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")


def _is_busy() -> bool:
    """Whether, for a moment, fewer cores were free than torch will have threads."""
    loads = psutil.cpu_percent(LOOK_SECONDS, percpu=True)
    process = psutil.Process()
    if hasattr(process, "cpu_affinity"):  # macOS has none
        loads = [load for core, load in enumerate(loads) if core in process.cpu_affinity()]
    threads = min(psutil.cpu_count(logical=False) or 1, len(loads), usable_cores(), MOST_THREADS)
    return len(loads) - sum(loads) / 100 < threads - 0.5
