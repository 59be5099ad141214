"""Downloading, renaming and deleting a run, and undoing a deletion."""

from functools import partial

import streamlit as st

from genlab.hosting.saved_runs import SavedRun
from genlab.runs.archive import SUFFIX, export_run
from genlab.runs.run import NAME_CHARACTERS
from genlab.ui.actions import action_button, show_failure, tell
from genlab.ui.visitor import workspace
from genlab.ui.widgets.downloads import download
from genlab.ui.widgets.model_picker import choose
from genlab.wording import escape_markdown

SHOWN_DELETED = 2  # older ones are in an expander


def download_popover(saved: SavedRun) -> None:
    with st.popover("Download", icon=":material/download:", key=f"download {saved.id}"):
        with_text = saved.run.has_text() and st.checkbox(
            "Include the text that it learned from", key=f"with text {saved.id}"
        )
        st.caption("Without the text it can generate, but not train on or check for copying.")
        contents = partial(export_run, saved.run, with_text=with_text)
        download("Save the file", saved.name, SUFFIX, contents)


def rename_popover(saved: SavedRun) -> None:
    name = f"rename {saved.id} {saved.name}"  # under a new name, the popover is new and closed

    def rename() -> None:
        workspace().rename(saved.id, st.session_state.get(f"{name} box", saved.name))

    with st.popover("Rename", icon=":material/edit:", key=name):
        with st.form(f"{name} form", border=False):
            st.text_input("New name", saved.name, NAME_CHARACTERS, key=f"{name} box")
            action_button("Save the name", name, rename, in_form=True)
        show_failure(name)


def delete_popover(saved: SavedRun) -> None:
    name, space = f"delete {saved.id}", workspace()
    with st.popover("Delete", icon=":material/delete:", key=name):
        st.markdown(f"Delete “{escape_markdown(saved.name)}”?")
        if space.caps:
            st.caption("You can undo this for a day, unless your new work needs its space.")
        else:
            st.caption("You can undo this for a day.")
        action_button("Delete it", name, partial(space.delete, saved.id), type="primary")
        show_failure(name)


def show_deleted() -> None:
    deleted = workspace().trash.contents()
    with st.container(border=bool(deleted)):
        for each in deleted[:SHOWN_DELETED]:
            _deleted_row(each.id, each.name)
        if older := deleted[SHOWN_DELETED:]:
            with st.expander(f"{len(older)} more deleted in the last day"):
                for each in older:
                    _deleted_row(each.id, each.name)


def _deleted_row(deleted_id: str, name: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text(f"Deleted: {name}")
        undo = partial(_restore, deleted_id)
        action_button("Undo", f"undo {deleted_id}", undo, icon=":material/undo:")
        with st.popover("Erase", type="tertiary", key=f"erase {deleted_id}"):
            st.markdown(f"Erase “{escape_markdown(name)}” now? This cannot be undone.")
            erase = partial(workspace().erase, deleted_id)
            action_button("Erase it for good", f"erase {deleted_id}", erase)


def _restore(deleted_id: str) -> None:
    restored = workspace().restore(deleted_id)
    choose(restored.id)
    tell(f"{restored.name} is back.")
