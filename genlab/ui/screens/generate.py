"""Prompt -> tokens -> indexes, and predicted indexes -> tokens -> text."""

import streamlit as st

from genlab import limits
from genlab.files import stamp
from genlab.novel.generate import novelty
from genlab.novel.steering import Request
from genlab.runs.run import WEIGHTS
from genlab.ui.cache import model_of, vocabulary_of
from genlab.ui.components.models import ask_for_text, find_text, select_model, show_model_notes
from genlab.ui.components.sampling import RequestInputs, prompt_input
from genlab.ui.components.tokens import encode_and_decode
from genlab.ui.controls import action_button, bind, heading, saved
from genlab.ui.screens.generate_writing import (
    CopiedItems,
    Copies,
    ShownWriting,
    find_copied_items,
    find_copies,
    show_copied_items,
    show_copies,
    show_writing,
    write_on,
)
from genlab.ui.state import link_to, this_tab, workspace
from genlab.wording import escape_markdown
from genlab.workspace.saved_runs import SavedRun
from genlab.workspace.selection import model_choice
from genlab.workspace.settings import Choice

SHADE = Choice("generate.shade", bool, False)


def own_edits() -> object:
    """A value that changes when the person opens this page, or edits its model or settings."""
    tab = this_tab()
    settings = sum(n for name, n in tab.edits.items() if name.startswith("generate.sampling."))
    return tab.page_visits, tab.edits[model_choice("novel").name], settings


def current_writing(model: SavedRun, request: Request, clear: bool) -> ShownWriting:
    """The text to show. It is written afresh only when the person asks for that."""
    tab, edits = this_tab(), own_edits()
    fresh = ShownWriting(
        writer=model_of(model.run),
        model=model,
        weights=stamp(model.run.folder / WEIGHTS),
        request=request,
        edits=edits,
        length=request.stopping.tokens,
        goal=None if clear else request.stopping,
    )
    writing = st.session_state.get("writing", fresh)
    if tab.writes_afresh or clear or (writing.edits != edits and writing.inputs != fresh.inputs):
        writing = fresh
    st.session_state.writing, writing.edits, tab.writes_afresh = writing, edits, False
    if writing.inputs != fresh.inputs:
        st.info(f"{origin(writing, fresh)} Press Generate to write it afresh.")
    return writing


def origin(writing: ShownWriting, fresh: ShownWriting) -> str:
    if writing.model.id != fresh.model.id:
        return f"This text was written by {escape_markdown(writing.model.name)}."
    if writing.weights != fresh.weights:
        return "This text was written before the model's weights last changed."
    return "This text was written before the settings were changed in another tab."


def copies_in(writing: ShownWriting, model: SavedRun | None) -> Copies | CopiedItems | None:
    if not model or not find_text(model):
        return None
    vocabulary = writing.writer.vocabulary
    find = find_copied_items if vocabulary.options.is_list else find_copies
    return find(model.run, vocabulary, writing.ids, len(writing.prompt_ids))


def show_copying(copies: Copies | CopiedItems | None, model: SavedRun | None) -> None:
    if isinstance(copies, CopiedItems):
        show_copied_items(copies)
    elif copies:
        show_copies(copies)
    elif model:
        ask_for_text(model, "to check for copying")
    else:
        st.info("The model that wrote this text has been deleted.")


def ask(inputs: RequestInputs) -> str:
    """Draw the prompt, the Generate button and the styles, and return the prompt."""

    def generate() -> None:
        inputs.draw_new_seed()
        this_tab().writes_afresh = True

    with st.container(horizontal=True, vertical_alignment="bottom"):
        prompt = prompt_input("generate", inputs.vocabulary.options)
        action_button("Generate", "generate", generate, repeatable=True, type="primary")
        inputs.show_style()
    return prompt


def show_generating(chosen: SavedRun) -> None:
    inputs = RequestInputs(vocabulary_of(chosen.run))
    request = inputs.request(ask(inputs))
    notices, stage = st.container(), st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        more = st.button("Write more", icon=":material/add:")
        step = st.button("One more token", icon=":material/step:")
        clear = st.button("Clear", help="Go back to the prompt, to step from there.")
        meaning = "The darker the orange, the less the model expected the token."
        st.toggle("Shade by surprise", help=meaning, **bind(SHADE))
        st.caption("Click a word to see what else the model could have written.")
    show_model_notes(chosen)
    inputs.show_settings()

    with notices:
        writing = current_writing(chosen, request, clear)
        write_on(writing)
        if more:
            writing.picked = None
            writing.extend(request.stopping.tokens)
        elif step and len(writing.written) < limits.OUTPUT_TOKENS:
            writing.picked = len(writing.ids)
            writing.step()
        write_on(writing)
    model = next((each for each in workspace().runs() if each.id == writing.model.id), None)
    copies = copies_in(writing, model)
    with stage:
        show_writing(writing, copies.marks if copies else {}, saved(SHADE))
        if isinstance(copies, CopiedItems):
            st.markdown(f"**{novelty(copies.items)}** Those in the list are underlined.")

    titles = ["Is it just copying?", "Encode and decode"]
    copying, coder = st.tabs(titles, key="generate_tab", on_change="rerun")
    with copying:
        show_copying(copies, model)
    if coder.open:
        with coder:
            st.caption("With this model's own vocabulary. Paste indexes that you copied above.")
            encode_and_decode(writing.writer.vocabulary)


with heading("Generate", "Predicted indexes are turned back into text."):
    chosen = select_model("novel", width=430, label_visibility="collapsed")
if chosen:
    show_generating(chosen)
    link_to("compare", "Next: compare vocabulary sizes")
    link_to("inside", "Or look inside the model")
