"""The processes that read and split books for a shared server.

Python runs one thread at a time. Read in the server, a class's books would have only one core
between them, and would hold up everybody's clicks.
"""

import os
import threading
from collections.abc import Callable, Sequence
from functools import cache
from typing import TypeVar

from loky import BrokenProcessPool, ProcessPoolExecutor

from genlab.errors import GenlabError
from genlab.hosting.workers import usable_cores
from genlab.vocab import SplitText, VocabOptions, split_text

FEWEST = 2  # so that one slow file holds up nobody else
MOST = 4
IDLE_SECONDS = 60  # after which a reader ends, and frees its memory

Result = TypeVar("Result")

_starting = threading.Lock()  # or threads that arrive together would each start a pool


def in_reader(work: Callable[[], Result]) -> Result:
    """Wait for the next free reader to do the `work`. What it raises is raised here."""
    with _starting:
        readers = _readers()
    try:
        return readers.submit(work).result()
    except BrokenProcessPool:
        _readers.cache_clear()
        raise GenlabError(
            "Reading was cut off, perhaps because this host ran out of memory. Try again."
        ) from None


@cache
def _readers() -> ProcessPoolExecutor:
    """The standard library's pool would run app.py again in each process, and never end one."""
    number = min(max(usable_cores(), FEWEST), MOST)
    return ProcessPoolExecutor(number, timeout=IDLE_SECONDS, initializer=_give_way)


def _give_way() -> None:
    """To the pages, but not to the workers, whose priority is lower still."""
    if hasattr(os, "nice"):
        os.nice(5)


def split_and_learn(text: str, options: VocabOptions, starts: Sequence[int]) -> SplitText:
    """The split text, with its rules for decoding learned already."""
    split = split_text(text, options, starts)
    _ = split.prose
    return split
