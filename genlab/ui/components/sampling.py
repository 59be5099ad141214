"""The controls for how tokens are drawn. Each page saves its own."""

from dataclasses import asdict
from functools import partial
from typing import Any

import streamlit as st

from genlab.common import limits
from genlab.ui.controls import action_button, bind, bind_value, change, number, saved, text_box
from genlab.vocab import VocabOptions, Vocabulary
from genlab.workspace.settings import Choice
from genlab.writing.options import LIST_STYLES, STYLES, Style, StyleName, WritingOptions
from genlab.writing.steering import Request, make_request

OPENING = Choice("generate.sampling.prompt", str, "")  # begins a person's first draft
LENGTH = Choice("generate.sampling.length", int, 50)
TOP_K = Choice("generate.sampling.top_k", int, 0)
FINISH = Choice("generate.sampling.finish", bool, True)
ALLOW_UNK = Choice("generate.sampling.allow_unk", bool, False)
HOLD_SEED = Choice("generate.hold_seed", bool, False)
SHADE = Choice("generate.shade", bool, False)
AT_MARKER = Choice("generate.sampling.at_marker", bool, False)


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


class RequestInputs:
    def __init__(self, vocabulary: Vocabulary) -> None:
        """The settings for a model.

        A list has styles of its own, so its settings are saved apart.
        """
        self.vocabulary, is_list = vocabulary, vocabulary.options.is_list
        self.styles = LIST_STYLES if is_list else STYLES
        usual, prefix = self.styles["natural"], "generate.sampling" + (".list" if is_list else "")
        self.temperature = Choice(f"{prefix}.temperature", float, usual.temperature)
        self.top_p = Choice(f"{prefix}.top_p", float, usual.top_p)
        self.penalty = Choice(f"{prefix}.penalty", float, usual.repetition_penalty)

    def show_style(self) -> None:
        """Show the styles. None is selected once the person has changed a setting."""
        settings = Style(saved(self.temperature), saved(self.top_p), saved(self.penalty))
        current = next((name for name, style in self.styles.items() if style == settings), None)
        st.segmented_control(
            "Style",
            list(STYLES),
            format_func=str.title,
            label_visibility="collapsed",
            **bind_value("generate.style", current, self._choose_style),
        )

    def show_settings(self) -> None:
        options = self.vocabulary.options
        with st.expander("Settings for what comes next"):
            with st.container(horizontal=True, gap="medium"):
                temperature_slider(self.temperature)
                meaning = "Draw only from the likeliest entries whose chances add up to this."
                st.slider("Top-p", 0.05, 1.0, step=0.05, help=meaning, **bind(self.top_p))
                meaning = "Discourages a token that would repeat an earlier passage. 1 is none."
                st.slider(
                    "Repetition penalty", 1.0, 3.0, step=0.05, help=meaning, **bind(self.penalty)
                )
            with st.container(horizontal=True, gap="medium", vertical_alignment="bottom"):
                number("Length in tokens", LENGTH, 1, limits.OUTPUT_TOKENS, step=50, width=150)
                meaning = "Draw only from this many of the likeliest entries. 0 is no limit."
                number("Top-k", TOP_K, 0, step=5, help=meaning, width=130)
                seed_input("generate")
                meaning = (
                    "The same text then goes on in the same way each time, to compare settings."
                )
                st.toggle("Hold the seed", help=meaning, **bind(HOLD_SEED))
                if not options.is_list:
                    meaning = "Goes on past the length to an ending, and keeps quotes in pairs."
                    unit = "lines" if options.keep_lines else "sentences"
                    st.toggle(f"Whole {unit}", help=meaning, **bind(FINISH))
                st.toggle("Allow UNK", **bind(ALLOW_UNK))
                meaning = "The darker the orange, the less the model expected the token."
                st.toggle("Shade by surprise", help=meaning, **bind(SHADE))
                if options.markers:
                    st.toggle("Stop at a marker", **bind(AT_MARKER))

    def draw_new_seed(self) -> None:
        if not saved(HOLD_SEED):
            next_seed("generate")

    def settings(self) -> WritingOptions:
        return WritingOptions(
            tokens=min(max(saved(LENGTH), 1), limits.OUTPUT_TOKENS),
            temperature=saved(self.temperature),
            top_k=saved(TOP_K),
            top_p=saved(self.top_p),
            repetition_penalty=saved(self.penalty),
            seed=saved(seed_choice("generate")),
            allow_unk=saved(ALLOW_UNK),
            finish=saved(FINISH),
            stop_at_marker=saved(AT_MARKER) and bool(self.vocabulary.options.markers),
        )

    def request(self, prompt: str) -> Request:
        return make_request(self.vocabulary, prompt, **asdict(self.settings()))

    def _choose_style(self, name: StyleName | None) -> None:
        if name:
            style = self.styles[name]
            change(self.temperature, style.temperature)
            change(self.top_p, style.top_p)
            change(self.penalty, style.repetition_penalty)
