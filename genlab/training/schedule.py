"""The course of a session: each step's learning rate, when to report, and when to end."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from genlab.common.errors import GenlabError
from genlab.model.gpt import GPT
from genlab.training.config import Budget, Session, TrainConfig
from genlab.training.data import Dataset

WARM_UP = 0.02  # of the session
# A session by epochs also reports at these fractions, so that even a quick one has a whole curve.
CURVE_MARKS, FEWEST_MARKED_STEPS = (0.05, 0.15, 0.3, 0.5, 0.75), 40


def rate_factor(done: float) -> float:
    """The multiple of the peak learning rate: it warms up, and then falls straight to zero."""
    return min((done + 0.001) / WARM_UP, 1 - done)


@dataclass(frozen=True, kw_only=True)
class Report:
    """A pause in training. The model is in evaluation mode, and the clock keeps running."""

    session: Session  # so far
    done: float  # the fraction of the session
    loss: float | None  # the mean since the last report


class Schedule:
    def __init__(
        self,
        model: GPT,
        dataset: Dataset,
        config: TrainConfig,
        budget: Budget,
        on_report: Callable[[Report], None],
        should_stop: Callable[[], bool],
    ) -> None:
        self.model, self.on_report, self.should_stop = model, on_report, should_stop
        self.budget, self.peak_rate = budget, budget.learning_rate or config.learning_rate
        self.most_tokens = config.epochs * dataset.tokens if budget.end_early else math.inf
        self.steps, self.marks = budget.steps, set[int]()
        if budget.epochs:
            self.steps = max(round(budget.epochs * dataset.steps_per_epoch(model.device)), 1)
            if self.steps >= FEWEST_MARKED_STEPS:
                self.marks = {round(mark * self.steps) for mark in CURVE_MARKS}
        self.session = Session(
            budget=replace(budget, learning_rate=self.peak_rate, schedule=None),
            device=model.device.type,  # type: ignore[arg-type]
            threads=torch.get_num_threads(),
        )
        self.losses: list[Tensor] = []
        self.start = time.perf_counter()

    def learning_rates(self) -> Iterator[float]:
        """A rate for each step, until the session ends. Reports are made between the steps."""
        session, next_report = self.session, 0.0
        while (done := self._fraction_done()) < 1 and not self.should_stop():
            if session.steps in self.marks or (session.seconds >= next_report and done < 0.9):
                self._report(done)
                self.model.train()
                next_report = session.seconds + self._report_interval()
            session.schedule.append(done)
            yield self.peak_rate * rate_factor(done)

        is_timed = self.budget.is_timed and self.budget.schedule is None
        has_time_left = is_timed and session.seconds < 0.98 * self.budget.seconds
        session.ending = "stopped" if done < 1 else "text" if has_time_left else "budget"
        self._report(1.0)

    def count_step(self, tokens: int, loss: Tensor) -> None:
        self.losses.append(loss)
        self.session.tokens += tokens
        self.session.seconds = time.perf_counter() - self.start

    def _fraction_done(self) -> float:
        session, recorded = self.session, self.budget.schedule
        if recorded is not None:
            return recorded[session.steps] if session.steps < len(recorded) else 1.0
        if self.steps:
            return session.steps / self.steps
        by_clock, by_text = session.seconds / self.budget.seconds, session.tokens / self.most_tokens
        return round(max(by_clock, by_text), 5)

    def _report(self, done: float) -> None:
        loss = None
        if self.losses:
            loss = float(torch.stack(self.losses).mean())  # the loop's only wait for a GPU
            if not loss < math.log(self.model.config.vocab_size) + 3:  # far worse than guessing
                raise GenlabError("Training diverged: the loss blew up. Use a lower learning rate.")
        self.model.eval()
        self.on_report(Report(session=self.session, done=done, loss=loss))
        self.losses.clear()

    def _report_interval(self) -> float:
        """Seconds until the next report. Reports take at most about a tenth of the time."""
        cost = time.perf_counter() - self.start - self.session.seconds
        usual = min(0.5 + self.session.seconds / 5, 3)
        return max(usual, 10 * cost, min(25 * cost, self.budget.seconds / 4))
