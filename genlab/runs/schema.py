"""What a run holds. docs/run-format.md describes its files, and migrate.py the older ones."""

import hashlib
import time
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from genlab.common.wording import count
from genlab.corpus import Reading
from genlab.training.config import Budget, Session, TrainConfig, TrainOptions
from genlab.vocab.book import Repeats

FORMAT = 4
Kind = Literal["novel", "translation", "music"]
State = Literal["waiting", "training", "finished", "stopped", "failed", "interrupted"]
Varied = str  # a name in the table of variables
Value = int | float | str  # of the thing that a sweep varies
BUSY = ("waiting", "training")
SCRATCH, BASE = "scratch", "base"  # where the first weights come from, if not from a run
CONTINUED_RATE = 0.5  # of the learning rate: a trained model is shaken less than a new one


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@dataclass(frozen=True, kw_only=True)
class Source:
    """The text that a run learns from: a book, sentence pairs or note events."""

    name: str
    sha256: str
    credit: str = ""
    # Where each of a book's files begins. The end of each is held out.
    starts: tuple[int, ...] = (0,)
    reading: Reading = field(default_factory=Reading)

    @property
    def id(self) -> tuple[str, tuple[int, ...]]:
        """Equal for two runs that have the same text and hold out the same part of it."""
        return self.sha256, self.starts


@dataclass(frozen=True, kw_only=True)
class HeadStart:
    """What is known of the model that a run started from."""

    location: str  # BASE, or a run's folder: its full path, with ~ for the person's home
    sha256: str
    known_share: float  # of the run's entries
    seen_before: bool | None  # whether it had read the held-out part; None if that is unknown
    base_language: str | None  # of the base that it is or descends from, such as "es"
    is_traced: bool  # whether there are fingerprints of all else that it had read


@dataclass(frozen=True, kw_only=True)
class SweepTerms:
    """What every run of a sweep gets, so that they differ in one thing only."""

    options: TrainOptions  # with the first seed
    budget: Budget
    seeds: int
    batch_tokens: int
    parameters_per_token: float | None = None  # as in TrainConfig
    varied: Varied = "size"
    values: tuple[Value, ...] = ()  # those that the terms were planned for
    files: tuple[str, ...] = ()  # the names of the book's files, if it came from files


@dataclass(frozen=True, kw_only=True)
class RunInfo:
    """What a run is, and how it was planned. It is stored as run.json."""

    format: int = FORMAT
    kind: Kind
    name: str
    created: float = field(default_factory=time.time)  # seconds since 1970
    source: Source
    config: TrainConfig
    start: str = SCRATCH  # or BASE, or the folder of a run as the person named it
    head_start: HeadStart | None = None
    sweep: str = ""  # runs trained to be compared share this label
    sweep_terms: SweepTerms | None = None
    prompt: str = ""  # of the samples that are saved along the way
    repeats: Repeats = "none"  # training passages that stand in the held-out part too

    @property
    def base_language(self) -> str | None:
        return self.head_start.base_language if self.head_start else None

    @property
    def seen_before(self) -> bool | None:
        """Whether the model has read the held-out part; None if that is unknown."""
        if self.repeats == "kept":
            return True
        return self.head_start.seen_before if self.head_start else False

    def score_warning(self) -> str | None:
        """A sentence to show wherever the run's score is, if the score cannot be trusted."""
        if self.repeats == "kept":
            return (
                "This text repeats itself so much that training reads the held-out part too, so "
                "the scores are too good and mean nothing."
            )
        if self.seen_before:
            return (
                "The model that this run started from had already read the held-out part, so "
                "its scores are too good and mean nothing."
            )
        if self.seen_before is None:
            return (
                "The model that this run started from may have read the held-out part, which "
                "cannot be checked without its text. If it did, these scores mean nothing."
            )
        return None


@dataclass(frozen=True, kw_only=True)
class Point:
    """One point on the chart."""

    step: int
    seconds: float
    epochs: float
    training: float | None  # perplexities
    held_out: float
    sample: str


@dataclass(frozen=True, kw_only=True)
class Checkpoint:
    """What is known of the weights. It is stored in their file, so the two never disagree."""

    format: int = FORMAT
    sha256: str = ""  # of the weights
    vocabulary_sha256: str
    sessions: list[Session]  # on this run's text
    scores: dict[str, int | float] = field(default_factory=dict)  # empty until they are scored
    points: list[Point] = field(default_factory=list)  # the curve that led to these weights

    @property
    def steps(self) -> int:
        return sum(session.steps for session in self.sessions)

    @property
    def tokens(self) -> int:
        return sum(session.tokens for session in self.sessions)

    @property
    def seconds(self) -> float:
        return sum(session.seconds for session in self.sessions)

    @property
    def finished(self) -> bool:
        """Whether the last session ran to its end, where the learning rate has come down."""
        return self.sessions[-1].finished

    @property
    def state(self) -> State:
        """The state of a run that holds these weights and is not being trained."""
        if not self.scores:
            return "interrupted"
        return "finished" if self.finished else "stopped"

    def describe(self) -> str:
        """Such as "120 steps, perplexity 31.2"."""
        parts = [count(self.steps, "step")]
        if self.scores:
            parts.append(f"perplexity {self.scores['perplexity']:,.1f}")
        return ", ".join(parts if self.finished else [*parts, "unfinished"])


@dataclass(kw_only=True)
class Progress:
    """How a run's training is going, with its chart. It is stored as progress.json."""

    state: State = "waiting"
    budget: Budget  # of the latest session
    done: float = 0.0  # the fraction of the session
    scored: float = 0.0  # and then of the final scoring; at 1, the last point has the perplexity
    seconds_left: float | None = None
    message: str = ""
    points: list[Point] = field(default_factory=list)
    sampled_loss: bool = False  # whether the training curve is an estimate by sampled softmax
    baselines: dict[str, float] = field(default_factory=dict)
    untrained_perplexity: float | None = None  # a head start's, on the whole held-out part

    def back_at(self, checkpoint: Checkpoint, message: str = "") -> "Progress":
        """The progress of a run that holds these weights, with their own curve."""
        return replace(
            self,
            state=checkpoint.state,
            budget=checkpoint.sessions[-1].budget,
            done=1.0,
            seconds_left=None,
            message=message,
            points=list(checkpoint.points),
        )


def usual_rate(info: RunInfo, checkpoint: Checkpoint | None) -> float:
    """The next session's learning rate. A continuation's is lower, and never above the last's."""
    rate = info.config.learning_rate
    if not checkpoint:
        return rate
    last_rate = checkpoint.sessions[-1].budget.learning_rate or rate
    return min(CONTINUED_RATE * rate, last_rate)


def model_figures(info: RunInfo, checkpoint: Checkpoint) -> dict[str, Any]:
    """A model's size, speed and scores, under the keys that commands print."""
    return {
        "vocab_size": info.config.model.vocab_size,
        "parameters": info.config.model.parameters,
        "device": checkpoint.sessions[-1].device,
        "start": info.start,
        "base_language": info.base_language,
        "seen_before": info.seen_before,
        "sessions": len(checkpoint.sessions),
        "steps": checkpoint.steps,
        "train_seconds": checkpoint.seconds,
        "tokens_per_second": checkpoint.tokens / max(checkpoint.seconds, 1e-9),
        **checkpoint.scores,
    }
