"""Prompt -> tokens -> indexes, and predicted indexes -> tokens -> text."""

import streamlit as st

from genlab import limits
from genlab.hosting.choices import Choice
from genlab.hosting.saved_runs import SavedRun
from genlab.hosting.selection import model_choice
from genlab.model.sampling import Sampling
from genlab.novel.items import novelty
from genlab.novel.prompting import banned, banned_first
from genlab.novel.stopping import Stopping
from genlab.runs.run import WEIGHTS
from genlab.ui import navigation
from genlab.ui.binding import bind, number, saved
from genlab.ui.browser_tab import this_tab
from genlab.ui.loading import model_of, stamp, vocabulary_of
from genlab.ui.visitor import workspace
from genlab.ui.widgets.copies import (
    CopiedItems,
    Copies,
    find_copied_items,
    find_copies,
    show_copied_items,
    show_copies,
)
from genlab.ui.widgets.embeddings import show_embeddings
from genlab.ui.widgets.messages import heading, literal
from genlab.ui.widgets.missing_text import ask_for_text, find_text
from genlab.ui.widgets.model_picker import pick_model
from genlab.ui.widgets.sampling_inputs import (
    another_seed_button,
    prompt_input,
    seed_input,
    temperature_input,
)
from genlab.ui.widgets.writing import Writing, show_writing, write_on
from genlab.vocab import Vocabulary

LENGTH = Choice("generate.sampling.length", int, 100)
TOP_K = Choice("generate.sampling.top_k", int, 0)
TOP_P = Choice("generate.sampling.top_p", float, 1.0)
ALLOW_UNK = Choice("generate.sampling.allow_unk", bool, False)
AT_MARKER = Choice("generate.sampling.at_marker", bool, False)
SHADE = Choice("generate.shade", bool, False)


def sampling_inputs(vocabulary: Vocabulary, prompt: str) -> tuple[Stopping, Sampling]:
    with st.container(horizontal=True, gap="medium"):
        length = number("Length in tokens", LENGTH, 1, limits.OUTPUT_TOKENS, step=50, width=150)
        temperature = temperature_input("generate", Sampling.temperature)
        meaning = "Draw only from this many of the likeliest entries. 0 is no limit."
        top_k = number("Top-k", TOP_K, 0, step=5, help=meaning, width=130)
        meaning = "Draw only from the likeliest entries whose chances add up to this."
        top_p = st.slider("Top-p", 0.05, 1.0, step=0.05, help=meaning, **bind(TOP_P))
        seed = seed_input("generate")
    stopping = Stopping(
        tokens=length, finish=vocabulary.options.is_list, at_marker=saved(AT_MARKER)
    )
    return stopping, Sampling(
        temperature=temperature,
        top_k=top_k,
        top_p=top_p,
        seed=seed,
        banned=banned(vocabulary, saved(ALLOW_UNK)),
        banned_first=banned_first(vocabulary, prompt),
    )


def own_edits() -> object:
    """Changes when the person comes to this page, or edits its model or settings in this tab."""
    tab = this_tab()
    settings = sum(n for name, n in tab.edits.items() if name.startswith("generate.sampling."))
    return tab.page_visits, tab.edits[model_choice("novel").name], settings


def current_writing(model: SavedRun, prompt: str) -> Writing:
    """The text is written afresh only when the person asks, never because something else moved."""
    weights, writer = stamp(model.run.folder / WEIGHTS), model_of(model.run)
    stopping, sampling = sampling_inputs(writer.vocabulary, prompt)
    with st.container(horizontal=True, vertical_alignment="center"):
        again = st.button("Generate", type="primary")
        another_seed_button("generate")
        step = st.button("One more token", icon=":material/step:")
        clear = st.button("Clear", help="Go back to the prompt, to step from there.")
        st.toggle("Allow UNK", **bind(ALLOW_UNK))
        if writer.vocabulary.options.markers:
            st.toggle("Stop at a marker", **bind(AT_MARKER))
        st.toggle("Shade by surprise", **bind(SHADE))

    edits = own_edits()
    fresh = Writing(
        writer=writer,
        model=model,
        weights=weights,
        stopping=stopping,
        edits=edits,
        prompt=prompt,
        prompt_ids=writer.vocabulary.encode(prompt),
        sampling=sampling,
        remaining=0 if clear else stopping.tokens,
    )
    writing = st.session_state.get("writing", fresh)
    if again or clear or (writing.edits != edits and writing.inputs != fresh.inputs):
        writing = fresh
    writing.edits = edits
    st.session_state.writing = writing
    if step and len(writing.written) + writing.remaining < limits.OUTPUT_TOKENS:
        writing.picked = len(writing.ids) + writing.remaining
        writing.remaining, writing.stepping = writing.remaining + 1, True
    with st.container():  # always there, so that the token view below keeps its place and focus
        if writing.inputs != fresh.inputs:
            st.info(f"{origin(writing, fresh)} Press Generate to write it afresh.")
        write_on(writing)
    return writing


def origin(writing: Writing, fresh: Writing) -> str:
    if writing.model.id != fresh.model.id:
        return f"This text was written by {literal(writing.model.name)}."
    if writing.weights != fresh.weights:
        return "This text was written before the model's weights last changed."
    return "This text was written before the settings were changed in another tab."


def show(writing: Writing) -> None:
    model = next((each for each in workspace().runs() if each.id == writing.model.id), None)
    vocabulary, start = writing.writer.vocabulary, len(writing.prompt_ids)
    copies: Copies | CopiedItems | None = None
    if model and find_text(model):
        find = find_copied_items if vocabulary.options.is_list else find_copies
        copies = find(model.run, vocabulary, writing.ids, start)
    show_writing(writing, copies.marks if copies else {}, saved(SHADE))
    if isinstance(copies, CopiedItems):
        st.markdown(f"**{novelty(copies.items)}** Those in the list are underlined.")
    caption = (
        "Point at a token to find it in the text. Click one, or use Tab, the arrow keys and Enter, "
        "to see what else the model could have written."
    )
    if saved(SHADE):
        caption += " The darker the orange, the less the model expected the token."
    st.caption(caption)
    titles = ["Is it just copying?", "What it learned"]
    copying, learned = st.tabs(titles, key="generate_tab", on_change="rerun")
    with copying:
        if isinstance(copies, CopiedItems):
            show_copied_items(copies)
        elif copies:
            show_copies(copies)
        elif model:
            ask_for_text(model, "to check for copying")
        else:
            st.info("The model that wrote this text has been deleted.")
    if learned.open:
        with learned:
            show_embeddings(writing.writer, writing.weights)


heading(
    "Generate",
    "Your prompt becomes indexes. The model predicts one index after another, and the vocabulary "
    "turns them back into text.",
)
left, right = st.columns([2, 3])
with left:
    chosen = pick_model("novel")
if chosen:
    with right:
        prompt = prompt_input("generate", vocabulary_of(chosen.run).options)
    show(current_writing(chosen, prompt))
    navigation.link("compare", "Next: compare vocabulary sizes")
