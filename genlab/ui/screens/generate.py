"""A page that a person and a model write together, with the indexes going in and coming out."""

from functools import partial

import streamlit as st

from genlab.common.files import read_file
from genlab.common.wording import count, escape_markdown
from genlab.ui.components.files import download
from genlab.ui.components.models import select_model, show_model_notes
from genlab.ui.components.sampling import OPENING
from genlab.ui.components.tokens import encode_and_decode, show_tokens
from genlab.ui.controls import action_button, heading, reporting, saved, show_failure
from genlab.ui.screens.generate_copying import CopiedItems, copies_in, show_copying
from genlab.ui.screens.generate_desk import Desk, drafts, view_of
from genlab.ui.state import Binding, next_step, this_tab, workspace
from genlab.workspace.drafts import title_of
from genlab.workspace.saved_runs import SavedRun
from genlab.writing.draft import Cowriter
from genlab.writing.writer import novelty

EDITOR = "writing_view"


def open_desk(model: SavedRun) -> Desk:
    """This tab's desk. On a first visit, or with a newly opened model, it writes at once."""
    tab = this_tab()
    desk = st.session_state.setdefault("desk", Desk(model=model, draft_id=drafts().open_id()))
    desk.refresh(model)
    if not desk.draft_id or tab.opening_model:
        with reporting():  # on a full disk, the editor must still open
            desk.begin("" if desk.draft_id else saved(OPENING))
        tab.opening_model = False
        desk.refresh(model)
    return desk


def show_toolbar(desk: Desk) -> None:
    button = partial(action_button, repeatable=True)
    with st.container(horizontal=True, vertical_alignment="center"):
        button("Write", "write", desk.write, type="primary", icon=":material/edit_note:")
        button("Offer three", "offer", desk.offer)
        button("One token", "step", partial(desk.write, one_token=True))
        desk.inputs().show_style()
        st.space("stretch")
        button("Undo", "undo", desk.undo, disabled=len(desk.history.versions) < 2)
        button("Redo", "redo", desk.redo, disabled=not desk.history.undone)
        menu = st.popover("Texts", key=f"texts {desk.draft_id}", on_change="rerun")
        if menu.open:
            with menu:
                show_texts(desk)


def show_texts(desk: Desk) -> None:
    texts, deleted = drafts().texts(), workspace().trash.texts()
    st.markdown("**Click a text to open it**" if texts else "Your texts will be listed here.")
    for draft_id, text in texts.items():
        with st.container(horizontal=True, vertical_alignment="center"):
            if text is None:
                file = partial(read_file, drafts().path(draft_id))
                download("Save a damaged text's file", draft_id, ".json", file)
            else:
                label = f"{escape_markdown(title_of(text))} ({count(len(text), 'character')})"
                reopen, is_open = partial(desk.reopen, draft_id), draft_id == desk.draft_id
                action_button(
                    label, f"reopen {draft_id}", reopen, type="tertiary", disabled=is_open
                )
            st.space("stretch")
            action_button("Delete", f"delete {draft_id}", partial(desk.delete, draft_id))
    if deleted:
        until = ", unless your new work needs its space" if workspace().caps else ""
        st.caption(f"A deleted text can be brought back for a day{until}.")
    for each in deleted:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(f"Deleted: {each.name}", width="stretch")
            action_button("Bring it back", f"restore {each.id}", partial(desk.restore, each.id))


def show_editor(desk: Desk, cowriter: Cowriter, copied: dict[str, list[int]]) -> None:
    tab = this_tab()
    view, shown = view_of(desk, cowriter, copied), desk.draft
    position = len(cowriter.ids) if desk.picked is None else desk.picked
    assert view.inspection
    probabilities = {each["id"]: each["before"] for each in view.inspection["candidates"]}

    def pick() -> None:
        picked = st.session_state[EDITOR]["pick"]
        desk.picked = picked if picked in view.pickable else None

    def choose() -> None:
        if (index := st.session_state[EDITOR]["choose"]) in probabilities:
            token = index, probabilities[index]
            tab.press("write", partial(desk.go_on_from, shown, position, token))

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
        if desk.notice:
            st.warning(desk.notice, icon=":material/call_split:")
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
