"""Writing a file so that a crash cannot leave half of it, and opening a stranger's zip."""

import io
import json
import os
import secrets
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from genlab import limits
from genlab.errors import GenlabError

T = TypeVar("T")


def patiently(action: Callable[[], T]) -> T:
    """Windows refuses to replace a file while it is read, and to read it while it is replaced."""
    for _ in range(50):
        with suppress(PermissionError):
            return action()
        time.sleep(0.02)
    return action()


def write_file(path: Path, data: bytes) -> None:
    """Write beside `path`, then rename: a reader finds the old contents or the new, whole."""
    aside = path.with_name(f".{path.name}.{secrets.token_hex(4)}.part")
    try:
        with aside.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        patiently(lambda: aside.replace(path))
    finally:
        aside.unlink(missing_ok=True)


def remove_leftovers(path: Path) -> None:
    """Remove what `write_file` leaves beside `path` if its process is killed."""
    for leftover in path.parent.glob(f".{path.name}.*.part"):
        leftover.unlink()


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


@contextmanager
def open_zip(name: str, data: bytes) -> Iterator[zipfile.ZipFile]:
    """Open an archive within the limits. Damage found while reading it is named as such."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.infolist()
            if len(members) > limits.ARCHIVE_MEMBERS:
                raise GenlabError(f"{name} holds more than {limits.ARCHIVE_MEMBERS:,} files.")
            if sum(member.file_size for member in members) > limits.UNPACKED_BYTES:
                limit = limits.UNPACKED_BYTES // limits.MB
                raise GenlabError(f"{name} unpacks to more than the limit of {limit} MB.")
            if any(member.flag_bits & 1 for member in members):
                raise GenlabError(f"{name} is locked with a password. Use an unlocked copy.")
            # zipfile unpacks the rarer methods without any bound.
            if any(
                m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members
            ):
                raise GenlabError(
                    f"{name} uses an unusual compression. Zip it in the standard way."
                )
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise GenlabError(f"{name} is truncated or damaged. Try a fresh copy.") from error
