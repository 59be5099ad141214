"""Size a model for the vocabulary, train it, and watch."""

from dataclasses import replace
from typing import Any

import streamlit as st

from genlab import limits
from genlab.hosting.book_choices import vocab_options
from genlab.hosting.choices import Choice
from genlab.novel.planning import describe, plan_config
from genlab.training.config import Budget, TrainOptions
from genlab.ui import navigation
from genlab.ui.actions import action_button, show_failure
from genlab.ui.binding import bind, number, saved, select
from genlab.ui.loading import OpenBook
from genlab.ui.visitor import workspace
from genlab.ui.widgets.budget_inputs import BudgetInputs, on_present_device
from genlab.ui.widgets.current_book import book_or_invitation, start_training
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
LEARNING_RATE: Choice[float | None] = Choice("train.learning_rate", float, None)
SEED = Choice("train.seed", int, 0)
KEEP_GOING = Choice("train.keep_going", bool, False)
budget_inputs = BudgetInputs("train", Budget.seconds)


def expert_settings() -> None:
    with st.expander("Expert settings"):
        with st.container(horizontal=True):
            number("Layers", SIZES["layers"], 1, limits.LAYERS, placeholder="Auto")
            number("Width", SIZES["width"], 8, step=8, placeholder="Auto")
            number("Context", SIZES["context"], 2, limits.CONTEXT, placeholder="Auto")
            number("Learning rate", LEARNING_RATE, 0.0, step=0.005, format="%g", placeholder="Auto")
            number("Seed", SEED, 0)
        st.toggle("Use all the time, even if the model overfits", **bind(KEEP_GOING))


def train_options() -> TrainOptions:
    return TrainOptions(
        preset=saved(PRESET),
        changes={name: saved(choice) for name, choice in SIZES.items() if saved(choice)},
        learning_rate=saved(LEARNING_RATE),
        seed=saved(SEED),
    )


def budget() -> Budget:
    return replace(budget_inputs.budget(), end_early=not saved(KEEP_GOING))


def show_model_size(current: OpenBook) -> None:
    options = vocab_options(workspace().choices)
    split, vocabulary = current.split(options), current.vocabulary(options)
    offer_pieces(split, options)
    config = plan_config(split, vocabulary, train_options(), on_present_device(budget())).model
    with st.container(horizontal=True):
        st.metric("`vocab_size`", f"{config.vocab_size:,}", help="From the Vocabulary page.")
        st.metric("Parameters", f"{config.parameters:,}")
        fraction = config.embedding_parameters / config.parameters
        st.metric("In the embeddings", f"{fraction:.0%}", help="Each entry has a row of its own.")
        st.metric("Layers × width", f"{config.layers} × {config.width}")
        st.metric("Context", config.context, help="How many tokens the model sees at once.")
    st.caption(f"For {literal(current.book.name)}, with {describe(vocabulary)}.")


def new_run(current: OpenBook) -> None:
    def start() -> None:
        start_training(current, train_options(), budget())

    can_train = False
    with st.container(), reporting():
        show_model_size(current)
        can_train = True
    with st.container(horizontal=True, vertical_alignment="bottom"):
        budget_inputs.show()
        select("Preset", PRESET, PRESET_NAMES, width=260)
        icon = ":material/play_arrow:"
        action_button("Train", "train", start, type="primary", icon=icon, disabled=not can_train)
    with st.container():  # always there, so that the expander below stays open
        show_failure("train")
    st.caption(PRESETS_DIFFER)
    expert_settings()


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
