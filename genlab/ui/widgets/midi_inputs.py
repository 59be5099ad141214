"""The MIDI files to train on, the file to begin with, and the choice of one piece."""

from functools import partial

import streamlit as st

from genlab.hosting.choices import Choice
from genlab.hosting.uploads import File, Upload, sample
from genlab.music.midi import PIECE_BYTES, TOTAL_BYTES, Piece, read_pieces, report_on
from genlab.runs.records import digest
from genlab.ui.binding import select
from genlab.ui.visitor import workspace
from genlab.ui.widgets.file_list import FileList

OPENING = "opening."  # choices named so are reset by a new opening file


@st.cache_resource(max_entries=8, show_spinner="Reading the MIDI files")
def load_pieces(files: list[File]) -> tuple[list[Piece], list[str]]:
    return workspace().read(partial(read_pieces, files))


def _read(upload: Upload) -> None:
    if len(upload.files) == 1:
        # Each file is tried alone, which would flood the cache.
        workspace().read(partial(read_pieces, upload.files))
    else:
        load_pieces(upload.files)


MIDI_FILES = FileList(
    slot="midi",
    label="MIDI files, or a zip of them",
    read=_read,
    adds=True,
    most_bytes=TOTAL_BYTES,
    sample_label="Go back to the sample tunes",
)
OPENING_FILE = FileList(
    slot="opening",
    label="A MIDI file to begin with",
    read=_read,
    several=False,
    most_bytes=PIECE_BYTES,
    resets=OPENING,
)


def current_pieces() -> tuple[str, list[Piece], list[str]]:
    """A name for the person's files or the bundled tunes, the pieces, and what was skipped."""
    own = MIDI_FILES.own()
    upload = own or sample("midi")
    assert upload
    name = own.files[0][0] if own else "Model-written sample tunes"
    if own and len(own.files) > 1:
        name += f" and {len(own.files) - 1} more"
    pieces, skipped = load_pieces(upload.files)
    return name, pieces, skipped


def choose_pieces() -> tuple[str, list[Piece]]:
    MIDI_FILES.show_box()
    MIDI_FILES.show_files()
    name, pieces, skipped = current_pieces()
    total, *remarks = report_on(pieces)
    st.text(f"{name}. {total}")
    if remarks or skipped:
        with st.expander(f"{len(skipped)} skipped, {len(remarks)} with something changed"):
            st.text("\n".join([*skipped, *remarks]))
    st.caption(
        "A few tunes show how it works, but a model needs a hundred or more pieces in one style. "
        "The Mutopia Project and the MAESTRO data set are good places to find them."
    )
    return name, pieces


def pick_piece(pieces: list[Piece]) -> Piece:
    by_id = _by_id(pieces)
    names = {piece_id: piece.name for piece_id, piece in by_id.items()}
    return by_id[select("Piece", Choice("music.piece", str, ""), names)]


def pick_opening() -> Piece | None:
    """From the file that was given to begin with, if there is one, or the pieces to train on."""
    upload = workspace().upload("opening")
    own = _by_id(load_pieces(upload.files)[0]) if upload else {}
    by_id = own | _by_id(current_pieces()[1])
    names = {"": "Nothing"} | {piece_id: piece.name for piece_id, piece in by_id.items()}
    choice = Choice(f"{OPENING}piece", str, next(iter(own), ""))
    opening = by_id.get(select("Begin with the opening of", choice, names))
    with st.expander("Begin with a MIDI file of your own"):
        OPENING_FILE.show_box()
        OPENING_FILE.show_files()
    return opening


def _by_id(pieces: list[Piece]) -> dict[str, Piece]:
    """Two files may have one name, so the id covers the events too."""
    return {digest(repr((piece.name, piece.ids)).encode())[:16]: piece for piece in pieces}
