"""A trained model with its vocabulary: text goes in, and text comes out."""

import json
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from genlab import limits
from genlab.arguments import checked
from genlab.errors import GenlabError
from genlab.model.gpt import GPT
from genlab.model.sampling import Sampling, Step, check_length, predict, sample, visible
from genlab.novel.items import Item, Words, item_places, known_items, new_share, read_item
from genlab.novel.prompting import banned, banned_first, lead_in, opening
from genlab.novel.stopping import Stopping
from genlab.runs.records import Record, RunInfo
from genlab.runs.run import VOCABULARY, Run, reading
from genlab.runs.trained import TrainedModel
from genlab.vocab import Vocabulary, split_text, vocabulary_from_json
from genlab.vocab.scripts import BREAK
from genlab.vocab.vocabulary import check_indexes


@dataclass(frozen=True)
class Generation:
    prompt_ids: list[int]
    ids: list[int]  # the predicted ones
    tokens: list[str]
    text: str  # the predicted part
    full_text: str  # the prompt as the model saw it, then the predicted part
    tokens_per_second: float
    samples: list["Generation"] | None = None  # if several were asked for; the above is the first
    # For a list's model:
    items: list[Item] | None = None
    new_share: float | None = None  # of the items
    new: bool | None = None  # whether a sample's one item is not in the list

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
        finish: bool = False,
        stop_at_marker: bool = False,
        samples: int | None = None,
    ) -> Generation:
        """Continue `prompt`. The same seed gives the same text.

        The keywords are the options of `genlab generate`. A list's model always writes whole items.
        """
        vocabulary = self.vocabulary
        if len(prompt) > limits.PROMPT_CHARACTERS:
            raise GenlabError(f"The prompt is longer than {limits.PROMPT_CHARACTERS:,} characters.")
        if stop_at_marker and not vocabulary.options.markers:
            raise GenlabError("This model's vocabulary has no marker to stop at.")
        sampling = Sampling(
            temperature=temperature,
            top_k=top_k or 0,
            top_p=1.0 if top_p is None else top_p,
            seed=seed,
            banned=banned(vocabulary, allow_unk),
            banned_first=banned_first(vocabulary, prompt),
        )
        finish = finish or vocabulary.options.is_list
        stopping = Stopping(tokens=tokens, finish=finish, at_marker=stop_at_marker)
        prompt_ids = vocabulary.encode(prompt)
        if samples is None:
            return self._write(prompt_ids, stopping, sampling)
        return self._write_samples(samples, prompt_ids, stopping, sampling)

    def next_token_probabilities(self, ids: Iterable[int]) -> np.ndarray:
        """The model's own distribution after `ids`, before any sampling setting."""
        context = check_indexes(ids, len(self.vocabulary)) or opening(self.vocabulary)
        window = visible(context, self.network.config.context)
        probabilities = predict(self.network, window).astype(np.float64)
        return probabilities / probabilities.sum()

    def _write(
        self, prompt_ids: list[int], stopping: Stopping, sampling: Sampling, one_item: bool = False
    ) -> Generation:
        vocabulary, start = self.vocabulary, time.perf_counter()
        ids = [step.id for step in steps(self, prompt_ids, stopping, sampling)]
        tokens_per_second = len(ids) / (time.perf_counter() - start)
        items = None
        if one_item:
            if vocabulary.entries[ids[-1]] == BREAK:
                ids.pop()
            items = [read_item(vocabulary, prompt_ids + ids, self._known_items)]
        elif vocabulary.options.is_list:
            items = self._items(prompt_ids, ids)
        spans = vocabulary.render(prompt_ids + ids)
        return Generation(
            prompt_ids=prompt_ids,
            ids=ids,
            tokens=[vocabulary.entries[index] for index in ids],
            text="".join(spans[len(prompt_ids) :]).lstrip(" "),
            full_text="".join(spans),
            tokens_per_second=tokens_per_second,
            items=items,
            new_share=new_share(items or []),
            new=items[0].new if items and one_item else None,
        )

    def _write_samples(
        self, number: int, prompt_ids: list[int], stopping: Stopping, sampling: Sampling
    ) -> Generation:
        if not 1 <= number <= limits.SAMPLES:
            raise GenlabError(f"The number of samples must be from 1 to {limits.SAMPLES:,}.")
        is_list = self.vocabulary.options.is_list
        if is_list:
            if self.vocabulary.index(BREAK) in prompt_ids:
                raise GenlabError("Each sample is one item, so its prompt must be one line.")
            stopping = replace(stopping, tokens=1)
        samples = [
            self._write(prompt_ids, stopping, sampling.for_sample(n), one_item=is_list)
            for n in range(number)
        ]
        items = [item for each in samples for item in each.items or []]
        return replace(samples[0], samples=samples, items=items or None, new_share=new_share(items))

    def _items(self, prompt_ids: list[int], ids: list[int]) -> list[Item]:
        """Those that the model wrote at least the end of."""
        whole = prompt_ids + ids
        return [
            read_item(self.vocabulary, whole[place.start : place.stop], self._known_items)
            for place in item_places(self.vocabulary, whole)
            if place.stop >= len(prompt_ids)
        ]

    @cached_property
    def _known_items(self) -> set[Words] | None:
        if self._record is None or self._record.text is None:
            return None
        return known_items(split_text(self._record.text, self.vocabulary.options))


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
    writer: Writer,
    prompt_ids: Sequence[int],
    stopping: Stopping,
    sampling: Sampling,
    written: Sequence[int] = (),
) -> Iterator[Step]:
    """The tokens that follow the prompt and those already `written`, one at a time."""
    check_length(stopping.tokens)
    vocabulary, room = writer.vocabulary, limits.OUTPUT_TOKENS - len(written)
    ids = [*prompt_ids, *written]
    context = [*lead_in(vocabulary, prompt_ids), *ids]
    most = min(stopping.most_tokens(vocabulary), room)
    for new, step in enumerate(sample(writer.network, context, most, sampling, len(written)), 1):
        yield step
        ids.append(step.id)
        if stopping.is_reached(vocabulary, ids, new):
            return
