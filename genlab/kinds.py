"""The three kinds of run, and what differs between them."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from genlab.book import dataset as novel
from genlab.common.errors import GenlabError
from genlab.common.files import write_file
from genlab.corpus import Reading, read_book, read_paths
from genlab.corpus.extract import DEFAULT_READING, Files
from genlab.model.gpt import GPT
from genlab.music import composer as music
from genlab.music.composer import Composer, open_composer, pieces_as_text
from genlab.music.midi import read_midi_paths, read_pieces
from genlab.runs.run import TEXT, Record, Run
from genlab.runs.schema import Kind, digest
from genlab.runs.weights import load_run
from genlab.training.data import Dataset
from genlab.translation import dataset as translation
from genlab.translation.languages import Languages
from genlab.translation.pairs import pairs_as_text, read_pair_files
from genlab.translation.translator import Translator, open_translator
from genlab.vocab.saving import shareable
from genlab.writing.writer import Writer, open_writer, read_vocabulary

Model = Writer | Translator | Composer
Reader = Callable[[Callable[[], Any]], Any]  # does some reading, perhaps in another process


@dataclass(frozen=True, kw_only=True)
class Handlers:
    open: Callable[[GPT, Record], Model]
    make_dataset: Callable[[Record], Dataset]
    text_of: Callable[[Files, Reading], str]  # the text that a run keeps of these files
    read_paths: Callable[[list[Path]], Files] = read_paths
    token: str = ""  # the plain name for what it predicts; a book's depends on its vocabulary
    runs_elsewhere: bool = False  # whether it can be saved as a web page, and for transformers
    has_bases: bool = False  # whether it can take a head start
    asks: tuple[str, ...] = ()  # the fields of `Reading` that a person gives with its files
    # What else to try if the recorded reading fails, as it does for a file that was saved anew.
    other_readings: Callable[[Record, Reading], list[Reading]] = lambda record, given: []
    if_other_text: str = ""  # advice for someone whose files do not give the run's text
    # An export's vocabulary.json, with each entry's index in the run. Music's is always the same.
    share_vocabulary: Callable[[Record], tuple[dict[str, Any], list[int]]] | None = None


def _book_readings(record: Record, given: Reading) -> list[Reading]:
    recorded = record.info.source.reading
    drop = given.drop or recorded.drop  # a download without its text does not record them
    given = replace(
        given,
        columns=given.columns or recorded.columns,
        drop=drop,
        keep_lines=read_vocabulary(record.vocabulary, record.info).options.keep_lines,
        markers=recorded.markers,
    )
    return [replace(recorded, drop=drop)] + [
        replace(given, no_clean=no_clean, as_typed=as_typed)
        for as_typed in (False, True)
        for no_clean in (False, True)
    ]


def _pair_readings(record: Record, given: Reading) -> list[Reading]:
    columns = given.pair_columns or record.info.source.reading.pair_columns
    return [replace(given, pair_columns=each) for each in (columns, (0, 1), (1, 0))]


KINDS: dict[Kind, Handlers] = {
    "novel": Handlers(
        open=open_writer,
        make_dataset=novel.make_dataset,
        text_of=lambda files, reading: read_book(files, reading).text,
        asks=("encoding", "columns", "drop"),
        runs_elsewhere=True,
        has_bases=True,
        other_readings=_book_readings,
        share_vocabulary=lambda record: shareable(read_vocabulary(record.vocabulary, record.info)),
        if_other_text=" If it is that, give its encoding, its columns or the phrases that were "
        "dropped. Otherwise, genlab train --start RUN goes on with another text, or with a file "
        "that an earlier genlab read differently.",
    ),
    "translation": Handlers(
        open=open_translator,
        make_dataset=translation.make_dataset,
        text_of=lambda files, reading: pairs_as_text(read_pair_files(files, reading).pairs),
        token="subword",
        asks=("encoding", "pair_columns"),
        other_readings=_pair_readings,
        share_vocabulary=lambda record: Languages.from_json(
            json.loads(record.vocabulary)
        ).shareable(),
        if_other_text=" If it is that, give its encoding or its columns.",
    ),
    "music": Handlers(
        open=open_composer,
        make_dataset=music.make_dataset,
        text_of=lambda files, reading: pieces_as_text(read_pieces(files)[0]),
        read_paths=read_midi_paths,
        token="event",
    ),
}


def open_model(run: Run) -> Model:
    network, record = load_run(run)
    return KINDS[record.info.kind].open(network, record)


def make_dataset(record: Record) -> Dataset:
    return KINDS[record.info.kind].make_dataset(record)


def attach_files(
    run: Run, files: Files, given: Reading = DEFAULT_READING, read: Reader = lambda work: work()
) -> None:
    """Give a run the text that it came without. `given` is how the person says to read it."""
    record, errors = run.record(with_text=False), []
    source, kind = record.info.source, KINDS[record.info.kind]
    readings = list(dict.fromkeys([source.reading, *kind.other_readings(record, given)]))
    for reading in readings:
        try:
            text = read(partial(kind.text_of, files, reading)).encode()
            if digest(text) == source.sha256:
                write_file(run.folder / TEXT, text)
                return
        except GenlabError as error:
            errors.append(error)
    if len(errors) == len(readings):
        raise errors[0]
    raise GenlabError(
        f"That is not the text that this run learned from. It needs {source.name}, "
        f"in the same edition.{kind.if_other_text}"
    )
