"""The queue of runs that wait to be trained, and how a worker serves it.

The queue is a folder of tickets, so it outlives the server, and a waiting run costs no memory.
Waiting changes nothing in the run's own folder.
"""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from filelock import FileLock, Timeout

from genlab.errors import GenlabError
from genlab.files import remove_file
from genlab.hosting.tickets import Ticket, read_tickets, write_ticket
from genlab.hosting.workers import Workers
from genlab.runs.records import BUSY, Progress, State
from genlab.runs.run import INFO, PROGRESS, Run
from genlab.training.config import Budget

FOLDER = ".line"
TrainRun = Callable[[Run, Budget], None]


class JobQueue:
    def __init__(self, home: Path, *, shared: bool = False) -> None:
        self.home = home
        self.folder = home / FOLDER
        self.workers = Workers(self.folder, shared=shared, on_exit=self.wake_worker)

    def join(self, run: Run, budget: Budget) -> None:
        with run.locked():
            if run in self.waiting():
                raise GenlabError("This run is already waiting to be trained.")
            remove_file(run.stop_signal)
            write_ticket(self.folder, run, budget)
        self.wake_worker()

    def stop(self, run: Run) -> None:
        """Leave the queue, or end the training and keep what it has learned."""
        run.stop_signal.touch()
        with suppress(GenlabError), run.locked(patience=0.2):  # if that fails, it is training
            self.leave(run)
            remove_file(run.stop_signal)

    def leave(self, run: Run) -> None:
        """Take a run out of the queue, if it is there. The caller holds the run's lock."""
        for ticket in read_tickets(self.folder):
            if ticket.run == run:
                ticket.cancel()
                with suppress(GenlabError):  # a damaged run may leave too
                    _mark_as_left(run)

    def waiting(self) -> list[Run]:
        """In the order in which they will be trained."""
        return [ticket.run for ticket in read_tickets(self.folder)]

    def progress(self, run: Run) -> Progress:
        """The run's progress, with "interrupted" if it claims work that nobody is doing."""
        # The worker marks a run as training before it removes the ticket, so look in this order.
        if run in self.waiting():
            self.wake_worker()
            return _beginning(run.progress(), "waiting")
        progress = run.progress()
        if progress.state not in BUSY:
            return progress
        try:
            with run.locked(patience=0):
                progress = run.progress()  # it may have ended a moment ago
        except GenlabError:
            return progress
        return replace(progress, state="interrupted") if progress.state in BUSY else progress

    def is_busy(self, run: Run) -> bool:
        try:
            return self.progress(run).state in BUSY
        except GenlabError:
            return False

    def wake_worker(self) -> None:
        self.workers.wake(len(self.waiting()))

    def serve(self, train: TrainRun, slot: int = 0) -> None:
        """Be a worker: train the runs in turn, and return when there are none."""
        with suppress(Timeout):  # another worker has this place
            while self.waiting():  # a run may join just as the lock is released
                with self.workers.lock(slot, patience=2):
                    while self.waiting():
                        self._serve_next(train, slot)

    def _serve_next(self, train: TrainRun, slot: int) -> None:
        """What goes wrong is noted in the run, and must not hold up the others."""
        with suppress(GenlabError, OSError), ExitStack() as held:
            with FileLock(self.folder / "taking.lock"):  # so that no two workers take one run
                tickets = read_tickets(self.folder)
                budget = self._take(tickets[0], held) if tickets else None
            if budget:
                self.workers.note_run(slot, tickets[0].run)
                train(tickets[0].run, budget)

    def _take(self, ticket: Ticket, held: ExitStack) -> Budget | None:
        """Lock the ticket's run, and mark it as training. None if there is nothing to train."""
        run = ticket.run
        try:
            if not (run.folder / INFO).exists():
                return None
            held.enter_context(run.locked(patience=5))
            if ticket not in read_tickets(self.folder):
                return None  # it has just left the queue
            run.write(PROGRESS, _beginning(run.progress(), "training"))
            return ticket.budget
        finally:
            ticket.cancel()


@cache
def open_queue(home: Path, shared: bool) -> JobQueue:
    """The server's one queue, with a worker started for any run that waited over a restart."""
    queue = JobQueue(home, shared=shared)
    with suppress(OSError):
        queue.wake_worker()
    return queue


def _mark_as_left(run: Run) -> None:
    progress, checkpoint = run.progress(), run.checkpoint()
    if checkpoint:
        message = "The further training was cancelled before it began, so nothing changed."
        run.write(PROGRESS, progress.back_at(checkpoint, message))
    else:
        message = "It left the queue before it was trained."
        run.write(PROGRESS, replace(progress, state="stopped", message=message))


def _beginning(progress: Progress, state: State) -> Progress:
    """The progress of a session that has taken no step yet."""
    return replace(progress, state=state, done=0.0, seconds_left=None, message="")
