"""Training: the loop, one step of it, and the regularisation that keeps a model from memorising.

In the first epoch every example is new, so there is next to no regularisation. It grows with each
further epoch, and with the model's parameters for each token of the text.
"""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor, nn

from genlab.errors import GenlabError
from genlab.model.gpt import GPT
from genlab.scoring.scores import IGNORE
from genlab.training.config import Budget, Ending, Session, TrainConfig
from genlab.training.data import Dataset
from genlab.training.device import is_out_of_memory, mixed_precision, seeded
from genlab.training.loss import CandidateSampler, full_loss, sampled_loss, sampling_pays
from genlab.training.optimiser import Optimiser

WARM_UP = 0.02  # of the session
# A session by epochs also reports at these fractions, so that even a quick one has a whole curve.
CURVE_MARKS, FEWEST_MARKED_STEPS = (0.05, 0.15, 0.3, 0.5, 0.75), 40

# Regularisation has strength 1 after this many epochs, with this many parameters for each token.
FULL_EPOCHS, FULL_PARAMETERS_PER_TOKEN = 10, 7.0
MOST_STRENGTH = 2.0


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
    from. `on_report` is called with the model in evaluation mode, and its time counts against the
    budget.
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
    steps = (budget.steps or 0) if budget.epochs else 0
    marks = {round(mark * steps) for mark in CURVE_MARKS if steps >= FEWEST_MARKED_STEPS}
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
            if session.steps in marks or (session.seconds >= next_report and done < 0.95):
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
    """The multiple of the peak learning rate: it warms up, and then falls straight to zero."""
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
    """Seconds until the next report: few at first, and more if reports prove slow."""
    usual = min(0.5 + session.seconds / 5, 3)
    affordable = min(25 * cost, session.budget.seconds / 4)
    return max(usual, affordable)


def _mean_loss(losses: list[torch.Tensor], model: GPT) -> float | None:
    """The mean of these losses. This is the only place where the loop waits for the device."""
    if not losses:
        return None
    loss = float(torch.stack(losses).mean())
    if not loss < math.log(model.config.vocab_size) + 3:  # far worse than guessing, or NaN
        raise GenlabError("Training diverged: the loss blew up. Use a lower learning rate.")
    return loss


class Trainer:
    """Takes the steps: the loss of a batch, its gradients, and the optimiser's update."""

    def __init__(self, model: GPT, dataset: Dataset, config: TrainConfig) -> None:
        self.model, self.config = model, config
        self.optimiser = Optimiser(model, config)
        by_size = model.config.parameters / dataset.tokens
        self.parameters_per_token = config.parameters_per_token or by_size
        self.micro_batches = 1  # a batch is cut into more, if the memory runs out
        self.sampler = None
        if sampling_pays(model.config.vocab_size, model.device):
            self.sampler = CandidateSampler(dataset.counts)

    def step(self, inputs: Tensor, targets: Tensor, learning_rate: float, epochs: float) -> Tensor:
        """Learn from one batch, `epochs` into the text. The loss stays on the device."""
        model = self.model
        regularisation = regularisation_after(epochs, self.parameters_per_token)
        if self.config.growing_dropout:
            set_dropout(model, regularisation.dropout)
        if self.config.token_swaps and regularisation.token_swaps:
            inputs = swap_tokens(inputs, regularisation.token_swaps)

        while (loss := self._gradients_if_they_fit(inputs, targets)) is None:
            model.zero_grad()
            self.micro_batches *= 2
        self.optimiser.step(learning_rate, self.config.weight_decay or regularisation.weight_decay)
        return loss

    def _gradients(self, inputs: Tensor, targets: Tensor, share: Tensor | float = 1.0) -> Tensor:
        """Add the gradient of the loss to each parameter's `grad`, and return the loss."""
        with mixed_precision(self.model.device):
            if self.sampler is None:
                loss = share * full_loss(self.model, inputs, targets)
            else:
                loss = share * sampled_loss(self.model, inputs, targets, self.sampler.draw(targets))
        loss.backward()
        return loss.detach()

    def _gradients_if_they_fit(self, inputs: Tensor, targets: Tensor) -> Tensor | None:
        """Compute the gradients, in parts if need be. None if the memory ran out."""
        try:
            if self.micro_batches == 1:
                return self._gradients(inputs, targets)
            scored = (targets != IGNORE).sum()
            parts = zip(
                inputs.chunk(self.micro_batches), targets.chunk(self.micro_batches), strict=True
            )
            losses = [self._gradients(x, y, share=(y != IGNORE).sum() / scored) for x, y in parts]
            return torch.stack(losses).sum()
        except (RuntimeError, MemoryError) as error:
            if not is_out_of_memory(error) or self.micro_batches >= len(inputs):
                raise
            return None


@dataclass(frozen=True, kw_only=True)
class Regularisation:
    dropout: float
    token_swaps: float  # the fraction of inputs that are replaced by others from the batch
    weight_decay: float


def regularisation_after(epochs: float, parameters_per_token: float) -> Regularisation:
    """Regularisation grows over the first epochs, and with the parameters for each token."""
    repetition = min(round(epochs) / FULL_EPOCHS, 1)
    capacity = (parameters_per_token / FULL_PARAMETERS_PER_TOKEN) ** 0.7
    strength = min(repetition * capacity, MOST_STRENGTH)
    return Regularisation(
        dropout=0.24 * strength, token_swaps=0.1 * strength, weight_decay=0.1 + 0.3 * strength
    )


def set_dropout(model: GPT, probability: float) -> None:
    for module in model.modules():
        if isinstance(module, nn.Dropout):
            module.p = probability


def swap_tokens(inputs: Tensor, fraction: float) -> Tensor:
    """Replace some inputs with tokens from elsewhere in the batch. The targets stay true."""
    swapped = torch.rand_like(inputs, dtype=torch.float32) < fraction
    return torch.where(swapped, inputs.flip(0, 1), inputs)


def descend(model: GPT, ids: Sequence[int], learning_rate: float) -> None:
    """Move every weight a little against its gradient, on this one text.

    The Inside page shows learning with this; training does not use it.

    The gradient is clipped to a length of 1, so that one learning rate suits every model.
    """
    text = torch.tensor([ids], device=model.device)
    loss = full_loss(model, inputs=text[:, :-1], targets=text[:, 1:])
    loss.backward()
    torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
    with torch.no_grad():
        for weight in model.parameters():
            if weight.grad is not None:
                weight.sub_(learning_rate * weight.grad)
    model.zero_grad()
