"""Inside, steps 4 to 7: the guess after each layer, the draw, the loss, and a step of learning."""

import copy
from dataclasses import dataclass

import numpy as np
import streamlit as st
import torch

from genlab.common.wording import count, escape_markdown
from genlab.model.gpt import GPT
from genlab.model.sampling import Sampling, chances, draw, softmax
from genlab.model.trace import logit_lens, target_probabilities, trace
from genlab.training.descent import descend
from genlab.training.loss import full_loss
from genlab.ui.components import charts
from genlab.ui.components.sampling import another_seed_button, seed_choice
from genlab.ui.components.tokens import entries_of
from genlab.ui.controls import bind, saved, select
from genlab.ui.screens.inside_sentence import Sentence, bars_by_target, show_table, show_template
from genlab.workspace.settings import Choice

GUESSES = 6

TEMPERATURE = Choice("inside.temperature", float, 1.0)
TOP_K = Choice("inside.top_k", int, 5)
TOP_P = Choice("inside.top_p", float, 1.0)
ROWS, PLOTTED = 6, 1_500

NO_TARGET = "One token has no next token to predict. Type a longer sentence."

RATE = Choice("inside.learning_rate", float, 0.1)
RATES = {0.01: "0.01", 0.03: "0.03", 0.1: "0.1", 0.3: "0.3", 3.0: "3 (too high)"}


def show_layers(sentence: Sentence) -> None:
    network, position = sentence.network, sentence.position
    st.markdown(
        "Each layer adds to a token's numbers, first by attention and then by a small "
        "feed-forward network. Handing them to the output layer early shows the guess at what "
        f"follows {sentence.quoted(position)} taking shape."
    )
    logits = list(logit_lens(network, sentence.trace, position))
    stages = ["No layer", *(f"After layer {number}" for number in range(1, len(logits)))]
    if network.pointer is not None:
        logits.append(sentence.trace.logits[position])
        stages.append("With the pointer")
    following = sentence.ids[position + 1 :][:1]
    guesses = {}
    for stage, probabilities in zip(stages, softmax(np.stack(logits)), strict=True):
        ids = [*np.argsort(-probabilities)[:GUESSES].tolist(), *following]
        tokens = entries_of(sentence.writer.vocabulary, ids)
        guesses[stage] = zip(ids, tokens, probabilities[ids], strict=True)
    show_template("guesses.html", stages=guesses, following=following)
    if following:
        st.caption(
            f"Orange marks the token that really follows, {sentence.quoted(position + 1)}. The "
            "last row gives its probability, however low it ranks."
        )


def show_output(sentence: Sentence) -> None:
    vocabulary, position = sentence.writer.vocabulary, sentence.position
    st.markdown(
        f"After {sentence.quoted(position)}, the output layer gives each of the "
        f"{len(vocabulary):,} entries a score, its *logit*. Divided by the temperature, the logits "
        "go through the *softmax*, which makes probabilities, and one of the likeliest is drawn."
    )
    with st.container(horizontal=True, gap="medium", vertical_alignment="center"):
        sampling = Sampling(
            temperature=st.slider("Temperature", 0.1, 2.0, step=0.1, **bind(TEMPERATURE)),
            top_k=st.slider("Top-k (0 keeps all)", 0, 50, **bind(TOP_K)),
            top_p=st.slider("Top-p", 0.05, 1.0, step=0.05, **bind(TOP_P)),
            seed=saved(seed_choice("inside")),
        )
        another_seed_button("inside", "Draw again")
    in_draw = chances(sentence.trace.logits[position], sampling)
    drawn = draw(in_draw, np.random.default_rng(sampling.seed).random())
    text = vocabulary.decode([*sentence.ids[: position + 1], drawn])
    [entry] = entries_of(vocabulary, [drawn])
    st.markdown(
        f"It drew index **{drawn}**, which is the entry **“{escape_markdown(entry)}”**. "
        f"The text is now: {escape_markdown(text)}"
    )
    left, right = st.columns([1, 3])
    with left:
        _all_logits(sentence.trace.output_logits[position])
    with right:
        _table(sentence, sampling.temperature, in_draw, drawn)
    if sentence.network.pointer is not None:
        st.caption(
            f"The pointer moves {sentence.trace.copying[position].sum():.1%} of the probability to "
            "tokens that the sentence has already used. The logits after it are the logs of the "
            "result."
        )


