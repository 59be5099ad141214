"""The record of one spell of training."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(kw_only=True)
class Session:
    device: str
    threads: int  # sums come out a little differently on another number of them
    tokens: int = 0
    seconds: float = 0.0
    # How far along the session was at each step. The clock sets it and the learning rate follows
    # it, so this is what a repeat needs.
    schedule: list[float] = field(default_factory=list)
    ending: Literal["budget", "text", "stopped"] | None = None  # what ended it, once it has

    @property
    def steps(self) -> int:
        return len(self.schedule)
