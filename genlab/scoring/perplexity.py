"""The model's surprise at text that it was not trained on."""

import numpy as np
import torch
from torch import Tensor

from genlab.model.gpt import GPT, IGNORE

LOGITS_AT_ONCE = 3_500_000


def windows(ids: np.ndarray, cut: int, context: int) -> tuple[Tensor, Tensor]:
    """Inputs and targets in consecutive windows. Each token after `cut` is a target once."""
    padding = (0, -(len(ids) - cut) % context)
    inputs = np.pad(ids[cut - 1 : -1], padding)
    targets = np.pad(ids[cut:], padding, constant_values=IGNORE)
    return (
        torch.from_numpy(inputs).long().view(-1, context),
        torch.from_numpy(targets).long().view(-1, context),
    )


@torch.inference_mode()
def mean_surprise(model: GPT, inputs: Tensor, targets: Tensor) -> float:
    """The average over the targets, in nats. Perplexity is e to this power."""
    device = model.bias.device
    # Once it has freed a block this large, Linux's allocator keeps the batches' memory for reuse
    # instead of asking for fresh pages each time. That saves a third of the time.
    torch.empty(2 * LOGITS_AT_ONCE)
    rows = max(LOGITS_AT_ONCE // (max(model.config.vocab_size, 1_000) * inputs.shape[1]), 1)
    batches = zip(inputs.to(device).split(rows), targets.to(device).split(rows), strict=True)
    total = sum(float(model.surprise(*batch).sum()) for batch in batches)
    return total / int((targets != IGNORE).sum())
