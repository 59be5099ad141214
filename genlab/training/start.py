"""The weights that training starts from. How often they have read the text is counted apart."""

import numpy as np
import torch

from genlab.model.gpt import GPT, TiedOutput
from genlab.training.config import TrainConfig
from genlab.training.device import seeded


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
