"""A page that a person and a model write together, with the indexes going in and coming out."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from genlab.common.files import read_file
from genlab.common.wording import count, escape_markdown
from genlab.ui.components.files import download
from genlab.ui.components.models import select_model, show_model_notes
from genlab.ui.components.sampling import OPENING, show_settings, show_styles
from genlab.ui.components.tokens import encode_and_decode, show_tokens
from genlab.ui.controls import action_button, heading, reporting, saved, show_failure, show_tabs
from genlab.ui.screens.generate_copying import copies_in
from genlab.ui.screens.generate_desk import Desk, drafts, view_of
from genlab.ui.state import Binding, next_step, this_tab, workspace
from genlab.vocab import VocabOptions
from genlab.workspace.drafts import title_of
from genlab.workspace.saved_runs import SavedRun
from genlab.writing.draft import Cowriter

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


def show_toolbar(desk: Desk, options: VocabOptions) -> None:
    button = partial(action_button, repeatable=True)
    with st.container(horizontal=True, vertical_alignment="center"):
        button("Write", "write", desk.write, type="primary", icon=":material/edit_note:")
        button("Offer three", "offer", desk.offer)
        button("One token", "step", partial(desk.write, one_token=True))
        show_styles(options)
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
    actions: dict[object, Callable[[], None]] = {
        ("write",): desk.write,
        ("undo",): desk.undo,
        ("redo",): desk.redo,
    }
    for each in view.inspection["candidates"]:
        token = each["id"], each["before"]
        actions["choose", each["id"]] = partial(desk.go_on_from, shown, position, token)
    for number, offer in enumerate(shown.offers):
        actions["accept", number] = partial(desk.accept, offer)

    def pick() -> None:
        picked = st.session_state[EDITOR]["pick"]
        desk.picked = picked if picked in view.pickable else None

    def command() -> None:
        sent = tuple(st.session_state[EDITOR]["command"])
        if sent in actions:
            tab.press(sent[0], actions[sent])

    # Like any other edit, typing is saved at the start of a rerun, before any press is performed.
    tab.bindings[EDITOR] = Binding(key=EDITOR, value=None, options=None, save=desk.take_typing)
    show_tokens(
        EDITOR,
        view,
        on_pick_change=pick,
        on_command_change=command,
        on_typing_change=lambda: None,
    )


def show_generating(model: SavedRun) -> None:
    with st.container():  # for spinners, which must not shift the editor
        desk = open_desk(model)
        cowriter = desk.cowriter()
        copies = copies_in(cowriter, model)
    show_toolbar(desk, cowriter.vocabulary.options)
    with st.container():
        if desk.notice:
            st.warning(desk.notice, icon=":material/call_split:")
        for name in ("write", "offer", "step", "choose", "accept", EDITOR):
            show_failure(name)
    show_editor(desk, cowriter, copies.marks)
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container():
            if copies.summary:
                st.markdown(copies.summary)
            show_model_notes(model)
        next_step("compare", "Next: compare models")
    with st.expander("Settings for what comes next"):
        show_settings(cowriter.vocabulary.options)
    coder = partial(show_coder, cowriter)
    show_tabs("generate_tab", {"Is it just copying?": copies.show, "Encode and decode": coder})


def show_coder(cowriter: Cowriter) -> None:
    st.caption("With this model's own vocabulary. Paste indexes that you copied above.")
    example = "".join(cowriter.spans[:10]).strip().partition("\n")[0]
    encode_and_decode(cowriter.vocabulary, example)


with heading("Generate", "Write together: you type, and the model goes on from the end."):
    chosen = select_model("novel", label_visibility="collapsed")
if chosen:
    with reporting():
        show_generating(chosen)
