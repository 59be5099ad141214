"""Refusing input that is past a limit. Readers ask before they do the work."""

from zipfile import ZipFile, ZipInfo

from genlab import limits
from genlab.errors import GenlabError
from genlab.zips import read_member

TAGS = 1_000_000  # in one file's markup; each takes some 400 bytes once it is parsed


def check_file_size(name: str, size: int) -> None:
    if size > limits.FILE_BYTES:
        limit = limits.FILE_BYTES // limits.MB
        raise GenlabError(f"{name} is over the limit of {limit} MB for a file. Use a smaller one.")


def check_text_size(name: str, size: int) -> None:
    if size > limits.TEXT_BYTES:
        limit = limits.TEXT_BYTES // limits.MB
        raise GenlabError(f"{name} is over the limit of {limit} MB of text. Use a part of it.")


def check_tags(name: str, markups: list[bytes]) -> None:
    """Refuse markup that would not fit in memory as a tree."""
    if sum(markup.count(b"<") - markup.count(b"</") for markup in markups) > TAGS:
        raise GenlabError(f"{name} is over the limit of {TAGS:,} tags. Save it as plain text.")


def read_markup(name: str, archive: ZipFile, members: list[ZipInfo]) -> list[bytes]:
    """Unpack these members of an EPUB or a Word document, if together they are within limits."""
    check_text_size(name, sum(member.file_size for member in members))
    markups = [read_member(name, archive, member) for member in members]
    check_tags(name, markups)
    return markups
