"""The same GPT with a vocabulary of note events: a composer."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd
import streamlit as st

from genlab.errors import GenlabError
from genlab.hosting.choices import Choice
from genlab.music import events
from genlab.music.audio import cut_off, synthesise
from genlab.music.composer import ENTRIES, OPENING_EVENTS
from genlab.music.midi import write_midi
from genlab.music.planning import plan_run
from genlab.runs.creating import RunPlan
from genlab.training.config import Budget, TrainOptions
from genlab.ui.binding import number
from genlab.ui.loading import model_of
from genlab.ui.widgets import charts
from genlab.ui.widgets.downloads import download
from genlab.ui.widgets.messages import heading, reporting
from genlab.ui.widgets.midi_inputs import choose_pieces, current_pieces, pick_opening, pick_piece
from genlab.ui.widgets.model_picker import pick_model
from genlab.ui.widgets.sampling_inputs import another_seed_button, seed_input, temperature_input
from genlab.ui.widgets.token_view import Panel, View, show_tokens
from genlab.ui.widgets.training_tab import page_tabs, train_button, watch_own

SHOWN_EVENTS = 3_000
LENGTH = Choice("music.sampling.length", int, 400)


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
            charts.piano_roll(notes, events.decode(prompt))
            st.audio(synthesise(notes), "audio/wav")
            if (end := cut_off(notes)) is not None:
                minutes, seconds = divmod(int(end), 60)
                st.caption(f"The sound stops at {minutes}:{seconds:02}. The MIDI file goes on.")
        else:
            st.info("These events play no note. Try another seed, or more events.")
        download("Save as MIDI", name, ".mid", lambda: write_midi(whole))
    with right:
        show_tokens("music_view", View(panels=panels, marks={"marker": [0] if predicted else []}))
    if len(whole) > SHOWN_EVENTS:
        st.caption(f"These are the first {SHOWN_EVENTS:,} events. The MIDI file has them all.")


def compose() -> None:
    left, right = st.columns(2)
    with left:
        model = pick_model("music")
    if not model:
        return
    with right:
        opening = pick_opening()
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        length = number("Events", LENGTH, 10, 2_000, step=100, width=150)
        temperature, seed = temperature_input("music", 0.9), seed_input("music")
        another_seed_button("music")
    prompt = opening.ids[:OPENING_EVENTS] if opening else ()
    piece = model_of(model.run).generate(prompt, length, temperature=temperature, seed=seed)
    show_music(f"{model.name} {seed}", prompt, piece.ids, predicted=True)


def show_events() -> None:
    _, pieces = choose_pieces()
    piece = pick_piece(pieces)
    show_music(piece.name, (), piece.ids, predicted=False)
    st.markdown(
        "**The vocabulary is fixed, at 388 events:** 0–127 strike a key, 128–255 release one, "
        "256–355 wait from 10 ms to 1 s, and 356–387 set how hard the next keys are struck. The "
        "model has one extra entry, 388, which parts one piece from the next."
    )
    counts = Counter(index for piece in pieces for index in (*piece.ids, events.START))
    rows = [{"Index": i, "Event": name, "Count": counts[i]} for i, name in enumerate(ENTRIES)]
    st.dataframe(pd.DataFrame(rows), hide_index=True, height=280, alt="The 388 events")


def new_composer() -> None:
    name, pieces = choose_pieces()

    def plan(budget: Budget) -> RunPlan:
        if current_pieces()[1] != pieces:
            raise GenlabError("The files have changed meanwhile, so nothing was started.")
        return plan_run(name, pieces, TrainOptions(), budget)

    train_button("music", Budget.seconds, plan)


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
        with st.container(), reporting():
            new_composer()
        watch_own("music")
