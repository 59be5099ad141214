"""The controls for how tokens are drawn. Each page saves its own."""

from dataclasses import asdict
from functools import partial
from typing import Any

import streamlit as st

from genlab.common import limits
from genlab.ui.controls import action_button, bind, bind_value, change, number, saved, text_box
from genlab.vocab import VocabOptions
from genlab.workspace.settings import Choice
from genlab.writing.options import LIST_STYLES, STYLES, StyleName, WritingOptions, style_settings

OPENING = Choice("generate.sampling.prompt", str, "")  # begins a person's first draft
HOLD_SEED = Choice("generate.hold_seed", bool, False)
SHADE = Choice("generate.shade", bool, False)
SAVED_AS = {"tokens": "length", "repetition_penalty": "penalty", "stop_at_marker": "at_marker"}

SLIDERS = {  # each one's label, least value and greatest value
    "temperature": ("Temperature", 0.0, 2.0),
    "top_p": ("Top-p", 0.05, 1.0),
    "repetition_penalty": ("Repetition penalty", 1.0, 3.0),
}
MEANINGS = {
    "temperature": "0 always takes the likeliest token. Higher values take more risks.",
    "top_p": "Draw only from the likeliest entries whose chances add up to this.",
    "repetition_penalty": "Discourages a token that would repeat an earlier passage. 1 is none.",
    "top_k": "Draw only from this many of the likeliest entries. 0 is no limit.",
    "finish": "Goes on past the length to an ending, and keeps quotes in pairs.",
    "hold": "The same text then goes on in the same way each time, to compare settings.",
    "shade": "The darker the orange, the less the model expected the token.",
}


def prompt_input(page: str, options: VocabOptions, **looks: Any) -> str:
    is_verse = options.keep_lines and not options.is_list
    hint = "Type a prompt and press Enter, or leave it to the model."
    if is_verse:
        hint = "Type a line or two and press Ctrl+Enter. With none, the model begins by itself."
    if options.is_list:
        hint = "Type how the first item begins and press Enter, or leave it to the model."
    prompt = Choice(f"{page}.sampling.prompt", str, "")
    return text_box("Prompt", prompt, lines=is_verse, placeholder=hint, **looks)


def temperature_input(page: str, usual: float) -> float:
    return _slider("temperature", Choice(f"{page}.sampling.temperature", float, usual))


def _slider(name: str, choice: Choice[float]) -> float:
    return st.slider(*SLIDERS[name], step=0.05, help=MEANINGS[name], **bind(choice))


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


def generate_choices(options: VocabOptions) -> dict[str, Choice[Any]]:
    """The Generate page's choice for each field of WritingOptions.

    A list has styles of its own, so the settings that make up a style are saved apart for it.
    """
    style = style_settings("natural", is_list=options.is_list)._asdict()
    usual = asdict(WritingOptions(tokens=50, seed=1, finish=True, **style))
    prefixes = dict.fromkeys(style, "list." if options.is_list else "")
    return {
        name: Choice(
            f"generate.sampling.{prefixes.get(name, '')}{SAVED_AS.get(name, name)}",
            type(value),
            value,
        )
        for name, value in usual.items()
        if name != "style"
    }


def generate_settings(options: VocabOptions) -> WritingOptions:
    """What the person has set on the Generate page, for a model with these options."""
    values = {name: saved(choice) for name, choice in generate_choices(options).items()}
    values["tokens"] = min(max(values["tokens"], 1), limits.OUTPUT_TOKENS)
    values["stop_at_marker"] &= bool(options.markers)
    return WritingOptions(**values)


def show_styles(options: VocabOptions) -> None:
    """No style is selected once the person has changed one of its settings."""
    styles = LIST_STYLES if options.is_list else STYLES
    own = generate_settings(options).resolved_style(is_list=options.is_list)

    def choose(name: StyleName | None) -> None:
        for field, value in styles[name]._asdict().items() if name else ():
            change(generate_choices(options)[field], value)

    current = next((name for name, style in styles.items() if style == own), None)
    bound = bind_value("generate.style", current, choose)
    st.segmented_control(
        "Style", list(styles), format_func=str.title, label_visibility="collapsed", **bound
    )


def show_settings(options: VocabOptions) -> None:
    choices = generate_choices(options)
    with st.container(horizontal=True, gap="medium"):
        for name in SLIDERS:
            _slider(name, choices[name])
    with st.container(horizontal=True, gap="medium", vertical_alignment="bottom"):
        number("Length in tokens", choices["tokens"], 1, limits.OUTPUT_TOKENS, step=50, width=150)
        number("Top-k", choices["top_k"], 0, step=5, help=MEANINGS["top_k"], width=130)
        seed_input("generate")
        st.toggle("Hold the seed", help=MEANINGS["hold"], **bind(HOLD_SEED))
        if not options.is_list:
            label = "Whole lines" if options.keep_lines else "Whole sentences"
            st.toggle(label, help=MEANINGS["finish"], **bind(choices["finish"]))
        st.toggle("Allow UNK", **bind(choices["allow_unk"]))
        st.toggle("Shade by surprise", help=MEANINGS["shade"], **bind(SHADE))
        if options.markers:
            st.toggle("Stop at a marker", **bind(choices["stop_at_marker"]))
