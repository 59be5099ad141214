"""A trained music model: note events go in, and note events come out."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

from genlab.arguments import checked
from genlab.model.gpt import GPT
from genlab.model.sampling import Sampling, sample
from genlab.music.events import EVENTS, START
from genlab.music.midi import write_midi
from genlab.runs.records import Record
from genlab.runs.run import VOCABULARY, reading
from genlab.runs.trained import TrainedModel
from genlab.vocab.vocabulary import check_indexes

ENTRIES = [*EVENTS, "<START>"]  # the model's: the events, and one extra that parts the pieces
OPENING_EVENTS = 100  # how much of a MIDI file makes a prompt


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
        ids = [step.id for step in sample(self.network, [START, *prompt], tokens, sampling)]
        return Composition(prompt, ids, [EVENTS[index] for index in ids])


def open_composer(network: GPT, record: Record) -> Composer:
    with reading(VOCABULARY):
        entries = json.loads(record.vocabulary)["entries"]
        if entries != ENTRIES or network.config.vocab_size != len(ENTRIES):
            raise ValueError("these are not the note events")
    return Composer(network, record)
