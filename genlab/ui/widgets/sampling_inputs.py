"""The controls for how tokens are drawn. Each page saves its own."""

import streamlit as st

from genlab.hosting.choices import Choice
from genlab.ui.actions import action_button
from genlab.ui.binding import bind, change, number, saved, text_box
from genlab.vocab import VocabOptions


def prompt_input(page: str, options: VocabOptions) -> str:
    is_verse = options.keep_lines and not options.is_list
    hint = "Type a few words and press Enter. With none, the model begins by itself."
    if is_verse:
        hint = "Type a line or two and press Ctrl+Enter. With none, the model begins by itself."
    if options.is_list:
        hint = "Type how the first item begins and press Enter, or leave it to the model."
    choice = Choice(f"{page}.sampling.prompt", str, "")
    return text_box("Prompt", choice, lines=is_verse, placeholder=hint)


def temperature_input(page: str, usual: float) -> float:
    return temperature_slider(Choice(f"{page}.sampling.temperature", float, usual))


def temperature_slider(choice: Choice[float]) -> float:
    meaning = "0 always takes the likeliest token. Higher values take more risks."
    return st.slider("Temperature", 0.0, 2.0, step=0.05, help=meaning, **bind(choice))


def seed_input(page: str) -> int:
    return number(
        "Seed", seed_choice(page), 0, help="The same seed gives the same result.", width=130
    )


def another_seed_button(page: str) -> None:
    def next_seed() -> None:
        change(seed_choice(page), saved(seed_choice(page)) + 1)

    icon = ":material/casino:"
    action_button("Another seed", f"seed {page}", next_seed, repeatable=True, icon=icon)


def seed_choice(page: str) -> Choice[int]:
    return Choice(f"{page}.sampling.seed", int, 1)
