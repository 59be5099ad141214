"""A file as it was given -> its texts: one, or as many as a zip of texts holds."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from zipfile import ZipFile, ZipInfo

from genlab.corpus.decoding import is_utf8
from genlab.corpus.extract import WAY_OUT, Extract, Reading, left_out
from genlab.corpus.formats import EPUB_CONTAINER, is_document, read_file
from genlab.corpus.sizes import check_file_size, check_text_size
from genlab.corpus.tidy import one_line
from genlab.corpus.unsupported import SIGNATURE_BYTES, model_files, refuse_known_zip
from genlab.errors import GenlabError
from genlab.zips import check_unpacked_size, is_zip, list_files, open_zip, read_member

# These are text to a computer, and come along with saved web pages and exported notes.
SUPPORT_SUFFIXES = (".css", ".js", ".svg", ".xml", ".opf", ".ncx", ".ini", ".url", ".webloc")
SAVED_PAGE = b'<meta name="generator" content="genlab">'


@dataclass(frozen=True)
class Contents:
    name: str
    extracts: list[Extract]
    is_bundle: bool = False
    skipped: list[str] = field(default_factory=list)  # for each member, the reason
    notes: list[str] = field(default_factory=list)  # sentences for the report


def read_contents(file_name: str, data: bytes, reading: Reading) -> Contents:
    name = one_line(file_name) or "Untitled"
    check_file_size(name, len(data))
    if is_zip(data):
        with open_zip(name, data) as archive:
            if not is_document(archive):
                return _read_bundle(name, archive, reading)
    return Contents(name, [read_file(name, data, reading)])


def among_others(data: bytes, reading: Reading) -> Reading:
    """The reading for one of several files. Their shared encoding must not garble one in UTF-8."""
    return replace(reading, encoding=None) if reading.encoding and is_utf8(data) else reading


def natural_order(path: str) -> list[list[str | int]]:
    """A key that sorts "part 2.txt" before "Part 10.txt", folder by folder."""
    stem = re.sub(r"\.[a-z]\w*$", "", unicodedata.normalize("NFC", path).casefold())
    key = []
    for part in stem.split("/"):
        pieces = re.split(r"(\d{1,18})", part)  # the numbers land at the odd positions
        key.append([int(piece) if index % 2 else piece for index, piece in enumerate(pieces)])
    return key


def _read_bundle(name: str, archive: ZipFile, reading: Reading) -> Contents:
    members = list_files(archive)
    refuse_known_zip(name, members)
    of_models = model_files(members)
    members = {path: member for path, member in members.items() if path not in of_models}
    epubs = _unpacked_epubs(members)
    paths = [*epubs, *(path for path in members if not path.startswith(epubs))]
    if not paths:
        raise GenlabError(f"{name} holds no files. {WAY_OUT}")
    if len(paths) == len(epubs) == 1:  # one EPUB, as Apple Books keeps it, is not a bundle
        return Contents(name, [_read_unpacked_epub(name, archive, paths[0], reading)])

    extracts, skipped = [], []
    text_size = unpacked_size = 0
    for path in sorted(sorted(paths), key=natural_order):
        member_name = one_line(f"{name.removesuffix('/')}/{path.removesuffix('/')}")
        try:
            if path in epubs:
                extract = _read_unpacked_epub(member_name, archive, path, reading)
            else:
                data = _unpack(member_name, archive, members[path])
                unpacked_size += _unpacked_size(member_name, data)
                extract = read_file(member_name, data, among_others(data, reading))
        except GenlabError as error:
            skipped.append(str(error))
        else:
            extracts.append(extract)
            text_size += len(extract.text)
        check_text_size(name, text_size)
        check_unpacked_size(name, unpacked_size)
    notes = left_out({"saved model's file": len(of_models)})
    return Contents(name, extracts, is_bundle=True, skipped=skipped, notes=notes)


def _unpacked_epubs(paths: Collection[str]) -> tuple[str, ...]:
    """The folders that each hold the files of an EPUB."""
    containers = (path for path in paths if path.endswith(f"/{EPUB_CONTAINER}"))
    return tuple(path.removesuffix(EPUB_CONTAINER) for path in containers)


def _read_unpacked_epub(name: str, archive: ZipFile, folder: str, reading: Reading) -> Extract:
    from genlab.corpus.epub import read_epub

    return read_epub(name, archive, reading, folder)


def _unpack(name: str, archive: ZipFile, member: ZipInfo) -> bytes:
    if name.lower().endswith(SUPPORT_SUFFIXES):
        raise GenlabError(f"{name} is a program's file, not writing. Give it alone to read it.")
    check_file_size(name, member.file_size)
    data = read_member(name, archive, member)
    if SAVED_PAGE in data[:SIGNATURE_BYTES]:
        raise GenlabError(f"{name} is a model that genlab saved as a web page, not writing.")
    return data


def _unpacked_size(name: str, data: bytes) -> int:
    """A member may be a zip itself, as an EPUB is. Its insides count toward the bundle's limit."""
    if not is_zip(data):
        return len(data)
    with open_zip(name, data) as archive:
        return sum(member.file_size for member in archive.infolist())
