"""Tickets: one small file for each run that waits. Their names sort in order of arrival."""

import json
import os
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from genlab.files import read_file, remove_file, write_file
from genlab.runs.run import Run
from genlab.training.config import Budget

TICKET, CANCELLED = ".ticket", ".cancelled"


@dataclass(frozen=True)
class Ticket:
    path: Path
    run: Run
    budget: Budget | None  # genlab 0.1 kept it in the run's progress

    def cancel(self) -> None:
        """Windows cannot delete a file that is open. A marker beside it then cancels it."""
        try:
            remove_file(self.path)
        except PermissionError:
            self.path.with_suffix(CANCELLED).touch()


def write_ticket(folder: Path, run: Run, budget: Budget) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    # Windows's clock is coarse, so the tickets of one sweep could share a time.
    after_the_others = [int(path.name[:20]) + 1 for path in _ticket_files(folder)]
    number = max([time.time_ns(), *after_the_others])
    fields = {"folder": str(run.folder), "budget": msgspec.to_builtins(budget)}
    write_file(folder / f"{number:020}-{secrets.token_hex(4)}{TICKET}", json.dumps(fields).encode())


def read_tickets(folder: Path) -> list[Ticket]:
    """The valid tickets, oldest first."""
    tickets = []
    for path in _ticket_files(folder):
        marker = path.with_suffix(CANCELLED)
        with suppress(OSError):  # it is open and cancelled, or has just been taken
            if marker.exists():
                path.unlink(missing_ok=True)
                marker.unlink(missing_ok=True)
            else:
                tickets.append(_parse(path, read_file(path)))
    return tickets


def _ticket_files(folder: Path) -> list[Path]:
    return sorted(folder.glob(f"{'[0-9]' * 20}-*{TICKET}"))


def _parse(path: Path, data: bytes) -> Ticket:
    try:
        fields = json.loads(data)
        return Ticket(path, Run(Path(fields["folder"])), msgspec.convert(fields["budget"], Budget))
    except (ValueError, LookupError, TypeError):  # genlab 0.1 wrote only the run's path
        return Ticket(path, Run(Path(os.fsdecode(data))), None)
