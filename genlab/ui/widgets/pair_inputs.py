"""The file of sentence pairs, and the choice of its columns."""

import streamlit as st

from genlab.errors import GenlabError
from genlab.hosting.choices import Choice
from genlab.hosting.uploads import File, Upload, file_id, sample
from genlab.translation.languages import Languages, hold_out, learn_languages
from genlab.translation.pairs import Pairs, read_pairs
from genlab.ui.binding import bind, saved, select
from genlab.ui.visitor import workspace
from genlab.ui.widgets.file_list import FileList


@st.cache_resource(max_entries=4, show_spinner="Reading the pairs and learning their subwords")
def _study(
    file: File, columns: tuple[int, int] | None, header: bool | None
) -> tuple[Pairs, Languages]:
    name, data = file
    table = read_pairs(name, data, columns=columns, header=header)
    return table, learn_languages(hold_out(table.pairs)[0])


def _read(upload: Upload) -> None:
    _study(upload.files[0], None, None)


PAIR_FILES = FileList(
    slot="pairs",
    label="Sentence pairs, as TSV or CSV",
    read=_read,
    several=False,
    sample_label="Go back to the sample pairs",
    resets="pairs.",
)


def current_file() -> File:
    upload = workspace().upload("pairs") or sample("pairs")
    assert upload
    return upload.files[0]


class PairInputs:
    """Each file has choices of its own, which begin as genlab's guesses."""

    def __init__(self, file: File) -> None:
        self.file = file
        self.guess = _study(file, None, None)[0]
        prefix = f"pairs.{file_id(file)}"
        self.first = Choice(f"{prefix}.first", int, self.guess.source)
        self.second = Choice(f"{prefix}.second", int, self.guess.target)
        self.swap = Choice(f"{prefix}.swap", bool, False)
        self.header = Choice(f"{prefix}.header", bool, self.guess.header)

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
            st.toggle("Has a header", **bind(self.header))

    def read(self) -> tuple[Pairs, Languages]:
        if current_file() != self.file:
            raise GenlabError("The file has changed meanwhile, so nothing was started. Try again.")
        source, target = self.direction()
        columns, header = (saved(source), saved(target)), saved(self.header)
        if (columns, header) == ((self.guess.source, self.guess.target), self.guess.header):
            return _study(self.file, None, None)
        return _study(self.file, columns, header)
