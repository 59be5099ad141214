"""A run as one file, to carry to another machine: a zip of its folder."""

import io
import shutil
import zipfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from genlab import limits
from genlab.errors import GenlabError
from genlab.files import write_file
from genlab.runs.records import BUSY
from genlab.runs.run import INFO, PROGRESS, TEXT, VOCABULARY, WEIGHTS, Run, check_free
from genlab.zips import open_zip

SUFFIX = ".genlab"
NEEDED = (INFO, VOCABULARY, WEIGHTS, PROGRESS)


def export_run(run: Run, *, with_text: bool = False) -> bytes:
    if run.info() and not run.checkpoint():
        raise GenlabError("This run has no weights yet. Let it train first.")
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name in NEEDED:
            with run.reading(name) as path:
                archive.writestr(name, path.read_bytes())
        if with_text:
            archive.writestr(TEXT, run.text())
    return stream.getvalue()


def import_run(name: str, data: bytes, folder: Path, check: Callable[[Run], object]) -> Run:
    """Unpack into `folder`, which appears only if `check` could open the run.

    Only files of known names are taken, so no path in the zip is ever followed.
    """
    check_free(folder)
    if folder.exists():
        raise GenlabError(f"{folder} exists already. Name a new folder.")
    aside = Run(folder.with_name(f".importing-{folder.name}"))
    aside.folder.mkdir(parents=True, exist_ok=True)
    try:
        with open_zip(name, data) as archive:
            present = [member for member in (*NEEDED, TEXT) if member in archive.namelist()]
            if INFO not in present:
                raise GenlabError(f"{name} is not a genlab run: it has no {INFO}.")
            for member in present:
                size = archive.getinfo(member).file_size
                if member != WEIGHTS and size > limits.TEXT_BYTES:
                    raise GenlabError(f"The {member} in {name} is larger than genlab ever writes.")
                with archive.open(member) as file:
                    write_file(aside.folder / member, file.read(size))
        check(aside)
        if aside.has_text():
            aside.text()
        if (progress := aside.progress()).state in BUSY:  # it was downloaded while it trained
            aside.write(PROGRESS, replace(progress, state="interrupted"))
        aside.folder.rename(folder)
    finally:
        shutil.rmtree(aside.folder, ignore_errors=True)
    return Run(folder)
