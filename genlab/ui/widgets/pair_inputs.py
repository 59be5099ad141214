"""The files of sentence pairs, and the choice of their columns."""

from functools import partial

import streamlit as st

from genlab import limits
from genlab.corpus.reading import PLAIN, Reading
from genlab.errors import GenlabError
from genlab.hosting.choices import Choice
from genlab.hosting.uploads import File, Upload, file_id, sample
from genlab.translation.languages import Languages, hold_out, learn_languages
from genlab.translation.pairs import Pairs, read_pair_files
from genlab.ui.binding import bind, saved, select
from genlab.ui.visitor import workspace
from genlab.ui.widgets.file_list import FileList
from genlab.ui.widgets.reading_inputs import encoding_select


@st.cache_resource(max_entries=4, show_spinner="Reading the pairs and learning their subwords")
def load_pairs(files: list[File], reading: Reading = PLAIN) -> tuple[Pairs, Languages]:
    table = workspace().read(partial(read_pair_files, files, reading))
    return table, learn_languages(hold_out(table.pairs)[0])


def _read(upload: Upload) -> None:
    load_pairs(upload.files)


PAIR_FILES = FileList(
    slot="pairs",
    label="Sentence pairs: one table, or two files together whose lines correspond",
    read=_read,
    together=True,
    most_bytes=limits.TEXT_BYTES,
    sample_label="Go back to the sample pairs",
    resets="pairs.",
)


def current_files() -> list[File]:
    upload = workspace().upload("pairs") or sample("pairs")
    assert upload
    return upload.files


class PairInputs:
    """Each upload has choices of its own, which begin as genlab's guesses."""

    def __init__(self, files: list[File]) -> None:
        self.files = files
        self.name = " and ".join(name for name, _ in files)
        self.guess, _ = load_pairs(files)
        prefix = f"pairs.{'.'.join(map(file_id, files))}"
        self.first = Choice(f"{prefix}.first", int, self.guess.source)
        self.second = Choice(f"{prefix}.second", int, self.guess.target)
        self.swap = Choice(f"{prefix}.swap", bool, False)
        self.header = Choice(f"{prefix}.header", bool, self.guess.header)
        self.encoding = Choice(f"{prefix}.encoding", str, "")

    def direction(self) -> tuple[Choice[int], Choice[int]]:
        """The choices of the source's column and of the target's."""
        return (self.second, self.first) if saved(self.swap) else (self.first, self.second)

    def show(self) -> None:
        names = {i: f"{i + 1}: {title}" for i, title in enumerate(self.guess.columns)}
        source, target = self.direction()
        with st.container(horizontal=True, vertical_alignment="bottom"):
            select("From", source, names)
            select("Into", target, names)
            st.toggle("Swap", **bind(self.swap))
            if len(self.files) == 1:
                st.toggle("Has a header", **bind(self.header))
            if self.guess.warnings:
                encoding_select(self.encoding)

    def read(self) -> tuple[Pairs, Languages]:
        if current_files() != self.files:
            raise GenlabError("The file has changed meanwhile, so nothing was started. Try again.")
        source, target = self.direction()
        columns, header = (saved(source), saved(target)), saved(self.header)
        encoding = saved(self.encoding) or None
        guessed = (self.guess.source, self.guess.target), self.guess.header, None
        if (columns, header, encoding) == guessed:
            return load_pairs(self.files)
        return load_pairs(
            self.files, Reading(encoding=encoding, pair_columns=columns, header=header)
        )
