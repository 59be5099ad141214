"""A trained model with its vocabulary: text goes in, and text comes out."""

import json
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from genlab import limits
from genlab.arguments import checked
from genlab.errors import GenlabError
from genlab.model.gpt import GPT
from genlab.model.sampling import Sampling, Step, predict, sample, visible
from genlab.runs.records import Record, RunInfo
from genlab.runs.run import VOCABULARY, Run, reading
from genlab.runs.trained import TrainedModel
from genlab.vocab import Vocabulary, vocabulary_from_json
from genlab.vocab.vocabulary import check_indexes

# An empty prompt stands for the first of these that is known. After a bare full stop, a model may
# well begin by closing a quotation, so one that is closed already comes first.
SENTENCE_ENDS = ("\n", ".”", ".»", "。”", "。」", ".", "。", "।", "!")


@dataclass(frozen=True)
class Generation:
    prompt_ids: list[int]
    ids: list[int]  # the predicted ones
    tokens: list[str]
    text: str  # the predicted part
    full_text: str  # the prompt as the model saw it, then the predicted part
    tokens_per_second: float

    def __str__(self) -> str:
        return self.full_text


class Writer(TrainedModel):
    def __init__(self, network: GPT, vocabulary: Vocabulary, record: Record | None = None) -> None:
        super().__init__(network, record)
        self.vocabulary = vocabulary

    @checked
    def generate(
        self,
        prompt: str = "",
        tokens: int = 100,
        *,
        temperature: float = Sampling.temperature,
        top_k: int | None = None,
        top_p: float | None = None,
        seed: int | None = None,
        allow_unk: bool = False,
    ) -> Generation:
        """Continue `prompt`. The same seed gives the same text."""
        if len(prompt) > limits.PROMPT_CHARACTERS:
            raise GenlabError(f"The prompt is longer than {limits.PROMPT_CHARACTERS:,} characters.")
        sampling = Sampling(
            temperature=temperature,
            top_k=top_k or 0,
            top_p=1.0 if top_p is None else top_p,
            seed=seed,
            banned=banned(self.vocabulary, allow_unk),
        )
        prompt_ids, start = self.vocabulary.encode(prompt), time.perf_counter()
        ids = [step.id for step in steps(self, prompt_ids, tokens, sampling)]
        seconds = time.perf_counter() - start
        spans = self.vocabulary.render(prompt_ids + ids)
        return Generation(
            prompt_ids=prompt_ids,
            ids=ids,
            tokens=[self.vocabulary.entries[index] for index in ids],
            text="".join(spans[len(prompt_ids) :]).lstrip(" "),
            full_text="".join(spans),
            tokens_per_second=tokens / seconds,
        )

    def next_token_probabilities(self, ids: Iterable[int]) -> np.ndarray:
        """The model's own distribution after `ids`, before any sampling setting."""
        context = check_indexes(ids, len(self.vocabulary)) or opening(self.vocabulary)
        window = visible(context, self.network.config.context)
        probabilities = predict(self.network, window).astype(np.float64)
        return probabilities / probabilities.sum()


# What follows is for genlab's own use. Writer's methods are public, so they are kept few.


def open_writer(network: GPT, record: Record) -> Writer:
    return Writer(network, read_vocabulary(record.vocabulary, record.info), record)


def load_vocabulary(run: Run) -> Vocabulary:
    return read_vocabulary(run.vocabulary(), run.info())


def read_vocabulary(data: bytes, info: RunInfo) -> Vocabulary:
    with reading(VOCABULARY):
        vocabulary = vocabulary_from_json(json.loads(data))
    if len(vocabulary) != info.config.model.vocab_size:
        raise GenlabError("The run's weights do not match its vocabulary. Use a fresh copy of it.")
    return vocabulary


def steps(
    writer: Writer, ids: Sequence[int], tokens: int, sampling: Sampling, written: Sequence[int] = ()
) -> Iterator[Step]:
    """The tokens that follow the prompt `ids` and those already `written`, one at a time."""
    context = [*(ids or opening(writer.vocabulary)), *written]
    return sample(writer.network, context, tokens, sampling, skip=len(written))


def banned(vocabulary: Vocabulary, allow_unk: bool) -> tuple[int, ...]:
    return () if allow_unk or vocabulary.unk is None else (vocabulary.unk,)


def opening(vocabulary: Vocabulary) -> list[int]:
    """What the model is shown in place of an empty prompt, so that it begins a sentence."""
    for marks in SENTENCE_ENDS:
        tokens = [token for mark in marks for token in vocabulary.spell(mark)]
        ids = [vocabulary.token_to_index.get(token, -1) for token in tokens]
        if all(index >= 0 and vocabulary.counts[index] for index in ids):
            return ids
    return [0]
