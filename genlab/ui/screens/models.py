"""Saved runs: reopen, continue, download, export, import, rename and delete."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from genlab.common import limits
from genlab.common.errors import GenlabError
from genlab.common.wording import escape_markdown
from genlab.export.sharing import WHAT_IT_HOLDS, export_run
from genlab.export.transformers_folder import transformers_files
from genlab.export.web_page import web_page
from genlab.kinds import KINDS, open_model
from genlab.runs.archive import SUFFIX
from genlab.runs.run import NAME_CHARACTERS
from genlab.runs.schema import BUSY, digest
from genlab.ui.cache import vocabulary_of
from genlab.ui.components.code import offer_tiny_gpt, snippet
from genlab.ui.components.files import as_zip, download, file_box, file_name, show_refusals
from genlab.ui.components.models import choose, select_run
from genlab.ui.components.sampling import generate_settings
from genlab.ui.components.training import follow, offer_more_training, show_outcome, show_progress
from genlab.ui.controls import action_button, heading, reporting, show_failure, tell
from genlab.ui.state import link_to, this_tab, workspace
from genlab.workspace.saved_runs import SavedRun
from genlab.workspace.selection import selected_among
from genlab.workspace.uploads import File
from genlab.writing.steering import make_request

LIST_HEIGHT = 283  # pixels: a header and seven rows
SHOWN_DELETED = 2  # older ones are in an expander
SCORE_MARKS = {
    True: "⚠ Too good: it had read the test",
    None: "⚠ It may have read the test",
    False: None,
}


def take_popover(saved: SavedRun) -> None:
    """Every way to take a model elsewhere."""
    with st.popover("Take it with you", icon=":material/download:", key=f"take {saved.id}"):
        st.info(WHAT_IT_HOLDS)
        with st.container(horizontal=True, vertical_alignment="center"):
            place = st.container(width="content")
            st.caption("It opens in genlab.", width="content")
            with_text = saved.run.has_text() and st.checkbox(
                "Include the text that it learned from",
                key=f"with text {saved.id}",
                help="Without the text it can write, but not train on or check for copying.",
            )
        with place:
            contents = partial(export_run, saved.run, with_text=with_text)
            download("Save the file", saved.name, SUFFIX, contents)
        if KINDS[saved.info.kind].runs_elsewhere:
            _exports(saved)
        st.code(snippet(saved.info.kind, file_name(saved.name) + SUFFIX), wrap_lines=True)


def _exports(saved: SavedRun) -> None:
    run, vocabulary = saved.run, vocabulary_of(saved.run)
    with st.container(horizontal=True, vertical_alignment="center"):
        place = st.container(width="content")
        prompt = st.text_input(
            "The page's prompt",
            max_chars=limits.PROMPT_CHARACTERS,
            placeholder="Its prompt, if you want one",
            label_visibility="collapsed",
            key=f"page prompt {saved.id}",
            live="0ms",  # or a click on the button would come before the prompt
        )
    ask = partial(make_request, prompt=prompt, options=generate_settings(vocabulary.options))
    with place:
        download("Save as a web page", saved.name, ".html", partial(web_page, [run], ask))
    st.caption("It writes in any browser, offline, with your Generate settings.")
    with st.container(horizontal=True, vertical_alignment="center"):
        download(
            "Save for Hugging Face", saved.name, ".zip", lambda: as_zip(transformers_files(run))
        )
        st.caption("Unzipped, it opens in the transformers library.")
    offer_tiny_gpt(saved)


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
    deleted = workspace().trash.runs()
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


def summary(saved: SavedRun) -> dict[str, Any]:
    try:
        info, checkpoint = saved.info, saved.run.checkpoint()
        config, scores = info.config.model, checkpoint.scores if checkpoint else {}
        return {
            "Name": saved.name,
            "Scores": SCORE_MARKS[info.seen_before],
            "Right guesses": round(scores["accuracy"], 2) if "accuracy" in scores else None,
            "Bits per character": scores.get("bits_per_char"),
            "Perplexity": scores.get("perplexity"),
            "Layers × width": f"{config.layers} × {config.width}",
            "Context": config.context,
            "Seconds": round(checkpoint.seconds) if checkpoint else 0,
            "State": workspace().queue.progress(saved.run).state,
            "Parameters": config.parameters,
            "Made": datetime.fromtimestamp(info.created).strftime("%Y-%m-%d %H:%M"),
        }
    except (GenlabError, OverflowError, ValueError, OSError):
        return {"Name": saved.name, "State": "damaged"}


def show_list(runs: Sequence[SavedRun]) -> None:
    forms = {"Bits per character": "%.3f", "Perplexity": "%.1f", "Parameters": "%,d"}
    columns = {title: st.column_config.NumberColumn(format=form) for title, form in forms.items()}
    columns["Right guesses"] = st.column_config.NumberColumn(format="percent")
    ids, table = [each.id for each in runs], pd.DataFrame([summary(each) for each in runs])

    def choose_row() -> None:
        for row, _ in st.session_state[key]["selection"]["cells"]:
            this_tab().press("manage", partial(choose, ids[row]))

    key = f"runs {digest(repr(ids).encode())}"
    st.dataframe(
        table.dropna(axis="columns", how="all"),
        column_config=columns,
        hide_index=True,
        height=LIST_HEIGHT,
        placeholder="",
        key=key,
        on_select=choose_row,
        selection_mode="single-cell",
        alt="All saved runs",
    )


def import_run(files: list[File]) -> None:
    [(name, data)] = files
    imported = workspace().import_file(name, data, open_model)
    choose(imported.id)
    tell(f"Imported {imported.name}.")


def show_run(runs: Sequence[SavedRun], saved: SavedRun) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        select_run("Run", runs, saved, label_visibility="collapsed")
        if saved.listed and saved.has_weights():
            take_popover(saved)
        if saved.listed and not saved.is_demo:
            rename_popover(saved)
        if not saved.is_demo:
            delete_popover(saved)
    saved.run.info()  # raises if the run is damaged
    progress = workspace().queue.progress(saved.run)
    if progress.state in BUSY:
        follow(saved.run, partial(show_progress, saved))
    else:
        show_outcome(saved, progress, primary=True)
        offer_more_training(saved, progress)


heading("Models", "Every run is saved with its vocabulary, and is still here after a restart.")
all_runs = workspace().runs()
if managed := selected_among(workspace(), all_runs):
    show_list(all_runs)
    with st.container(), reporting():
        show_run(all_runs, managed)
else:
    link_to("train", "There are no runs yet. Train one")
show_deleted()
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
