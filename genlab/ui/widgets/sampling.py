"""The controls for how tokens are drawn."""

from typing import Any

import streamlit as st

from genlab import limits

KEPT: dict[str, Any] = {"persist_state": "session"}


def prompt_input(key: str) -> str:
    hint = "Type a few words and press Enter. With none, the model begins by itself."
    most = limits.PROMPT_CHARACTERS
    return st.text_input("Prompt", max_chars=most, placeholder=hint, key=f"{key}_prompt", **KEPT)


def temperature_input(key: str, usual: float) -> float:
    meaning = "0 always takes the likeliest token. Higher values take more risks."
    return st.slider(
        "Temperature", 0.0, 2.0, usual, 0.05, key=f"{key}_temperature", help=meaning, **KEPT
    )


def seed_input(key: str) -> int:
    st.session_state.setdefault(f"{key}_seed", 1)
    meaning = "The same seed gives the same result."
    return st.number_input("Seed", 0, key=f"{key}_seed", help=meaning, width=130, **KEPT)


def another_seed_button(key: str) -> None:
    def bump() -> None:
        st.session_state[f"{key}_seed"] += 1

    st.button("Another seed", on_click=bump, icon=":material/casino:")
