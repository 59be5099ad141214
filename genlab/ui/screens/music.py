"""The same GPT with a vocabulary of note events: a composer."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

import pandas as pd
import streamlit as st

from genlab.music import events
from genlab.music.audio import AUDIO_SECONDS, SAMPLE_RATE, is_cut_off, synthesise
from genlab.music.composer import ENTRIES, OPENING_EVENTS, plan_run
from genlab.music.midi import PIECE_BYTES, TOTAL_BYTES, Piece, read_pieces, report_on, write_midi
from genlab.runs.run import Record
from genlab.runs.schema import digest
from genlab.training.config import Budget, TrainOptions
from genlab.ui.cache import model_of
from genlab.ui.components import charts
from genlab.ui.components.files import FileList, download
from genlab.ui.components.models import select_model, show_model_notes
from genlab.ui.components.sampling import another_seed_button, seed_input, temperature_input
from genlab.ui.components.tokens import Panel, View, show_tokens
from genlab.ui.components.training import page_tabs, train_button, training_tab
from genlab.ui.controls import heading, number, select
from genlab.ui.state import workspace
from genlab.workspace.settings import Choice
from genlab.workspace.uploads import File, Upload

OPENING = "opening."  # a new opening file resets the choices whose names begin with this

SHOWN_EVENTS = 3_000
LENGTH = Choice("music.sampling.length", int, 400)


@st.cache_resource(max_entries=8, show_spinner="Reading the MIDI files")
def load_pieces(files: list[File]) -> tuple[list[Piece], list[str]]:
    return workspace().read(partial(read_pieces, files))


def _check_pieces(upload: Upload) -> None:
    if len(upload.files) == 1:
        # Each uploaded file is checked alone. Caching those results would push out the others.
        workspace().read(partial(read_pieces, upload.files))
    else:
        load_pieces(upload.files)


MIDI_FILES = FileList(
    slot="midi",
    label="MIDI files, or a zip of them",
    read=_check_pieces,
    adds=True,
    most_bytes=TOTAL_BYTES,
    sample_label="Go back to the sample tunes",
)
OPENING_FILE = FileList(
    slot="opening",
    label="A MIDI file to begin with",
    read=_check_pieces,
    several=False,
    most_bytes=PIECE_BYTES,
    resets=OPENING,
)


def choose_pieces() -> tuple[str, list[Piece]]:
    """Let the person give MIDI files. Returns a name for those in use, and their pieces."""
    MIDI_FILES.show()
    files = MIDI_FILES.in_use()
    more = f" and {len(files) - 1} more" if len(files) > 1 else ""
    name = files[0][0] + more if MIDI_FILES.own() else "Model-written sample tunes"
    pieces, skipped = load_pieces(files)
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


def pick_opening() -> Piece | None:
    """Let the person pick a piece to begin with, from their own file or the training pieces."""
    upload = workspace().upload("opening")
    own = _by_id(load_pieces(upload.files)[0]) if upload else {}
    by_id = own | _by_id(load_pieces(MIDI_FILES.in_use())[0])
    names = {"": "Nothing"} | {piece_id: piece.name for piece_id, piece in by_id.items()}
    choice = Choice(f"{OPENING}piece", str, next(iter(own), ""))
    return by_id.get(select("Begin with the opening of", choice, names))


def _by_id(pieces: list[Piece]) -> dict[str, Piece]:
    """The pieces by ids that cover their events too, since two files may have one name."""
    return {digest(repr((piece.name, piece.ids)).encode())[:16]: piece for piece in pieces}


def show_music(name: str, prompt: Sequence[int], ids: Sequence[int], *, predicted: bool) -> None:
    whole = [*prompt, *ids]
    notes = events.decode(whole[:SHOWN_EVENTS])
    named = [[ENTRIES[index] for index in part] for part in (prompt, ids[:SHOWN_EVENTS])]
    panels = [Panel("Encoded", {"token": named[1], "index": ids[:SHOWN_EVENTS]})]
    if predicted:
        going_in = {"token": [ENTRIES[events.START], *named[0]], "index": [events.START, *prompt]}
        coming_out = Panel("Coming out", {"index": ids, "token": named[1]}, len(prompt) + 1)
        panels = [Panel("Going in", going_in), coming_out]
    left, right = st.columns(2)
    with left:
        if notes:
            if (sound := synthesise(notes)).any():
                st.audio(sound, sample_rate=SAMPLE_RATE)  # it scales the sound to full loudness
            charts.piano_roll(notes, events.decode(prompt))
            if is_cut_off(notes):
                st.caption(f"The sound stops after {AUDIO_SECONDS} s. The MIDI file goes on.")
        else:
            st.info("These events play no note. Try another seed, or more events.")
        download("Save as MIDI", name, ".mid", lambda: write_midi(whole))
    with right:
        show_tokens("music_view", View(panels=panels, marks={"marker": [0] if predicted else []}))
    if len(whole) > SHOWN_EVENTS:
        st.caption(f"These are the first {SHOWN_EVENTS:,} events. The MIDI file has them all.")


def compose() -> None:
    row = st.container(horizontal=True, vertical_alignment="bottom")
    with row:
        model = select_model("music")
    if not model:
        return
    with row:
        opening = pick_opening()
        another_seed_button("music", "Compose another")
    stage = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        length = number("Events", LENGTH, 10, 2_000, step=100, width=150)
        temperature, seed = temperature_input("music", 0.9), seed_input("music")
    with st.expander("Begin with a MIDI file of your own"):
        OPENING_FILE.show()
    prompt = opening.ids[:OPENING_EVENTS] if opening else ()
    piece = model_of(model.run).generate(prompt, length, temperature=temperature, seed=seed)
    with stage:
        show_music(f"{model.name} {seed}", prompt, piece.ids, predicted=True)
        show_model_notes(model)


def show_events() -> None:
    _, pieces = choose_pieces()
    by_id = _by_id(pieces)
    names = {piece_id: piece.name for piece_id, piece in by_id.items()}
    piece = by_id[select("Piece", Choice("music.piece", str, ""), names)]
    show_music(piece.name, (), piece.ids, predicted=False)
    st.markdown(
        "**The vocabulary is fixed, at 388 events:** 0–127 strike a key, 128–255 release one, "
        "256–355 wait from 10 ms to 1 s, and 356–387 set how hard the next keys are struck. The "
        "model has one extra entry, 388, which stands between pieces."
    )
    counts = Counter(index for piece in pieces for index in (*piece.ids, events.START))
    rows = [{"Index": i, "Event": name, "Count": counts[i]} for i, name in enumerate(ENTRIES)]
    st.dataframe(pd.DataFrame(rows), hide_index=True, height=280, alt="The 388 events")


def new_composer() -> None:
    files = MIDI_FILES.in_use()
    name, pieces = choose_pieces()

    def plan(budget: Budget) -> Record:
        MIDI_FILES.check_unchanged(files)
        return plan_run(name, pieces, TrainOptions(), budget)

    train_button("music", Budget.seconds, plan)


heading(
    "Music",
    "An entry need not be a word. Here it is an event at a piano: strike a key, release one, wait, "
    "or play louder. The same GPT predicts the next event.",
)
page_tabs(
    "music",
    {
        "Compose": compose,
        "Note events": show_events,
        "Train your own": partial(training_tab, "music", new_composer),
    },
)
