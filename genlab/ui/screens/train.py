"""Size a model for the vocabulary, train it, and watch."""

from dataclasses import replace
from typing import Any

import streamlit as st

from genlab import limits
from genlab.hosting.book_choices import vocab_options
from genlab.hosting.choices import Choice
from genlab.novel.planning import choose_start, describe, plan_config
from genlab.runs.records import BASE, SCRATCH
from genlab.training.config import Budget, TrainOptions
from genlab.ui import navigation
from genlab.ui.actions import action_button, show_failure
from genlab.ui.binding import bind, number, saved, select
from genlab.ui.loading import OpenBook
from genlab.ui.visitor import workspace
from genlab.ui.widgets.budget_inputs import BudgetInputs, on_present_device
from genlab.ui.widgets.current_book import book_or_invitation, start_training
from genlab.ui.widgets.head_start import HEAD_START_SECONDS, START, show_preview, start_control
from genlab.ui.widgets.messages import heading, literal, reporting
from genlab.ui.widgets.model_picker import pick_watched
from genlab.ui.widgets.vocab_inputs import offer_pieces
from genlab.ui.widgets.watching import watch

PRESET_NAMES = {
    "auto": "Sized for the text",
    "tiny": "Tiny: 1 layer, width 64",
    "textbook": "Textbook: 3 layers, width 256",
}
PRESETS_DIFFER = (
    "The textbook preset is GPT-2's design, as in Liu's chapter 12, with learned positions, "
    "LayerNorm, biases, GELU and a separate output layer; the default has rotary positions, a "
    "tied output, token shift and a pointer that can copy from the context, and learns faster."
)
PRESET = Choice("train.preset", str, "auto")
SIZES: dict[str, Choice[Any]] = {
    name: Choice(f"train.{name}", int, None) for name in ("layers", "width", "context")
}
LEARNING_RATES: dict[str, Choice[float | None]] = {
    SCRATCH: Choice("train.learning_rate", float, None),
    BASE: Choice("train.base.learning_rate", float, None),
}
SEED = Choice("train.seed", int, 0)
KEEP_GOING = Choice("train.keep_going", bool, False)
budget_inputs = {
    SCRATCH: BudgetInputs("train", Budget.seconds),
    BASE: BudgetInputs("train.base", HEAD_START_SECONDS),
}


def expert_settings(start: str) -> None:
    with st.expander("Expert settings"):
        with st.container(horizontal=True):
            if start == SCRATCH:
                number("Layers", SIZES["layers"], 1, limits.LAYERS, placeholder="Auto")
                number("Width", SIZES["width"], 8, step=8, placeholder="Auto")
                number("Context", SIZES["context"], 2, limits.CONTEXT, placeholder="Auto")
            rate = LEARNING_RATES[start]
            number("Learning rate", rate, 0.0, step=0.005, format="%g", placeholder="Auto")
            number("Seed", SEED, 0)
        st.toggle("Use all the time, even if the model overfits", **bind(KEEP_GOING))


def train_options(start: str) -> TrainOptions:
    """A head start sets the model's size."""
    options = TrainOptions(
        learning_rate=saved(LEARNING_RATES[start]), seed=saved(SEED), start=start
    )
    if start == BASE:
        return options
    changes = {name: saved(choice) for name, choice in SIZES.items() if saved(choice)}
    return replace(options, preset=saved(PRESET), changes=changes)


def budget(start: str) -> Budget:
    return replace(budget_inputs[start].budget(), end_early=not saved(KEEP_GOING))


def show_model_size(current: OpenBook, start: str) -> None:
    options, asked = vocab_options(workspace().choices), train_options(start)
    split, vocabulary = current.split(options), current.vocabulary(options)
    origin, _ = choose_start(split, vocabulary, asked)
    config = plan_config(split, vocabulary, asked, on_present_device(budget(start)), origin).model
    with st.container(horizontal=True):
        st.metric("`vocab_size`", f"{config.vocab_size:,}", help="From the Vocabulary page.")
        st.metric("Parameters", f"{config.parameters:,}")
        fraction = config.embedding_parameters / config.parameters
        st.metric("In the embeddings", f"{fraction:.0%}", help="Each entry has a row of its own.")
        st.metric("Layers × width", f"{config.layers} × {config.width}")
        st.metric("Context", config.context, help="How many tokens the model sees at once.")
    st.caption(f"For {literal(current.book.name)}, with {describe(vocabulary)}.")


def new_run(current: OpenBook) -> None:
    options = vocab_options(workspace().choices)
    split = current.split(options)
    offer_pieces(split, options)
    start = start_control(split, current.vocabulary(options))

    def train() -> None:
        # The choice may have changed in the same rerun as the press.
        asked = TrainOptions(start=saved(START))
        origin, _ = choose_start(split, current.vocabulary(options), asked)
        chosen = BASE if origin else SCRATCH
        start_training(current, train_options(chosen), budget(chosen))

    can_train = False
    with st.container(), reporting():
        show_model_size(current, start)
        can_train = True
    with st.container(horizontal=True, vertical_alignment="bottom"):
        budget_inputs[start].show()
        if start == SCRATCH:
            select("Preset", PRESET, PRESET_NAMES, width=260)
        icon = ":material/play_arrow:"
        action_button("Train", "train", train, type="primary", icon=icon, disabled=not can_train)
    with st.container():  # always there, so that the expander below stays open
        show_failure("train")
        if start == SCRATCH:
            st.caption(PRESETS_DIFFER)
        elif can_train and not is_training:
            show_preview(current, options)
    expert_settings(start)


heading(
    "Train",
    "The model learns to predict each next token of nine tenths of the book. The other "
    "tenth is held out, to test it on text that it has never seen.",
)
is_training = any(busy.kind == "novel" for busy in workspace().busy())
with st.expander("Train another model") if is_training else st.container(), reporting():
    if current := book_or_invitation():
        new_run(current)
if watched := pick_watched("novel"):
    watch(watched)
else:
    navigation.link("generate", "Or try a demo model first")
