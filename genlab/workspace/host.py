"""Hosting many visitors: who is let in, the caps on them, and the readers of their books.

Python runs one thread at a time. So a host reads books in other processes, or a class's uploads
would share one core and hold up everybody's clicks. docs/hosting.md describes each cap.
"""

import ipaddress
import json
import math
import mimetypes
import os
import re
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from functools import cache
from pathlib import Path
from queue import LifoQueue
from typing import TypeVar
from urllib.parse import urlsplit

from loky import BrokenProcessPool, ProcessPoolExecutor

from genlab.book.estimates import job_seconds, run_seconds
from genlab.common import limits
from genlab.common.errors import GenlabError
from genlab.common.files import read_file, write_file
from genlab.common.machine import usable_cores
from genlab.common.priority import lower_priority
from genlab.common.zips import decompress_in_chunks, list_files, open_zip
from genlab.runs.run import PROGRESS, Run
from genlab.training.config import Budget, Session, TrainConfig
from genlab.vocab import SplitText, VocabOptions, split_text
from genlab.workspace.trash import Trash
from genlab.workspace.uploads import File

# Proxies and tunnels add these, and a browser does not.
FORWARDING = ("forwarded", "x-forwarded-", "x-real-ip", "x-original-", "via", "cf-", "tailscale-")

CLOCK = ".clock"  # a workspace's file of the seconds that its job was given, and each run spent
MARKUP = re.compile(r"\.(?:xml|x?html?)$", re.IGNORECASE)
TEXT_IN_MARKUP = 0.02  # the least share of such a file that is text; Word's is nearly all tags
MEDIA = re.compile("image|audio|video|font")

RECOUNT_SECONDS = 60
_totals: dict[Path, tuple[float, int]] = {}  # when a host's files were counted, and their bytes
_counting = threading.Lock()

FEWEST_READERS = 2  # so that one slow file holds up nobody else
MOST_READERS = 4
IDLE_SECONDS = 60  # after which a reader ends, and frees its memory
DEADLINE_SECONDS = 90  # for one piece of work, not counting its wait for a reader

T = TypeVar("T")

_starting = threading.Lock()  # or threads that arrive together would each make their own readers


def is_shared(address: str | None, secret: object = None) -> bool:
    """Whether visitors get private workspaces, given the address that the server listens on."""
    setting = os.environ.get("GENLAB_SHARED", "").strip().lower()
    return secret is True or setting not in ("", "0", "false", "no") or not _is_loopback(address)


def is_local_request(headers: Mapping[str, str]) -> bool:
    """Whether a request came straight from a page on this machine.

    Another name for the machine means a proxy, or a web page that is after the owner's runs. A
    tunnel may rewrite that name to localhost, but it still says whose request it forwards.
    """
    if any(name.lower().startswith(FORWARDING) for name in headers):
        return False
    return _is_loopback(urlsplit(f"//{headers.get('Host', 'localhost')}").hostname)


def _is_loopback(host: str | None) -> bool:
    try:
        return ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return host == "localhost"


@dataclass(frozen=True)
class Caps:
    """A host's limits. Each is set by an environment variable, such as GENLAB_MAX_SECONDS."""

    max_seconds: float = 120  # of training in one job or sweep
    max_parameters: float = 8_000_000
    max_upload_mb: float = 10
    max_disk_mb: float = 200  # for one visitor
    max_total_disk_mb: float = 10_000
    idle_hours: float = 24

    @staticmethod
    def from_environment() -> "Caps":
        chosen = {}
        for field in fields(Caps):
            variable = f"GENLAB_{field.name.upper()}"
            if typed := os.environ.get(variable):
                try:
                    chosen[field.name] = float(typed)
                except ValueError:
                    chosen[field.name] = 0
                if not 0 < chosen[field.name] < math.inf:
                    raise GenlabError(f"The host's setting {variable} must be a number above 0.")
        return Caps(**chosen)

    def check_time(self, runs_seconds: Sequence[float]) -> None:
        """Refuse a job that would take too long. It is one run, or all the runs of a sweep."""
        seconds = job_seconds(runs_seconds)
        if seconds > self.max_seconds:
            raise GenlabError(
                f"That would take {seconds:.0f} s, and this host allows "
                f"{self.max_seconds:g} s at a time. Ask for less."
            )

    def start_clock(self, workspace: Path) -> None:
        """Give a visitor's new job its time. `on_the_clock` holds each of its runs to that."""
        write_file(workspace / CLOCK, f"{self.max_seconds}\n".encode())

    def check_files(self, files: Sequence[File]) -> None:
        """Refuse files that are too large, or that will unpack to too much text."""
        self.check_upload(sum(len(data) for _, data in files))
        self.check_upload(sum(_stated_text(name, data) for name, data in files))
        unpacked = 0
        for name, data in files:
            for chunk in decompress_in_chunks(name, data):
                unpacked += len(chunk)
                self.check_upload(unpacked)

    def check_upload(self, size: float) -> None:
        if size > self.max_upload_mb * limits.MB:
            raise GenlabError(
                f"That is over this host's limit of {self.max_upload_mb:g} MB. Use a part of it."
            )


def _stated_text(name: str, data: bytes) -> float:
    """A low estimate of the text in a zip, from its directory alone."""
    size = 0.0
    with suppress(GenlabError), open_zip(name, data) as archive:  # a reader will name the damage
        for path, member in list_files(archive).items():
            if MARKUP.search(path):
                size += member.file_size * TEXT_IN_MARKUP
            elif not MEDIA.match(mimetypes.guess_type(path)[0] or ""):
                size += member.file_size - member.compress_size
    return size


def seconds_for(config: TrainConfig, budget: Budget, vocabulary: bytes) -> float:
    """About how long a run will train, given its vocabulary's JSON. Only books go by epochs."""
    counts = json.loads(vocabulary).get("counts", []) if budget.epochs else []
    return run_seconds(config, budget, counts)


def on_the_clock(run: Run, budget: Budget, train: Callable[[], Session]) -> None:
    """Train a run, and stop it if its visitor's job runs out of time.

    A job by steps or epochs was let in on an estimate, and a slow or busy host may take far longer.
    """
    clock = run.folder.parent / CLOCK
    if budget.is_timed or not clock.exists():
        train()
        return
    given, *spent = map(float, read_file(clock).split())
    alarm = threading.Timer(given - sum(spent), run.stop_signal.touch)
    alarm.start()
    try:
        session = train()
        has_rung = not alarm.is_alive()
    finally:
        alarm.cancel()
    with clock.open("a", encoding="ascii") as file:  # appended, since workers may share a job
        print(given if has_rung else session.seconds, file=file)
    if has_rung and not session.finished:
        message = f"Training was stopped, since this host allows {given:g} s at a time."
        run.write(PROGRESS, replace(run.progress(), message=message))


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
    """The readers that are free. Each is a pool of one process, so it can be killed alone."""
    free: LifoQueue[ProcessPoolExecutor] = LifoQueue()
    for _ in range(min(max(usable_cores(), FEWEST_READERS), MOST_READERS)):
        free.put(_new_reader())
    return free


def _new_reader() -> ProcessPoolExecutor:
    """A reader from loky. The standard library's pool would run app.py again, and never end."""
    return ProcessPoolExecutor(1, timeout=IDLE_SECONDS, initializer=lower_priority)


def split_and_learn(text: str, options: VocabOptions, starts: Sequence[int]) -> SplitText:
    """The split text, with its rules for decoding learned already."""
    split = split_text(text, options, starts)
    _ = split.prose
    return split
