"""What a run's files hold. docs/run-format.md describes them; a released field never changes."""

from dataclasses import dataclass, field
from typing import Literal

from genlab.training.config import Budget, TrainConfig
from genlab.training.session import Session

FORMAT = 2
Kind = Literal["novel", "translation", "music"]
State = Literal["waiting", "training", "finished", "stopped", "failed", "interrupted"]
BUSY = ("waiting", "training")


@dataclass(frozen=True, kw_only=True)
class Source:
    """The text that a run learns from: a book, sentence pairs or note events."""

    name: str
    sha256: str
    credit: str = ""


@dataclass(frozen=True, kw_only=True)
class RunInfo:
    """run.json"""

    format: int = FORMAT
    kind: Kind
    name: str
    created: float  # seconds since 1970
    source: Source
    config: TrainConfig
    sweep: str = ""  # runs trained to be compared share this label


@dataclass(frozen=True, kw_only=True)
class Checkpoint:
    """What is known of the weights. It is stored in their file, so the two never disagree."""

    vocabulary_sha256: str
    sessions: list[Session] = field(default_factory=list)
    scores: dict[str, int | float] = field(default_factory=dict)  # empty until a session has ended

    @property
    def steps(self) -> int:
        return sum(session.steps for session in self.sessions)

    @property
    def tokens(self) -> int:
        return sum(session.tokens for session in self.sessions)

    @property
    def seconds(self) -> float:
        return sum(session.seconds for session in self.sessions)


@dataclass(frozen=True, kw_only=True)
class Point:
    """One point on the chart. Its perplexities are estimates, except at a session's end."""

    step: int
    seconds: float
    training: float | None
    held_out: float
    sample: str


@dataclass(kw_only=True)
class Progress:
    """progress.json"""

    state: State = "waiting"
    budget: Budget  # of the latest session
    done: float = 0.0
    seconds_left: float | None = None
    message: str = ""
    points: list[Point] = field(default_factory=list)
    baselines: dict[str, float] = field(default_factory=dict)
