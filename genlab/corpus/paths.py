"""Files and folders on disk -> the names and contents that `read_book` takes."""

import io
import os
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NoReturn

from genlab import limits
from genlab.corpus.sizes import check_file_size
from genlab.corpus.unsupported import SIGNATURE_BYTES, model_files, refuse_known_binary
from genlab.errors import GenlabError
from genlab.zips import check_member_count, is_clutter


def read_paths(paths: Iterable[str | os.PathLike[str]]) -> list[tuple[str, bytes]]:
    """Each file as it is, and each folder as a zip of it, named "folder/".

    A folder and its zip then go through the same code, so they make the same book.
    """
    files = []
    for path in map(Path, paths):
        try:
            if path.is_dir():
                files.append((f"{path.resolve().name}/", _zip_folder(path)))
            else:
                check_file_size(str(path), path.stat().st_size)
                files.append((path.name, path.read_bytes()))
        except OSError as error:
            raise GenlabError(f"{error.filename or path}: {error.strerror}.") from error
    return files


def _zip_folder(folder: Path) -> bytes:
    paths = {}
    for number, path in enumerate(_files_under(folder), start=1):
        check_member_count(str(folder), number)
        # A zip's names are UTF-8, which a name on disk need not be.
        paths[path.relative_to(folder).as_posix().encode(errors="replace").decode()] = path
    of_models = model_files(paths)  # only their names are needed, to report them as left out
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, path in paths.items():
            data = b"" if name in of_models else _read_if_it_may_be_text(path)
            archive.writestr(zipfile.ZipInfo(name), data)
            if stream.tell() > limits.FILE_BYTES:
                limit = limits.FILE_BYTES // limits.MB
                raise GenlabError(
                    f"{folder} is over the limit of {limit} MB for a folder. Use a part of it."
                )
    return stream.getvalue()


def _files_under(folder: Path) -> Iterator[Path]:
    """Links to folders are not followed, since they may form a loop."""
    for parent, folders, files in os.walk(folder, onerror=_raise):
        folders[:] = sorted(name for name in folders if not is_clutter(name))
        for name in sorted(files):
            path = Path(parent, name)
            if not is_clutter(name) and path.is_file():
                yield path


def _read_if_it_may_be_text(path: Path) -> bytes:
    """Of a picture or a video, only the first bytes: enough to name it as skipped."""
    with path.open("rb") as file:
        start = file.read(SIGNATURE_BYTES)
        try:
            refuse_known_binary(path.name, start)
        except GenlabError:
            return start
        return start + file.read(limits.FILE_BYTES)


def _raise(error: OSError) -> NoReturn:
    raise error
