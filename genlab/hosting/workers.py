"""The worker processes: how many there may be, and starting them. Each holds a numbered lock."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from genlab.errors import GenlabError
from genlab.files import read_file, write_file
from genlab.folders import PACKAGE
from genlab.machine import usable_cores
from genlab.runs.run import Run

MOST_USUAL = 8  # each takes up to a gigabyte


class Workers:
    def __init__(self, folder: Path, *, shared: bool, on_exit: Callable[[], None]) -> None:
        """One person gets one worker, with all the cores. A host leaves one core to the pages."""
        self.on_exit = on_exit
        self.folder, self.number, self.threads = folder, 1, None
        if shared:
            cores = max(usable_cores() - 1, 1)
            self.number = _asked_number() or min(cores, MOST_USUAL)
            self.threads = max(cores // self.number, 1)
        self.processes: dict[int, subprocess.Popen[bytes]] = {}
        self._starting = threading.Lock()

    def wake(self, wanted: int) -> None:
        """Start a worker for each of `wanted` runs, as far as there are free places."""
        with self._starting:
            for slot in range(self.number):
                if wanted > 0 and (self._is_alive(slot) or self._start(slot)):
                    wanted -= 1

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
        return list(dict.fromkeys(runs))

    def _is_alive(self, slot: int) -> bool:
        """On a busy machine a worker may take minutes to start, and holds no lock until then."""
        return slot in self.processes and self.processes[slot].poll() is None

    def _await(self, process: subprocess.Popen[bytes]) -> None:
        """A run may join the queue while a worker that found it empty is still exiting."""
        if process.wait() == 0:
            with suppress(OSError):
                self.on_exit()

    def _start(self, slot: int) -> bool:
        """In a group of its own, so that Ctrl-C in the server's terminal does not end the training.

        Not in a session of its own: Linux gives each session an equal share, whatever its priority.
        """
        command = [sys.executable, "-m", "genlab.worker", str(self.folder.parent), str(slot)]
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
