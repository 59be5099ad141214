"""Prompt -> tokens -> indexes, and predicted indexes -> tokens -> text."""

import streamlit as st

from genlab import limits
from genlab.hosting.choices import Choice
from genlab.hosting.saved_runs import SavedRun
from genlab.hosting.selection import model_choice
from genlab.novel.items import novelty
from genlab.novel.request import Stopping
from genlab.runs.run import WEIGHTS
from genlab.ui import navigation
from genlab.ui.binding import bind, saved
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
from genlab.ui.widgets.request_inputs import RequestInputs
from genlab.ui.widgets.sampling_inputs import (
    another_seed_button,
    prompt_input,
)
from genlab.ui.widgets.writing import Writing, show_writing, write_on

SHADE = Choice("generate.shade", bool, False)


def own_edits() -> object:
    """Changes when the person comes to this page, or edits its model or settings in this tab."""
    tab = this_tab()
    settings = sum(n for name, n in tab.edits.items() if name.startswith("generate.sampling."))
    return tab.page_visits, tab.edits[model_choice("novel").name], settings


def current_writing(model: SavedRun, prompt: str) -> Writing:
    """The text is written afresh only when the person asks, never because something else moved."""
    weights, writer = stamp(model.run.folder / WEIGHTS), model_of(model.run)
    inputs = RequestInputs(writer.vocabulary)
    with st.container(horizontal=True, vertical_alignment="center"):
        again = st.button("Generate", type="primary")
        inputs.show_style()
        another_seed_button("generate")
        step = st.button("One more token", icon=":material/step:")
        clear = st.button("Clear", help="Go back to the prompt, to step from there.")
        st.toggle("Shade by surprise", **bind(SHADE))
    inputs.show_settings()

    edits, request = own_edits(), inputs.request(prompt)
    fresh = Writing(
        writer=writer,
        model=model,
        weights=weights,
        request=request,
        edits=edits,
        goal=None if clear else request.stopping,
    )
    writing = st.session_state.get("writing", fresh)
    if again or clear or (writing.edits != edits and writing.inputs != fresh.inputs):
        writing = fresh
    writing.edits = edits
    st.session_state.writing = writing
    if step:
        write_on(writing)
        if len(writing.written) < limits.OUTPUT_TOKENS:
            writing.picked = len(writing.ids)
            writing.goal = Stopping(tokens=len(writing.written) + 1)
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
