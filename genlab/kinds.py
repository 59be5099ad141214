"""The three kinds of run, and what differs between them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import permutations, product

from genlab.corpus import read_book
from genlab.errors import GenlabError
from genlab.files import write_file
from genlab.model.gpt import GPT
from genlab.music import dataset as music
from genlab.music.composer import Composer, open_composer
from genlab.music.midi import read_pieces
from genlab.music.planning import pieces_as_text
from genlab.novel import dataset as novel
from genlab.novel.writer import Writer, open_writer
from genlab.runs.records import Kind, Record, digest
from genlab.runs.run import TEXT, Run
from genlab.runs.weights import load_run
from genlab.training.dataset import Dataset
from genlab.translation import dataset as translation
from genlab.translation.pairs import read_pairs
from genlab.translation.planning import pairs_as_text
from genlab.translation.translator import Translator, open_translator

Model = Writer | Translator | Composer
Files = Sequence[tuple[str, bytes]]  # names and contents


@dataclass(frozen=True)
class Handlers:
    open: Callable[[GPT, Record], Model]
    make_dataset: Callable[[Record], Dataset]
    readings: Callable[[Files], Iterable[str]]  # the texts that a run may have made of these files


def _book_readings(files: Files) -> list[str]:
    return [read_book(files, clean=clean).text for clean in (True, False)]


def _pair_readings(files: Files) -> Iterator[str]:
    guess = read_pairs(*files[0])
    yield pairs_as_text(guess.pairs)
    for columns, header in product(permutations(range(len(guess.columns))[:4], 2), (True, False)):
        with suppress(GenlabError):
            yield pairs_as_text(read_pairs(*files[0], columns=columns, header=header).pairs)


def _music_readings(files: Files) -> list[str]:
    return [pieces_as_text(read_pieces(files)[0])]


KINDS: dict[Kind, Handlers] = {
    "novel": Handlers(open_writer, novel.make_dataset, _book_readings),
    "translation": Handlers(open_translator, translation.make_dataset, _pair_readings),
    "music": Handlers(open_composer, music.make_dataset, _music_readings),
}


def open_model(run: Run) -> Model:
    network, record = load_run(run)
    return KINDS[record.info.kind].open(network, record)


def make_dataset(record: Record) -> Dataset:
    return KINDS[record.info.kind].make_dataset(record)


def attach_text(run: Run, text: str) -> bool:
    """Give a run the text that it came without, if this is exactly that text."""
    matches = digest(text.encode()) == run.info().source.sha256
    if matches:
        write_file(run.folder / TEXT, text.encode())
    return matches


def attach_files(run: Run, files: Files) -> None:
    info = run.info()
    if not any(attach_text(run, text) for text in KINDS[info.kind].readings(files)):
        raise GenlabError(
            f"That is not the text that this run learned from. It needs {info.source.name}, "
            "in the same edition."
        )
