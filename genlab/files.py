"""Writing a file so that a crash cannot leave half of it."""

import json
import os
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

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
