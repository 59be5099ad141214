"""Keeping a model from memorising its text: dropout, token swaps and weight decay.

In the first epoch every example is new, so there is next to no regularisation. It grows with each
further epoch, and with the model's parameters for each token of the text.
"""

import torch
from torch import Tensor, nn

from genlab.model.gpt import GPT
from genlab.training.config import TrainConfig
from genlab.training.data import Dataset

# The strength is 1 after this many epochs, with this many parameters for each token.
FULL_EPOCHS, FULL_PARAMETERS_PER_TOKEN = 10, 7.0
MOST_STRENGTH = 2.0


class Regularisation:
    def __init__(self, model: GPT, dataset: Dataset, config: TrainConfig) -> None:
        self.config, self.epoch_tokens = config, dataset.tokens
        self.dropouts = [module for module in model.modules() if isinstance(module, nn.Dropout)]
        per_token = config.parameters_per_token or model.config.parameters / dataset.tokens
        self.capacity = (per_token / FULL_PARAMETERS_PER_TOKEN) ** 0.7
        self.strength = 0.0

    def grow(self, tokens_read: int) -> None:
        """Set the strength, and the dropout, for a model that has read so much of the text."""
        repetition = min(round(tokens_read / self.epoch_tokens) / FULL_EPOCHS, 1)
        self.strength = min(repetition * self.capacity, MOST_STRENGTH)
        if self.config.growing_dropout:
            for dropout in self.dropouts:
                dropout.p = 0.24 * self.strength

    def swap_tokens(self, inputs: Tensor) -> Tensor:
        """Replace some inputs with tokens from elsewhere in the batch. The targets stay true."""
        if not (self.config.token_swaps and self.strength):
            return inputs
        swapped = torch.rand_like(inputs, dtype=torch.float32) < 0.1 * self.strength
        return torch.where(swapped, inputs.flip(0, 1), inputs)

    @property
    def weight_decay(self) -> float:
        return self.config.weight_decay or 0.1 + 0.3 * self.strength
