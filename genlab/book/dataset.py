"""A book as the trainer's dataset."""

import math
from dataclasses import replace

import numpy as np

from genlab.book.head_start import has_earlier_base, lexicon_of, open_start, start_of
from genlab.book.options import split_once
from genlab.book.plan import first_share
from genlab.model.generation import sample
from genlab.model.gpt import GPT
from genlab.model.sampling import Sampling
from genlab.runs.run import Record
from genlab.runs.schema import BASE, RunInfo
from genlab.scoring.bits import bits_per_char
from genlab.scoring.scores import OnProgress
from genlab.training.data import Scores
from genlab.training.device import on_cpu
from genlab.training.stream import TokenStream
from genlab.training.transfer import transfer
from genlab.vocab import SplitText, Vocabulary
from genlab.vocab.scripts import BREAK
from genlab.writing.options import StyleName
from genlab.writing.steering import opening
from genlab.writing.writer import Writer, read_vocabulary

VARIETY_SAMPLES, VARIETY_WORDS = 10, 30  # the words are in each sample


class BookDataset(TokenStream):
    def __init__(self, book: SplitText, vocabulary: Vocabulary, info: RunInfo) -> None:
        if info.repeats == "left out":
            book = book.for_training()
        book = first_share(book, info.config.share)
        self.book, self.vocabulary, self.info = book, vocabulary, info
        ids, cut = vocabulary.encode_book(book)
        if vocabulary.unk is not None:  # an entry that training never shows is unknown all the same
            is_trained = np.bincount(ids[:cut], minlength=len(vocabulary)) > 0
            ids[~is_trained[ids]] = vocabulary.unk
        super().__init__(ids, cut, info.config, vocabulary.unk)

    def first_model(self) -> GPT:
        start = start_of(self.info)
        if not start:
            return super().first_model()
        ours = lexicon_of(self.vocabulary, self.counts)
        return transfer(start.network(), start.lexicon, ours, self.config)

    def training_ids(self, rng: np.random.Generator) -> np.ndarray:
        """The training part. A list's items are shuffled each epoch, so no order is memorised."""
        ids = super().training_ids(rng)
        if not self.vocabulary.options.is_list:
            return ids
        items = np.split(ids, np.flatnonzero(ids == self.vocabulary.index(BREAK)) + 1)
        return np.concatenate([items[i] for i in rng.permutation(len(items))])

    def score(self, model: GPT, on_progress: OnProgress | None = None) -> Scores:
        scores = super().score(model, on_progress)
        return scores | bits_per_char(self.book, self.vocabulary, scores["perplexity"])

    def further_scores(self, model: GPT) -> Scores:
        return super().further_scores(model) | {"variety": self.variety(on_cpu(model))}

    def sample(self, model: GPT) -> str:
        """A short text for the chart. Only a head start is asked to end on a whole sentence.

        A sweep's samples may have UNKs, and so get no style: its penalty would favour UNK.
        """
        tokens = 120 if self.vocabulary.options.kind == "char" else 40
        in_sweep = bool(self.info.sweep)
        style: StyleName | None = "natural" if self.info.head_start and not in_sweep else None
        writer = Writer(model, self.vocabulary)
        written = writer.generate(self.info.prompt, tokens, seed=0, style=style, allow_unk=in_sweep)
        return written.full_text

    def variety(self, model: GPT) -> float:
        """The share of distinct words in a few short samples, drawn together at temperature 1."""
        tokens_per_word = len(self.ids) / len(self.book)
        # In subwords or characters, a sample's words may take more tokens than the book's do.
        margin = 1 if self.vocabulary.options.kind == "word" else 1.2
        tokens = min(math.ceil(margin * tokens_per_word * VARIETY_WORDS), 300)
        samplings = [Sampling(temperature=1, seed=seed) for seed in range(VARIETY_SAMPLES)]
        texts: list[list[int]] = [[] for _ in samplings]
        for number, token in sample(model, opening(self.vocabulary), tokens, samplings):
            texts[number].append(token.id)
        words = [word for ids in texts for word in self.vocabulary.words(ids)[:VARIETY_WORDS]]
        return len(set(words)) / len(words)


def make_dataset(record: Record) -> BookDataset:
    """The run's dataset.

    If the run has no weights yet and was planned on an earlier base, this points `record` at
    today's, so that a waiting job outlasts an upgrade.
    """
    assert record.text is not None
    vocabulary = read_vocabulary(record.vocabulary, record.info)
    book = split_once(record.text, vocabulary.options.splitting, record.info.source.starts)
    if not record.checkpoint and has_earlier_base(record.info):
        training = book.for_training()
        head_start = open_start(BASE, training).head_start(training, vocabulary)
        record.info = replace(record.info, head_start=head_start)
    return BookDataset(book, vocabulary, record.info)
