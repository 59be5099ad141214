"""New runs: creating a run's folder, and carrying a run as one .genlab file."""

import io
import secrets
import shutil
import time
import zipfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from genlab import limits
from genlab.errors import GenlabError
from genlab.files import read_file, remove_file, remove_leftovers, rename_file, write_file
from genlab.runs.run import (
    CREATING,
    FINGERPRINTS,
    INFO,
    PROGRESS,
    RUN_FILES,
    TEXT,
    VOCABULARY,
    WEIGHTS,
    Run,
    reading,
    tidy_name,
)
from genlab.runs.schema import BUSY, Progress, Record, RunInfo
from genlab.training.config import Budget
from genlab.zips import open_zip

SUFFIX = ".genlab"
NEEDED = (INFO, VOCABULARY, WEIGHTS, PROGRESS)
# The most bytes of each file. A download that keeps to them is within the limit for any zip.
LARGEST = {
    INFO: limits.MB,
    VOCABULARY: limits.TEXT_BYTES,
    WEIGHTS: 4 * limits.PARAMETERS + limits.TEXT_BYTES,  # with the sessions' schedules
    PROGRESS: limits.TEXT_BYTES,
    TEXT: 2 * limits.TEXT_BYTES,
    FINGERPRINTS: limits.TEXT_BYTES,
}


@dataclass(frozen=True, kw_only=True)
class RunPlan:
    """A run that has been planned and checked, but not yet written."""

    info: RunInfo
    text: str
    vocabulary: Any  # as JSON
    budget: Budget
    fingerprints: bytes | None = None
    notices: tuple[str, ...] = ()  # for the person who asked for it

    def but(self, **changes: Any) -> "RunPlan":
        """The same plan, with these fields of its `info` changed."""
        return replace(self, info=replace(self.info, **changes))

    def record(self) -> Record:
        return Record(
            info=replace(self.info, name=tidy_name(self.info.name), created=time.time()),
            vocabulary=msgspec.json.encode(self.vocabulary),
            text=self.text,
            progress=Progress(budget=self.budget),
            fingerprints=self.fingerprints,
        )

    def create(self, folder: Path) -> Run:
        return create_run(folder, self.record())


def create_run(folder: Path, record: Record, weights: bytes | None = None) -> Run:
    """If this is cut short, even by a kill, the folder can be used again."""
    check_free(folder)
    files = {
        TEXT: None if record.text is None else record.text.encode(),
        VOCABULARY: record.vocabulary,
        FINGERPRINTS: record.fingerprints,
        WEIGHTS: weights,
        PROGRESS: msgspec.json.encode(record.progress),
        INFO: msgspec.json.encode(record.info),  # last, since it is what makes a folder a run
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / CREATING).touch()
    try:
        for name, data in files.items():
            remove_leftovers(folder / name)
            remove_file(folder / name)
            if data is not None:
                write_file(folder / name, data)
    except BaseException:
        for name in files:
            remove_file(folder / name)
        raise
    finally:
        remove_file(folder / CREATING)
    return Run(folder)


def check_free(folder: Path) -> None:
    """Refuse a folder in which a new run would overwrite or spoil something."""
    if "\0" in str(folder):
        raise GenlabError(f"{str(folder)!r} cannot be a folder's name.")
    if (folder / INFO).exists():
        raise GenlabError(
            f"{folder} already holds a run. Choose another folder, or continue it: genlab resume."
        )
    if _holds_sweep(folder):
        raise GenlabError(
            f"{folder} already holds a sweep. Choose another folder, or finish it: genlab resume."
        )
    if (folder / CREATING).exists():
        return
    if folder.is_file() or any((folder / name).exists() for name in RUN_FILES):
        raise GenlabError(f"A run would overwrite files at {folder}. Choose another folder.")


def _holds_sweep(folder: Path) -> bool:
    for path in folder.glob(f"*/{INFO}"):
        with suppress(GenlabError):
            if Run(path.parent).info().sweep:
                return True
    return False


def new_folder(parent: Path) -> Path:
    """A place for a run. Its name owes nothing to what a person typed."""
    return parent / f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(3)}"


def export_run(run: Run, *, with_text: bool = False) -> bytes:
    """A file that `import_run` accepts. A run that it would refuse is refused here."""
    from genlab.runs.weights import load_run

    _, record = load_run(run)
    members = {VOCABULARY: record.vocabulary, PROGRESS: msgspec.json.encode(record.progress)}
    for name in (INFO, WEIGHTS):
        with reading(name):
            members[name] = read_file(run.folder / name)
    if record.fingerprints is not None:
        members[FINGERPRINTS] = record.fingerprints
    if with_text:
        members[TEXT] = run.text().encode()
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in members.items():
            _check_size("this run", name, len(data))
            archive.writestr(name, data)
    return stream.getvalue()


def import_run(name: str, data: bytes, folder: Path, check: Callable[[Run], object]) -> Run:
    """Unpack into `folder`, which appears only if `check` could open the run."""
    check_free(folder)
    if folder.exists():
        raise GenlabError(f"{folder} exists already. Name a new folder.")
    aside = folder.with_name(f".importing-{folder.name}")
    shutil.rmtree(aside, ignore_errors=True)  # an import that was killed may have left files
    aside.mkdir(parents=True)
    try:
        check(unpack(name, data, aside))
        rename_file(aside, folder)
    finally:
        shutil.rmtree(aside, ignore_errors=True)
    return Run(folder)


def unpack(name: str, data: bytes, folder: Path) -> Run:
    """Only files of known names are taken, so no path in the zip is ever followed."""
    not_a_model = GenlabError(
        f"{name} is not a model. Choose a {SUFFIX} file that genlab downloaded or exported."
    )
    if not data.startswith(b"PK"):
        raise not_a_model
    with open_zip(name, data) as archive:
        present = [member for member in LARGEST if member in archive.namelist()]
        if INFO not in present:
            raise not_a_model
        for member in present:
            size = archive.getinfo(member).file_size
            _check_size(name, member, size)
            with archive.open(member) as file:
                write_file(folder / member, file.read(size))
    run = Run(folder)
    if run.has_text():
        run.text()
    progress = run.progress()
    if progress.state in BUSY:  # it was downloaded while it trained
        progress = replace(progress, state="interrupted")
    run.write(PROGRESS, progress)
    return run


def _check_size(owner: str, member: str, size: int) -> None:
    if size > LARGEST[member]:
        limit = LARGEST[member] // limits.MB
        raise GenlabError(f"The {member} in {owner} is over a {SUFFIX} file's limit of {limit} MB.")
