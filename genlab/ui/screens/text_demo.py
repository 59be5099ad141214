"""The first screen: a demo model writes from the visitor's prompt, at any vocabulary size."""

from collections.abc import Mapping

import streamlit as st

from genlab.common import limits
from genlab.ui.cache import model_of
from genlab.ui.components.tokens import (
    CLICK_A_WORD,
    Panel,
    Text,
    View,
    draws_of,
    entries_of,
    show_tokens,
    typeset,
    unknowns,
)
from genlab.ui.controls import reporting
from genlab.ui.state import workspace
from genlab.workspace.saved_runs import SavedRun
from genlab.writing.options import WritingOptions
from genlab.writing.steering import make_request
from genlab.writing.writer import draw_tokens

EXAMPLES = ("Elizabeth was", "Mr. Darcy", "It is a truth")
FIRST_SEED = 2  # picked by reading the first ten
TOKENS = 26


def demos_by_size() -> dict[int, SavedRun]:
    """The demos that had a head start, by the size of their vocabulary, smallest first."""
    demos = [each for each in workspace().runs() if each.is_demo and each.kind == "novel"]
    by_size = {demo.info.config.model.vocab_size: demo for demo in demos if demo.info.head_start}
    return dict(sorted(by_size.items()))


def write_again(prompt: str | None = None) -> None:
    st.session_state.demo_seed = st.session_state.get("demo_seed", FIRST_SEED) + 1
    if prompt:
        st.session_state.demo_prompt = prompt


@st.fragment  # a click redraws only this part, so that the first word comes at once
def show_demo(demos: Mapping[int, SavedRun]) -> None:
    st.session_state.setdefault("demo_prompt", EXAMPLES[0])
    with st.container(horizontal=True, vertical_alignment="center"):
        prompt = st.text_input(
            "Prompt",
            key="demo_prompt",
            max_chars=limits.PROMPT_CHARACTERS,
            placeholder="Type the first few words",
            label_visibility="collapsed",
        )
        st.button("Write", type="primary", icon=":material/edit_note:", on_click=write_again)
        for example in EXAMPLES[1:]:
            st.button(f"{example}…", on_click=write_again, args=(example,))
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        st.markdown("**Words that it knows**", width="content")
        size = st.select_slider(
            "Words that it knows",
            list(demos),
            value=max(demos),
            format_func="{:,}".format,
            key="demo_size",
            label_visibility="collapsed",
        )
        st.markdown("Any other word is **UNK**: unknown.", width="content")
    with st.container(), reporting():
        seed = st.session_state.get("demo_seed", FIRST_SEED)
        show_tokens("demo", demo_view(demos[size], prompt, seed, is_cut=size < max(demos)))


def demo_view(demo: SavedRun, prompt: str, seed: int, *, is_cut: bool) -> View:
    writer = model_of(demo.run)
    vocabulary = writer.vocabulary
    options = WritingOptions(tokens=TOKENS, seed=seed, style="natural", allow_unk=is_cut)
    request = make_request(vocabulary, prompt, options)
    drawn = list(draw_tokens(writer, request, request.stopping))
    start, ids = len(request.prompt_ids), [*request.prompt_ids, *(token.id for token in drawn)]
    spans = vocabulary.render(ids)
    title = "Each word or mark is a token. The model knows it only by its number, its index:"
    return View(
        layout="beside",
        texts=[Text(f"It read other novels, and then {demo.info.source.name}", spans)],
        panels=[Panel(title, {"index": ids, "token": entries_of(vocabulary, ids)})],
        marks={"prompt": list(range(start)), "unk": unknowns(vocabulary, ids), **typeset(spans)},
        card_rows=1,
        hint=CLICK_A_WORD,
        new_from=start,
        draws=draws_of(vocabulary, ids[start:], [token.guesses() for token in drawn], start),
        pickable=list(range(start, len(ids))),
    )


def load_ahead(demos: Mapping[int, SavedRun]) -> None:
    """Load every size once the page is drawn, so that the slider answers at once."""
    for demo in demos.values():
        model_of(demo.run)
