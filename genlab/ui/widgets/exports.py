"""Taking a model elsewhere: as a web page, to transformers, or into Python."""

from functools import partial

import streamlit as st

from genlab.export.hugging_face.folder import transformers_files
from genlab.export.notebook import notebook, snippet
from genlab.export.web_page import web_page
from genlab.hosting.saved_runs import SavedRun
from genlab.runs.archive import SUFFIX
from genlab.ui.loading import vocabulary_of
from genlab.ui.widgets.downloads import as_zip, download, file_name
from genlab.ui.widgets.request_inputs import RequestInputs
from genlab.ui.widgets.sampling_inputs import saved_prompt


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
        book = saved.run.info().source.name
        st.caption("Or repeat the run, step by step, with your own options:")
        contents = partial(notebook, saved.run, f"{file_name(book)}.txt")
        download("Save a notebook", saved.name, ".ipynb", contents)
        if saved.run.has_text():
            download("Save the text that it needs", book, ".txt", saved.run.text)
