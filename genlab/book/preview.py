"""A preview: a model for a book's vocabulary of any size, made at once and with no training.

A model that is trained already hands its rows to the vocabulary's entries, as in a head start.
That model is the base, or one that the person trained on this book.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from genlab.book.head_start import Start, counts_as_shown, lexicon_of
from genlab.model.generation import lay_out_for_generation
from genlab.model.sampling import Rule
from genlab.training.config import TrainConfig
from genlab.training.transfer import transfer
from genlab.vocab import UNK, SplitText, Vocabulary
from genlab.vocab.scripts import BREAK, is_mark
from genlab.writing.steering import Steering, opening
from genlab.writing.writer import Writer

PULL = 2.0  # added to UNK's logit for each UNK that a text lacks
MOST_PULL = 20.0
FEWEST_COVERED = 0.98  # of the running tokens that a vocabulary keeps
BEFORE_A_SENTENCE = {*".!?。！？।“«„「", BREAK}
OPENINGS = 4_000  # about so many sentences are looked at for the example prompts


class Preview(Writer):
    """A writer that makes up for what its model has not learned about the vocabulary."""

    def _lead_in(self, prompt_ids: Sequence[int]) -> list[int]:
        """A sentence's end comes before the prompt, or the model keeps repeating its first name."""
        return opening(self.vocabulary)

    def _rules(self, steering: Steering, ids: Sequence[int]) -> list[Rule]:
        """UNK grows likelier if the text has less than the book's share of it, and else rarer.

        A model from another vocabulary misjudges how common UNK is. And wherever UNK is the
        likeliest entry, a temperature below 1 favours it, until there is nothing else.
        """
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
        network, theirs = source.network(), source.lexicon
    elif source.vocabulary.entries == vocabulary.entries:
        return Preview(source.network, vocabulary)
    else:
        network = source.network
        theirs = lexicon_of(source.vocabulary, counts_as_shown(source.vocabulary))
    config = TrainConfig(model=replace(network.config, vocab_size=len(vocabulary)))
    model = transfer(network, theirs, lexicon_of(vocabulary, np.array(vocabulary.counts)), config)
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


def example_prompts(book: SplitText) -> list[str]:
    """Three of the commonest ways in which the book's sentences begin, first those with a name."""
    forms = [form.strip(" ") for form in book.forms]

    def tokens_that(test: Callable[[str], bool]) -> np.ndarray:
        return np.array([test(form) for form in forms], bool)[book.form_stream]

    is_word = ~tokens_that(is_mark)
    follows_title = np.roll(tokens_that(lambda form: form.istitle() and len(form) <= 3), 1)  # "Mr."
    is_ending = tokens_that(BEFORE_A_SENTENCE.__contains__) & ~follows_title
    starts = np.flatnonzero(is_ending[:-3] & is_word[1:-2] & is_word[2:-1] & is_word[3:]) + 1
    known = set(forms)
    named: Counter[str] = Counter()
    others: Counter[str] = Counter()
    for start in starts[:: 1 + len(starts) // OPENINGS]:
        first, second, third = book.written(start, start + 3)
        first = first.strip()
        if any(word.istitle() and word.strip().lower() in known for word in (second, third)):
            continue  # a heading, such as "Going Down Slowly"
        if second.istitle() and len(second.strip()) > 1:  # "Aunt Ruth said"
            named[first + second + third] += 1
        elif first.lower() not in known and len(first) > 1:  # "Ruth said"
            named[first + second] += 1
        else:
            others[first + second + third] += 1
    examples: list[str] = []
    for counted, wanted in ((named, 2), (others, 3)):
        for words, _ in counted.most_common():
            is_new = set(" ".join(examples).split()).isdisjoint(words.split())
            is_sentence = not words[0].islower() and not words.isupper()  # and not a heading
            if is_new and is_sentence and len(examples) < wanted:
                examples.append(words)
    return examples
