"""The three kinds of run, and what differs between them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import permutations, product

from genlab.corpus import ENCODINGS, possible_texts
from genlab.corpus.decoding import decode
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
from genlab.translation.pairs import read_pairs, read_parallel
from genlab.translation.planning import pairs_as_text
from genlab.translation.translator import Translator, open_translator
from genlab.zips import is_zip

Model = Writer | Translator | Composer
Files = Sequence[tuple[str, bytes]]  # names and contents


@dataclass(frozen=True)
class Handlers:
    open: Callable[[GPT, Record], Model]
    make_dataset: Callable[[Record], Dataset]
    readings: Callable[[Files], Iterable[str]]  # the texts that a run may have made of these files


def _pair_readings(files: Files) -> Iterator[str]:
    yield from _pairs_as_read(files, encoding=None)
    # Reading a large table is slow, so other encodings are tried only if this one was in doubt.
    if any(decode(name, data).guess for name, data in files if not is_zip(data)):
        for encoding in ENCODINGS:
            with suppress(GenlabError):
                yield from _pairs_as_read(files, encoding)


def _pairs_as_read(files: Files, encoding: str | None) -> Iterator[str]:
    if len(files) == 2:
        for source, target in permutations(files):
            yield pairs_as_text(read_parallel(source, target, encoding=encoding).pairs)
        return
    name, data = files[0]
    guess = read_pairs(name, data, encoding=encoding)
    yield pairs_as_text(guess.pairs)
    for columns, header in product(permutations(range(len(guess.columns))[:4], 2), (True, False)):
        with suppress(GenlabError):
            table = read_pairs(name, data, columns=columns, header=header, encoding=encoding)
            yield pairs_as_text(table.pairs)


def _music_readings(files: Files) -> list[str]:
    return [pieces_as_text(read_pieces(files)[0])]


KINDS: dict[Kind, Handlers] = {
    "novel": Handlers(open_writer, novel.make_dataset, possible_texts),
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
