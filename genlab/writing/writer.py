"""A trained model with its vocabulary: text goes in, and text comes out."""

import json
import time
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from genlab.common import limits
from genlab.common.arguments import checked, from_keywords, with_options
from genlab.common.errors import GenlabError
from genlab.common.wording import count
from genlab.model.cache import visible
from genlab.model.generation import DrawnToken, lay_out_for_generation, sample
from genlab.model.gpt import GPT
from genlab.model.sampling import Rule, Sampling, predict, softmax
from genlab.runs.migrate import upgrade_vocabulary
from genlab.runs.run import VOCABULARY, Record, Run, naming_faults_in
from genlab.runs.schema import RunInfo
from genlab.runs.weights import TrainedModel
from genlab.vocab import Vocabulary, split_text
from genlab.vocab.saving import vocabulary_from_json
from genlab.vocab.scripts import BREAK
from genlab.vocab.vocabulary import check_indexes
from genlab.writing.options import WritingOptions
from genlab.writing.steering import (
    Request,
    Steering,
    Stopping,
    lead_in,
    make_request,
    most_tokens,
    opening,
    should_stop,
)

Words = tuple[str, ...]
BATCH_SAMPLES = 32  # a larger batch is no quicker, and takes more memory


@dataclass(frozen=True)
class Item:
    text: str
    new: bool | None  # None if the run came without its list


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
    @with_options(WritingOptions)
    def generate(
        self,
        prompt: str = "",
        tokens: int = 100,
        *,
        samples: int | None = None,
        **options: Any,
    ) -> Generation:
        """Continue `prompt`. The same seed gives the same text.

        The keywords are the options of `genlab generate`. With no `style`, the temperature is 0.8.
        A list's model always writes whole items, and at temperature 1.
        """
        asked = from_keywords(WritingOptions, options | {"tokens": tokens})
        request = make_request(self.vocabulary, prompt, asked)
        if samples is None:
            return self._write(request, [request.sampling])[0]
        return self._write_samples(request, samples)

    def next_token_probabilities(self, ids: Iterable[int]) -> np.ndarray:
        """The model's own distribution after `ids`, before any sampling setting."""
        context = check_indexes(ids, len(self.vocabulary)) or opening(self.vocabulary)
        window = visible(context, self.network.config.context)
        return softmax(predict(self.network, window).astype(np.float64))

    # A Preview overrides these two methods.

    def _lead_in(self, prompt_ids: Sequence[int]) -> list[int]:
        return lead_in(self.vocabulary, prompt_ids)

    def _rules(self, steering: Steering, ids: Sequence[int]) -> list[Rule]:
        return steering.rules(ids)

    def _write(
        self, request: Request, samplings: Sequence[Sampling], one_item: bool = False
    ) -> list[Generation]:
        """A text for each of `samplings`, written as one batch."""
        texts: list[list[int]] = [[] for _ in samplings]
        start = time.perf_counter()
        for number, token in draw_together(self, request, samplings, request.stopping):
            texts[number].append(token.id)
        speed = sum(map(len, texts)) / (time.perf_counter() - start)
        return [self._decode(request.prompt_ids, ids, speed, one_item) for ids in texts]

    def _decode(
        self, prompt_ids: list[int], ids: list[int], tokens_per_second: float, one_item: bool
    ) -> Generation:
        vocabulary = self.vocabulary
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

    def _write_samples(self, request: Request, number: int) -> Generation:
        if not 1 <= number <= limits.SAMPLES:
            raise GenlabError(f"The number of samples must be from 1 to {limits.SAMPLES:,}.")
        is_list = self.vocabulary.options.is_list
        if is_list:
            if self.vocabulary.index(BREAK) in request.prompt_ids:
                raise GenlabError("Each sample is one item, so its prompt must be one line.")
            request = replace(request, stopping=replace(request.stopping, tokens=1))
        samplings = [request.sampling.for_sample(n) for n in range(number)]
        samples = []
        for first in range(0, number, BATCH_SAMPLES):
            samples += self._write(request, samplings[first : first + BATCH_SAMPLES], is_list)
        items = [item for each in samples for item in each.items or []]
        return replace(samples[0], samples=samples, items=items or None, new_share=new_share(items))

    def _items(self, prompt_ids: list[int], ids: list[int]) -> list[Item]:
        """A list's items, leaving out those that the prompt had already ended."""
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
        return set(split_text(self._record.text, self.vocabulary.options).items())


# These functions are for genlab's own use. As methods of Writer, they would be public API.


def open_writer(network: GPT, record: Record) -> Writer:
    lay_out_for_generation(network)
    return Writer(network, read_vocabulary(record.vocabulary, record.info), record)


def load_vocabulary(run: Run) -> Vocabulary:
    return read_vocabulary(run.vocabulary(), run.info())


def read_vocabulary(data: bytes, info: RunInfo) -> Vocabulary:
    with naming_faults_in(VOCABULARY):
        vocabulary = vocabulary_from_json(upgrade_vocabulary(json.loads(data)))
    if len(vocabulary) != info.config.model.vocab_size:
        raise GenlabError("The run's weights do not match its vocabulary. Use a fresh copy of it.")
    return vocabulary


def draw_tokens(
    writer: Writer, request: Request, stopping: Stopping, written: Sequence[int] = ()
) -> Iterator[DrawnToken]:
    """Draw the tokens that follow the prompt. Those already `written` count towards `stopping`."""
    drawn = draw_together(writer, request, [request.sampling], stopping, written)
    return (token for _, token in drawn)


def draw_together(
    writer: Writer,
    request: Request,
    samplings: Sequence[Sampling],
    stopping: Stopping,
    written: Sequence[int] = (),
) -> Iterator[tuple[int, DrawnToken]]:
    """Draw a text for each of `samplings`. Yields a text's number and its next token."""
    vocabulary, steering = writer.vocabulary, Steering(writer.vocabulary, request)
    unseen = writer._lead_in(request.prompt_ids)

    def has_ended(ids: Sequence[int]) -> bool:
        shown = ids[len(unseen) :]
        return should_stop(stopping, vocabulary, shown, len(shown) - len(request.prompt_ids))

    return sample(
        writer.network,
        [*unseen, *request.prompt_ids, *written],
        min(most_tokens(stopping, vocabulary), limits.OUTPUT_TOKENS) - len(written),
        samplings,
        skip=len(written),
        rules=lambda ids: writer._rules(steering, ids[len(unseen) :]),
        has_ended=has_ended,
    )


def item_places(vocabulary: Vocabulary, ids: Sequence[int]) -> list[range]:
    """The positions of each whole item: one that a line break has ended."""
    places, start = [], 0
    for position, index in enumerate(ids):
        if vocabulary.entries[index] == BREAK:
            if position > start:
                places.append(range(start, position))
            start = position + 1
    return places


def read_item(vocabulary: Vocabulary, ids: Sequence[int], known: Container[Words] | None) -> Item:
    words = tuple(filter(None, vocabulary.words(ids)))
    return Item(vocabulary.decode(ids), None if known is None else words not in known)


def new_share(items: Sequence[Item]) -> float | None:
    if not items or items[0].new is None:
        return None
    return sum(bool(item.new) for item in items) / len(items)


def novelty(items: Sequence[Item]) -> str:
    """A sentence on how many of the items are new."""
    if not items:
        return "No item is whole yet."
    if items[0].new is None:
        return "This run came without its list, so it cannot tell which items are new."
    new = sum(bool(item.new) for item in items)
    return f"New, not in the list: {new:,} of {count(len(items), 'item')} ({new / len(items):.0%})."
