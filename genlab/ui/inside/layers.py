"""Step 4: what the model would predict if it stopped after each layer."""

import numpy as np
import streamlit as st

from genlab.model.trace import logit_lens
from genlab.novel.walkthrough import softmax
from genlab.ui.inside.pictures import labelled
from genlab.ui.inside.sentence import Sentence
from genlab.ui.widgets import charts
from genlab.ui.widgets.token_view import entries_of

GUESSES = 6


def show(sentence: Sentence) -> None:
    network, position = sentence.writer.network, sentence.position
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
    ranks = [str(rank + 1) for rank in range(min(GUESSES, len(sentence.writer.vocabulary)))]
    ranks += ["What follows"] if following else []
    rows = []
    for stage, probabilities in enumerate(softmax(np.stack(logits))):
        likeliest = np.argsort(-probabilities)[:GUESSES].tolist()
        ids = [*likeliest, *following]
        tokens = entries_of(sentence.writer.vocabulary, ids)
        for rank, (index, token) in enumerate(zip(ids, tokens, strict=True)):
            chance = float(probabilities[index])
            cell = {"stage": stage, "rank": rank, "id": index, "chance": chance}
            rows.append(cell | {"text": f"{token} ({chance:.1%})"})

    is_true = {"test": f"indexof({following}, datum.id) >= 0", "value": charts.ORANGE}
    shades = {
        "opacity": charts.shading("chance"),
        "color": {"condition": is_true, "value": charts.TEAL},
    }
    text = {"type": "text", "fontSize": 15, "color": charts.ink()}
    spec = {
        "encoding": {
            "x": labelled("stage", stages, None, orient="top", labelAngle=0),
            "y": labelled("rank", ranks, None),
        },
        "layer": [
            {"mark": "rect", "encoding": shades},
            {"mark": text, "encoding": {"text": {"field": "text"}}},
        ],
    }
    charts.show(rows, spec, "The likeliest next tokens after each layer", 300)
    if following:
        st.caption(f"Orange marks the token that really follows, {sentence.quoted(position + 1)}.")
