"""Training: take a batch, measure the loss, and change the weights to lower it."""

from collections.abc import Callable

import numpy as np

from genlab.model.gpt import GPT
from genlab.training.config import Budget, Session, TrainConfig
from genlab.training.data import Dataset
from genlab.training.device import explaining_lack_of_memory, seeded
from genlab.training.loss import loss_function
from genlab.training.optimiser import Optimiser
from genlab.training.regularisation import Regularisation
from genlab.training.schedule import Report, Schedule


@explaining_lack_of_memory()
def train(
    model: GPT,
    dataset: Dataset,
    config: TrainConfig,
    budget: Budget,
    *,
    tokens_read: int = 0,  # of this text, in the model's earlier sessions
    on_report: Callable[[Report], None] = lambda report: None,
    should_stop: Callable[[], bool] = lambda: False,
) -> Session:
    """Train `model` in place, on the device where it is, until the budget is spent."""
    seed = config.seed + tokens_read
    batches = dataset.batches(model.device, np.random.default_rng(seed))
    loss_of = loss_function(model, dataset.counts, config.cpu_bfloat16)
    optimiser = Optimiser(model, config)
    regularisation = Regularisation(model, dataset, config)
    schedule = Schedule(model, dataset, config, budget, on_report, should_stop)

    with seeded(seed, model.device):
        for learning_rate in schedule.learning_rates():
            regularisation.grow(tokens_read + schedule.session.tokens)

            inputs, targets = next(batches)  # each B T; a target is its input's next token
            loss = loss_of(regularisation.swap_tokens(inputs), targets)
            loss.backward()  # gives each weight its gradient
            optimiser.step(learning_rate, regularisation.weight_decay)
            model.zero_grad()

            schedule.count_step(inputs.numel(), loss.detach())
    return schedule.session
