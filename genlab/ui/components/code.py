"""Code on the pages: the functions behind each step, and tiny_gpt.py to take away."""

import inspect
from collections.abc import Callable
from pathlib import Path
from textwrap import dedent

import streamlit as st

from genlab.common.folders import PACKAGE
from genlab.common.wording import escape_markdown
from genlab.export.notebook import BOOK, TINY_GPT, notebook
from genlab.runs.schema import Kind
from genlab.ui.cache import current_book
from genlab.ui.components.files import as_zip, download
from genlab.ui.controls import reporting
from genlab.workspace.saved_runs import SavedRun

SECTIONS = {  # where each step is treated: in Raschka's book, and in Liu's
    "splitting": ("2.2", "8.3.1 and 12.2.1"),
    "counting and sorting": ("2.3 and 2.4", "8.3.1 and 12.2.1"),
    "encoding": ("2.3 and 2.4", "8.3.1 and 12.2.1"),
    "decoding": ("2.3", "8.3.1 and 12.2.1"),
    "making examples": ("2.6", "12.2.2"),
    "embedding": ("2.7 and 2.8", "11.1.2"),
    "attention": ("3.4, 3.5 and 3.6", "12.3.1"),
    "the feed-forward layer": ("4.3 and 4.5", "12.3.2"),
    "the output": ("4.6", "12.3.2"),
    "the loss": ("5.1", "12.4.1"),
    "a training step": ("5.2", "12.4.1"),
    "the draw": ("4.7 and 5.3", "12.4.2 and 8.5.2"),
}


def show_code(step: str, shapes: str, *functions: Callable[..., object] | None) -> None:
    """A fold with the source of a step's functions. `shapes` is Markdown, and None is skipped."""
    with st.expander(f"The code: {step}", icon=":material/code:"):
        st.markdown(shapes)
        raschka, liu = SECTIONS[step]
        st.caption(
            f"See {raschka} in Raschka's *Build a Large Language Model (From Scratch)*, and "
            f"{liu} in Liu's *Learn Generative AI with PyTorch*."
        )
        for function in map(inspect.unwrap, filter(None, functions)):
            file = Path(inspect.getfile(function)).resolve().relative_to(PACKAGE.parent).as_posix()
            st.code(f"# {function.__qualname__}, in {file}\n{dedent(inspect.getsource(function))}")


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
