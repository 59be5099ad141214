"""One person's folder: their runs, the files that they uploaded, and their choices.

Several tabs may use it at once. So a change to a run takes the run's id and looks it up under a
lock, and a job that is asked for twice is started once.
"""

import shutil
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
from filelock import FileLock

from genlab.common.errors import GenlabError
from genlab.common.files import read_file, remove_file, write_file
from genlab.common.wording import free_name
from genlab.common.zips import open_zip
from genlab.runs.archive import import_run
from genlab.runs.run import (
    NAME_CHARACTERS,
    Record,
    Run,
    is_cut_short,
    new_folder,
    terms_of,
    tidy_name,
)
from genlab.runs.schema import Checkpoint, Kind, digest
from genlab.training.config import Budget, TrainConfig
from genlab.workspace.host import Caps, T, in_reader, make_room, seconds_for
from genlab.workspace.queue import JobQueue
from genlab.workspace.saved_runs import SavedRun, list_runs
from genlab.workspace.settings import Choice, Choices
from genlab.workspace.trash import Trash
from genlab.workspace.uploads import Slot, Upload

VISITORS = ".visitors"
# The checksum of the latest job's plans, and the ids of its runs.
LATEST_JOB: Choice[tuple[str, list[str]]] = Choice("latest_job", tuple[str, list[str]], ("", []))


class RunGoneError(GenlabError):
    def __init__(self) -> None:
        super().__init__("That model has been deleted, so nothing was done.")


