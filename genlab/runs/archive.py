"""A run as one .genlab file, to carry to another machine: a zip of its folder."""

import io
import shutil
import zipfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import msgspec

from genlab.common import limits
from genlab.common.errors import GenlabError
from genlab.common.files import read_file, rename_file, write_file
from genlab.common.zips import open_zip
from genlab.runs.run import (
    FINGERPRINTS,
    INFO,
    PROGRESS,
    TEXT,
    VOCABULARY,
    WEIGHTS,
    Run,
    check_free,
    naming_faults_in,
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


def export_run(run: Run, *, with_text: bool = False) -> bytes:
    """The run as a .genlab file. A run that `import_run` would refuse is refused here."""
    from genlab.runs.weights import load_run

    _, record = load_run(run)
    members = {VOCABULARY: record.vocabulary, PROGRESS: msgspec.json.encode(record.progress)}
    for name in (INFO, WEIGHTS):
        with naming_faults_in(name):
            members[name] = read_file(run.folder / name)
    if record.fingerprints is not None:
        members[FINGERPRINTS] = record.fingerprints
    if with_text:
        members[TEXT] = run.text().encode()
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in members.items():
            _check_size("this run", name, len(data))
            archive.writestr(name, data)
    return stream.getvalue()


def import_run(name: str, data: bytes, folder: Path, check: Callable[[Run], object]) -> Run:
    """Unpack into `folder`, which appears only if `check` could open the run."""
    check_free(folder)
    if folder.exists():
        raise GenlabError(f"{folder} exists already. Name a new folder.")
    aside = folder.with_name(f".importing-{folder.name}")
    shutil.rmtree(aside, ignore_errors=True)  # an import that was killed may have left files
    aside.mkdir(parents=True)
    try:
        check(unpack(name, data, aside))
        rename_file(aside, folder)
    finally:
        shutil.rmtree(aside, ignore_errors=True)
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
