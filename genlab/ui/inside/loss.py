"""Step 6: the loss of each prediction, their mean, and perplexity."""

import numpy as np
import streamlit as st

from genlab.novel.walkthrough import target_probabilities
from genlab.ui.inside.pictures import bars_by_target
from genlab.ui.inside.sentence import Sentence

NO_TARGET = "One token has no next token to predict. Type a longer sentence."


def show(sentence: Sentence) -> None:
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
    left, right = st.columns([4, 1])
    with left:
        bars_by_target(sentence, {"Loss": losses}, "Loss", ".2f")
    with right:
        st.metric("Mean loss", f"{losses.mean():.2f}")
        st.metric("Perplexity", f"{np.exp(losses.mean()):,.1f}")
        if position == len(losses):
            st.markdown(f"Nothing follows {sentence.quoted(position)}, so it has no loss.")
        else:
            st.markdown(
                f"After {sentence.quoted(position)} it gave {sentence.quoted(position + 1)} a "
                f"probability of {probabilities[position]:.3g}, and minus the log of that is "
                f"{losses[position]:.2f}."
            )
