"""The controls for how tokens are drawn. Each page saves its own."""

from functools import partial
from typing import Any

import streamlit as st

from genlab.hosting.choices import Choice
from genlab.ui.actions import action_button
from genlab.ui.binding import bind, change, number, saved, text_box
from genlab.vocab import VocabOptions


def prompt_input(page: str, options: VocabOptions, **looks: Any) -> str:
    is_verse = options.keep_lines and not options.is_list
    hint = "Type a prompt and press Enter, or leave it to the model."
    if is_verse:
        hint = "Type a line or two and press Ctrl+Enter. With none, the model begins by itself."
    if options.is_list:
        hint = "Type how the first item begins and press Enter, or leave it to the model."
    return text_box("Prompt", _prompt_choice(page), lines=is_verse, placeholder=hint, **looks)


def saved_prompt(page: str) -> str:
    return saved(_prompt_choice(page))


def _prompt_choice(page: str) -> Choice[str]:
    return Choice(f"{page}.sampling.prompt", str, "")


def temperature_input(page: str, usual: float) -> float:
    return temperature_slider(Choice(f"{page}.sampling.temperature", float, usual))


def temperature_slider(choice: Choice[float]) -> float:
    meaning = "0 always takes the likeliest token. Higher values take more risks."
    return st.slider("Temperature", 0.0, 2.0, step=0.05, help=meaning, **bind(choice))


def seed_input(page: str) -> int:
    return number(
        "Seed", seed_choice(page), 0, help="The same seed gives the same result.", width=130
    )


def another_seed_button(page: str, label: str = "Another seed") -> None:
    icon = ":material/casino:"
    action_button(label, f"seed {page}", partial(next_seed, page), repeatable=True, icon=icon)


def next_seed(page: str) -> None:
    change(seed_choice(page), saved(seed_choice(page)) + 1)


def seed_choice(page: str) -> Choice[int]:
    return Choice(f"{page}.sampling.seed", int, 1)
