"""The queue of runs that wait to be trained, the workers that serve it, and the waiting times.

The queue is a folder with one small file, a ticket, for each run. So it outlives the server, and a
waiting run costs no memory. Each worker is a process that holds a numbered lock.
"""

import json
import os
import re
import secrets
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import msgspec
from filelock import FileLock, Timeout

from genlab.common.errors import GenlabError
from genlab.common.files import read_file, remove_file, write_file
from genlab.common.folders import PACKAGE
from genlab.common.machine import usable_cores
from genlab.runs.migrate import upgrade_ticket
from genlab.runs.run import INFO, PROGRESS, Run
from genlab.runs.schema import BUSY, Progress, State
from genlab.training.config import Budget
from genlab.workspace.host import seconds_for

TICKET, CANCELLED = ".ticket", ".cancelled"
TICKET_NAME = re.compile(rf"\d{{20}}-.*\{TICKET}")

MOST_DEFAULT_WORKERS = 8  # each takes up to a gigabyte

FOLDER = ".line"
LINGER_SECONDS = 120  # for which a worker that was started ahead waits for a job
TrainRun = Callable[[Run, Budget], None]

OVERHEAD_SECONDS = 3  # that a run takes before and after its training


@dataclass(frozen=True)
class Ticket:
    path: Path
    run: Run
    budget: Budget

    def cancel(self) -> None:
        """Cancel the ticket.

        If Windows cannot delete it because it is open, a marker is put beside it.
        """
        try:
            remove_file(self.path)
        except PermissionError:
            self.path.with_suffix(CANCELLED).touch()


def write_ticket(folder: Path, run: Run, budget: Budget) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    # Windows's clock is coarse, so the tickets of one sweep could share a time.
    names = filter(TICKET_NAME.fullmatch, _file_names(folder))
    after_the_others = [int(name[:20]) + 1 for name in names]
    number = max([time.time_ns(), *after_the_others])
    fields = {"folder": str(run.folder), "budget": msgspec.to_builtins(budget)}
    write_file(folder / f"{number:020}-{secrets.token_hex(4)}{TICKET}", json.dumps(fields).encode())


def read_tickets(folder: Path) -> list[Ticket]:
    """The tickets, oldest first. Every waiting page asks, so each file is read only once."""
    names, tickets = _file_names(folder), []
    for name in sorted(filter(TICKET_NAME.fullmatch, names)):
        marker = name.removesuffix(TICKET) + CANCELLED
        with suppress(OSError):  # Windows has the file open, or a worker has just taken it
            if marker in names:
                (folder / name).unlink(missing_ok=True)
                (folder / marker).unlink(missing_ok=True)
            else:
                tickets.append(_read_ticket(folder, name))
    return tickets


def _file_names(folder: Path) -> set[str]:
    with suppress(FileNotFoundError), os.scandir(folder) as files:
        return {file.name for file in files}
    return set()


@lru_cache(maxsize=4_096)  # a ticket never changes, and its name is never used again
def _read_ticket(folder: Path, name: str) -> Ticket:
    path = folder / name
    data = read_file(path)
    try:
        fields = upgrade_ticket(data)
        return Ticket(path, Run(Path(fields["folder"])), msgspec.convert(fields["budget"], Budget))
    except (FileNotFoundError, ValueError, LookupError, TypeError):
        return Ticket(path, Run(path), Budget())  # it names no run, so a worker will discard it


