"""Saved runs: reopen, continue, download, export, import, rename and delete."""

from datetime import datetime
from typing import Any

import pandas as pd
import streamlit as st

from genlab import limits
from genlab.errors import GenlabError
from genlab.hosting.saved_runs import SavedRun
from genlab.hosting.selection import MANAGED, managed_run
from genlab.hosting.uploads import File
from genlab.kinds import open_model
from genlab.runs.archive import SUFFIX
from genlab.ui import navigation
from genlab.ui.actions import tell
from genlab.ui.binding import change, select
from genlab.ui.visitor import workspace
from genlab.ui.widgets.exports import export_popover, python_popover
from genlab.ui.widgets.file_box import file_box, show_refusals
from genlab.ui.widgets.managing import (
    delete_popover,
    download_popover,
    rename_popover,
    show_deleted,
)
from genlab.ui.widgets.messages import heading, reporting
from genlab.ui.widgets.model_picker import choose
from genlab.ui.widgets.watching import watch


def summary(saved: SavedRun) -> dict[str, Any]:
    try:
        info, checkpoint = saved.run.info(), saved.run.checkpoint()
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
    """Looking in on a run that is training does not make it the chosen model."""
    if run_id in [busy.id for busy in workspace().busy()]:
        change(MANAGED, run_id)
    else:
        choose(run_id)


def show_run(saved: SavedRun) -> None:
    with st.container(horizontal=True):
        if saved.info and saved.has_weights():
            download_popover(saved)
            if saved.kind == "novel":
                export_popover(saved)
            python_popover(saved)
        if saved.info and not saved.is_demo:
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
    navigation.link("train", "There are no runs yet. Train one")
