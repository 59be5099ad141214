"""What the trainer needs of a book, sentence pairs or music: batches, scores and first weights."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np
import torch

from genlab.model.gpt import GPT, TiedOutput
from genlab.scoring.scores import Batch, OnProgress
from genlab.training.config import TrainConfig
from genlab.training.device import seeded

Scores = dict[str, float]


class Dataset(ABC):
    config: TrainConfig
    tokens: int  # in one epoch: one pass over the training part
    counts: np.ndarray  # how often each entry is a target in an epoch

    @abstractmethod
    def batches(self, device: torch.device, rng: np.random.Generator) -> Iterator[Batch]:
        """Inputs and targets from the training part, epoch after epoch without end."""

    @abstractmethod
    def estimate_perplexity(self, model: GPT) -> float:
        """The held-out perplexity, estimated quickly enough for the chart."""

    @abstractmethod
    def score(self, model: GPT, on_progress: OnProgress | None = None) -> Scores:
        """The final scores, "perplexity" among them."""

    def further_scores(self, model: GPT) -> Scores:
        """The scores that can wait until the perplexity has been shown."""
        return {}

    def steps_per_epoch(self, device: torch.device) -> float:
        """How many batches read the training part once."""
        return math.ceil(self.tokens / self.config.batch_tokens)

    def first_model(self) -> GPT:
        """The weights that a new run starts from."""
        return new_model(self.config, self.counts)

    def sample(self, model: GPT) -> str:
        """Something that the model writes, to show beside the chart."""
        return ""

    def baselines(self) -> Scores:
        """The held-out perplexities of models that only count."""
        return {}


def examples(ids: torch.Tensor, context: int, stride: int) -> Batch:
    """Cut a text's indexes into N examples, each `stride` tokens on from the last.

    With a context of 3, the text 5 1 8 2 gives the inputs 5 1 8 and the targets 1 8 2.
    """
    rows = ids.unfold(0, size=context + 1, step=stride)  # N rows of T + 1
    inputs, targets = rows[:, :-1], rows[:, 1:]  # each N T; a token's target is the next token
    return inputs, targets


@torch.no_grad()
def new_model(config: TrainConfig, counts: np.ndarray) -> GPT:
    """Random weights that already predict each entry's frequency, so no step is spent on that."""
    with seeded(config.seed, torch.device("cpu")):
        model = GPT(config.model)
    log_frequencies = torch.from_numpy((counts + 0.1) / counts.sum()).log()
    if isinstance(model.output, TiedOutput):
        model.output.bias.copy_(log_frequencies)
    elif model.config.affine_norms:
        # This output layer has no bias. One of its inputs is set to a constant, to act as one.
        model.final_norm.weight[0], model.final_norm.bias[0] = 0, 1
        model.output.weight[:, 0] = log_frequencies - log_frequencies.mean()
    return model.eval()
