"""A trained music model: note events go in, and note events come out."""

from collections.abc import Iterable
from dataclasses import dataclass

from genlab.model.gpt import GPT
from genlab.model.sampling import Sampling, sample
from genlab.music.events import EVENTS, START
from genlab.music.midi import write_midi
from genlab.runs.run import VOCABULARY, Run
from genlab.runs.weights import load_weights, read_vocabulary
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


class Composer:
    def __init__(self, gpt: GPT) -> None:
        self.network = gpt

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


def open_composer(run: Run) -> Composer:
    saved, size = read_vocabulary(run), run.info().config.model.vocab_size
    with run.reading(VOCABULARY):
        if saved["entries"] != ENTRIES or size != len(ENTRIES):
            raise ValueError("these are not the note events")
    return Composer(load_weights(run))
