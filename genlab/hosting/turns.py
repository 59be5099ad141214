"""Heavy work that a server's threads do one at a time."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Turns:
    def __init__(self, longest_seconds: float) -> None:
        self.longest_seconds = longest_seconds
        self._lock = threading.Lock()
        self._taken = 0

    @contextmanager
    def take(self) -> Iterator[None]:
        """Wait for as long as the line moves, but not for ever behind one turn that is slow."""
        while True:
            taken_before = self._taken
            has_turn = self._lock.acquire(timeout=self.longest_seconds)
            if has_turn or self._taken == taken_before:
                break
        try:
            yield
        finally:
            if has_turn:
                self._taken += 1
                self._lock.release()
