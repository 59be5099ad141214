"""The same GPT with a vocabulary of note events: a composer."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd
import streamlit as st

from genlab.folders import DATA
from genlab.hosting.workspace import Upload
from genlab.music import events
from genlab.music.audio import synthesise
from genlab.music.composer import ENTRIES, OPENING_EVENTS
from genlab.music.midi import Piece, read_pieces, report_on, write_midi
from genlab.music.planning import plan_run
from genlab.training.config import Budget
from genlab.ui.loading import model_of, read_upload, upload_stamp
from genlab.ui.visitor import workspace
from genlab.ui.widgets import charts
from genlab.ui.widgets.downloads import download
from genlab.ui.widgets.messages import heading, reporting
from genlab.ui.widgets.runs import choose_model
from genlab.ui.widgets.sampling import KEPT, another_seed_button, seed_input, temperature_input
from genlab.ui.widgets.token_view import Panel, View, show_tokens
from genlab.ui.widgets.training_tab import page_tabs, train_and_watch
from genlab.ui.widgets.uploads import take_files

SHOWN_EVENTS = 3_000


@st.cache_resource(max_entries=4, show_spinner="Reading the MIDI files")
def study(files: list[tuple[str, bytes]]) -> tuple[list[Piece], list[str]]:
    return read_pieces(files)


def current_pieces() -> tuple[str, list[Piece], list[str]]:
    """A name for the person's files or the bundled tunes, the pieces, and what was skipped."""
    if kept := upload_stamp("midi"):
        files = read_upload(kept).files
        return files[0][0] + f" and {len(files) - 1} more" * (len(files) > 1), *study(files)
    tunes = [(path.name, path.read_bytes()) for path in sorted((DATA / "tunes").glob("*.mid"))]
    return "Model-written sample tunes", *study(tunes)


def choose_pieces() -> tuple[str, list[Piece]]:
    with reporting():
        if files := take_files("MIDI files, or a zip of them", "midi_files"):
            study(files)  # bad files leave those before them in place
            workspace().keep("midi", Upload(files))
    name, pieces, skipped = current_pieces()
    total, *remarks = report_on(pieces)
    st.text(f"{name}. {total}")
    if remarks or skipped:
        with st.expander(f"{len(skipped)} skipped, {len(remarks)} with something changed"):
            st.text("\n".join([*skipped, *remarks][:500]))
    st.caption(
        "A few tunes show how it works, but a model needs a hundred or more pieces in one style. "
        "The Mutopia Project and the MAESTRO data set are good places to find them."
    )
    return name, pieces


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
            charts.piano_roll(notes, events.seconds(prompt) if prompt else None)
            st.audio(synthesise(notes), "audio/wav")
        else:
            st.info("These events play no note. Try another seed, or more events.")
        download("Save as MIDI", name, ".mid", lambda: write_midi(whole))
    with right:
        show_tokens("music_view", View(panels=panels, marks={"marker": [0] * predicted}))
    if len(whole) > SHOWN_EVENTS:
        st.caption(f"These are the first {SHOWN_EVENTS:,} events. The MIDI file has them all.")


def pick_piece(label: str, pieces: list[Piece], nothing: str | None = None) -> Piece | None:
    numbers = [-1] * bool(nothing) + list(range(len(pieces)))
    names = {-1: nothing} | {number: piece.name for number, piece in enumerate(pieces)}
    number = st.selectbox(label, numbers, format_func=lambda number: str(names[number]))
    return pieces[number] if number >= 0 else None


def compose() -> None:
    left, right = st.columns(2)
    with left:
        run = choose_model("music")
    if not run:
        return
    with right:
        opening = pick_piece("Begin with the opening of", current_pieces()[1], "Nothing")
        st.caption("To begin with a MIDI file of your own, upload it under Note events.")
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        length = st.number_input("Events", 10, 2_000, 400, 100, key="events", width=150, **KEPT)
        temperature, seed = temperature_input("music", 0.9), seed_input("music")
        another_seed_button("music")
    prompt = opening.ids[:OPENING_EVENTS] if opening else ()
    piece = model_of(run).generate(prompt, length, temperature=temperature, seed=seed)
    show_music(f"{run.info().name} {seed}", prompt, piece.ids, predicted=True)


def show_events() -> None:
    _, pieces = choose_pieces()
    if piece := pick_piece("Piece", pieces):
        show_music(piece.name, (), piece.ids, predicted=False)
    st.markdown(
        "**The vocabulary is fixed, at 388 events:** 0–127 strike a key, 128–255 release one, "
        "256–355 wait from 10 ms to 1 s, and 356–387 set how hard the next keys are struck. The "
        "model has one extra entry, 388, which parts one piece from the next."
    )
    counts = Counter(index for piece in pieces for index in (*piece.ids, events.START))
    rows = [{"Index": i, "Event": name, "Count": counts[i]} for i, name in enumerate(ENTRIES)]
    st.dataframe(pd.DataFrame(rows), hide_index=True, height=280, alt="The 388 events")


heading(
    "Music",
    "An entry need not be a word. Here it is an event at a piano: strike a key, release one, wait, "
    "or play louder. The same GPT predicts the next event.",
)
use, look, train = page_tabs("music", ["Compose", "Note events", "Train your own"])
if use.open:
    with use:
        compose()
elif look.open:
    with look:
        show_events()
else:
    with train:
        name, pieces = choose_pieces()
        train_and_watch(
            "music", Budget.seconds, lambda design, budget: plan_run(name, pieces, design, budget)
        )
