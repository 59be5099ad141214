"""The things that a sweep can vary: the question that each asks, and its values.

A value is as a person types it: 64 for a context, 0.25 for a share, "all" for a size.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from genlab.errors import GenlabError
from genlab.runs.schema import BASE, SCRATCH, RunInfo, Value, Varied
from genlab.training.config import TrainOptions
from genlab.vocab import SplitText, VocabOptions
from genlab.vocab.options import KIND_NAMES, EntryKind

ALL = "all"  # the size that cuts no token
WHOLE_NUMBER = "[1-9][0-9]{0,8}"
DECIMAL = r"[0-9]{1,9}(?:\.[0-9]{0,9})?|\.[0-9]{1,9}"
# A size may name its own kind of entry, as in subword:300.
SIZE = f"(?:(?:{'|'.join(KIND_NAMES)}):)?(?:{ALL}|{WHOLE_NUMBER})"
MOST_TEMPERATURES, HIGHEST_TEMPERATURE = 10, 5


@dataclass(frozen=True, kw_only=True)
class Variable:
    title: str
    question: str
    watch_for: str
    unequal: str  # what differs along with it, and cannot be held equal
    choices: tuple[str, ...] = ()  # its values, if they are names and not numbers


VARIABLES: dict[Varied, Variable] = {
    "size": Variable(
        title="Vocabulary size",
        question="How many words should a model know?",
        watch_for="A small vocabulary writes UNK, for unknown, yet its perplexity looks the best.",
        unequal="A larger vocabulary has more parameters, and takes longer.",
    ),
    "kind": Variable(
        title="Words, subwords or characters",
        question="Should a model read words, subwords or characters?",
        watch_for="Subwords and characters can spell any word, and also words that do not exist.",
        unequal=(
            "Smaller pieces make more tokens of the same text, so an epoch takes more steps, and "
            "a context of as many tokens holds less text."
        ),
        choices=tuple(KIND_NAMES),
    ),
    "context": Variable(
        title="Context",
        question="How far back should a model look?",
        watch_for="With a short context, each phrase sounds right but the sentence loses its way.",
        unequal=(
            "The held-out part is scored in windows as long as the context, so a model sees half "
            "of its context on average."
        ),
    ),
    "layers": Variable(
        title="Layers",
        question="Do more layers make a better model?",
        watch_for="See whether each added layer gains as much as the one before it.",
        unequal="A deeper model has more parameters, and takes longer.",
    ),
    "width": Variable(
        title="Width",
        question="Does a wider model learn more?",
        watch_for="Width is how many numbers stand for a token. See where more stop helping.",
        unequal=(
            "A wider model has more parameters, and takes longer. One learning rate may not suit "
            "every width."
        ),
    ),
    "share": Variable(
        title="Share of the book",
        question="How much does more text help?",
        watch_for=(
            "A model that has read less meets more unknown words, so judge it by bits per "
            "character and not by perplexity."
        ),
        unequal="Less text means fewer steps in as many epochs, or more epochs in as many steps.",
    ),
    "start": Variable(
        title="Head start",
        question="Does it help to have read other books first?",
        watch_for="See where each learning curve begins, and whether the gap closes.",
        unequal=(
            "The head start has had earlier training. Each start gets the optimiser and the "
            "regularisation that suit it."
        ),
        choices=(SCRATCH, BASE),
    ),
    "case": Variable(
        title="Capitals",
        question="Should a model keep capital letters?",
        watch_for="With capitals kept, “The” and “the” are two entries, each learned on its own.",
        unequal="Keeping capitals changes the vocabulary, and gives the model more to predict.",
        choices=("lower", "keep"),
    ),
}
TEMPERATURE = Variable(  # it is no sweep: one model writes at each value
    title="Temperature",
    question="How much should a model leave to chance?",
    watch_for="At 0 it always takes its first guess, and may loop. High values lose the grammar.",
    unequal="",
)
USUAL_TEMPERATURES = "0, 0.5, 1, 1.5, 2"


class Setup(NamedTuple):
    """All that a person chooses for one model."""

    vocabulary: VocabOptions
    training: TrainOptions


def with_value(setup: Setup, varied: Varied, value: Any) -> Setup:
    vocabulary, training = setup
    match varied:
        case "size":
            kind: Any
            kind, _, size = str(value).rpartition(":")
            entries = None if size == ALL else int(size)
            vocabulary = replace(vocabulary, kind=kind or vocabulary.kind, size=entries)
        case "kind":
            vocabulary = replace(vocabulary, kind=value)
        case "case":
            vocabulary = replace(vocabulary, keep_case=value == "keep")
        case "share":
            training = replace(training, share=value)
        case "start":
            training = replace(training, start=value)
        case _:
            training = replace(training, changes=training.changes | {varied: value})
    return Setup(vocabulary, training)


def value_of(varied: Varied, info: RunInfo, options: VocabOptions, usual_kind: EntryKind) -> Value:
    """The value that a run was given. A size names its kind if that is not the sweep's usual."""
    match varied:
        case "size":
            size = options.size or ALL
            return size if options.kind == usual_kind else f"{options.kind}:{size}"
        case "kind":
            return options.kind
        case "case":
            return "keep" if options.keep_case else "lower"
        case "share":
            return info.config.share
        case "start":
            return info.start
        case _:
            return getattr(info.config.model, varied)


