"""The training loop: step until the budget is spent, and report now and then."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import torch

from genlab.errors import GenlabError
from genlab.model.gpt import GPT
from genlab.training.config import Budget, TrainConfig
from genlab.training.dataset import Dataset
from genlab.training.device import seeded
from genlab.training.session import Ending, Session
from genlab.training.step import Trainer

WARM_UP = 0.02  # of the session


@dataclass(frozen=True, kw_only=True)
class Report:
    session: Session  # so far
    done: float  # the fraction of the session
    loss: float | None  # the mean since the last report


def train(
    model: GPT,
    dataset: Dataset,
    config: TrainConfig,
    budget: Budget,
    *,
    tokens_read: int = 0,
    on_report: Callable[[Report], None] = lambda report: None,
    should_stop: Callable[[], bool] = lambda: False,
) -> Session:
    """Train `model` in place, on the device where it is.

    `tokens_read` is how much of this text the model has read before, wherever its weights came
    from. A report finds the model in evaluation mode, and its time comes out of the budget.
    """
    peak_rate = budget.learning_rate or config.learning_rate
    session = Session(
        budget=replace(budget, learning_rate=peak_rate, schedule=None),
        device=model.device.type,  # type: ignore[arg-type]
        threads=torch.get_num_threads(),
    )
    if budget.epochs:
        steps_per_epoch = math.ceil(dataset.tokens / config.batch_tokens)
        budget = replace(budget, steps=max(round(budget.epochs * steps_per_epoch), 1))
    seed = config.seed + tokens_read
    batches = dataset.batches(model.device, np.random.default_rng(seed))
    trainer = Trainer(model, dataset, config)
    losses: list[torch.Tensor] = []

    def report(done: float) -> None:
        model.eval()
        on_report(Report(session=session, done=done, loss=_mean_loss(losses, model)))
        losses.clear()

    start, next_report = time.perf_counter(), 0.0
    with seeded(seed, model.device):
        while (done := _fraction_done(session, budget, config.epochs * dataset.tokens)) < 1:
            if should_stop():
                break
            if session.seconds >= next_report and done < 0.95:
                report(done)
                model.train()
                cost = time.perf_counter() - start - session.seconds
                next_report = session.seconds + _report_interval(session, cost)

            inputs, targets = next(batches)
            epochs = (tokens_read + session.tokens) / dataset.tokens
            losses.append(trainer.step(inputs, targets, peak_rate * rate_factor(done), epochs))
            session.schedule.append(done)
            session.tokens += inputs.numel()
            session.seconds = time.perf_counter() - start

    session.ending = _ending(session, budget, done)
    report(1.0)
    return session


def rate_factor(done: float) -> float:
    """The learning rate warms up, and then falls in a straight line to zero as the session ends."""
    return min((done + 0.001) / WARM_UP, 1 - done)


def _fraction_done(session: Session, budget: Budget, most_tokens: int) -> float:
    if budget.schedule is not None:
        return budget.schedule[session.steps] if session.steps < len(budget.schedule) else 1.0
    if budget.steps:
        return session.steps / budget.steps
    by_text = session.tokens / most_tokens if budget.end_early else 0
    return round(max(session.seconds / budget.seconds, by_text), 5)


def _ending(session: Session, budget: Budget, done: float) -> Ending:
    if done < 1:
        return "stopped"
    timed = budget.is_timed and budget.schedule is None
    return "text" if timed and session.seconds < 0.98 * budget.seconds else "budget"


def _report_interval(session: Session, cost: float) -> float:
    """Short at first, when the curve is steep, and longer if reports prove slow."""
    usual = min(0.5 + session.seconds / 5, 3)
    affordable = min(25 * cost, session.budget.seconds / 4)
    return max(usual, affordable)


def _mean_loss(losses: list[torch.Tensor], model: GPT) -> float | None:
    """This is the only place where the loop waits for the device."""
    if not losses:
        return None
    loss = float(torch.stack(losses).mean())
    if not loss < math.log(model.config.vocab_size) + 3:  # far worse than guessing, or NaN
        raise GenlabError("Training diverged: the loss blew up. Use a lower learning rate.")
    return loss
