"""The lists of files that a person has given: a book, sentence pairs, and music."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

from genlab.common.errors import GenlabError
from genlab.common.folders import DATA
from genlab.runs.schema import digest

Slot = Literal["book", "pairs", "midi", "opening"]
File = tuple[str, bytes]  # a name and the contents


@dataclass(frozen=True)
class Upload:
    files: list[File]
    pasted: bool = False  # one text, in which markup stays as typed


@cache
def sample(slot: Slot) -> Upload | None:
    """The files that come with genlab for a slot, if any."""
    if slot == "book":
        return Upload([("The Ferry at Low Water.txt", (DATA / "story.txt").read_bytes())])
    if slot == "pairs":
        return Upload([("Model-written sample pairs.tsv", (DATA / "pairs.tsv").read_bytes())])
    if slot == "midi":
        tunes = sorted((DATA / "tunes").glob("*.mid"))
        return Upload([(path.name, path.read_bytes()) for path in tunes])
    return None


def file_id(file: File) -> str:
    """An id for a file, from its name and its contents."""
    name, data = file
    return digest(f"{name}/{digest(data)}".encode())[:16]


def sort_out(
    files: Sequence[File], read: Callable[[Upload], object], *, pasted: bool = False
) -> tuple[list[File], list[str]]:
    """The files that `read` accepts, and a sentence that names each of the others."""
    accepted, refusals = [], []
    for name, data in files:
        try:
            read(Upload([(name, data)], pasted=pasted))
        except GenlabError as error:
            refusals.append(str(error) if name in str(error) else f"{name}: {error}")
        else:
            accepted.append((name, data))
    return accepted, refusals
