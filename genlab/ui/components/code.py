"""Code on the pages: the functions behind each step, and tiny_gpt.py to take away."""

import streamlit as st

from genlab.common.wording import escape_markdown
from genlab.export.notebook import BOOK, TINY_GPT, notebook
from genlab.runs.schema import Kind
from genlab.ui.cache import current_book
from genlab.ui.components.files import as_zip, download
from genlab.ui.controls import reporting
from genlab.workspace.saved_runs import SavedRun


def offer_tiny_gpt(model: SavedRun) -> None:
    """tiny_gpt.py with the model's cleaned book. If it has none, with the book that is open."""
    with reporting():
        book = None if model.run.has_text() else current_book().book
        name = book.name if book else model.info.source.name

        def files() -> bytes:
            text = book.text if book else model.run.text()
            return as_zip({TINY_GPT.name: TINY_GPT.read_bytes(), BOOK: text.encode()})

        with st.container(horizontal=True, vertical_alignment="center"):
            download("Save tiny_gpt.py and the book", "tiny_gpt", ".zip", files)
            st.caption(
                f"A GPT to read and change. `python tiny_gpt.py {BOOK}` trains it on "
                f"{escape_markdown(name)}, and needs only torch."
            )
    with st.container(horizontal=True, vertical_alignment="center"):
        download("Save a notebook", "tiny_gpt", ".ipynb", notebook)
        st.caption("The same file in cells, with exercises. It runs on Colab.")


def snippet(kind: Kind, file_name: str) -> str:
    """A few lines that open a run's download."""
    use = {
        "novel": 'print(model.generate("It was", style="natural").full_text)',
        "translation": 'print(model.translate("Good morning.").text)',
        "music": 'with open("tune.mid", "wb") as file:\n    file.write(model.generate().to_midi())',
    }
    return f"import genlab\n\nmodel = genlab.load({file_name!r})\n{use[kind]}"