def _all_logits(logits: np.ndarray) -> None:
    """A large vocabulary is drawn in groups of neighbouring indexes, by the highest of each."""
    groups = np.array_split(np.arange(len(logits)), min(len(logits), PLOTTED))
    ids = [group[logits[group].argmax()] for group in groups]
    spec = {
        "mark": {"type": "circle", "size": 14, "color": charts.TEAL, "tooltip": True},
        "encoding": {
            "x": charts.number("index", "Index", form="~s", nice=False),
            "y": charts.number("logit", "Logit", zero=False),
        },
    }
    rows = {"index": ids, "logit": logits[ids].astype(float).round(2)}
    charts.show(rows, spec, "The logit of every entry", 250)


def _table(sentence: Sentence, temperature: float, in_draw: np.ndarray, drawn: int) -> None:
    traced, position = sentence.trace, sentence.position
    logits = traced.logits[position]
    ids = list(dict.fromkeys([*np.argsort(-logits)[:ROWS].tolist(), drawn]))
    columns = {"Logit": (traced.output_logits[position], "{:.2f}")}
    if sentence.network.pointer is not None:
        copied = np.bincount(sentence.ids, traced.copying[position], minlength=len(logits))
        columns |= {"Pointer's share": (copied, "{:.1%}"), "Logit after it": (logits, "{:.2f}")}
    columns["÷ temperature"] = logits / temperature, "{:.2f}"
    columns["Softmax"] = softmax(logits / temperature), "{:.1%}"
    columns["Top-k, top-p"] = in_draw, "{:.1%}"
    show_table(
        {"Index": ids, "Entry": entries_of(sentence.writer.vocabulary, ids)},
        {title: (numbers[ids], form) for title, (numbers, form) in columns.items()},
        ids.index(drawn),
        "The likeliest entries, from logit to chance",
    )


def show_loss(sentence: Sentence) -> None:
    st.markdown(
        "A prediction's *loss* is minus the natural log of the probability that it gave the true "
        "next token: 0 if it was certain of it, and more the less it expected it. Training lowers "
        "the mean loss, and e to the power of that mean is the *perplexity*."
    )
    if len(sentence.ids) < 2:
        st.info(NO_TARGET)
        return
    probabilities = target_probabilities(sentence.trace.logits, sentence.ids)
    losses, position = -np.log(probabilities), sentence.position
    with torch.inference_mode():
        text = torch.tensor([sentence.ids])
        mean = full_loss(sentence.network, inputs=text[:, :-1], targets=text[:, 1:])
    left, right = st.columns([4, 1])
    with left:
        bars_by_target(sentence, {"Loss": losses}, "Loss", ".2f")
    with right:
        st.metric("Mean loss", f"{mean:.2f}")
        st.metric("Perplexity", f"{mean.exp():,.1f}")
        if position == len(losses):
            st.markdown(f"Nothing follows {sentence.quoted(position)}, so it has no loss.")
        else:
            st.markdown(
                f"After {sentence.quoted(position)} it gave {sentence.quoted(position + 1)} a "
                f"probability of {probabilities[position]:.3g}, and minus the log of that is "
                f"{losses[position]:.2f}."
            )


@dataclass(kw_only=True)
class Learner:
    """A throwaway copy of the model. It lives in one browser tab, for one sentence."""

    made_for: object
    network: GPT
    steps: int = 0


def show_learning(sentence: Sentence) -> None:
    st.markdown(
        "The *gradient* says how the loss changes with each weight. A training step moves "
        "each weight a little, to lower the loss. Take a step on a copy of the model, and the true "
        "next tokens grow likelier; the saved model does not change."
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
        network = sentence.network
        learner = learner or Learner(made_for=made_for, network=copy.deepcopy(network))
        descend(learner.network, sentence.ids, rate)
        learner.steps += 1
    st.session_state.learner = learner
    return learner
