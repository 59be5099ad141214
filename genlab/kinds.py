"""The three kinds of run, and what differs between them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from genlab.corpus import Reading, read_book
from genlab.corpus.book import DEFAULT_READING, Files
from genlab.errors import GenlabError
from genlab.files import write_file
from genlab.model.gpt import GPT
from genlab.music import composer as music
from genlab.music.composer import Composer, open_composer, pieces_as_text
from genlab.music.midi import read_pieces
from genlab.novel import dataset as novel
from genlab.novel.generate import Writer, load_vocabulary, open_writer
from genlab.runs.run import TEXT, Record, Run
from genlab.runs.schema import Kind, digest
from genlab.runs.weights import load_run
from genlab.training.data import Dataset
from genlab.translation import dataset as translation
from genlab.translation.dataset import pairs_as_text
from genlab.translation.pairs import read_pair_files
from genlab.translation.translator import Translator, open_translator

Model = Writer | Translator | Composer
Reader = Callable[[Callable[[], Any]], Any]  # does some reading, perhaps in another process


@dataclass(frozen=True)
class Handlers:
    open: Callable[[GPT, Record], Model]
    make_dataset: Callable[[Record], Dataset]


KINDS: dict[Kind, Handlers] = {
    "novel": Handlers(open_writer, novel.make_dataset),
    "translation": Handlers(open_translator, translation.make_dataset),
    "music": Handlers(open_composer, music.make_dataset),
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


def attach_files(
    run: Run, files: Files, given: Reading = DEFAULT_READING, read: Reader = lambda work: work()
) -> None:
    """Give a run its text from these files. `given` is how the person says to read them."""
    info, errors = run.info(), []
    readings = list(dict.fromkeys([info.source.reading, *_plain_readings(run, given)]))
    for reading in readings:
        try:
            if attach_text(run, _text_of(info.kind, files, reading, read)):
                return
        except GenlabError as error:
            errors.append(error)
    if len(errors) == len(readings):
        raise errors[0]
    hint = "" if info.kind == "music" else " If it is that, give its encoding or its columns."
    raise GenlabError(
        f"That is not the text that this run learned from. It needs {info.source.name}, "
        f"in the same edition.{hint}"
    )


def _text_of(kind: Kind, files: Files, reading: Reading, read: Reader) -> str:
    """The text that a run of this kind keeps."""
    if kind == "translation":
        return pairs_as_text(read(partial(read_pair_files, files, reading)).pairs)
    if kind == "music":
        return pieces_as_text(read(partial(read_pieces, files))[0])
    return read(partial(read_book, files, reading)).text


def _plain_readings(run: Run, given: Reading) -> list[Reading]:
    """The readings to try if the recorded one fails, as it does for a file that was saved anew."""
    info = run.info()
    if info.kind == "translation":
        columns = given.pair_columns or info.source.reading.pair_columns
        return [replace(given, pair_columns=each) for each in (columns, (0, 1), (1, 0))]
    if info.kind == "music":
        return []
    given = replace(
        given,
        column=given.column or info.source.reading.column,
        keep_lines=load_vocabulary(run).options.keep_lines,
        markers=info.source.reading.markers,
        keep_stamps=info.source.reading.keep_stamps,
    )
    return [
        replace(given, no_clean=no_clean, as_typed=as_typed)
        for as_typed in (False, True)
        for no_clean in (False, True)
    ]
