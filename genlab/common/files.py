"""Reading and writing files so that a crash leaves no half of one, also under Windows' rules.

Windows refuses to replace, rename or delete a file while it is open, and to open one while it is
being replaced. Either lasts a moment, so each action here is tried again for a second.
"""

import json
import os
import secrets
import shutil
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from genlab.common.errors import GenlabError

T = TypeVar("T")


def retry(action: Callable[[], T]) -> T:
    """Do an action, and try it again for a second while Windows says that the file is in use."""
    for _ in range(50):
        with suppress(PermissionError):
            return action()
        time.sleep(0.02)
    return action()


def read_file(path: Path) -> bytes:
    return retry(path.read_bytes)


def read_json(path: Path) -> Any:
    return json.loads(read_file(path))


def write_file(path: Path, data: bytes) -> None:
    with replacing(path, data):
        pass


def write_new_file(path: Path, data: bytes) -> None:
    """Write a file, and refuse to replace one, however lately it has appeared."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path, data):
        try:
            path.touch(exist_ok=False)  # takes the name in one step, or fails
        except FileExistsError:
            raise GenlabError(f"{path} exists already. Choose another name.") from None


@contextmanager
def new_folder_at(path: Path) -> Iterator[Path]:
    """A hidden folder to fill. It becomes `path` when it is whole, unless that is taken by then."""
    aside = _aside(path)
    try:
        aside.mkdir(parents=True)
        yield aside
        if path.exists():
            raise GenlabError(f"{path} exists already. Choose another name.")
        rename_file(aside, path)
    finally:
        shutil.rmtree(aside, ignore_errors=True)


def write_folder(path: Path, files: Mapping[str, bytes]) -> None:
    with new_folder_at(path) as aside:
        for name, data in files.items():
            write_file(aside / name, data)


@contextmanager
def replacing(path: Path, data: bytes) -> Iterator[None]:
    """Write beside `path`, and rename at the end: a reader finds the old contents or the new."""
    aside = _aside(path)
    try:
        with aside.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        yield
        rename_file(aside, path)
    finally:
        remove_file(aside)


def rename_file(path: Path, target: Path) -> None:
    """Move a file, in place of any at `target`, or a folder."""
    retry(lambda: path.replace(target))


def remove_file(path: Path) -> None:
    """Remove a file, if it is there."""
    retry(lambda: path.unlink(missing_ok=True))


def remove_leftovers(path: Path) -> None:
    """Remove what `write_file` leaves beside `path` if its process is killed."""
    for leftover in path.parent.glob(f".{path.name}.*.part"):
        remove_file(leftover)


def _aside(path: Path) -> Path:
    return path.with_name(f".{path.name}.{secrets.token_hex(4)}.part")


Stamp = tuple[Path, int, int, int]


def stamp(path: Path) -> Stamp:
    """A key for a cache, which changes when the file does."""
    status = path.stat()
    return path, status.st_ino, status.st_mtime_ns, status.st_size
