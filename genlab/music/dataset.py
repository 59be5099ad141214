"""Pieces of music as the trainer's dataset."""

import numpy as np

from genlab.errors import GenlabError
from genlab.model.gpt import GPT
from genlab.music.composer import Composer
from genlab.music.events import EVENTS, START
from genlab.runs.records import Record
from genlab.scoring.perplexity import OnProgress
from genlab.training.dataset import Scores, TokenStream


class MusicDataset(TokenStream):
    def score(self, model: GPT, on_progress: OnProgress | None = None) -> Scores:
        return super().score(model, on_progress) | {"vocab_size": len(EVENTS), "extra_entries": 1}

    def sample(self, model: GPT) -> str:
        return ", ".join(Composer(model).generate(tokens=20, seed=0).events)


def as_stream(text: str) -> tuple[np.ndarray, int]:
    """All the pieces, with START between them, and where the held-out tenth of them begins."""
    pieces = [np.array([*line.split(), START], np.int32) for line in text.split("\n")]
    if len(pieces) < 2:
        raise GenlabError(
            "Training needs at least two different pieces, to hold one out. Add more."
        )
    training = pieces[: len(pieces) * 9 // 10]
    return np.concatenate([[START], *pieces], dtype=np.int32), 1 + sum(map(len, training))


def make_dataset(record: Record) -> MusicDataset:
    assert record.text is not None
    ids, cut = as_stream(record.text)
    return MusicDataset(ids, cut, record.info.config)
