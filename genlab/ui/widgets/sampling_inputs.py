"""The controls for how tokens are drawn. Each page saves its own."""

import streamlit as st

from genlab import limits
from genlab.hosting.choices import Choice
from genlab.ui.actions import action_button
from genlab.ui.binding import bind, change, number, saved


def prompt_input(page: str) -> str:
    return st.text_input(
        "Prompt",
        max_chars=limits.PROMPT_CHARACTERS,
        placeholder="Type a few words and press Enter. With none, the model begins by itself.",
        **bind(Choice(f"{page}.sampling.prompt", str, "")),
    )


def temperature_input(page: str, usual: float) -> float:
    meaning = "0 always takes the likeliest token. Higher values take more risks."
    temperature = Choice(f"{page}.sampling.temperature", float, usual)
    return st.slider("Temperature", 0.0, 2.0, step=0.05, help=meaning, **bind(temperature))


def seed_input(page: str) -> int:
    return number("Seed", _seed(page), 0, help="The same seed gives the same result.", width=130)


def another_seed_button(page: str) -> None:
    def next_seed() -> None:
        change(_seed(page), saved(_seed(page)) + 1)

    icon = ":material/casino:"
    action_button("Another seed", f"seed {page}", next_seed, repeatable=True, icon=icon)


def _seed(page: str) -> Choice[int]:
    return Choice(f"{page}.sampling.seed", int, 1)
