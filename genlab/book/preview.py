"""A preview: a model for a book's vocabulary of any size, made at once and with no training.

A model that is trained already hands its rows to the vocabulary's entries, as in a head start.
That model is the base, or one that the person trained on this book.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from genlab.book.head_start import Start, lexicon_of
from genlab.model.generation import lay_out_for_generation
from genlab.model.gpt import GPT
from genlab.model.sampling import Rule
from genlab.training.config import TrainConfig
from genlab.training.transfer import Lexicon, transfer
from genlab.vocab import UNK, Vocabulary
from genlab.writing.steering import Steering
from genlab.writing.writer import Writer

PULL = 2.0  # is added to UNK's logit for each UNK that a text lacks
MOST_PULL = 20.0
FEWEST_COVERED = 0.98  # of the running tokens that a vocabulary keeps


class Preview(Writer):
    """A writer whose texts have about as many UNKs as the book has with this vocabulary.

    A model that was trained with another vocabulary misjudges how common UNK is, and a temperature
    below 1 favours it wherever it is the likeliest entry. So each draw makes UNK likelier if the
    text so far has too few, and less likely if it has too many.
    """

    def _rules(self, steering: Steering, ids: Sequence[int]) -> list[Rule]:
        unk, written = self.vocabulary.unk, ids[len(steering.request.prompt_ids) :]
        if unk is None:
            return steering.rules(ids)
        share = unk_share(self.vocabulary)
        lacking = share * (len(written) + 1) - written.count(unk)
        factor = math.exp(np.clip(PULL * lacking, -MOST_PULL, MOST_PULL)) if share else 0.0
        return [*steering.rules(ids), Rule("UNK keeps to its share of the book", [unk], factor)]


def unk_share(vocabulary: Vocabulary) -> float:
    """The share of the book's tokens that this vocabulary turns to UNK."""
    unk, counts = vocabulary.unk, vocabulary.counts
    return 0.0 if unk is None else counts[unk] / max(sum(counts), 1)


def preview(vocabulary: Vocabulary, source: Start | Writer) -> Preview:
    """A writer for `vocabulary`, from a base or from a trained model that `covers` it."""
    if isinstance(source, Start):
        network, theirs = _network_of(source), source.lexicon
    elif source.vocabulary.entries == vocabulary.entries:
        return Preview(source.network, vocabulary)
    else:
        network, theirs = source.network, _lexicon(source.vocabulary)
    config = TrainConfig(model=replace(network.config, vocab_size=len(vocabulary)))
    model = transfer(network, theirs, _lexicon(vocabulary), config)
    model.blocks = network.blocks  # they are equal, so many previews can share one copy
    lay_out_for_generation(model)
    return Preview(model, vocabulary)


def covers(trained: Vocabulary, vocabulary: Vocabulary) -> bool:
    """Whether a model with the `trained` vocabulary has learned the entries of the other."""
    ours, theirs = vocabulary.options, trained.options
    if (ours.kind, ours.keep_lines) != (theirs.kind, theirs.keep_lines):
        return False
    if ours.kind == "subword":  # with other merges, the same word falls into other pieces
        return set(vocabulary.entries) == set(trained.entries)
    counts = dict(zip(vocabulary.entries, vocabulary.counts, strict=True)) | {UNK: 0}
    covered = sum(counts.get(entry, 0) for entry in trained.entries)
    return covered >= FEWEST_COVERED * sum(counts.values())


def _lexicon(vocabulary: Vocabulary) -> Lexicon:
    return lexicon_of(vocabulary, np.array(vocabulary.counts))


@lru_cache(maxsize=2)  # reading a base takes as long as making a preview from it
def _network_of(start: Start) -> GPT:
    return start.network()
