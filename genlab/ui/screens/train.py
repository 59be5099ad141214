"""Size a model for the vocabulary, train it, and watch."""

from dataclasses import replace
from functools import partial
from typing import Any, Literal

import streamlit as st

from genlab.book.plan import choose_start, describe, plan_config
from genlab.common import limits
from genlab.common.arguments import choices_of
from genlab.common.options import options_of
from genlab.common.wording import count, escape_markdown
from genlab.model.config import ModelConfig
from genlab.runs.schema import BASE, SCRATCH
from genlab.training.config import Budget, TrainOptions
from genlab.training.device_choice import nvidia_advice
from genlab.ui.cache import BookId, OpenBook, current_book
from genlab.ui.components.book import (
    FROM_BASE,
    HEAD_START_SECONDS,
    PRESET,
    BudgetInputs,
    book_if_unchanged,
    get_worker_ready,
    invite_own_book,
    offer_pieces,
    on_present_device,
    real_start,
    start_control,
    start_training,
)
from genlab.ui.components.models import pick_watched
from genlab.ui.components.training import watch
from genlab.ui.controls import (
    action_button,
    bind,
    heading,
    number,
    reporting,
    saved,
    select,
    show_failure,
    text_box,
)
from genlab.ui.state import workspace
from genlab.vocab import SplitText, Vocabulary
from genlab.workspace.saved_runs import SavedRun
from genlab.workspace.settings import Choice, vocab_options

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
SIZES, DESIGNS = ("layers", "heads", "width", "context"), ("positions", "activation", "pointer")
OPTIONS = options_of(TrainOptions)
MODEL: dict[str, Choice[Any]] = {
    name: Choice(f"train.{name}", OPTIONS[name].type, None) for name in SIZES + DESIGNS
}
LEARNING_RATES: dict[str, Choice[float | None]] = {
    SCRATCH: Choice("train.learning_rate", float, None),
    BASE: Choice("train.base.learning_rate", float, None),
}
UNIT: Choice[str] = Choice("train.unit", Literal["Seconds", "Epochs"], "Seconds")
EPOCHS = {
    SCRATCH: Choice("train.epochs", float, 3.0),
    BASE: Choice("train.base.epochs", float, 1.0),
}
SEED = Choice("train.seed", int, 0)
PROMPT = Choice("train.prompt", str, "")
KEEP_GOING = Choice("train.keep_going", bool, False)
budget_inputs = {
    SCRATCH: BudgetInputs("train", Budget.seconds),
    BASE: BudgetInputs("train.base", HEAD_START_SECONDS),
}


def more_settings(start: str) -> None:
    with st.popover("More settings"):
        with st.container(horizontal=True):
            budget_inputs[start].show_device()
            if start == SCRATCH:
                select("Preset", PRESET, PRESET_NAMES, help=PRESETS_DIFFER, width=260)
        if start == SCRATCH:
            with st.container(horizontal=True):
                number("Layers", MODEL["layers"], 1, limits.LAYERS, placeholder="Auto")
                number("Heads", MODEL["heads"], 1, placeholder="Auto")
                number("Width", MODEL["width"], 8, step=8, placeholder="Auto")
                number("Context", MODEL["context"], 2, limits.CONTEXT, placeholder="Auto")
            with st.container(horizontal=True):
                for name in DESIGNS:
                    names = {each: each.replace("_", " ") for each in choices_of(OPTIONS[name])}
                    meaning = f"{OPTIONS[name].metadata['meaning'].capitalize()}."
                    select(name.capitalize(), MODEL[name], {"": "Auto"} | names, help=meaning)
        else:
            st.caption(
                "A head start sets the model's size and design. Start from nothing to change them."
            )
        with st.container(horizontal=True):
            rate = LEARNING_RATES[start]
            number("Learning rate", rate, 0.0, step=0.005, format="%g", placeholder="Auto")
            number("Seed", SEED, 0)
        st.toggle("Use all the time, even if the model overfits", **bind(KEEP_GOING))
        if not workspace().caps and (advice := nvidia_advice()):
            st.caption(escape_markdown(advice))


def train_options(start: str) -> TrainOptions:
    """The chosen options. A head start sets the model, so its settings are left out."""
    options = TrainOptions(
        learning_rate=saved(LEARNING_RATES[start]),
        seed=saved(SEED),
        start=start,
        prompt=saved(PROMPT),
    )
    if start == BASE:
        return options
    changes = {name: saved(choice) for name, choice in MODEL.items() if saved(choice)}
    return replace(options, preset=saved(PRESET), **changes)


