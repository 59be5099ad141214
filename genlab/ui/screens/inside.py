"""One sentence on its way through the model."""

from collections.abc import Callable
from typing import NamedTuple, get_args

import streamlit as st

from genlab.model.trace import Role, parts
from genlab.ui.components.code import offer_tiny_gpt
from genlab.ui.components.models import select_model, show_model_notes
from genlab.ui.controls import bind_value, change, heading, reporting, saved
from genlab.ui.screens import inside_code as code
from genlab.ui.screens.inside_attention import show_attention
from genlab.ui.screens.inside_input import show_embeddings, show_examples
from genlab.ui.screens.inside_output import show_layers, show_learning, show_loss, show_output
from genlab.ui.screens.inside_sentence import Sentence, ask_for_sentence, show_template
from genlab.workspace.settings import Choice


class InsideStep(NamedTuple):
    show: Callable[[Sentence], None]
    show_code: Callable[[Sentence], None]
    roles: tuple[Role, ...] = ()  # the parts of the diagram that it is about


STEPS = {
    "1 Examples": InsideStep(show_examples, code.examples),
    "2 Embeddings": InsideStep(show_embeddings, code.embedding, ("embeddings",)),
    "3 Attention": InsideStep(show_attention, code.attention, ("attention",)),
    "4 Layers": InsideStep(show_layers, code.feed_forward, ("attention", "feed-forward")),
    "5 Output": InsideStep(show_output, code.output_and_draw, ("output",)),
    "6 Loss": InsideStep(show_loss, code.loss),
    "7 Learning": InsideStep(show_learning, code.training_step, get_args(Role)),
}
STEP = Choice("inside.step", str, "1 Examples")


def choose_step() -> InsideStep:
    name = saved(STEP) if saved(STEP) in STEPS else STEP.default
    st.segmented_control(
        "Step",
        list(STEPS),
        required=True,
        label_visibility="collapsed",
        width="stretch",
        **bind_value(STEP.name, name, lambda new: change(STEP, new)),
    )
    return STEPS[name]


def show_diagram(sentence: Sentence, step: InsideStep) -> None:
    network = sentence.network
    st.subheader(f"The whole model: {network.config.parameters:,} parameters", anchor=False)
    show_template(
        "diagram.html",
        parts=parts(network),
        config=network.config,
        tokens=len(sentence.ids),
        roles=step.roles,
    )
    st.caption(
        "Each box gives the shapes of its main weights, and all its parameters. Each arrow gives "
        "the shape of what your sentence has become. An orange border marks this step's parts."
    )


with heading("Inside", "Follow one sentence from indexes to the next word."):
    chosen = select_model("novel", label_visibility="collapsed")
if chosen:
    sentence = ask_for_sentence(chosen)
    step = choose_step()
    with st.container(), reporting():
        step.show(sentence)
    show_diagram(sentence, step)
    step.show_code(sentence)
    st.subheader("The whole idea in one file", anchor=False)
    offer_tiny_gpt(chosen)
    show_model_notes(chosen)
