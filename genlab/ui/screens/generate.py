"""A page that a person and a model write together, with the indexes going in and coming out."""

from functools import partial

import streamlit as st

from genlab.novel.draft import Cowriter
from genlab.novel.generate import novelty
from genlab.ui.components.files import download
from genlab.ui.components.models import select_model, show_model_notes
from genlab.ui.components.sampling import OPENING
from genlab.ui.components.tokens import (
    encode_and_decode,
    show_tokens,
)
from genlab.ui.controls import action_button, heading, reporting, saved, show_failure
from genlab.ui.screens.generate_copying import CopiedItems, copies_in, show_copying
from genlab.ui.screens.generate_desk import Desk, view_of
from genlab.ui.state import Binding, next_step, this_tab, workspace
from genlab.wording import count, escape_markdown, shorten
from genlab.workspace.drafts import Drafts
from genlab.workspace.saved_runs import SavedRun

EDITOR = "writing_view"
TITLE_CHARACTERS = 48


def open_desk(model: SavedRun) -> Desk:
    """This tab's desk. On a first visit, or with a newly opened model, it writes at once."""
    tab, first_desk = this_tab(), Desk(model=model, draft_id=Drafts(workspace()).open_id())
    desk = st.session_state.setdefault("desk", first_desk)
    desk.refresh(model)
    is_first_visit = not desk.draft_id
    if is_first_visit or tab.opening_model:
        desk.begin(saved(OPENING) if is_first_visit else "")
        desk.write()
        tab.opening_model = False
    return desk


def show_toolbar(desk: Desk) -> None:
    history = Drafts(workspace()).history(desk.draft_id)
    button = partial(action_button, repeatable=True)
    with st.container(horizontal=True, vertical_alignment="center"):
        button("Write", "write", desk.write, type="primary", icon=":material/edit_note:")
        button("Offer three", "offer", desk.offer)
        button("One token", "step", partial(desk.write, one_token=True))
        desk.inputs().show_style()
        st.space("stretch")
        button("Undo", "undo", desk.undo, disabled=len(history.versions) < 2)
        button("Redo", "redo", desk.redo, disabled=not history.undone)
        action_button("New text", "new text", desk.begin)
        show_texts_menu(desk)


def show_texts_menu(desk: Desk) -> None:
    menu = st.popover("Texts", key=f"texts {desk.draft_id}", on_change="rerun")
    if not menu.open:
        return
    drafts, text = Drafts(workspace()), desk.draft.text
    with menu:
        download("Save this one as a file", shorten(text, TITLE_CHARACTERS), ".txt", lambda: text)
        earlier = {each: text for each, text in drafts.texts().items() if each != desk.draft_id}
        st.markdown("**Reopen an earlier text**" if earlier else "Your earlier texts will be here.")
        for draft_id, its_text in earlier.items():
            title = escape_markdown(shorten(its_text, TITLE_CHARACTERS))
            label = f"{title} ({count(len(its_text), 'character')})"
            reopen = partial(desk.reopen, draft_id)
            action_button(label, f"reopen {draft_id}", reopen, type="tertiary")


def show_editor(desk: Desk, cowriter: Cowriter, copied: dict[str, list[int]]) -> None:
    tab = this_tab()
    view, shown = view_of(desk, cowriter, copied), desk.draft
    position = len(cowriter.ids) if desk.picked is None else desk.picked
    candidates = {candidate.id: candidate for candidate in desk.candidates}

    def pick() -> None:
        picked = st.session_state[EDITOR]["pick"]
        desk.picked = picked if picked in view.pickable else None

    def choose() -> None:
        if candidate := candidates.get(st.session_state[EDITOR]["choose"]):
            tab.press("write", partial(desk.go_on_from, shown, position, candidate))

    def accept() -> None:
        if (number := st.session_state[EDITOR]["accept"]) in range(len(shown.offers)):
            tab.press("offer", partial(desk.accept, shown.offers[number]))

    def command() -> None:
        name = st.session_state[EDITOR]["command"]
        if name in ("write", "undo", "redo"):
            tab.press(name, getattr(desk, name))

    # Like any other edit, typing is saved at the start of a rerun, before any press is performed.
    tab.bindings[EDITOR] = Binding(key=EDITOR, value=None, options=None, save=desk.take_typing)
    show_tokens(
        EDITOR,
        view,
        on_pick_change=pick,
        on_choose_change=choose,
        on_accept_change=accept,
        on_command_change=command,
        on_typing_change=lambda: None,
    )


def show_generating(model: SavedRun) -> None:
    with st.container():  # for spinners, which must not shift the editor
        desk = open_desk(model)
        cowriter = desk.cowriter()
        copies = copies_in(cowriter, model)
    show_toolbar(desk)
    with st.container():
        for name in ("write", "offer", "step", EDITOR):
            show_failure(name)
    show_editor(desk, cowriter, copies.marks if copies else {})
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container():
            if isinstance(copies, CopiedItems):
                st.markdown(f"**{novelty(copies.items)}** Those in the list are underlined.")
            show_model_notes(model)
        next_step("compare", "Next: compare models")
    desk.inputs().show_settings()

    titles = ["Is it just copying?", "Encode and decode"]
    copying, coder = st.tabs(titles, key="generate_tab", on_change="rerun")
    with copying:
        show_copying(copies, model)
    if coder.open:
        with coder:
            st.caption("With this model's own vocabulary. Paste indexes that you copied above.")
            example = "".join(cowriter.spans[:10]).strip().partition("\n")[0]
            encode_and_decode(cowriter.vocabulary, example)


with heading("Generate", "Write together: you type, and the model goes on from the end."):
    chosen = select_model("novel", label_visibility="collapsed")
if chosen:
    with reporting():
        show_generating(chosen)
