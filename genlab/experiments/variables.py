"""The table of things that a sweep can vary. All that differs between them is in their rows.

A value is as a person types it: 64 for a context, 0.25 for a share, "all" for a size.

To vary another field of TrainOptions, add a row with its name, its sentences, and either its
`choices` or its `box`, `parse` and `usual` values.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import PureWindowsPath
from typing import Any, NamedTuple

from genlab.book.options import PreparedBook
from genlab.common.arguments import choices_of
from genlab.common.errors import GenlabError
from genlab.common.options import options_of
from genlab.common.wording import count
from genlab.experiments.values import (
    ALL,
    parse_shares,
    parse_sizes,
    parse_starts,
    parse_whole_numbers,
    split_values,
)
from genlab.runs.schema import BASE, SCRATCH, RunInfo, Value
from genlab.training.config import TrainConfig, TrainOptions
from genlab.vocab import VocabOptions
from genlab.vocab.options import KIND_NAMES

FEWEST_SHARED_TOKENS = 500  # in the smallest share that is offered
ACTIVATIONS = {"squared_relu": "squared ReLU", "gelu": "GELU", "relu": "ReLU"}

UsualConfig = Callable[[], TrainConfig]  # plans the model that the book would get outside a sweep


class Setup(NamedTuple):
    """All that a person chooses for one model."""

    vocabulary: VocabOptions
    training: TrainOptions


@dataclass(frozen=True, kw_only=True)
class Question:
    """What a comparison asks."""

    title: str
    question: str
    watch_for: str = ""


@dataclass(frozen=True, kw_only=True)
class Variable(Question):
    name: str  # as in --vary NAME
    unequal: str  # what differs along with it, and cannot be held equal

    # Its values are either a few names, or are typed into a box with this label.
    choices: tuple[str, ...] = ()
    box: str = ""
    parse: Callable[[str], list[Value]] | None = None
    usual: Callable[[PreparedBook, UsualConfig], list[Value]] | None = None

    # By default, a value sets the option of the same name, and is read from the run's config.
    option: str = ""
    apply: Callable[[Any], dict[str, Any]] | None = None  # a value -> the options that it sets
    # A run's info, its vocabulary's options and those of its sweep's first run -> its value
    read: Callable[[RunInfo, VocabOptions, VocabOptions], Value] | None = None

    label: Callable[[Any, str], str] | None = None  # a value, and "500 words" -> a model's label
    folder: str = "{name}-{value}"  # of a command's run, before its seed
    axis: str = ""  # the field of a run's config that places it on a chart, if that is a number

    sets_entries: bool = False  # each value has a vocabulary of its own size
    from_nothing: bool = False  # a head start fixes this thing, so the page offers none
    plans_for_largest: bool = False  # the shared terms suit the largest model, not the middle one
    # The number of values, and whether they have a head start -> the seconds of training in all,
    # if the person gives no length.
    seconds: Callable[[int, bool], float] = lambda values, head_start: 60

    @property
    def keyword(self) -> str:
        """The option that it sets, which a command must therefore leave out."""
        return self.option or self.name

    def values_in(self, typed: str) -> list[Value]:
        if self.parse:
            return self.parse(typed)
        advice = f"The values for {self.name} are {', '.join(self.choices)}."
        return list(split_values(typed, "|".join(self.choices), advice))

    def applied(self, value: Value, setup: Setup) -> Setup:
        changes: dict[str, Any] = self.apply(value) if self.apply else {self.keyword: value}
        own = {name: new for name, new in changes.items() if hasattr(setup.vocabulary, name)}
        rest = {name: new for name, new in changes.items() if name not in own}
        return Setup(replace(setup.vocabulary, **own), replace(setup.training, **rest))

    def value_of(self, info: RunInfo, options: VocabOptions, first: VocabOptions) -> Value:
        return self.read(info, options, first) if self.read else config_fields(info)[self.name]

    def label_of(self, value: Value, vocabulary: str) -> str:
        return self.label(value, vocabulary) if self.label else f"{self.name} {value}"


def config_fields(info: RunInfo) -> dict[str, Any]:
    return vars(info.config) | vars(info.config.model)


def describe_start(start: str) -> str:
    """A start in words. Of a folder it gives only the name, on whichever system it was typed."""
    names = {SCRATCH: "no head start", BASE: "head start"}
    return names.get(start) or f"head start from {PureWindowsPath(start).name or 'a run'}"


def _named_values(option: str) -> tuple[str, ...]:
    return choices_of(options_of(TrainOptions)[option])


def _size_options(value: Value) -> dict[str, Any]:
    """500 -> a size; "char:all" -> a kind of entry, and no size."""
    kind, _, size = str(value).rpartition(":")
    return {"size": None if size == ALL else int(size)} | ({"kind": kind} if kind else {})


def _size_of(_: RunInfo, options: VocabOptions, first: VocabOptions) -> Value:
    size = options.size or ALL
    return size if options.kind == first.kind else f"{options.kind}:{size}"


def _usual_sizes(book: PreparedBook, _: UsualConfig) -> list[Value]:
    """Up to five sizes, each a few times the last."""
    kind, split = book.vocabulary.options.kind, book.split
    if kind == "char":
        return [10, 20, ALL]
    distinct = len(set(split.stream[: split.cut].tolist()))
    if kind == "subword":
        return [300, *[size for size in (500, 1_000, 2_000, 8_000) if size < distinct]]
    sizes = [size for size in (10, 30, 100, 500, 2_000, 8_000) if size < 0.7 * distinct]
    return [*sizes[-4:], ALL]


def _usual_contexts(_: PreparedBook, config: UsualConfig) -> list[Value]:
    context = config().model.context
    return [*[shorter for shorter in (2, 4, 16) if shorter < context], context]


def _usual_shares(book: PreparedBook, config: UsualConfig) -> list[Value]:
    fewest = max(FEWEST_SHARED_TOKENS, 3 * config().model.context)
    shares = [share for share in (0.1, 0.25, 0.5) if share * sum(book.vocabulary.counts) >= fewest]
    return [*(shares or [0.75]), 1.0]


ROWS = [
    Variable(
        name="size",
        title="Vocabulary size",
        question="How many words should a model know?",
        watch_for="A model writes UNK, for unknown, in place of any word that it does not know.",
        unequal="A larger vocabulary has more parameters, and takes longer.",
        box="Sizes, in {entries}",
        parse=parse_sizes,
        usual=_usual_sizes,
        apply=_size_options,
        read=_size_of,
        label=lambda _, vocabulary: vocabulary,
        folder="{kind}-{size}",
        axis="vocab_size",
        sets_entries=True,
        plans_for_largest=True,
        # With a head start, about 16 steps on a novel rank the sizes as half an epoch does.
        seconds=lambda values, head_start: (4.75 if head_start else 15) * values,
    ),
    Variable(
        name="kind",
        title="Words, subwords or characters",
        question="Should a model read words, subwords or characters?",
        watch_for="Subwords and characters can spell any word, and also words that do not exist.",
        unequal=(
            "Smaller pieces make more tokens of the same text, so an epoch takes more steps. "
            "Characters get twice the context by default, which still holds less text."
        ),
        choices=tuple(KIND_NAMES),
        read=lambda _, options, __: options.kind,
        label=lambda _, vocabulary: vocabulary,
        sets_entries=True,
        from_nothing=True,
    ),
    Variable(
        name="context",
        title="Context",
        question="How far back should a model look?",
        watch_for="With a short context, each phrase sounds right but the sentence loses its way.",
        unequal=(
            "The held-out part is scored in windows as long as the context, so a model sees half "
            "of its context on average."
        ),
        box="Contexts, in tokens",
        parse=parse_whole_numbers,
        usual=_usual_contexts,
        axis="context",
    ),
    Variable(
        name="layers",
        title="Layers",
        question="Do more layers make a better model?",
        watch_for="See whether each added layer gains as much as the one before it.",
        unequal="A deeper model has more parameters, and takes longer.",
        box="Numbers of layers",
        parse=parse_whole_numbers,
        usual=lambda *_: [1, 2, 4],
        label=lambda layers, _: count(layers, "layer"),
        axis="layers",
        from_nothing=True,
    ),
    Variable(
        name="width",
        title="Width",
        question="Does a wider model learn more?",
        watch_for="Width is how many numbers stand for a token. See where more stop helping.",
        unequal=(
            "A wider model has more parameters, and takes longer. One learning rate may not suit "
            "every width."
        ),
        box="Widths, in multiples of 8",
        parse=parse_whole_numbers,
        usual=lambda *_: [32, 64, 128, 256],
        axis="width",
        from_nothing=True,
    ),
    Variable(
        name="heads",
        title="Heads",
        question="Is it better to attend to several places at once?",
        watch_for="The heads share the width, so with more of them, each has fewer numbers.",
        unequal="Every model has as many parameters.",
        box="Numbers of heads",
        parse=parse_whole_numbers,
        usual=lambda *_: [1, 2, 4, 8],
        label=lambda heads, _: count(heads, "head"),
        axis="heads",
        from_nothing=True,
    ),
    Variable(
        name="positions",
        title="Positions",
        question="Does a model need to know the order of words?",
        watch_for="Without positions, attention is not told how far back each earlier token lies.",
        unequal=(
            "Learned positions add parameters. A model with none still has hints of order: no "
            "token sees a later one, and the default design hands each token the one before it."
        ),
        choices=_named_values("positions"),
        label=lambda positions, _: f"{'no' if positions == 'none' else positions} positions",
        from_nothing=True,
    ),
    Variable(
        name="activation",
        title="Activation",
        question="Does the feed-forward layer's activation matter?",
        watch_for="Use several seeds, to see whether a gap is larger than chance.",
        unequal="One learning rate may not suit every activation.",
        choices=_named_values("activation"),
        label=lambda name, _: ACTIVATIONS.get(name, name),
        from_nothing=True,
    ),
    Variable(
        name="pointer",
        title="Pointer",
        question="Does it help to copy words from the context?",
        watch_for="The pointer lets a model repeat a token that it has just read, such as a name.",
        unequal="The pointer adds a few parameters.",
        choices=_named_values("pointer"),
        read=lambda info, *_: "on" if info.config.model.pointer else "off",
        from_nothing=True,
    ),
    Variable(
        name="share",
        title="Share of the book",
        question="How much does more text help?",
        watch_for=(
            "A model that has read less meets more unknown words, so judge it by bits per "
            "character and not by perplexity."
        ),
        unequal="Less text means fewer steps in as many epochs, or more epochs in as many steps.",
        box="Shares of the book, where 1 is all of it",
        parse=parse_shares,
        usual=_usual_shares,
        label=lambda share, _: f"{100 * share:g}% of the text",
        axis="share",
    ),
    Variable(
        name="start",
        title="Head start",
        question="Does it help to have read other books first?",
        watch_for="See where each learning curve begins, and whether the gap closes.",
        unequal=(
            "The head start has had earlier training. Each start gets the optimiser and the "
            "regularisation that suit it."
        ),
        choices=(SCRATCH, BASE),
        parse=parse_starts,  # a command also takes a run's folder
        read=lambda info, *_: info.start,
        label=lambda start, _: describe_start(start),
        from_nothing=True,
    ),
    Variable(
        name="case",
        title="Capitals",
        question="Should a model keep capital letters?",
        watch_for="With capitals kept, “The” and “the” are two entries, each learned on its own.",
        unequal="Keeping capitals changes the vocabulary, and gives the model more to predict.",
        choices=("lower", "keep"),
        option="keep_case",
        apply=lambda case: {"keep_case": case == "keep"},
        read=lambda _, options, __: "keep" if options.keep_case else "lower",
        label=lambda case, _: "capitals kept" if case == "keep" else "lowercase",
    ),
]
VARIABLES = {variable.name: variable for variable in ROWS}

# These two comparisons are not sweeps, since they train nothing.
TEMPERATURE = Question(
    title="Temperature",
    question="How much should a model leave to chance?",
    watch_for="At 0 it always takes its first guess, and may loop. High values lose the grammar.",
)
ANY_MODELS = Question(title="Model", question="Which model writes best?")


def variable_named(name: str) -> Variable:
    if name == "temperature":
        raise GenlabError("Temperature needs no training. Use genlab generate --temperature.")
    if name not in VARIABLES:
        raise GenlabError(f"A sweep cannot vary {name!r}. Choose {', '.join(VARIABLES)}.")
    return VARIABLES[name]
