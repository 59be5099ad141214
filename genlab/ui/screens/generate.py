"""Prompt -> tokens -> indexes, and predicted indexes -> tokens -> text."""

import streamlit as st

from genlab import limits
from genlab.model.sampling import Sampling
from genlab.novel.writer import banned
from genlab.runs.run import WEIGHTS, Run
from genlab.ui import navigation
from genlab.ui.loading import model_of, stamp
from genlab.ui.widgets.insights import find_copies, show_copies, show_embeddings
from genlab.ui.widgets.messages import heading
from genlab.ui.widgets.runs import ask_for_text, choose_model
from genlab.ui.widgets.sampling import (
    KEPT,
    another_seed_button,
    prompt_input,
    seed_input,
    temperature_input,
)
from genlab.ui.widgets.writing import Writing, show_writing, write_on
from genlab.vocab import Vocabulary


def sampling_inputs(vocabulary: Vocabulary) -> tuple[int, Sampling]:
    with st.container(horizontal=True, gap="medium"):
        length = st.number_input(
            "Length in tokens", 1, limits.OUTPUT_TOKENS, 100, 50, key="length", width=150, **KEPT
        )
        temperature = temperature_input("generate", Sampling.temperature)
        meaning = "Draw only from this many of the likeliest entries. 0 is no limit."
        top_k = st.number_input("Top-k", 0, step=5, key="top_k", help=meaning, width=130, **KEPT)
        meaning = "Draw only from the likeliest entries whose chances add up to this."
        top_p = st.slider("Top-p", 0.05, 1.0, 1.0, 0.05, key="top_p", help=meaning, **KEPT)
        seed = seed_input("generate")
    allow_unk = st.session_state.get("allow_unk", False)
    return length, Sampling(
        temperature=temperature,
        top_k=top_k,
        top_p=top_p,
        seed=seed,
        banned=banned(vocabulary, allow_unk),
    )


def generate(run: Run, prompt: str) -> None:
    writer = model_of(run)
    vocabulary = writer.vocabulary
    length, sampling = sampling_inputs(vocabulary)
    with st.container(horizontal=True, vertical_alignment="center"):
        again = st.button("Generate", type="primary")
        another_seed_button("generate")
        step = st.button("One more token", icon=":material/step:")
        clear = st.button("Clear", help="Go back to the prompt, to step from there.")
        st.toggle("Allow UNK", key="allow_unk", **KEPT)
        shade = st.toggle("Shade by surprise", key="shade", **KEPT)

    made_from = stamp(run.folder / WEIGHTS), prompt, length, sampling
    writing = st.session_state.get("writing")
    if again or clear or not writing or writing.made_from != made_from:
        ids, owed = vocabulary.encode(prompt), 0 if clear else length
        writing = st.session_state.writing = Writing(made_from, prompt, ids, sampling, owed=owed)
    if step and len(writing.written) + writing.owed < limits.OUTPUT_TOKENS:
        writing.picked = len(writing.ids) + writing.owed
        writing.owed += 1
    with st.container():  # always there, so that the token view below keeps its place and focus
        write_on(writing, writer)

    start = len(writing.prompt_ids)
    copies = find_copies(run, vocabulary, writing.ids, start) if run.has_text() else None
    show_writing(writing, writer, copies.positions if copies else [], shade)
    st.caption(
        "Point at a token to find it in the text. Click one, or use Tab, the arrow keys and Enter, "
        "to see what else the model could have written."
        + " The darker the orange, the less the model expected the token."
        * shade
    )
    titles = ["Is it just copying?", "What it learned"]
    copying, learned = st.tabs(titles, key="generate_tab", on_change="rerun")
    with copying:
        if copies:
            show_copies(copies)
        else:
            ask_for_text(run, "to check for copying")
    if learned.open:
        with learned:
            show_embeddings(run)


heading(
    "Generate",
    "Your prompt becomes indexes. The model predicts one index after another, and the vocabulary "
    "turns them back into text.",
)
left, right = st.columns([2, 3])
with left:
    run = choose_model("novel")
if run:
    with right:
        prompt = prompt_input("generate")
    generate(run, prompt)
    navigation.link("compare", "Next: compare vocabulary sizes")
