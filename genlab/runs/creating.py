"""Making a new run: its plan, and then its folder."""

import secrets
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from genlab.errors import GenlabError
from genlab.files import remove_file, remove_leftovers, write_file
from genlab.runs.records import (
    Progress,
    Record,
    RunInfo,
)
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
    tidy_name,
)
from genlab.training.config import Budget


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