class Workspace:
    def __init__(self, folder: Path, queue: JobQueue, caps: Caps | None = None) -> None:
        self.folder = folder
        self.queue = queue
        self.caps = caps
        self.inputs = folder / ".inputs"
        self.choices = Choices(self.inputs)
        self.trash = Trash(folder)

    @staticmethod
    def for_visitor(token: str, queue: JobQueue, caps: Caps) -> "Workspace":
        workspace = Workspace(queue.home / VISITORS / digest(token.encode())[:32], queue, caps)
        workspace.folder.mkdir(parents=True, exist_ok=True)
        workspace.folder.touch()  # so that it does not expire
        return workspace

    def locked(self) -> FileLock:
        """The lock that a tab holds while it looks something up and then changes it."""
        self.inputs.mkdir(parents=True, exist_ok=True)
        return FileLock(self.inputs / "workspace.lock")

    def make_room(self, size: int) -> None:
        if self.caps and size > 0:
            make_room(self.folder, size, self.caps)

    # Uploads

    def read(self, work: Callable[[], T]) -> T:
        """Do some reading of files. A host does it in another process, with a deadline."""
        return in_reader(work) if self.caps else work()

    def upload(self, slot: Slot) -> Upload | None:
        try:
            return msgspec.msgpack.decode(read_file(self._upload_path(slot)), type=Upload)
        except (FileNotFoundError, ValueError):
            return None

    def keep(self, slot: Slot, upload: Upload | None) -> None:
        self.choices.upgrade()  # first, since old choices refer to the files about to be replaced
        path = self._upload_path(slot)
        if not upload or not upload.files:
            remove_file(path)
            return
        data = msgspec.msgpack.encode(upload)
        self.make_room(len(data) - (path.stat().st_size if path.exists() else 0))
        self.inputs.mkdir(parents=True, exist_ok=True)
        write_file(path, data)

    def _upload_path(self, slot: Slot) -> Path:
        return self.inputs / f"{slot}.msgpack"

    # Finding runs

    def runs(self, kind: Kind | None = None) -> list[SavedRun]:
        """The person's own runs, newest first, and then the demos: of one kind, or of all."""
        return [each for each in list_runs(self.folder) if kind in (None, each.kind)]

    def busy(self) -> list[SavedRun]:
        """The person's runs that wait or train."""
        return [each for each in self.runs() if not each.is_demo and self.queue.is_busy(each.run)]

    def own_run(self, run_id: str) -> SavedRun:
        for saved in self.runs():
            if saved.id == run_id and not saved.is_demo:
                return saved
        raise RunGoneError

    def _saved(self, run: Run) -> SavedRun:
        return next(saved for saved in self.runs() if saved.run == run)

    def _free_name(self, name: str) -> str:
        return free_name(tidy_name(name), {saved.name for saved in self.runs()}, NAME_CHARACTERS)

    # Training

    def start(self, plans: Sequence[Record]) -> list[SavedRun]:
        """Create the runs and queue them. While that job lasts, asking again returns its runs."""
        checksum = _checksum(plans)
        with self.locked():
            latest_checksum, ids = self.choices.get(LATEST_JOB)
            if checksum == latest_checksum and any(saved.id in ids for saved in self.busy()):
                return [saved for saved in reversed(self.runs()) if saved.id in ids]
            seconds = [
                seconds_for(plan.info.config, plan.budget, plan.vocabulary) for plan in plans
            ]
            self._check_job([plan.info.config for plan in plans], seconds)
            weights = 4 * sum(plan.info.config.model.parameters for plan in plans)
            self.make_room(weights + sum(len((plan.text or "").encode()) for plan in plans))
            started = []
            for plan in plans:
                named = plan.with_info(name=self._free_name(plan.info.name))
                run = named.create(new_folder(self.folder))
                self.queue.join(run, plan.budget)
                started.append(self._saved(run))
            self.choices.set(LATEST_JOB, (checksum, [saved.id for saved in started]))
        return started

    def resume(self, run_id: str, budget: Budget) -> SavedRun:
        """Queue a run for more training, unless it waits or trains already."""
        with self.locked():
            saved = self.own_run(run_id)
            if not self.queue.is_busy(saved.run):
                self._check_runs([saved.run], budget)
                self.make_room(4 * saved.info.config.model.parameters)
                self.queue.join(saved.run, budget)
        return saved

    def finish_sweep(self, run_ids: Sequence[str]) -> None:
        """Queue again, on the sweep's own terms, those of its runs that were cut short."""
        with self.locked():
            runs = [saved.run for saved in reversed(self.runs()) if saved.id in run_ids]
            if not runs:
                raise RunGoneError
            budget = terms_of(runs).budget
            again = [run for run in runs if is_cut_short(run) and not self.queue.is_busy(run)]
            if again:
                self._check_runs(again, budget)
                self.make_room(4 * sum(run.info().config.model.parameters for run in again))
            for run in again:
                run.start_over(budget)
                self.queue.join(run, budget)

    def stop(self, run_ids: Sequence[str]) -> None:
        with self.locked():
            runs = [saved.run for saved in self.runs() if saved.id in run_ids]
            if not runs:
                raise RunGoneError
            for run in runs:  # newest first, so that the worker cannot go on to the next
                if self.queue.is_busy(run):
                    self.queue.stop(run)

    def _check_runs(self, runs: Sequence[Run], budget: Budget) -> None:
        configs, seconds = [], []
        for run in runs:
            run.text()  # raises if the text is missing or changed
            configs.append(run.info().config)
            seconds.append(seconds_for(configs[-1], budget, run.vocabulary()))
        self._check_job(configs, seconds)

    def _check_job(self, configs: Sequence[TrainConfig], seconds: Sequence[float]) -> None:
        if not self.caps:
            return
        if self.busy():
            raise GenlabError("You already have a job in the queue. Wait for it, or stop it.")
        self.caps.check_time(seconds)
        for config in configs:
            config.model.check_size(int(self.caps.max_parameters))
        self.caps.start_clock(self.folder)

    # Changing runs

    def rename(self, run_id: str, name: str) -> None:
        name = tidy_name(name)
        with self.locked():
            saved = self.own_run(run_id)
            if any(other.name == name and other.id != run_id for other in self.runs()):
                raise GenlabError(f"Another model is called {name}. Choose a different name.")
            saved.run.rename(name)

    def revert(self, run_id: str, number: int, shown: Checkpoint) -> None:
        with self.locked():
            self._with_earlier(run_id, number, shown).revert(number)

    def erase_earlier(self, run_id: str, number: int, shown: Checkpoint) -> None:
        with self.locked():
            self._with_earlier(run_id, number, shown).erase_earlier(number)

    def _with_earlier(self, run_id: str, number: int, shown: Checkpoint) -> Run:
        """The run, if its earlier model of this number is still the one that the page showed."""
        run = self.own_run(run_id).run
        if self.queue.is_busy(run) or run.earlier_models().get(number) != shown:
            raise GenlabError("That model has changed meanwhile, so nothing was done.")
        return run

    def delete(self, run_id: str) -> SavedRun:
        """Move a run to the trash. Other files in its folder stay where they are."""
        with self.locked():
            saved = self.own_run(run_id)
            with saved.run.locked():
                self.queue.leave(saved.run)
                self.trash.put(saved.run, saved.name)
            saved.run.delete()  # its lock file, and its folder if that is now empty
        return saved

    def restore(self, deleted_id: str) -> SavedRun:
        with self.locked():
            deleted = self.trash.find(deleted_id)
            name = self._free_name(deleted.name)
            if name != deleted.name:  # another run has taken its name, and keeps it
                with suppress(GenlabError):
                    Run(deleted.folder).rename(name)
            return self._saved(self.trash.restore(deleted))

    def erase(self, deleted_id: str) -> None:
        with self.locked():
            self.trash.erase(self.trash.find(deleted_id))

    def import_file(self, name: str, data: bytes, open_model: Callable[[Run], object]) -> SavedRun:
        def check(run: Run) -> None:
            info = run.info()
            if self.caps:
                info.config.model.check_size(int(self.caps.max_parameters))
            open_model(run)
            if (free := self._free_name(info.name)) != info.name:
                run.rename(free)

        with self.locked():
            self.make_room(_unpacked_size(name, data))
            return self._saved(import_run(name, data, new_folder(self.folder), check))


def tidy_up(queue: JobQueue, caps: Caps | None) -> None:
    """Empty old trash. With `caps`, also remove the workspaces that are idle and have no job."""
    Trash(queue.home).expire()
    for folder in (queue.home / VISITORS).glob("*"):
        Trash(folder).expire()
        with suppress(OSError):
            idle_hours = (time.time() - folder.stat().st_mtime) / 3_600
            if caps and idle_hours > caps.idle_hours and not Workspace(folder, queue).busy():
                shutil.rmtree(folder)


def _checksum(plans: Sequence[Record]) -> str:
    """A checksum of all that decides what the runs will learn. Their labels and times do not."""
    parts = [(plan.text, plan.vocabulary, plan.info.config, plan.budget) for plan in plans]
    return digest(msgspec.json.encode(parts))


def _unpacked_size(name: str, data: bytes) -> int:
    try:
        with open_zip(name, data) as archive:
            return sum(member.file_size for member in archive.infolist())
    except GenlabError:
        return 0  # `import_run` refuses it, and says why
