"""A run as one .genlab file, to carry to another machine: a zip of its folder."""

import io
import zipfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from genlab.common import limits
from genlab.common.errors import GenlabError
from genlab.common.files import new_folder_at, write_file
from genlab.common.zips import open_zip
from genlab.runs.run import (
    FINGERPRINTS,
    INFO,
    PROGRESS,
    TEXT,
    VOCABULARY,
    WEIGHTS,
    Record,
    Run,
    check_free,
)
from genlab.runs.schema import BUSY

SUFFIX = ".genlab"
# The most bytes of each file. A download that keeps to them is within the limit for any zip.
LARGEST = {
    INFO: limits.MB,
    VOCABULARY: limits.TEXT_BYTES,
    WEIGHTS: 4 * limits.PARAMETERS + limits.TEXT_BYTES,  # with the sessions' schedules
    PROGRESS: limits.TEXT_BYTES,
    TEXT: 2 * limits.TEXT_BYTES,
    FINGERPRINTS: limits.TEXT_BYTES,
}


def pack(record: Record, weights: bytes) -> bytes:
    """A .genlab file. A run that `import_run` would refuse is refused here."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in record.files(weights).items():
            _check_size("this run", name, len(data))
            archive.writestr(name, data)
    return stream.getvalue()


def import_run(name: str, data: bytes, folder: Path, check: Callable[[Run], object]) -> Run:
    """Unpack into `folder`, which appears only if `check` could open the run."""
    check_free(folder)
    if folder.exists():
        raise GenlabError(f"{folder} exists already. Name a new folder.")
    with new_folder_at(folder) as aside:
        check(unpack(name, data, aside))
    return Run(folder)


def unpack(name: str, data: bytes, folder: Path) -> Run:
    """Unpack a .genlab file. Only known names are taken, so no path in the zip is followed."""
    not_a_model = GenlabError(
        f"{name} is not a model. Choose a {SUFFIX} file that genlab downloaded or exported."
    )
    if not data.startswith(b"PK"):
        raise not_a_model
    with open_zip(name, data) as archive:
        present = [member for member in LARGEST if member in archive.namelist()]
        if INFO not in present:
            raise not_a_model
        for member in present:
            size = archive.getinfo(member).file_size
            _check_size(name, member, size)
            with archive.open(member) as file:
                write_file(folder / member, file.read(size))
    run = Run(folder)
    if run.has_text():
        run.text()
    progress = run.progress()
    if progress.state in BUSY:  # it was downloaded while it trained
        progress = replace(progress, state="interrupted")
    run.write(PROGRESS, progress)
    return run


def _check_size(owner: str, member: str, size: int) -> None:
    if size > LARGEST[member]:
        limit = LARGEST[member] // limits.MB
        raise GenlabError(f"The {member} in {owner} is over a {SUFFIX} file's limit of {limit} MB.")
