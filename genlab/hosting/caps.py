"""The caps that a host puts on visitors. docs/hosting.md describes each."""

import math
import mimetypes
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from typing import Any

from genlab import limits
from genlab.errors import GenlabError
from genlab.hosting.uploads import File
from genlab.training.config import Budget, TrainConfig
from genlab.training.sizing import expected_seconds
from genlab.zips import list_files, open_zip

SET_UP_SECONDS = 2  # what each further run of a sweep costs the queue, beyond its training
MARKUP = re.compile(r"\.(?:xml|x?html?)$", re.IGNORECASE)
TEXT_IN_MARKUP = 0.02  # of its size, at the least; Word's and Excel's are nearly all tags
MEDIA = re.compile("image|audio|video|font")


@dataclass(frozen=True)
class Caps:
    """Each is set by an environment variable: `max_seconds` by GENLAB_MAX_SECONDS, and so on."""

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
        """For one job: a single run, or all the runs of a sweep."""
        seconds = sum(runs_seconds) + SET_UP_SECONDS * (len(runs_seconds) - 1)
        if seconds > self.max_seconds:
            raise GenlabError(
                f"That would take {seconds:.0f} s, and this host allows "
                f"{self.max_seconds:g} s at a time. Ask for less."
            )

    def check_files(self, files: Sequence[File]) -> None:
        """Refuse files that are too large, or that a zip says will unpack to too much text."""
        self.check_upload(sum(len(data) for _, data in files))
        self.check_upload(sum(_stated_text(name, data) for name, data in files))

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


def seconds_for(config: TrainConfig, budget: Budget, vocabulary: Any) -> float:
    """How long a run will take. Only a sweep goes by epochs, and its counts are of one epoch."""
    if budget.steps:
        return expected_seconds(config.model, budget.steps * config.batch_tokens)
    if budget.epochs:
        return expected_seconds(config.model, budget.epochs * sum(vocabulary["counts"]))
    return budget.seconds