class Workers:
    """One person gets one worker, with all the cores. A host leaves one core to the pages."""

    def __init__(self, folder: Path, *, shared: bool, on_exit: Callable[[], None]) -> None:
        self.on_exit = on_exit
        self.folder, self.number, self.threads = folder, 1, None
        if shared:
            cores = max(usable_cores() - 1, 1)
            self.number = _asked_number() or min(cores, MOST_DEFAULT_WORKERS)
            self.threads = max(cores // self.number, 1)
        self.processes: dict[int, subprocess.Popen[bytes]] = {}
        self._starting = threading.Lock()

    def wake(self, wanted: int) -> None:
        """Start a worker for each of `wanted` runs, as far as there are free slots."""
        with self._starting:
            for slot in range(self.number):
                if wanted > 0 and (self._is_starting(slot) or self._start(slot)):
                    wanted -= 1

    def warm_up(self) -> None:
        """Start a worker ahead of a likely job, so that it has imported torch when that comes."""
        with self._starting:
            if not self._is_starting(0):
                self._start(0, "--linger", str(LINGER_SECONDS))

    def lock(self, slot: int, patience: float) -> FileLock:
        return FileLock(self._file(slot, "lock"), timeout=patience)

    def note_run(self, slot: int, run: Run) -> None:
        with suppress(OSError):  # only the waiting times need it
            write_file(self._file(slot, "run"), os.fsencode(run.folder))

    def latest_runs(self) -> list[Run]:
        """The run that each worker took last. It may have ended since."""
        runs = []
        for slot in range(self.number):
            with suppress(OSError):
                runs.append(Run(Path(os.fsdecode(read_file(self._file(slot, "run"))))))
        return runs

    def _is_starting(self, slot: int) -> bool:
        """Whether the slot's worker is alive but has not yet taken its lock, and so has no run.

        On a busy machine, a worker may take minutes to start.
        """
        if slot not in self.processes or self.processes[slot].poll() is not None:
            return False
        with suppress(Timeout), self.lock(slot, patience=0):
            return True
        return False

    def _await(self, process: subprocess.Popen[bytes]) -> None:
        """Wait for a worker to exit, and then look for runs that joined while it was exiting."""
        if process.wait() == 0:
            with suppress(OSError):
                self.on_exit()

    def _start(self, slot: int, *options: str) -> bool:
        """Start a worker, unless one holds this slot. Returns whether it did.

        It gets a process group of its own, so that Ctrl-C in the server's terminal spares it. It
        stays in the server's session, since Linux gives each session an equal share of the cores.
        """
        command = [
            sys.executable,
            "-m",
            "genlab.workspace.worker",
            str(self.folder.parent),
            str(slot),
            *options,
        ]
        if self.threads:
            command += ["--threads", str(self.threads)]
        with (
            suppress(Timeout),
            self.lock(slot, patience=0),
            self._file(slot, "log").open("wb") as log,
        ):
            self.processes[slot] = subprocess.Popen(
                command,
                cwd=PACKAGE.parent,  # where `genlab` is found, even if it was never installed
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                process_group=0,  # Windows ignores this, and the others ignore the flag
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
            threading.Thread(target=self._await, args=[self.processes[slot]], daemon=True).start()
            return True
        return False

    def _file(self, slot: int, suffix: str) -> Path:
        return self.folder / f"worker{slot}.{suffix}"


def _asked_number() -> int | None:
    typed = os.environ.get("GENLAB_WORKERS", "").strip()
    if typed and not (typed.isdecimal() and 1 <= int(typed) <= 256):
        raise GenlabError("The host's setting GENLAB_WORKERS must be a whole number, 1 to 256.")
    return int(typed) if typed else None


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
        """The runs that wait, in the order in which they will be trained."""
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

    def warm_up(self) -> None:
        """Get a worker ready for the job that a person is about to start."""
        with suppress(OSError):  # the job itself will say what is wrong with the disk
            self.folder.mkdir(parents=True, exist_ok=True)
            self.workers.warm_up()

    def await_job(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while not self.waiting() and time.monotonic() < deadline:
            time.sleep(0.05)

    def serve(self, train: TrainRun, slot: int = 0) -> None:
        """Be a worker: train the runs in turn, and return when there are none."""
        with suppress(Timeout):  # another worker has this slot
            while self.waiting():  # a run may join just as the lock is released
                with self.workers.lock(slot, patience=2):
                    while self.waiting():
                        self._serve_next(train, slot)

    def _serve_next(self, train: TrainRun, slot: int) -> None:
        """Train the next run. A failure is noted in that run, and does not hold up the others."""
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


class Wait(NamedTuple):
    people: int  # others whose runs train or wait ahead
    runs: int  # that train or wait ahead, whoever they belong to
    seconds: float  # an estimate: a short text ends early, and a long one takes longer to score


def wait_of(queue: JobQueue, run: Run) -> Wait:
    """What stands between a run and a worker. The workers share the time that it needs."""
    tickets = read_tickets(queue.folder)
    if all(ticket.run != run for ticket in tickets):
        return Wait(people=0, runs=0, seconds=0)
    earlier = takewhile(lambda ticket: ticket.run != run, tickets)
    ahead = {ticket.run: _expected_seconds(ticket.run, ticket.budget) for ticket in earlier}
    for other in queue.workers.latest_runs():
        with suppress(GenlabError):
            if (progress := queue.progress(other)).state == "training":
                left = progress.seconds_left or _expected_seconds(other, progress.budget)
                ahead[other] = left if progress.done < 1 else 0
    workspaces = {other.folder.parent for other in ahead} - {run.folder.parent}
    seconds = (sum(ahead.values()) + OVERHEAD_SECONDS * len(ahead)) / queue.workers.number
    return Wait(len(workspaces), len(ahead), seconds if len(ahead) >= queue.workers.number else 0)


@lru_cache(maxsize=4_096)  # every waiting page asks this of every job ahead
def _expected_seconds(run: Run, budget: Budget) -> float:
    with suppress(GenlabError):
        return seconds_for(run.info().config, budget, run.vocabulary())
    return 0  # a damaged run fails at once
