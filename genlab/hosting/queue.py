"""The queue of runs that wait to be trained, and the one worker process that serves it.

The queue is a folder of tickets, so it outlives the server, and a waiting run costs no memory.
Waiting changes nothing in the run's own folder.
"""

import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from genlab.errors import GenlabError
from genlab.files import remove_file
from genlab.folders import PACKAGE
from genlab.hosting.tickets import Ticket, read_tickets, write_ticket
from genlab.runs.records import BUSY, Progress, State
from genlab.runs.run import INFO, PROGRESS, Run
from genlab.training.config import Budget

FOLDER = ".line"  # as genlab 0.1 named it, so that jobs that wait during an update are kept
WORKER_START_SECONDS = 2  # how long a new worker may take to acquire its lock
Trainer = Callable[[Run, Budget], None]


class JobQueue:
    def __init__(self, home: Path, *, polite: bool = False) -> None:
        """A `polite` worker leaves one processor core to the pages."""
        self.home = home
        self.folder = home / FOLDER
        self.polite = polite
        self._worker: subprocess.Popen[bytes] | None = None
        self._worker_started = 0.0
        self._starting = threading.Lock()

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
        with self._starting:
            is_new = time.monotonic() - self._worker_started < WORKER_START_SECONDS
            if self._worker and self._worker.poll() is None and is_new:
                return
            with suppress(Timeout), self._worker_lock(patience=0):
                self._worker = self._start_worker()
                self._worker_started = time.monotonic()

    def serve(self, train: Trainer) -> None:
        """Be the worker: train the runs in turn, and return when there are none."""
        with suppress(Timeout):  # another worker is serving
            while self.waiting():  # a run may join just as the lock is released
                with self._worker_lock(patience=2):
                    while tickets := read_tickets(self.folder):
                        self._serve_one(tickets[0], train)

    def _serve_one(self, ticket: Ticket, train: Trainer) -> None:
        run = ticket.run
        try:
            if not (run.folder / INFO).exists():
                ticket.cancel()
                return
            with run.locked(patience=5):
                if ticket not in read_tickets(self.folder):
                    return  # it has just left the queue
                progress = run.progress()
                run.write(PROGRESS, _beginning(progress, "training"))
                ticket.cancel()
                train(run, ticket.budget or progress.budget)
        except (GenlabError, OSError):  # it is noted in the run, and must not hold up the others
            ticket.cancel()

    def _worker_lock(self, patience: float) -> FileLock:
        return FileLock(self.folder / "worker.lock", timeout=patience)

    def _start_worker(self) -> subprocess.Popen[bytes]:
        """Detached, so that Ctrl-C in the server's terminal does not end the training."""
        command = [sys.executable, "-m", "genlab.worker", str(self.home)]
        if self.polite:
            command.append("--polite")
        with (self.folder / "worker.log").open("wb") as log:
            return subprocess.Popen(
                command,
                cwd=PACKAGE.parent,  # where `genlab` is found, even if it was never installed
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,  # Windows ignores this, and the others ignore the flag
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )


def _mark_as_left(run: Run) -> None:
    """Only a new run says that it waits, and one that genlab 0.1 queued to be continued."""
    progress, checkpoint = run.progress(), run.checkpoint()
    if progress.state == "waiting" and checkpoint:
        run.write(PROGRESS, progress.back_at(checkpoint))
    elif progress.state == "waiting":
        message = "It left the queue before it was trained."
        run.write(PROGRESS, replace(progress, state="stopped", message=message))


def _beginning(progress: Progress, state: State) -> Progress:
    """The progress of a session that has taken no step yet."""
    return replace(progress, state=state, done=0.0, seconds_left=None, message="")