def budget(start: str) -> Budget:
    timed = replace(budget_inputs[start].budget(), end_early=not saved(KEEP_GOING))
    return replace(timed, epochs=saved(EPOCHS[start])) if saved(UNIT) == "Epochs" else timed


def length_inputs(start: str) -> None:
    meaning = "An epoch is one reading of the book. With epochs, any laptop trains the same amount."
    select("Train by", UNIT, {"Seconds": "Seconds", "Epochs": "Epochs"}, help=meaning, width=120)
    if saved(UNIT) == "Epochs":
        number("Epochs", EPOCHS[start], 0.01, float(limits.EPOCHS), step=0.5, width=150)
    else:
        budget_inputs[start].show_seconds()


def model_size(split: SplitText, vocabulary: Vocabulary, start: str) -> str:
    asked = train_options(start)
    chosen, _ = choose_start(split, vocabulary, asked)
    config = plan_config(split, vocabulary, asked, on_present_device(budget(start)), chosen).model
    return (
        f"The new model gives a guess for each of your {describe(vocabulary)}. "
        f"With {_shape(config)}, that makes {config.parameters:,} parameters, "
        f"{config.embedding_parameters / config.parameters:.0%} of them in the embeddings."
    )


def _shape(config: ModelConfig) -> str:
    layers = count(config.layers, "layer")
    return f"{layers} of width {config.width} and a context of {config.context}"


def describe_run(shown: SavedRun) -> str:
    info, config = shown.info, shown.info.config.model
    whose = "A demo" if shown.is_demo else "Your model"
    return (
        f"**{whose} of {escape_markdown(info.source.name)}**, "
        f"{'with a head start' if info.head_start else 'from nothing'}: "
        f"`vocab_size` = {config.vocab_size:,}, {_shape(config)}."
    )


def train(shown: BookId) -> None:
    """Start the run. The choices are read again, as they may have changed just before the press."""
    current, options = book_if_unchanged(shown), vocab_options(workspace().choices)
    start, _ = real_start(current.split(options), current.vocabulary(options))
    start_training(shown, train_options(start), budget(start))


def new_run(current: OpenBook, *, primary: bool) -> None:
    options = vocab_options(workspace().choices)
    split, vocabulary = current.split(options), current.vocabulary(options)
    start, _ = real_start(split, vocabulary)
    _, objection = choose_start(split, vocabulary, FROM_BASE)

    can_train = False
    with st.container(), reporting():
        st.markdown(model_size(split, vocabulary, start))
        can_train = True
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if not objection:
            start_control()
        length_inputs(start)
        text_box("Prompt for the samples", PROMPT, placeholder="None")
        more_settings(start)
        looks: dict[str, Any] = {
            "type": "primary" if primary else "secondary",
            "icon": ":material/play_arrow:",
        }
        action_button("Train", "train", partial(train, current.id), disabled=not can_train, **looks)
    show_failure("train")
    if objection:
        st.caption(escape_markdown(f"It starts from nothing, with no head start. {objection}"))
    offer_pieces(split, options)
    invite_own_book()


def is_trained_on(shown: SavedRun | None, current: OpenBook, vocabulary: Vocabulary) -> bool:
    """Whether the run on show is the person's own, of this book and size, and has not failed."""
    if not shown or shown.is_demo or not shown.listed:
        return False
    if workspace().queue.progress(shown.run).state == "failed":
        return False
    same_text = shown.info.source.sha256 == current.sha256
    return same_text and shown.info.config.model.vocab_size == len(vocabulary)


def show_form(watched: SavedRun | None) -> bool:
    """Show the form for a new run, and return whether it is open, as the person's next step."""
    current, space = current_book(), workspace()
    vocabulary = current.vocabulary(vocab_options(space.choices))
    is_next = not watched or bool(space.upload("book"))
    is_next = is_next and not is_trained_on(watched, current, vocabulary)
    title = (
        f"**Train a new model** on {escape_markdown(current.book.name)}: "
        f"**`vocab_size` = {len(vocabulary):,}**, from its vocabulary"
    )
    # A new key folds the form again, once its run has started.
    key = f"new run {watched and watched.id} {is_next}"
    with st.expander(title, is_next, key=key, icon=":material/add_circle:"), reporting():
        new_run(current, primary=is_next)
    if is_next:
        get_worker_ready()
    return is_next


with heading("Train", "The model learns to guess the next token of the book."):
    watched = pick_watched("novel", with_demos=True, label_visibility="collapsed")
is_form_open = False
with st.container(), reporting():
    is_form_open = show_form(watched)
if watched:
    st.markdown(describe_run(watched))
    watch(watched, primary=not is_form_open)
