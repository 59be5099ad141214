"""Regularisation: what keeps a model from memorising a text that it reads many times.

In the first epoch every example is new, so there is next to none. It grows with each further
epoch, and with the model's parameters for each token of the text.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from genlab.model.gpt import GPT

# The strength is 1 after so many epochs, in a model with so many parameters for each token.
FULL_EPOCHS, FULL_PARAMETERS_PER_TOKEN = 10, 7.0
MOST_STRENGTH = 2.0


@dataclass(frozen=True, kw_only=True)
class Regularisation:
    dropout: float
    token_swaps: float  # the fraction of inputs that are replaced by others from the batch
    weight_decay: float


def regularisation_after(epochs: float, parameters_per_token: float) -> Regularisation:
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
