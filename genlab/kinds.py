"""The three kinds of run, and what differs between them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import permutations, product

from genlab.corpus import read_book
from genlab.errors import GenlabError
from genlab.files import write_file
from genlab.music import planning as music
from genlab.music.composer import Composer, open_composer
from genlab.music.midi import read_pieces
from genlab.novel import planning as novel
from genlab.novel.writer import Writer, open_writer
from genlab.runs.records import Kind
from genlab.runs.run import TEXT, Run, digest
from genlab.training.task import Task
from genlab.translation import planning as translation
from genlab.translation.pairs import read_pairs
from genlab.translation.translator import Translator, open_translator

Model = Writer | Translator | Composer
Files = Sequence[tuple[str, bytes]]  # names and contents


@dataclass(frozen=True)
class Handlers:
    open: Callable[[Run], Model]
    make_dataset: Callable[[Run], Task]
    readings: Callable[[Files], Iterable[str]]  # the texts that a run may have made of these files


def _book_readings(files: Files) -> list[str]:
    return [read_book(files, clean=clean).text for clean in (True, False)]


def _pair_readings(files: Files) -> Iterator[str]:
    guess = read_pairs(*files[0])
    yield translation.pairs_as_text(guess.pairs)
    for columns, header in product(permutations(range(len(guess.columns))[:4], 2), (True, False)):
        with suppress(GenlabError):
            yield translation.pairs_as_text(
                read_pairs(*files[0], columns=columns, header=header).pairs
            )


def _music_readings(files: Files) -> list[str]:
    return [music.pieces_as_text(read_pieces(files)[0])]


KINDS: dict[Kind, Handlers] = {
    "novel": Handlers(open_writer, novel.make_dataset, _book_readings),
    "translation": Handlers(open_translator, translation.make_dataset, _pair_readings),
    "music": Handlers(open_composer, music.make_dataset, _music_readings),
}


def open_model(run: Run) -> Model:
    return KINDS[run.info().kind].open(run)


def make_dataset(run: Run) -> Task:
    return KINDS[run.info().kind].make_dataset(run)


def attach_files(run: Run, files: Files) -> None:
    """Give a run the text that it came without, if these files hold exactly that text."""
    settings = run.info()
    for text in KINDS[settings.kind].readings(files):
        if digest(text.encode()) == settings.source.sha256:
            return write_file(run.folder / TEXT, text.encode())
    raise GenlabError(
        f"That is not the text that this run learned from. It needs {settings.source.name}, "
        "in the same edition."
    )
