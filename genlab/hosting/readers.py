"""The processes that read and split books for a shared server.

Python runs one thread at a time. Read in the server, a class's books would have only one core
between them, and would hold up everybody's clicks.
"""

import threading
from collections.abc import Callable, Sequence
from functools import cache
from queue import LifoQueue
from typing import TypeVar

from loky import BrokenProcessPool, ProcessPoolExecutor

from genlab.errors import GenlabError
from genlab.machine import lower_priority, usable_cores
from genlab.vocab import SplitText, VocabOptions, split_text

FEWEST = 2  # so that one slow file holds up nobody else
MOST = 4
IDLE_SECONDS = 60  # after which a reader ends, and frees its memory
DEADLINE_SECONDS = 90  # for one piece of work, not counting its wait for a reader

T = TypeVar("T")

_starting = threading.Lock()  # or threads that arrive together would each make their own readers


def in_reader(work: Callable[[], T]) -> T:
    """Wait for the next free reader to do the `work`. What it raises is raised here."""
    with _starting:
        free = _free_readers()
    reader = free.get()
    try:
        return reader.submit(work).result(DEADLINE_SECONDS)
    except (TimeoutError, BrokenProcessPool) as error:
        reader.shutdown(wait=False, kill_workers=True)
        reader = _new_reader()
        if isinstance(error, TimeoutError):
            raise GenlabError(
                f"Reading took more than the {DEADLINE_SECONDS} s that this host allows. "
                "Use a part of the text, or save it as plain text."
            ) from None
        raise GenlabError(
            "Reading was cut off, perhaps because this host ran out of memory. Try again."
        ) from None
    finally:
        free.put(reader)


@cache
def _free_readers() -> LifoQueue[ProcessPoolExecutor]:
    """Each reader is a pool of one process, so that one can be killed and the others go on."""
    free: LifoQueue[ProcessPoolExecutor] = LifoQueue()
    for _ in range(min(max(usable_cores(), FEWEST), MOST)):
        free.put(_new_reader())
    return free


def _new_reader() -> ProcessPoolExecutor:
    """The standard library's pool would run app.py again in each process, and never end one."""
    return ProcessPoolExecutor(1, timeout=IDLE_SECONDS, initializer=lower_priority)


def split_and_learn(text: str, options: VocabOptions, starts: Sequence[int]) -> SplitText:
    """The split text, with its rules for decoding learned already."""
    split = split_text(text, options, starts)
    _ = split.prose
    return split
