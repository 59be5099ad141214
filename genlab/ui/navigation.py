"""The pages, and moving between them."""

from pathlib import Path

import streamlit as st

GROUPS = {
    "A novel": {
        "text": "menu_book",
        "vocabulary": "sort",
        "train": "model_training",
        "generate": "edit_note",
        "compare": "compare_arrows",
        "inside": "troubleshoot",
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
