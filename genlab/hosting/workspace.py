"""One person's folder: their runs, the files that they uploaded, and their choices."""

import shutil
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import msgspec

from genlab import limits
from genlab.errors import GenlabError
from genlab.files import write_file
from genlab.folders import DEMOS
from genlab.hosting.caps import Caps
from genlab.hosting.queue import JobQueue
from genlab.runs.archive import import_run
from genlab.runs.records import BUSY
from genlab.runs.run import Run, RunPlan, digest, find_runs, new_folder
from genlab.training.config import Budget, TrainConfig
from genlab.vocab import VocabOptions
from genlab.zips import open_zip

Slot = Literal["book", "pairs", "midi"]
VISITORS = ".visitors"
SET_UP_SECONDS = 2  # what each further run of a sweep costs the line, beyond its training
_JOINING = threading.Lock()  # two tabs of one visitor must not both find that they have no job


@dataclass(frozen=True)
class Upload:
    files: list[tuple[str, bytes]]
    pasted: bool = False


@dataclass(frozen=True)
class Choices:
    clean: bool = True
    options: VocabOptions = VocabOptions()  # noqa: RUF009 (it is frozen)


class Workspace:
    def __init__(self, folder: Path, line: JobQueue, caps: Caps | None = None) -> None:
        self.folder, self.line, self.caps = folder, line, caps
        self.inputs = folder / ".inputs"

    @staticmethod
    def for_visitor(token: str, line: JobQueue, caps: Caps) -> "Workspace":
        workspace = Workspace(line.home / VISITORS / digest(token.encode())[:32], line, caps)
        workspace.folder.mkdir(parents=True, exist_ok=True)
        workspace.folder.touch()  # so that it does not expire
        return workspace

    # Uploads and choices

    def upload_path(self, slot: Slot) -> Path:
        return self.inputs / f"{slot}.msgpack"

    def keep(self, slot: Slot, upload: Upload) -> None:
        data, path = msgspec.msgpack.encode(upload), self.upload_path(slot)
        self._check_room(len(data) - (path.stat().st_size if path.exists() else 0))
        self.inputs.mkdir(parents=True, exist_ok=True)
        write_file(path, data)

    def check_upload(self, size: int) -> None:
        if self.caps and size > self.caps.max_upload_mb * limits.MB:
            limit = self.caps.max_upload_mb
            raise GenlabError(f"That is over this host's limit of {limit:g} MB. Use a part of it.")

    @property
    def choices(self) -> Choices:
        try:
            return msgspec.json.decode((self.inputs / "choices.json").read_bytes(), type=Choices)
        except (OSError, ValueError):
            return Choices()

    def choose(self, **changes: object) -> None:
        self.inputs.mkdir(parents=True, exist_ok=True)
        chosen = replace(self.choices, **changes)  # type: ignore[arg-type]
        write_file(self.inputs / "choices.json", msgspec.json.encode(chosen))

    # Runs

    def runs(self) -> list[Run]:
        return [run for run in find_runs(self.folder) if run.folder.parent != DEMOS]

    def busy(self) -> list[Run]:
        runs = []
        for run in self.runs():
            with suppress(GenlabError):
                runs += [run] * (self.line.progress(run).state in BUSY)
        return runs

    def start(self, drafts: Sequence[RunPlan]) -> list[Run]:
        """Write the runs, and put them in the line."""
        with _JOINING:
            self._check_job([(draft.config, draft.budget) for draft in drafts])
            weights = 4 * sum(draft.config.model.parameters for draft in drafts)
            self._check_room(weights + sum(len(draft.text.encode()) for draft in drafts))
            runs = []
            for draft in drafts:
                runs.append(draft.create(new_folder(self.folder)))
                self.line.join(runs[-1], draft.budget)
        return runs

    def resume(self, run: Run, budget: Budget) -> None:
        with _JOINING:
            run.text()
            self._check_job([(run.info().config, budget)])
            self.line.join(run, budget)

    def delete(self, run: Run) -> None:
        if run in self.line.waiting().values():
            self.line.stop(run)
        run.delete()

    def import_file(self, name: str, data: bytes, open_model: Callable[[Run], object]) -> Run:
        def check(run: Run) -> None:
            if self.caps:
                run.info().config.model.check_size(int(self.caps.max_parameters))
            open_model(run)

        with open_zip(name, data) as archive:
            self._check_room(sum(member.file_size for member in archive.infolist()))
        return import_run(name, data, new_folder(self.folder), check)

    def _check_job(self, job: Sequence[tuple[TrainConfig, Budget]]) -> None:
        if not self.caps:
            return
        if self.busy():
            raise GenlabError("You already have a job in the line. Wait for it, or stop it.")
        seconds = sum(budget.seconds for _, budget in job) + SET_UP_SECONDS * (len(job) - 1)
        if seconds > self.caps.max_seconds:
            raise GenlabError(
                f"That would take {seconds:.0f} s, and this host allows "
                f"{self.caps.max_seconds:g} s at a time. Ask for less."
            )
        for recipe, _ in job:
            recipe.model.check_size(int(self.caps.max_parameters))

    def _check_room(self, size: int) -> None:
        if not self.caps:
            return
        if _size_of(self.folder) + size > self.caps.max_disk_mb * limits.MB:
            raise GenlabError(
                f"That would take you over this host's {self.caps.max_disk_mb:g} MB for each "
                "visitor. Delete a run on the Models page."
            )
        if _size_of(self.folder.parent) + size > self.caps.max_total_disk_mb * limits.MB:
            raise GenlabError("This host has no room left. Try again later.")


def expire_idle(line: JobQueue, caps: Caps) -> None:
    """Remove the workspaces that nobody has used lately, unless they have a job."""
    for folder in (line.home / VISITORS).glob("*"):
        with suppress(OSError):
            idle = time.time() - folder.stat().st_mtime > caps.idle_hours * 3_600
            if idle and not Workspace(folder, line).busy():
                shutil.rmtree(folder)


def _size_of(folder: Path) -> int:
    size = 0
    with suppress(OSError):  # a folder may be deleted while it is walked
        for path in folder.rglob("*"):
            with suppress(OSError):
                size += path.stat().st_size
    return size
