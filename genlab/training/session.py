"""The record of one session of training: a run's first, or a continuation."""

import math
from dataclasses import dataclass, field
from typing import Literal

from genlab.training.config import Budget

MOST_THREADS = 4_096
# What ended a session: its budget, the most epochs that the text is good for, or a person.
Ending = Literal["budget", "text", "stopped"]


@dataclass(kw_only=True)
class Session:
    budget: Budget  # what was asked for, with the learning rate that was used
    device: Literal["cpu", "cuda", "mps"]
    threads: int  # sums come out a little differently on another number of them
    tokens: int = 0
    seconds: float = 0.0
    # The fraction of the session that was done at each step. The clock sets it and the learning
    # rate follows it, so this is what a repeat needs.
    schedule: list[float] = field(default_factory=list)
    ending: Ending | None = None  # while it goes on, or if it was cut off

    def __post_init__(self) -> None:
        counted = 0 <= self.tokens < 2**53 and 0 <= self.seconds < math.inf
        if not (counted and 1 <= self.threads <= MOST_THREADS):
            raise ValueError("no session has these figures")

    @property
    def steps(self) -> int:
        return len(self.schedule)
