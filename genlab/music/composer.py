"""The music model: planning its run, its dataset, and composing with it."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import msgspec
import numpy as np

from genlab.common.arguments import checked
from genlab.common.errors import GenlabError
from genlab.model.generation import sample
from genlab.model.gpt import GPT
from genlab.model.sampling import Sampling
from genlab.music.events import EVENTS, START
from genlab.music.midi import Piece, write_midi
from genlab.runs.run import VOCABULARY, Record, naming_faults_in
from genlab.runs.schema import Progress, RunInfo, Source, digest
from genlab.runs.weights import TrainedModel
from genlab.scoring.scores import OnProgress
from genlab.training.config import Budget, TrainOptions
from genlab.training.data import Scores
from genlab.training.plan import check_context, plan_training
from genlab.training.stream import TokenStream
from genlab.vocab.vocabulary import check_indexes

ENTRIES = [*EVENTS, "<START>"]  # the model's entries; START stands between pieces
OPENING_EVENTS = 100  # how much of a MIDI file makes a prompt

CONTEXT = 128


@dataclass(frozen=True)
class Composition:
    prompt_ids: list[int]
    ids: list[int]  # the predicted ones
    events: list[str]

    def to_midi(self) -> bytes:
        """The prompt and what follows it, as the contents of a .mid file."""
        return write_midi(self.prompt_ids + self.ids)


class Composer(TrainedModel):
    @checked
    def generate(
        self,
        prompt_ids: Iterable[int] = (),
        tokens: int = 600,
        *,
        temperature: float = 0.9,
        seed: int | None = None,
    ) -> Composition:
        """Continue the events in `prompt_ids`, or begin a piece."""
        prompt = check_indexes(prompt_ids, len(EVENTS))
        sampling = Sampling(temperature=temperature, seed=seed, banned=(START,))
        ids = [token.id for _, token in sample(self.network, [START, *prompt], tokens, [sampling])]
        return Composition(prompt, ids, [EVENTS[index] for index in ids])


def open_composer(network: GPT, record: Record) -> Composer:
    with naming_faults_in(VOCABULARY):
        entries = json.loads(record.vocabulary)["entries"]
        if entries != ENTRIES or network.config.vocab_size != len(ENTRIES):
            raise ValueError("these are not the note events")
    return Composer(network, record)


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


def pieces_as_text(pieces: Sequence[Piece]) -> str:
    """What a run keeps: a line of indexes for each distinct piece, in a fixed shuffled order."""
    lines = {" ".join(map(str, piece.ids)) for piece in pieces}
    return "\n".join(sorted(lines, key=lambda line: hashlib.sha256(line.encode()).digest()))


def plan_run(name: str, pieces: Sequence[Piece], options: TrainOptions, budget: Budget) -> Record:
    text = pieces_as_text(pieces)
    _, tokens = as_stream(text)
    config = plan_training(options, budget, tokens, vocab_size=len(ENTRIES), context=CONTEXT)
    check_context(config, tokens)
    source = Source(name=name, sha256=digest(text.encode()))
    return Record(
        info=RunInfo(kind="music", name=name, source=source, config=config),
        text=text,
        vocabulary=msgspec.json.encode({"entries": ENTRIES}),
        progress=Progress(budget=budget),
    )
