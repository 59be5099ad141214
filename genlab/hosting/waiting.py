"""How long a run will wait, and behind how many people."""

import heapq
import json
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from genlab.errors import GenlabError
from genlab.hosting.caps import seconds_for
from genlab.hosting.queue import JobQueue
from genlab.hosting.tickets import Ticket, read_tickets
from genlab.runs.run import Run

BESIDES_SECONDS = 3  # that a run takes before and after its training


class Wait(NamedTuple):
    people: int  # others whose runs train or wait ahead
    runs: int  # that train or wait ahead, one's own included
    seconds: float  # an estimate: a short text ends early, and a long one takes longer to score


def wait_of(queue: JobQueue, run: Run) -> Wait:
    ahead = []
    free_after = [0.0] * queue.workers.number
    for slot, other in enumerate(queue.workers.latest_runs()):
        with suppress(GenlabError):
            progress = queue.progress(other)
            if progress.state == "training" and other != run:
                left = progress.seconds_left
                free_after[slot] = BESIDES_SECONDS + (_seconds(other) if left is None else left)
                ahead.append(other)
    heapq.heapify(free_after)
    for ticket in read_tickets(queue.folder):
        if ticket.run == run:
            break
        heapq.heapreplace(free_after, free_after[0] + BESIDES_SECONDS + _ticket_seconds(ticket))
        ahead.append(ticket.run)
    else:
        return Wait(people=0, runs=0, seconds=0)
    workspaces = {other.folder.parent for other in ahead} - {run.folder.parent}
    return Wait(people=len(workspaces), runs=len(ahead), seconds=free_after[0])


@lru_cache(maxsize=4_096)
def _ticket_seconds(ticket: Ticket) -> float:
    return _seconds(ticket.run, ticket)


def _seconds(run: Run, ticket: Ticket | None = None) -> float:
    try:
        budget = ticket.budget if ticket else run.progress().budget
        if budget.is_timed:
            return budget.seconds
        return seconds_for(run.info().config, budget, json.loads(run.vocabulary()))
    except GenlabError:  # a damaged run fails at once
        return 0
