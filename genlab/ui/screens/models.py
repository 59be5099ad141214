"""Saved runs: reopen, continue, download, import, rename and delete."""

from datetime import datetime
from typing import Any

import pandas as pd
import streamlit as st

from genlab.errors import GenlabError
from genlab.folders import DEMOS
from genlab.kinds import open_model
from genlab.runs.archive import SUFFIX, export_run
from genlab.runs.run import NAME_CHARACTERS, Run, find_runs
from genlab.ui import navigation
from genlab.ui.loading import is_demo
from genlab.ui.visitor import workspace
from genlab.ui.widgets.downloads import download
from genlab.ui.widgets.messages import heading, literal, reporting
from genlab.ui.widgets.runs import choose_run, labels
from genlab.ui.widgets.uploads import take_files
from genlab.ui.widgets.watching import show_scores, watch


def summary(run: Run, name: str) -> dict[str, Any]:
    try:
        settings, checkpoint = run.info(), run.checkpoint()
        return {
            "Name": name,
            "Kind": settings.kind,
            "State": workspace().line.progress(run).state,
            "Parameters": settings.config.model.parameters,
            "Seconds trained": round(checkpoint.seconds) if checkpoint else 0,
            "Made": datetime.fromtimestamp(settings.created).strftime("%Y-%m-%d %H:%M"),
        }
    except (GenlabError, OverflowError, ValueError, OSError):
        return {"Name": name, "State": "damaged"}


def actions(run: Run) -> None:
    name = run.info().name
    if run.checkpoint():
        with st.popover("Download", icon=":material/download:"):
            with_text = run.has_text() and st.checkbox("Include the text that it learned from")
            st.caption("Without the text it can generate, but not train on or check for copying.")
            download("Save the file", name, SUFFIX, lambda: export_run(run, with_text=with_text))
    if not is_demo(run):
        with st.popover("Rename", icon=":material/edit:"), st.form("rename", border=False):
            typed = st.text_input("New name", name, NAME_CHARACTERS)
            if st.form_submit_button("Save the name"):
                run.rename(typed)
                st.rerun()


def delete_button(run: Run) -> None:
    with st.popover("Delete", icon=":material/delete:", key=f"delete_{run.folder.name}"):
        st.markdown("This removes the model for good.")
        if st.button("Delete it", type="primary"):
            workspace().delete(run)
            st.rerun()


heading("Models", "Every run is saved with its vocabulary, and is still here after a restart.")
with st.expander("Import a run", icon=":material/upload:"), reporting():
    for file in take_files(f"A {SUFFIX} file", "run_file", several=False, capped=False):
        imported = workspace().import_file(*file, open_model)
        st.session_state.managed = str(imported.folder)
        st.success(f"Imported {literal(imported.info().name)}.")

demos = sorted(find_runs(DEMOS), key=lambda demo: -demo.info().config.model.vocab_size)
runs = [*reversed(workspace().runs()), *demos]
if not runs:
    navigation.link("train", "There are no runs yet. Train one")
    st.stop()
run = choose_run("Run", runs, "managed")
buttons = st.container(horizontal=True)
with reporting():
    with buttons:
        if is_demo(run) and st.button("Open", type="primary"):
            navigation.open_run(run)
        actions(run)
    if is_demo(run):
        with st.container(horizontal=True):
            show_scores(run)
        st.caption(literal(run.info().source.credit))
    else:
        watch(run)
if not is_demo(run):
    with buttons, reporting():
        delete_button(run)

st.subheader("All runs", anchor=False)
rows = [summary(run, name) for run, name in zip(runs, labels(runs).values(), strict=True)]
commas = {"Parameters": st.column_config.NumberColumn(format="%,d")}
st.dataframe(pd.DataFrame(rows), column_config=commas, hide_index=True, alt="All saved runs")
