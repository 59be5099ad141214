"""Holding a visitor's disk space to a host's caps."""

import math
import threading
import time
from contextlib import suppress
from pathlib import Path

from genlab import limits
from genlab.errors import GenlabError
from genlab.hosting.caps import Caps
from genlab.hosting.trash import Trash

RECOUNT_SECONDS = 60
_totals: dict[Path, tuple[float, int]] = {}  # when a host's files were counted, and their bytes
_counting = threading.Lock()


def make_room(workspace: Path, size: int, caps: Caps) -> None:
    """Refuse `size` more bytes if they do not fit.

    Deleted runs count, but give way: the visitor's oldest are erased if that makes enough room.
    """
    trash = Trash(workspace)
    deleted = trash.contents()
    erasable = sum(size_of(run.folder) for run in deleted)
    over_own = size_of(workspace) + size - caps.max_disk_mb * limits.MB
    if over_own > erasable:
        raise GenlabError(
            f"That would take you over this host's {caps.max_disk_mb:g} MB for each visitor. "
            "Delete a run on the Models page."
        )
    over_total = _over_total(workspace.parent, size, caps)
    if over_total > erasable:
        raise GenlabError("This host has no room left. Try again later.")
    excess = max(over_own, over_total)
    while excess > 0 and deleted:
        oldest = deleted.pop()
        excess -= size_of(oldest.folder)
        trash.erase(oldest)


def _over_total(visitors: Path, size: int, caps: Caps) -> float:
    """By how much `size` more bytes would overfill the host.

    Walking every visitor's files is slow. So while there is room, what was granted is only added
    to a recent count. Before a refusal, the files are counted afresh.
    """
    most = caps.max_total_disk_mb * limits.MB
    with _counting:
        counted_at, total = _totals.get(visitors, (-math.inf, 0))
        if time.monotonic() - counted_at > RECOUNT_SECONDS or total + size > most:
            counted_at, total = time.monotonic(), size_of(visitors)
        _totals[visitors] = counted_at, total + size
    return total + size - most


def size_of(folder: Path) -> int:
    size = 0
    with suppress(OSError):  # a folder may be deleted while it is walked
        for path in folder.rglob("*"):
            with suppress(OSError):
                size += path.stat().st_size
    return size
