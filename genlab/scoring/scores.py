"""A model's perplexity and accuracy on text that it was not trained on.

perplexity = e to the mean loss
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from genlab.model.cache import KVCache
from genlab.model.gpt import GPT
from genlab.model.pointer import TINY
from genlab.scoring.products import QuickProducts

IGNORE = -100  # a target that is not scored, such as padding; torch's losses skip it
LOGITS_AT_ONCE = 2_000_000

Batch = tuple[Tensor, Tensor]  # inputs and targets, each B T
OnProgress = Callable[[float], None]  # is called with the fraction of the work that is done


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


class Evaluation(NamedTuple):
    perplexity: float
    accuracy: float  # the share of the targets that were the model's first guess


@torch.inference_mode()
def evaluate(
    model: GPT,
    batches: Sequence[Batch],
    unk: int | None = None,
    on_progress: OnProgress | None = None,
) -> Evaluation:
    """Score the model on these batches. A guess of `unk` names no word, so it is never right."""
    total_loss, right, tokens = 0.0, 0, 0
    for number, (inputs, targets) in enumerate(batches, 1):
        with QuickProducts():
            probabilities = _probabilities(model, inputs.to(model.device))
        targets = targets.to(model.device)
        is_scored = targets != IGNORE
        of_target = probabilities.gather(-1, targets.clip(min=0).unsqueeze(-1)).squeeze(-1)
        total_loss -= float((of_target[is_scored] + TINY).log().sum())
        is_first_guess = is_scored & (of_target == probabilities.amax(-1))
        right += int((targets[is_first_guess] != (IGNORE if unk is None else unk)).sum())
        tokens += int(is_scored.sum())
        if on_progress:
            on_progress(number / len(batches))
    return Evaluation(math.exp(total_loss / tokens), right / tokens)


def _probabilities(model: GPT, inputs: Tensor) -> Tensor:
    """The softmax of the model's logits, B T V, in half as many passes over them as `forward`."""
    cache = KVCache(model.config.layers)
    x = model.hidden_states(inputs, cache)
    probabilities = model.output_logits(x).softmax(-1)
    if model.pointer is None:
        return probabilities
    copy, gate, context = model.pointer.attend(x, inputs, cache.pointer)
    return probabilities.mul_(gate).scatter_add_(-1, context.expand_as(copy), copy)
