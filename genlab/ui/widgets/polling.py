"""The part of a page that follows a run while it waits and trains."""

from collections.abc import Callable

import streamlit as st

from genlab.hosting.waiting import wait_of
from genlab.runs.records import Progress
from genlab.runs.run import Run
from genlab.ui.actions import rerun_if_pressed
from genlab.ui.visitor import workspace
from genlab.ui.widgets.messages import reporting
from genlab.wording import count

POLL_SECONDS = 1.0
# A hundred pages that each asked every second would keep a host's server busy with that alone.
LONG_WAIT_SECONDS, SLOW_POLL_SECONDS = 30, 10.0


def follow(run: Run, show: Callable[[Progress], None]) -> None:
    """Show the run's progress again and again. When it ends, the whole page is drawn anew."""
    interval = _interval(run)

    @st.fragment(run_every=interval)
    def poll() -> None:
        rerun_if_pressed()
        with reporting():
            queue = workspace().queue
            if not queue.is_busy(run) or _interval(run) < interval:
                st.rerun()
            show(queue.progress(run))

    poll()


def _interval(run: Run) -> float:
    space = workspace()
    is_long = space.caps and wait_of(space.queue, run).seconds > LONG_WAIT_SECONDS
    return SLOW_POLL_SECONDS if is_long else POLL_SECONDS


def status(run: Run, progress: Progress) -> str:
    if progress.state == "waiting":
        return _why_waiting(run)
    if progress.done >= 1:
        return f"Scoring it on the held-out part: {progress.scored:.0%}"
    if progress.seconds_left is None:
        return "Getting ready"
    return f"Training on {progress.budget.device.upper()}: about {progress.seconds_left:.0f} s left"


def _why_waiting(run: Run) -> str:
    space = workspace()
    wait = wait_of(space.queue, run)
    if not wait.seconds:
        return "Getting ready"
    time = f"{wait.seconds:.0f} s" if wait.seconds < 90 else f"{wait.seconds / 60:.0f} minutes"
    if space.caps and wait.people:
        return f"Waiting behind {count(wait.people, 'person', 'people')}: about {time}"
    return f"Waiting for {count(wait.runs, 'other run')} to finish: about {time}"
