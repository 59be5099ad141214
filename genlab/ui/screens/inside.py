"""One sentence on its way through the model."""

from collections.abc import Callable
from typing import NamedTuple

import streamlit as st

from genlab.hosting.choices import Choice
from genlab.model.parts import Role, parts
from genlab.ui.binding import bind_value, change, saved
from genlab.ui.inside import attention, embeddings, examples, layers, learning, loss, output
from genlab.ui.inside.pictures import show_template
from genlab.ui.inside.sentence import Sentence, ask_for_sentence
from genlab.ui.widgets.messages import heading, reporting
from genlab.ui.widgets.model_picker import select_model, show_model_notes


class InsideStep(NamedTuple):
    show: Callable[[Sentence], None]
    roles: tuple[Role, ...] = ()  # the parts of the diagram that it is about


STEPS = {
    "1 Examples": InsideStep(examples.show),
    "2 Embeddings": InsideStep(embeddings.show, ("embeddings",)),
    "3 Attention": InsideStep(attention.show, ("attention",)),
    "4 Layers": InsideStep(layers.show, ("attention", "feed-forward")),
    "5 Output": InsideStep(output.show, ("output",)),
    "6 Loss": InsideStep(loss.show),
    "7 Learning": InsideStep(learning.show, ("embeddings", "attention", "feed-forward", "output")),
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
    network = sentence.writer.network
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
    chosen = select_model("novel", width=430, label_visibility="collapsed")
if chosen:
    sentence = ask_for_sentence(chosen)
    step = choose_step()
    with st.container(), reporting():
        step.show(sentence)
    show_diagram(sentence, step)
    show_model_notes(chosen)
