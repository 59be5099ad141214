"""Saved runs: reopen, continue, download, export, import, rename and delete."""

from datetime import datetime
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from genlab import limits
from genlab.errors import GenlabError
from genlab.export.notebook import notebook, snippet
from genlab.export.transformers_folder import transformers_files
from genlab.export.web_page import web_page
from genlab.kinds import open_model
from genlab.runs.archive import SUFFIX, export_run
from genlab.runs.run import NAME_CHARACTERS
from genlab.ui.cache import vocabulary_of
from genlab.ui.components.files import as_zip, download, file_box, file_name, show_refusals
from genlab.ui.components.models import choose
from genlab.ui.components.sampling import RequestInputs, saved_prompt
from genlab.ui.components.training import watch
from genlab.ui.controls import action_button, change, heading, reporting, select, show_failure, tell
from genlab.ui.state import link_to, workspace
from genlab.wording import escape_markdown
from genlab.workspace.saved_runs import SavedRun
from genlab.workspace.selection import MANAGED, managed_run
from genlab.workspace.uploads import File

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


def export_popover(saved: SavedRun) -> None:
    with st.popover("Export", icon=":material/ios_share:", key=f"export {saved.id}"):
        request = RequestInputs(vocabulary_of(saved.run)).request(saved_prompt("generate"))
        page = partial(web_page, [saved.run], lambda _: request)
        download("Save as a web page", saved.name, ".html", page)
        st.caption("One file that writes in any browser, offline, with your Generate settings.")
        download(
            "Save for Hugging Face",
            saved.name,
            ".zip",
            lambda: as_zip(transformers_files(saved.run)),
        )
        st.caption("Unzipped, it opens in the transformers library. Neither holds the book's text.")


def python_popover(saved: SavedRun) -> None:
    with st.popover("Use in Python", icon=":material/code:", key=f"python {saved.id}"):
        st.caption("Download the run, and paste this:")
        st.code(snippet(saved.run, file_name(saved.name) + SUFFIX), wrap_lines=True)
        if saved.kind != "novel":
            return
        book = saved.info.source.name
        st.caption("Or repeat the run, step by step, with your own options:")
        contents = partial(notebook, saved.run, f"{file_name(book)}.txt")
        download("Save a notebook", saved.name, ".ipynb", contents)
        if saved.run.has_text():
            download("Save the text that it needs", book, ".txt", saved.run.text)


def summary(saved: SavedRun) -> dict[str, Any]:
    try:
        info, checkpoint = saved.info, saved.run.checkpoint()
        return {
            "Name": saved.name,
            "Kind": info.kind,
            "State": workspace().queue.progress(saved.run).state,
            "Parameters": info.config.model.parameters,
            "Seconds trained": round(checkpoint.seconds) if checkpoint else 0,
            "Made": datetime.fromtimestamp(info.created).strftime("%Y-%m-%d %H:%M"),
        }
    except (GenlabError, OverflowError, ValueError, OSError):
        return {"Name": saved.name, "State": "damaged"}


def import_run(files: list[File]) -> None:
    [(name, data)] = files
    imported = workspace().import_file(name, data, open_model)
    choose(imported.id)
    tell(f"Imported {imported.name}.")


def manage(run_id: str) -> None:
    """Show a run on this page. It becomes the chosen model too, unless it is training."""
    if run_id in [busy.id for busy in workspace().busy()]:
        change(MANAGED, run_id)
    else:
        choose(run_id)


def show_run(saved: SavedRun) -> None:
    with st.container(horizontal=True):
        if saved.listed and saved.has_weights():
            download_popover(saved)
            if saved.kind == "novel":
                export_popover(saved)
            python_popover(saved)
        if saved.listed and not saved.is_demo:
            rename_popover(saved)
        if not saved.is_demo:
            delete_popover(saved)
    saved.run.info()  # raises if the run is damaged
    watch(saved)


heading("Models", "Every run is saved with its vocabulary, and is still here after a restart.")
with st.expander("Import a run", icon=":material/upload:"):
    file_box(
        f"A {SUFFIX} file",
        "import",
        import_run,
        several=False,
        most_bytes=limits.UNPACKED_BYTES,
        for_runs=True,
    )
    show_refusals("import")
show_deleted()
runs = workspace().runs()
if managed := managed_run(workspace()):
    select("Run", MANAGED, {each.id: each.name for each in runs}, current=managed.id, save=manage)
    with reporting():
        show_run(managed)
    st.subheader("All runs", anchor=False)
    commas = {"Parameters": st.column_config.NumberColumn(format="%,d")}
    table = pd.DataFrame([summary(each) for each in runs])
    st.dataframe(table, column_config=commas, hide_index=True, alt="All saved runs")
else:
    link_to("train", "There are no runs yet. Train one")
