"""A book as the trainer's dataset."""

import math

import numpy as np

from genlab.model.gpt import GPT
from genlab.novel.writer import Writer, read_vocabulary
from genlab.runs.records import Record
from genlab.scoring.bits_per_char import bits_per_char
from genlab.scoring.perplexity import OnProgress
from genlab.training.config import TrainConfig
from genlab.training.dataset import Scores, TokenStream
from genlab.vocab import SplitText, Vocabulary, split_text
from genlab.vocab.scripts import BREAK

VARIETY_WORDS = 300


class BookDataset(TokenStream):
    def __init__(self, book: SplitText, vocabulary: Vocabulary, config: TrainConfig) -> None:
        self.book, self.vocabulary = book, vocabulary
        ids, cut = vocabulary.encode_book(book)
        if vocabulary.unk is not None:  # an entry that training never shows is unknown all the same
            is_trained = np.bincount(ids[:cut], minlength=len(vocabulary)) > 0
            ids[~is_trained[ids]] = vocabulary.unk
        super().__init__(ids, cut, config, vocabulary.unk)

    def training_ids(self, rng: np.random.Generator) -> np.ndarray:
        """A list's items come in a new order each epoch, so no order can be memorised."""
        ids = super().training_ids(rng)
        if not self.vocabulary.options.is_list:
            return ids
        items = np.split(ids, np.flatnonzero(ids == self.vocabulary.index(BREAK)) + 1)
        return np.concatenate([items[i] for i in rng.permutation(len(items))])

    def score(self, model: GPT, on_progress: OnProgress | None = None) -> Scores:
        scores = super().score(model, on_progress)
        scores |= bits_per_char(self.book, self.vocabulary, scores["perplexity"])
        return scores | {"variety": self.variety(model)}

    def sample(self, model: GPT) -> str:
        tokens = 120 if self.vocabulary.options.kind == "char" else 40
        return Writer(model, self.vocabulary).generate(tokens=tokens, seed=0).text

    def variety(self, model: GPT) -> float:
        """The fraction of distinct words in a sample of fixed length, drawn at temperature 1."""
        tokens_per_word = len(self.ids) / len(self.book)
        tokens = min(math.ceil(1.2 * tokens_per_word * VARIETY_WORDS), 3_000)
        writer = Writer(model, self.vocabulary)
        ids = writer.generate(tokens=tokens, temperature=1, seed=0, allow_unk=True).ids
        words = self.vocabulary.words(ids)[:VARIETY_WORDS]
        return len(set(words)) / len(words)


def make_dataset(record: Record) -> BookDataset:
    assert record.text is not None
    vocabulary = read_vocabulary(record.vocabulary, record.info)
    book = split_text(record.text, vocabulary.options, record.info.source.starts)
    return BookDataset(book, vocabulary, record.info.config)
