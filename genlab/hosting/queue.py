"""The line of runs that wait to be trained, and the one worker process that serves it.

The line is a folder of tickets, each a small file that names a run. So it outlives the server,
and a run that waits costs no memory.
"""

import os
import secrets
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
from genlab.files import write_file
from genlab.folders import PACKAGE
from genlab.runs.records import BUSY, Progress
from genlab.runs.run import INFO, PROGRESS, Run
from genlab.training.config import Budget


class JobQueue:
    def __init__(self, home: Path, *, polite: bool = False) -> None:
        """A `polite` worker leaves one processor core to the pages."""
        self.home, self.folder, self.polite = home, home / ".line", polite
        self._worker: subprocess.Popen[bytes] | None = None
        self._starting, self._ready = threading.Lock(), 0.0

    def join(self, run: Run, budget: Budget) -> None:
        with run.locked():
            if run in self.waiting().values():
                raise GenlabError("This run is already waiting to be trained.")
            run.stop_signal.unlink(missing_ok=True)
            fresh = replace(run.progress(), state="waiting", budget=budget, done=0.0, message="")
            run.write(PROGRESS, fresh)
            self.folder.mkdir(parents=True, exist_ok=True)
            # Windows's clock is coarse, so the tickets of one sweep could share a time.
            number = max([time.time_ns(), *(int(t.name[:20]) + 1 for t in self.waiting())])
            ticket = self.folder / f"{number:020}-{secrets.token_hex(4)}.ticket"
            write_file(ticket, os.fsencode(run.folder))
        self.wake_worker()

    def stop(self, run: Run) -> None:
        """Leave the line, or end the training and keep what it has learned."""
        run.stop_signal.touch()
        with suppress(GenlabError), run.locked(patience=0.2):  # if that fails, it is training
            for ticket, waiting in self.waiting().items():
                if waiting == run:
                    ticket.unlink()
                    left = replace(run.progress(), state="stopped", message="It left the line.")
                    run.write(PROGRESS, left)
            run.stop_signal.unlink(missing_ok=True)

    def waiting(self) -> dict[Path, Run]:
        """Tickets and their runs, first come first."""
        runs = {}
        for ticket in sorted(self.folder.glob("*.ticket")):
            with suppress(OSError):  # the worker has just taken it
                runs[ticket] = Run(Path(os.fsdecode(ticket.read_bytes())))
        return runs

    def progress(self, run: Run) -> Progress:
        """The run's progress, with "interrupted" if it claims work that nobody is doing."""
        progress = run.progress()
        if progress.state not in BUSY:
            return progress
        if run in self.waiting().values():
            self.wake_worker()
            return progress
        try:
            with run.locked(patience=0):
                progress = run.progress()  # it may have ended a moment ago
        except GenlabError:
            return progress
        return replace(progress, state="interrupted") if progress.state in BUSY else progress

    def wake_worker(self) -> None:
        with self._starting:
            if self._worker and self._worker.poll() is None and time.monotonic() < self._ready:
                return  # it has not had time to take its lock
            with suppress(Timeout), self._worker_lock(patience=0):
                self._worker, self._ready = self._start_worker(), time.monotonic() + 2

    def serve(self, train: Callable[[Run], None]) -> None:
        """Be the worker: train the runs in turn, and return when there are none."""
        with suppress(Timeout):  # another worker is at it
            while self.waiting():  # one may join just as the lock is let go
                with self._worker_lock(patience=2):
                    while line := self.waiting():
                        self._serve_one(*next(iter(line.items())), train)

    def _serve_one(self, ticket: Path, run: Run, train: Callable[[Run], None]) -> None:
        # A failure has been noted in its run, and must not hold up the others.
        with suppress(GenlabError, OSError):
            if (run.folder / INFO).exists():
                with run.locked(patience=5):
                    ticket.unlink()  # raises if the run has just left the line
                    train(run)
        ticket.unlink(missing_ok=True)

    def _worker_lock(self, patience: float) -> FileLock:
        return FileLock(self.folder / "worker.lock", timeout=patience)

    def _start_worker(self) -> subprocess.Popen[bytes]:
        """Detached, so that Ctrl-C in the server's terminal does not end the training."""
        polite = ["--polite"] * self.polite
        with (self.folder / "worker.log").open("wb") as log:
            return subprocess.Popen(
                [sys.executable, "-m", "genlab.worker", str(self.home), *polite],
                cwd=PACKAGE.parent,  # where `genlab` is found, even if it was never installed
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,  # Windows ignores this, and the others ignore the flag
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
