"""Opening a zip or a compressed file that someone else made, within the limits."""

import bz2
import gzip
import io
import lzma
import os
import re
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from genlab.common import limits
from genlab.common.errors import GenlabError

ENCRYPTED_FLAG = 0x1
UTF8_NAME_FLAG = 0x800
BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # zipfile unpacks others without bound
DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    EOFError,
    NotImplementedError,
    UnicodeDecodeError,
)
CLUTTER = {"__macosx", "thumbs.db", "desktop.ini", "icon\r", "$recycle.bin"}
OPENERS: dict[bytes, Callable[[io.BytesIO], Any]] = {  # by the signature of a compressed file
    rb"\x1f\x8b\x08": gzip.open,
    rb"BZh\d(?:1AY&SY|\x17rE8P\x90)": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}


class _ZipStream(io.BytesIO):
    """A zip's bytes, in which a seek outside the file is reported as damage."""

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        try:
            return super().seek(offset, whence)
        except (ValueError, OverflowError) as error:
            raise zipfile.BadZipFile("A member lies outside the file") from error


def is_zip(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"PK\x05\x06"))  # the second has no members


def is_compressed(data: bytes) -> bool:
    """Whether the data is one file compressed with gzip, bzip2 or xz."""
    return any(re.match(signature, data) for signature in OPENERS)


def decompress(name: str, data: bytes) -> bytes:
    """What a compressed file holds; any other file as it is."""
    return b"".join(decompress_in_chunks(name, data))


def decompress_in_chunks(name: str, data: bytes) -> Iterator[bytes]:
    """Unpack a megabyte at a time, and refuse as soon as what is inside passes its limit."""
    opener = next((OPENERS[sign] for sign in OPENERS if re.match(sign, data)), None)
    if opener is None:
        yield data
        return
    try:
        with opener(io.BytesIO(data)) as file:
            chunk = file.read(limits.MB)
            may_have_pictures = is_zip(chunk) or chunk.startswith(b"%PDF")
            check_size = limits.check_file_size if may_have_pictures else limits.check_text_size
            while chunk:
                yield chunk
                check_size(name, file.tell())
                chunk = file.read(limits.MB)
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise damaged(name) from error


def without_compression(name: str) -> str:
    """A file's name as it was before it was compressed: "posts.csv.gz" -> "posts.csv"."""
    return re.sub(r"(?i)(?<=.)\.(?:gz|bz2|xz)$", "", name)


def has_suffix(name: str, suffixes: str | tuple[str, ...]) -> bool:
    return without_compression(name).lower().endswith(suffixes)


def damaged(name: str) -> GenlabError:
    return GenlabError(f"{name} is truncated or damaged. Try a fresh copy.")


@contextmanager
def open_zip(name: str, data: bytes) -> Iterator[zipfile.ZipFile]:
    """Open an archive within the limits. Damage found while reading it is named as such."""
    try:
        with zipfile.ZipFile(_ZipStream(data)) as archive:
            members = archive.infolist()
            check_member_count(name, len(members))
            check_unpacked_size(name, sum(member.file_size for member in members))
            if any(member.flag_bits & ENCRYPTED_FLAG for member in members):
                raise GenlabError(f"{name} is locked with a password. Use an unlocked copy.")
            if any(member.compress_type not in BOUNDED_METHODS for member in members):
                raise GenlabError(
                    f"{name} uses an unusual compression. Zip it in the standard way."
                )
            yield archive
    except DAMAGE as error:
        raise damaged(name) from error


def check_member_count(name: str, members: int) -> None:
    if members > limits.ARCHIVE_MEMBERS:
        raise GenlabError(f"{name} holds more than {limits.ARCHIVE_MEMBERS:,} files.")


def check_unpacked_size(name: str, size: int) -> None:
    if size > limits.UNPACKED_BYTES:
        limit = limits.UNPACKED_BYTES // limits.MB
        raise GenlabError(f"{name} unpacks to more than the limit of {limit} MB.")


def members_by_path(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    return {_path_of(member): member for member in archive.infolist()}


def list_files(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    """The archive's files by their paths, without folders and clutter."""
    members = members_by_path(archive)
    return {path: member for path, member in members.items() if not is_clutter(path)}


def read_member(
    name: str, archive: zipfile.ZipFile, member: zipfile.ZipInfo, at_most: int | None = None
) -> bytes:
    """One member's contents. If it is damaged, the error calls it `name`."""
    try:
        with archive.open(member) as file:
            # Given no size, zipfile unpacks all there is, even past the size that the zip states.
            return file.read(member.file_size if at_most is None else at_most)
    except DAMAGE as error:
        raise damaged(name) from error


def is_clutter(path: str) -> bool:
    """Whether a path is a folder, a hidden file, or one that systems and editors leave about."""
    parts = path.lower().split("/")
    if not parts[-1] or parts[-1].startswith("~$") or parts[-1].endswith("~"):
        return True
    return any(part in CLUTTER or (part.startswith(".") and part.strip(".")) for part in parts)


def _path_of(member: zipfile.ZipInfo) -> str:
    """A member's path. macOS writes UTF-8 without saying so, and PowerShell writes backslashes."""
    path = member.filename
    if not member.flag_bits & UTF8_NAME_FLAG:
        with suppress(UnicodeError):
            path = path.encode("cp437").decode("utf-8")
    return path.replace("\\", "/").removeprefix("./")
