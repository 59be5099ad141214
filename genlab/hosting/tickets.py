"""Tickets: one small file for each run that waits. Their names sort in order of arrival."""

import json
import os
import re
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import msgspec

from genlab.files import read_file, remove_file, write_file
from genlab.runs.migration import upgrade_ticket
from genlab.runs.run import Run
from genlab.training.config import Budget

TICKET, CANCELLED = ".ticket", ".cancelled"
TICKET_NAME = re.compile(rf"\d{{20}}-.*\{TICKET}")


@dataclass(frozen=True)
class Ticket:
    path: Path
    run: Run
    budget: Budget

    def cancel(self) -> None:
        """Windows cannot delete a file that is open. A marker beside it then cancels it."""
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
    """The valid tickets, oldest first. Every waiting page asks, so this only lists the folder."""
    names, tickets = _file_names(folder), []
    for name in sorted(filter(TICKET_NAME.fullmatch, names)):
        marker = name.removesuffix(TICKET) + CANCELLED
        with suppress(OSError):  # it is open and cancelled, or has just been taken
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
    return _parse(folder / name, read_file(folder / name))


def _parse(path: Path, data: bytes) -> Ticket:
    try:
        fields = upgrade_ticket(data)
        return Ticket(path, Run(Path(fields["folder"])), msgspec.convert(fields["budget"], Budget))
    except (FileNotFoundError, ValueError, LookupError, TypeError):
        return Ticket(path, Run(path), Budget())  # it names no run, so a worker will discard it
