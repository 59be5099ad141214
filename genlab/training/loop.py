"""The training loop: step until the budget is spent, and report now and then."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import torch

from genlab.errors import GenlabError
from genlab.model.gpt import GPT
from genlab.training.config import Budget, TrainConfig
from genlab.training.session import Session
from genlab.training.step import Stepper
from genlab.training.task import Task

WARM_UP = 0.02  # of the session
CONTINUED_RATE = 0.5  # a trained model is shaken less than a new one


@dataclass(frozen=True)
class Report:
    done: float  # the share of the session
    seconds_left: float | None
    loss: float | None  # the mean since the last report


def train(
    model: GPT,
    task: Task,
    recipe: TrainConfig,
    budget: Budget,
    session: Session,
    tokens_before: int = 0,
    should_stop: Callable[[], bool] = lambda: False,
) -> Iterator[Report]:
    """Train `model`, keeping count in `session`. Time spent on a report comes out of the budget.

    The learning rate falls in a straight line, to reach zero just as the budget ends.
    """
    stepper = Stepper(model, task, recipe.seed + tokens_before)
    peak = recipe.learning_rate * (CONTINUED_RATE if tokens_before else 1)
    losses: list[torch.Tensor] = []
    start, next_report = time.perf_counter(), 0.0
    while (done := _share_done(session, budget, recipe.epochs * task.tokens)) < 1:
        if should_stop():
            session.ending = "stopped"
            break
        if session.seconds >= next_report and done < 0.95:
            left = session.seconds * (1 - done) / done if done else None
            yield Report(done, left, _mean_loss(losses, recipe))
            cost = time.perf_counter() - start - session.seconds
            # Often at first, when the curve is steep, and seldom if reports prove slow.
            gap = max(min(0.5 + session.seconds / 5, 3), min(15 * cost, budget.seconds / 5))
            next_report = session.seconds + gap
            losses = []
        rate = peak * min((done + 0.001) / WARM_UP, 1 - done)
        loss, tokens = stepper.step(rate, (tokens_before + session.tokens) / task.tokens)
        losses.append(loss)
        session.schedule.append(done)
        session.tokens += tokens
        session.seconds = time.perf_counter() - start
    else:
        timed = budget.steps is None and budget.schedule is None
        session.ending = "text" if timed and session.seconds < 0.98 * budget.seconds else "budget"
    yield Report(1.0, 0.0, _mean_loss(losses, recipe))


def _share_done(session: Session, budget: Budget, most_tokens: int) -> float:
    if budget.schedule is not None:
        return budget.schedule[session.steps] if session.steps < len(budget.schedule) else 1.0
    if budget.steps:
        return session.steps / budget.steps
    by_text = session.tokens / most_tokens if budget.end_early else 0
    return round(max(session.seconds / budget.seconds, by_text), 5)


def _mean_loss(losses: list[torch.Tensor], recipe: TrainConfig) -> float | None:
    """This is the only place where the loop waits for the device."""
    if not losses:
        return None
    loss = float(torch.stack(losses).mean())
    if not loss < math.log(recipe.model.vocab_size) + 3:  # far worse than guessing, or NaN
        raise GenlabError("Training diverged: the loss blew up. Use a lower learning rate.")
    return loss
