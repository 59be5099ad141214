"""The model's loss on text that it was not trained on. Perplexity is e to the mean loss."""

import math
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from genlab.model.gpt import GPT

IGNORE = -100  # a target that is not scored, such as padding; torch's losses skip it
LOGITS_AT_ONCE = 2_000_000

Batch = tuple[Tensor, Tensor]  # inputs and targets, each B T
OnProgress = Callable[[float], None]  # hears what fraction of the work is done


def windows(ids: np.ndarray, cut: int, context: int) -> Batch:
    """Inputs and targets in consecutive windows. Each token after `cut` is a target once."""
    padding = (0, -(len(ids) - cut) % context)
    inputs = np.pad(ids[cut - 1 : -1], padding)
    targets = np.pad(ids[cut:], padding, constant_values=IGNORE)
    return (
        torch.from_numpy(inputs).long().view(-1, context),
        torch.from_numpy(targets).long().view(-1, context),
    )


def in_batches(inputs: Tensor, targets: Tensor, vocab_size: int) -> list[Batch]:
    """The rows in batches whose logits take a few megabytes."""
    rows = max(LOGITS_AT_ONCE // (max(vocab_size, 1_000) * inputs.shape[1]), 1)
    return list(zip(inputs.split(rows), targets.split(rows), strict=True))


@torch.inference_mode()
def perplexity(
    model: GPT, batches: Sequence[Batch], on_progress: OnProgress | None = None
) -> float:
    total_loss, tokens = 0.0, 0
    for number, (inputs, targets) in enumerate(batches, 1):
        logits = model(inputs.to(model.device))
        loss = F.cross_entropy(
            logits.flatten(0, 1), targets.to(model.device).flatten(), reduction="sum"
        )
        total_loss += float(loss)
        tokens += int((targets != IGNORE).sum())
        if on_progress:
            on_progress(number / len(batches))
    return math.exp(min(total_loss / tokens, 700))  # beyond that, a float overflows
