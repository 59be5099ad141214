"""Size a model for the vocabulary, train it, and watch."""

from dataclasses import replace
from typing import Any

import streamlit as st

from genlab import limits
from genlab.novel.planning import describe, plan_config
from genlab.training.config import PRESETS, Budget, TrainOptions
from genlab.ui import navigation
from genlab.ui.loading import OpenBook, runs_of
from genlab.ui.visitor import workspace
from genlab.ui.widgets.book import book_or_invitation, start_training
from genlab.ui.widgets.messages import heading, literal, reporting
from genlab.ui.widgets.runs import budget_inputs, choose_run, on_present_device
from genlab.ui.widgets.watching import watch

PRESET_NAMES = {
    "auto": "Sized for the text",
    "tiny": "Tiny: 1 layer, width 64",
    "textbook": "Textbook: 3 layers, width 256",
}


def expert_settings(preset: str, budget: Budget) -> tuple[TrainOptions, Budget]:
    blank: dict[str, Any] = {"value": None, "placeholder": "Auto", "persist_state": "session"}
    with st.expander("Expert settings"):
        with st.container(horizontal=True):
            shape = {
                "layers": st.number_input("Layers", 1, limits.LAYERS, key="layers", **blank),
                "width": st.number_input("Width", 8, step=8, key="width", **blank),
                "context": st.number_input("Context", 2, limits.CONTEXT, key="context", **blank),
            }
            rate = st.number_input("Learning rate", step=0.005, format="%g", key="rate", **blank)
            seed = st.number_input("Seed", 0, key="training_seed", persist_state="session")
        keep_going = st.toggle(
            "Use all the time, even if the model overfits", key="overfit", persist_state="session"
        )
    changes = {name: int(value) for name, value in shape.items() if value is not None}
    design = TrainOptions(preset=preset, changes=changes, learning_rate=rate, seed=seed)
    return design, replace(budget, end_early=not keep_going)


def new_run(current: OpenBook) -> None:
    options = workspace().choices.options
    vocabulary = current.vocabulary(options)
    figures = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        budget = budget_inputs("train", Budget.seconds)
        preset = st.selectbox(
            "Preset",
            list(PRESETS),
            format_func=PRESET_NAMES.__getitem__,
            key="preset",
            persist_state="session",
            width=260,
        )
        pressed = st.button("Train", type="primary", icon=":material/play_arrow:")
    design, budget = expert_settings(preset, budget)
    shape = plan_config(current.split(options), vocabulary, design, on_present_device(budget)).model
    with figures.container(horizontal=True):
        st.metric("`vocab_size`", f"{shape.vocab_size:,}", help="From the Vocabulary page.")
        st.metric("Parameters", f"{shape.parameters:,}")
        share = shape.embedding_parameters / shape.parameters
        st.metric("In the embeddings", f"{share:.0%}", help="Each entry has a row of its own.")
        st.metric("Layers × width", f"{shape.layers} × {shape.width}")
        st.metric("Context", shape.context, help="How many tokens the model sees at once.")
    figures.caption(f"For {literal(current.book.name)}, with {describe(vocabulary)}.")
    if pressed:
        start_training(current, design, budget)
        st.rerun()


heading(
    "Train",
    "The model learns to predict each next token of the first nine tenths of the book. The last "
    "tenth is held out, to test it on text that it has never seen.",
)
runs = runs_of("novel", demos=False)
busy = [run for run in workspace().busy() if run in runs]
# While a run trains, it has the stage.
with st.expander("Train another model") if busy else st.container(), reporting():
    if current := book_or_invitation():
        new_run(current)
if runs:
    if "watched" not in st.session_state and busy:
        st.session_state.watched = str(busy[-1].folder)
    watch(choose_run("Run", runs, "watched"))
else:
    navigation.link("generate", "Or try a demo model first")
