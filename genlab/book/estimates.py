"""How long a job should take on two free CPU cores.

A sweep's plan, a host's cap and the queue's waiting times all use these, so that they agree.
"""

from collections.abc import Sequence

from genlab.model.config import ModelConfig
from genlab.training.config import Budget, TrainConfig

SLOWER_BY = 1.4  # samples and estimates of the score interrupt the steps
SET_UP_SECONDS = 2  # between one run of a job and the next


def expected_seconds(model: ModelConfig, tokens: float) -> float:
    """Roughly how long two CPU cores take to train on so many tokens."""
    work_per_token = model.parameters - model.embedding_parameters + 250_000  # with the softmax
    return tokens * work_per_token / 12e9


def run_seconds(config: TrainConfig, budget: Budget, counts: Sequence[int]) -> float:
    """The time of one run. `counts` are its vocabulary's, which add up to about one epoch."""
    if budget.steps:
        return SLOWER_BY * expected_seconds(config.model, budget.steps * config.batch_tokens)
    if budget.epochs:
        tokens = budget.epochs * config.share * sum(counts)
        return SLOWER_BY * expected_seconds(config.model, tokens)
    return budget.seconds


def job_seconds(runs_seconds: Sequence[float]) -> float:
    """The time of one run, or of all the runs of a sweep."""
    return sum(runs_seconds) + SET_UP_SECONDS * (len(runs_seconds) - 1)
