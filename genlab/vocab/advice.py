"""Sentences for someone whose options do not suit their text."""

import numpy as np

from genlab.vocab.splitting import SplitText
from genlab.vocab.vocabulary import Vocabulary
from genlab.wording import percent

MOST_UNKNOWN = 0.2  # of the held-out tokens


def size_notice(vocabulary: Vocabulary) -> str | None:
    """For someone who asked for more entries than the text can fill."""
    asked = vocabulary.options.size
    if asked is None or asked <= len(vocabulary):
        return None
    return f"The text fills only {len(vocabulary):,} of the {asked:,} entries asked for."


def words_notice(book: SplitText) -> str | None:
    """For a text in which so many words are new that even the largest vocabulary loses them."""
    held_out = book.stream[book.cut :]
    if not book.cut or not len(held_out):
        return None
    is_trained = np.bincount(book.stream[: book.cut], minlength=len(book.words)) > 0
    unknown = 1 - is_trained[held_out].mean()
    if unknown <= MOST_UNKNOWN:
        return None
    return (
        f"Words suit this text badly: even with no word cut, {unknown:.0%} of its held-out tokens "
        "are UNK, and a model of words cannot write a new word."
    )


def repeats_notice(book: SplitText) -> str | None:
    """A sentence for a text whose training part repeats its held-out part."""
    if book.repeats != "left out":
        return None
    left_out = int(book.is_repeat.sum())
    return (
        f"Training leaves out {left_out:,} tokens ({percent(left_out / book.cut)} of its part), "
        "because the same passages stand in the held-out part."
    )
