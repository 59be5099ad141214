"""Deleted runs and texts, kept for a day. Each is a folder of its files and a note."""

import json
import secrets
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from genlab.common.errors import GenlabError
from genlab.common.files import read_file, rename_file, write_file
from genlab.runs.run import INFO, RUN_FILES, Run, new_folder

KEEP_SECONDS = 24 * 3_600
NOTE, TEXT = "deleted.json", "draft.json"
# A folder is a run while it has run.json, so that file leaves first and comes back last.
LEAVING_ORDER = [INFO, *(name for name in RUN_FILES if name != INFO)]


@dataclass(frozen=True, kw_only=True)
class Deleted:
    folder: Path  # in the trash
    name: str
    origin: str  # its path within the workspace
    deleted: float  # seconds since 1970

    @property
    def id(self) -> str:
        return self.folder.name


class Trash:
    def __init__(self, workspace: Path) -> None:
        self.workspace = workspace
        self.folder = workspace / ".trash"

    def put(self, run: Run, name: str) -> None:
        """Move the run's own files here, and no others. The caller holds the run's lock."""
        _move(LEAVING_ORDER, source=run.folder, target=self._new_folder(run.folder, name))

    def put_text(self, file: Path, name: str) -> None:
        rename_file(file, self._new_folder(file, name) / TEXT)

    def restore(self, deleted: Deleted) -> Run:
        """Put a run back in its own folder, or in a new one if another run has taken that."""
        target = self.workspace / deleted.origin
        if target.is_file() or any((target / name).exists() for name in self._files(deleted)):
            target = new_folder(self.workspace)
        target.mkdir(parents=True, exist_ok=True)
        _move(LEAVING_ORDER[::-1], source=deleted.folder, target=target)
        self.erase(deleted)
        return Run(target)

    def restore_text(self, deleted_id: str, file: Path) -> None:
        deleted = self.find(deleted_id)
        rename_file(deleted.folder / TEXT, file)
        self.erase(deleted)

    def erase(self, deleted: Deleted) -> None:
        shutil.rmtree(deleted.folder, ignore_errors=True)  # `expire` removes what is left

    def contents(self) -> list[Deleted]:
        """All that can be restored, the latest deleted first."""
        found = []
        for folder in self.folder.glob("*"):
            with suppress(OSError, ValueError, TypeError):
                deleted = Deleted(folder=folder, **json.loads(read_file(folder / NOTE)))
                is_whole = (folder / INFO).exists() or (folder / TEXT).exists()
                if is_whole and time.time() - deleted.deleted < KEEP_SECONDS:
                    found.append(deleted)
        return sorted(found, key=lambda deleted: deleted.deleted, reverse=True)

    def runs(self) -> list[Deleted]:
        return [each for each in self.contents() if (each.folder / INFO).exists()]

    def texts(self) -> list[Deleted]:
        return [each for each in self.contents() if (each.folder / TEXT).exists()]

    def find(self, deleted_id: str) -> Deleted:
        for deleted in self.contents():
            if deleted.id == deleted_id:
                return deleted
        raise GenlabError("That is no longer among the deleted ones. Nothing was changed.")

    def expire(self) -> None:
        for folder in self.folder.glob("*"):
            with suppress(OSError):
                if time.time() - folder.stat().st_mtime >= KEEP_SECONDS:
                    shutil.rmtree(folder)

    def _new_folder(self, origin: Path, name: str) -> Path:
        folder = self.folder / secrets.token_hex(8)
        folder.mkdir(parents=True)
        place = origin.relative_to(self.workspace).as_posix()
        note = {"name": name, "origin": place, "deleted": time.time()}
        write_file(folder / NOTE, json.dumps(note).encode())
        return folder

    def _files(self, deleted: Deleted) -> list[str]:
        return [name for name in RUN_FILES if (deleted.folder / name).exists()]


def _move(names: Sequence[str], *, source: Path, target: Path) -> None:
    """Move all of the files that exist, or none: Windows cannot move one that is open."""
    moved = []
    try:
        for name in names:
            if (source / name).exists():
                rename_file(source / name, target / name)
                moved.append(name)
    except OSError:
        for name in reversed(moved):
            rename_file(target / name, source / name)
        raise
