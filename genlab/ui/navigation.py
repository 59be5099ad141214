"""The pages, and moving between them."""

from pathlib import Path

import streamlit as st

from genlab.runs.run import Run

GROUPS = {
    "A novel": {
        "text": "menu_book",
        "vocabulary": "sort",
        "train": "model_training",
        "generate": "edit_note",
        "compare": "compare_arrows",
        "models": "folder_open",
    },
    "Beyond novels": {"translate": "translate", "music": "music_note"},
}


def page(name: str) -> st.Page:
    icon = next(group[name] for group in GROUPS.values() if name in group)
    script = Path(__file__).with_name("screens") / f"{name}.py"
    return st.Page(script, title=name.title(), icon=f":material/{icon}:", default=name == "text")


def link(name: str, label: str) -> None:
    st.page_link(page(name), label=label)


def open_run(run: Run) -> None:
    """Go to the page on which the run's model is used."""
    kind = run.info().kind
    st.session_state[f"{kind}_run"] = str(run.folder)
    st.session_state[f"{kind}_asked_for"] = True
    st.switch_page(page({"novel": "generate", "translation": "translate", "music": "music"}[kind]))
