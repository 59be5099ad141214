"""What a person has chosen. Each choice is saved alone, so that no save can undo another."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec
from filelock import FileLock

from genlab.files import Stamp, read_file, retry, stamp, write_file
from genlab.runs.migration import upgrade_choices

T = TypeVar("T")


@dataclass(frozen=True)
class Choice(Generic[T]):
    """One saved value, such as `Choice("generate.prompt", str, "")`."""

    name: str  # its key in choices.json
    type: Any  # a saved value that is not of this type is ignored
    default: T


class Choices:
    """A workspace's choices.json. Another tab may change it, so each use checks the file."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "choices.json"
        self._stamp: Stamp | None = None
        self._values: dict[str, Any] = {}

    def get(self, choice: Choice[T]) -> T:
        try:
            return msgspec.convert(self._current()[choice.name], choice.type)
        except (FileNotFoundError, KeyError, ValueError):
            return choice.default

    def set(self, choice: Choice[T], value: T) -> None:
        with self._editing() as values:
            values[choice.name] = value

    def reset(self, prefix: str) -> None:
        """Every choice whose name begins with `prefix` goes back to its default."""
        with self._editing() as values:
            for name in list(values):
                if name.startswith(prefix):
                    del values[name]

    def save(self) -> None:
        """Write the choices in today's format, if they are not in it yet."""
        with self._editing():
            pass

    @contextmanager
    def _editing(self) -> Iterator[dict[str, Any]]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path.with_suffix(".lock")):
            before = self._read()
            values = upgrade_choices(before, self.path.parent)
            yield values
            if values != before:
                write_file(self.path, json.dumps(values).encode())

    def _current(self) -> dict[str, Any]:
        """A page asks for dozens of choices, and the file is read only if it has changed."""
        now = retry(lambda: stamp(self.path))
        if now != self._stamp:
            self._values, self._stamp = upgrade_choices(self._read(), self.path.parent), now
        return self._values

    def _read(self) -> dict[str, Any]:
        try:
            return msgspec.convert(json.loads(read_file(self.path)), dict[str, Any])
        except (FileNotFoundError, ValueError):
            return {}
