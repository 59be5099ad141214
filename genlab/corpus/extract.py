"""What each format's reader hands back, and the checks that they share."""

from dataclasses import dataclass, field
from zipfile import ZipFile

from genlab import limits
from genlab.errors import GenlabError
from genlab.wording import count

SUFFIXES = (".txt", ".md", ".markdown", ".epub", ".html", ".htm", ".xhtml", ".docx", ".pdf")
WAY_OUT = "Use a text, Markdown, EPUB, HTML, .docx or PDF file."
TAGS = 1_000_000  # in one file's markup; each takes some 400 bytes once it is parsed


@dataclass(frozen=True)
class Extract:
    """The words of one file, not yet tidied."""

    text: str
    form: str  # ends the sentence "Read alice.epub as ..."
    notes: list[str] = field(default_factory=list)  # whole sentences for the report


def check_size(name: str, size: int) -> None:
    """Refuse `size` bytes of text, if that is too many. Readers ask before they do the work."""
    if size > limits.TEXT_BYTES:
        limit = limits.TEXT_BYTES // limits.MB
        raise GenlabError(f"{name} is over the limit of {limit} MB of text. Use a part of it.")


def check_tags(name: str, *markups: bytes) -> None:
    """Refuse markup that would not fit in memory as a tree."""
    if sum(markup.count(b"<") - markup.count(b"</") for markup in markups) > TAGS:
        raise GenlabError(f"{name} is over the limit of {TAGS:,} tags. Save it as plain text.")


def read_markup(name: str, archive: ZipFile, *paths: str) -> list[bytes]:
    """Unpack these members of an EPUB or a Word document, if together they are within limits."""
    members = [archive.getinfo(path) for path in paths]
    check_size(name, sum(member.file_size for member in members))
    markups = []
    for member in members:
        with archive.open(member) as file:
            # Given no size, zipfile unpacks all there is, even past the size that the zip states.
            markups.append(file.read(member.file_size))
    check_tags(name, *markups)
    return markups


def damaged(name: str) -> GenlabError:
    return GenlabError(f"{name} is truncated or damaged. Try a fresh copy.")


def left_out(amounts: dict[str, int]) -> list[str]:
    """{"picture": 2, "footnote": 0} -> ["Left out 2 pictures."]"""
    found = [count(number, noun) for noun, number in amounts.items() if number]
    return [f"Left out {', '.join(found)}."] if found else []
