"""Step 7: a real training step on the sentence, taken by a copy of the model."""

import copy
from dataclasses import dataclass

import numpy as np
import streamlit as st

from genlab.hosting.choices import Choice
from genlab.model.gpt import GPT
from genlab.model.trace import trace
from genlab.novel.walkthrough import target_probabilities
from genlab.training.gradient_descent import descend
from genlab.ui.binding import select
from genlab.ui.inside.loss import NO_TARGET
from genlab.ui.inside.pictures import bars_by_target
from genlab.ui.inside.sentence import Sentence
from genlab.wording import count

RATE = Choice("inside.learning_rate", float, 0.1)
RATES = {0.01: "0.01", 0.03: "0.03", 0.1: "0.1", 0.3: "0.3", 3.0: "3 (too high)"}


@dataclass(kw_only=True)
class Learner:
    """A throwaway copy of the model. It lives in one browser tab, for one sentence."""

    made_for: object
    network: GPT
    steps: int = 0


def show(sentence: Sentence) -> None:
    st.markdown(
        "The *gradient* says how each weight bears on the loss, and a training step moves every "
        "weight a little the other way. Take a step on a copy of the model, and the true next "
        "tokens grow likelier; the saved model does not change."
    )
    if len(sentence.ids) < 2:
        st.info(NO_TARGET)
        return
    left, right = st.columns([4, 1])
    with right:
        learner = _learner_after_presses(sentence)
    series = {"The saved model": target_probabilities(sentence.trace.logits, sentence.ids)}
    if learner:
        logits = trace(learner.network, sentence.ids).logits
        name = f"The copy, after {count(learner.steps, 'step')}"
        series[name] = target_probabilities(logits, sentence.ids)
    losses = [f"{-np.log(each + 1e-30).mean():.2f}" for each in series.values()]
    right.metric("Mean loss", " → ".join(losses))
    with left:
        bars_by_target(sentence, series, "Probability of the true next token", ".0%")


def _learner_after_presses(sentence: Sentence) -> Learner | None:
    step = st.button("Take a step", type="primary", width="stretch")
    again = st.button("Start again", width="stretch")
    rate = select("Learning rate", RATE, RATES)
    made_for = sentence.weights, sentence.ids
    learner = st.session_state.get("learner")
    if again or not learner or learner.made_for != made_for:
        learner = None
    if step:
        network = sentence.writer.network
        learner = learner or Learner(made_for=made_for, network=copy.deepcopy(network))
        descend(learner.network, sentence.ids, rate)
        learner.steps += 1
    st.session_state.learner = learner
    return learner
