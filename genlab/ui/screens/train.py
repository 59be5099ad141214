"""Size a model for the vocabulary, train it, and watch."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from genlab import limits
from genlab.novel.plan import choose_start, describe, plan_config
from genlab.runs.schema import BASE, SCRATCH
from genlab.training.config import Budget, TrainOptions
from genlab.training.device_choice import nvidia_advice
from genlab.ui.cache import BookId, OpenBook, current_book
from genlab.ui.components.book import (
    HEAD_START_SECONDS,
    PRESET,
    BudgetInputs,
    book_if_unchanged,
    invite_own_book,
    offer_pieces,
    on_present_device,
    real_start,
    show_preview,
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
from genlab.wording import count, escape_markdown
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
SIZES: dict[str, Choice[Any]] = {
    name: Choice(f"train.{name}", int, None) for name in ("layers", "width", "context")
}
LEARNING_RATES: dict[str, Choice[float | None]] = {
    SCRATCH: Choice("train.learning_rate", float, None),
    BASE: Choice("train.base.learning_rate", float, None),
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
                select("Preset", PRESET, PRESET_NAMES, width=260)
        if start == SCRATCH:
            st.caption(PRESETS_DIFFER)
            with st.container(horizontal=True):
                number("Layers", SIZES["layers"], 1, limits.LAYERS, placeholder="Auto")
                number("Width", SIZES["width"], 8, step=8, placeholder="Auto")
                number("Context", SIZES["context"], 2, limits.CONTEXT, placeholder="Auto")
        with st.container(horizontal=True):
            rate = LEARNING_RATES[start]
            number("Learning rate", rate, 0.0, step=0.005, format="%g", placeholder="Auto")
            number("Seed", SEED, 0)
        st.toggle("Use all the time, even if the model overfits", **bind(KEEP_GOING))


def train_options(start: str) -> TrainOptions:
    """The chosen options. A head start sets the model's size, so those choices are left out."""
    options = TrainOptions(
        learning_rate=saved(LEARNING_RATES[start]),
        seed=saved(SEED),
        start=start,
        prompt=saved(PROMPT),
    )
    if start == BASE:
        return options
    changes = {name: saved(choice) for name, choice in SIZES.items() if saved(choice)}
    return replace(options, preset=saved(PRESET), changes=changes)


def budget(start: str) -> Budget:
    return replace(budget_inputs[start].budget(), end_early=not saved(KEEP_GOING))


def model_size(split: SplitText, vocabulary: Vocabulary, start: str) -> str:
    asked = train_options(start)
    chosen, _ = choose_start(split, vocabulary, asked)
    config = plan_config(split, vocabulary, asked, on_present_device(budget(start)), chosen).model
    return (
        f"Your vocabulary has {describe(vocabulary)}, so **`vocab_size` = {config.vocab_size:,}**. "
        f"With {count(config.layers, 'layer')} of width {config.width} and a context of "
        f"{config.context}, that makes {config.parameters:,} parameters, "
        f"{config.embedding_parameters / config.parameters:.0%} of them in the embeddings."
    )


def has_tried_head_start(current: OpenBook) -> bool:
    infos = [each.info for each in workspace().runs() if each.listed and not each.is_demo]
    return any(info.head_start and info.source.sha256 == current.sha256 for info in infos)


def train(shown: BookId) -> None:
    """Start the run. The choices are read again, as they may have changed just before the press."""
    current, options = book_if_unchanged(shown), vocab_options(workspace().choices)
    start, _ = real_start(current.split(options), current.vocabulary(options))
    start_training(shown, train_options(start), budget(start))


def new_run(current: OpenBook) -> None:
    options = vocab_options(workspace().choices)
    split, vocabulary = current.split(options), current.vocabulary(options)
    start, objection = real_start(split, vocabulary)

    can_train = False
    with st.container(), reporting():
        st.markdown(model_size(split, vocabulary, start))
        can_train = True
    with st.container(horizontal=True, vertical_alignment="bottom"):
        start_control()
        budget_inputs[start].show_seconds()
        text_box("Prompt for the samples", PROMPT, placeholder="None")
        more_settings(start)
        icon = ":material/play_arrow:"
        action = partial(train, current.id)
        action_button("Train", "train", action, type="primary", icon=icon, disabled=not can_train)
    show_failure("train")
    if not workspace().caps and (advice := nvidia_advice()):
        st.caption(escape_markdown(advice))
    if objection:
        st.info(escape_markdown(objection))
    if can_train and start == BASE and not has_tried_head_start(current):
        show_preview(current, options)
    offer_pieces(split, options)


with heading("Train", "It learns to predict the next token. A tenth is held out, to test it."):
    watched = pick_watched("novel", width=430, label_visibility="collapsed")
with st.container(border=True, gap="xsmall"), reporting():
    new_run(current_book())
if watched:
    watch(watched)
invite_own_book()
