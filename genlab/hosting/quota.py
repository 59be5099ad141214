"""Holding a visitor's disk space to a host's caps."""

from contextlib import suppress
from pathlib import Path

from genlab import limits
from genlab.errors import GenlabError
from genlab.hosting.caps import Caps
from genlab.hosting.trash import Trash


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
    over_total = size_of(workspace.parent) + size - caps.max_total_disk_mb * limits.MB
    if over_total > erasable:
        raise GenlabError("This host has no room left. Try again later.")
    excess = max(over_own, over_total)
    while excess > 0 and deleted:
        oldest = deleted.pop()
        excess -= size_of(oldest.folder)
        trash.erase(oldest)


def size_of(folder: Path) -> int:
    size = 0
    with suppress(OSError):  # a folder may be deleted while it is walked
        for path in folder.rglob("*"):
            with suppress(OSError):
                size += path.stat().st_size
    return size