def default_sizes(book: SplitText, options: VocabOptions) -> list[Value]:
    """Up to five sizes, each a few times the last."""
    if options.kind == "char":
        return [10, 20, ALL]
    distinct = len(set(book.stream[: book.cut].tolist()))
    if options.kind == "subword":
        return [300, *[size for size in (500, 1_000, 2_000, 8_000) if size < distinct]]
    sizes = [size for size in (10, 30, 100, 500, 2_000, 8_000) if size < 0.7 * distinct]
    return [*sizes[-4:], ALL]


# Typed values


def parse_values(varied: Varied, typed: str) -> list[Value]:
    """The values in a typed list: '100, 1500,all' -> [100, 1500, 'all']."""
    if varied == "size":
        return _parse_sizes(typed)
    if varied == "start":  # a folder's name may have spaces and capitals
        starts = [part.strip() for part in typed.split(",")]
        if not all(starts):
            raise GenlabError("Give each start as scratch, base or a run's folder: scratch,base.")
        return list(starts)
    if varied == "share":
        advice = "Give each share as a number above 0 and at most 1: 0.25, 0.5, 1."
        return [float(part) for part in _parts(typed, DECIMAL, advice)]
    if choices := VARIABLES[varied].choices:
        advice = f"The values for {varied} are {', '.join(choices)}."
        return list(_parts(typed, "|".join(choices), advice))
    advice = f"Give the values for {varied} as whole numbers above 0, with commas between them."
    return [int(part) for part in _parts(typed, WHOLE_NUMBER, advice)]


def parse_temperatures(typed: str) -> list[float]:
    advice = (
        f"Give up to {MOST_TEMPERATURES} temperatures from 0 to {HIGHEST_TEMPERATURE}, such as "
        f"{USUAL_TEMPERATURES}."
    )
    temperatures = sorted({float(part) for part in _parts(typed, DECIMAL, advice)})
    if len(temperatures) > MOST_TEMPERATURES or temperatures[-1] > HIGHEST_TEMPERATURE:
        raise GenlabError(advice)
    return temperatures


def type_values(values: Sequence[Value], separator: str = ", ") -> str:
    """The values as `parse_values` reads them."""
    parts = [f"{v:.9f}".rstrip("0").rstrip(".") if isinstance(v, float) else str(v) for v in values]
    typed = separator.join(parts)
    return ", ".join(parts) if _likely_thousands(typed) else typed


def _parts(typed: str, pattern: str, advice: str) -> list[str]:
    parts = re.findall(r"[^\s,;]+", typed.lower())
    if not parts or not all(re.fullmatch(pattern, part) for part in parts):
        raise GenlabError(advice)
    return parts


def _parse_sizes(typed: str) -> list[Value]:
    """A comma separates sizes, and never marks thousands."""
    if marked := _likely_thousands(typed):
        first, second = marked.split(",")
        two_sizes = "" if second[0] == "0" else f" For two sizes, add a space: {first}, {second}."
        raise GenlabError(
            f"A comma separates sizes, so write {marked} as {first}{second}.{two_sizes}"
        )
    advice = "Give the sizes as whole numbers above 0, or all: 100, 500, 2000, all."
    return [int(part) if part.isdigit() else part for part in _parts(typed, SIZE, advice)]


def _likely_thousands(typed: str) -> str | None:
    """The first two numbers that may well be one number with a comma in it."""
    for pair in re.finditer(r"\b([0-9]{1,3}),(?=([0-9]{3})\b)", typed):
        first, second = pair.groups()
        before, after = typed[: pair.start()], typed[pair.end(2) :]
        earlier = [int(size) for size in re.findall(r"[0-9]{1,9}", before)]
        stands_alone = not before.endswith(",") and not re.match(r",\S", after)
        if (
            second[0] == "0"  # 2,000
            or first == "1"  # 1,500
            or (len(first) == 1 and stands_alone)  # 2,500
            or (len(first) < 3 and any(size >= int(first) for size in earlier))  # 500,12,500
        ):
            return f"{first},{second}"
    return None
