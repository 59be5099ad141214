"""The loss: minus the log of the probability that the model gives each true next token."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from genlab.model.cache import KVCache
from genlab.model.gpt import GPT, TiedOutput
from genlab.model.pointer import TINY
from genlab.scoring.scores import IGNORE
from genlab.training.device import has_bfloat16, in_bfloat16

LossFunction = Callable[[Tensor, Tensor], Tensor]  # from a batch's inputs and targets
COMMON, DRAWN = 256, 128  # how many entries a sampled softmax scores besides the batch's targets


def full_loss(model: GPT, inputs: Tensor, targets: Tensor) -> Tensor:
    """The mean of -log(softmax(logits)[target]). A target that is only padding is ignored."""
    logits = model(inputs)  # B T V
    return F.cross_entropy(logits.flatten(0, 1), targets.flatten(), ignore_index=IGNORE)


def loss_function(model: GPT, counts: np.ndarray, cpu_bfloat16: bool = False) -> LossFunction:
    """The quickest way to the loss on the model's device. `counts` are those of the targets."""
    device = model.device
    sampler = CandidateSampler(counts) if sampling_pays(model.config.vocab_size, device) else None
    is_bfloat16 = has_bfloat16(device) and (cpu_bfloat16 or device.type != "cpu")

    def loss_of(inputs: Tensor, targets: Tensor) -> Tensor:
        with in_bfloat16(device) if is_bfloat16 else nullcontext():
            if sampler:
                return sampled_loss(model, inputs, targets, sampler.draw(targets))
            return full_loss(model, inputs, targets)

    return loss_of


class Candidates(NamedTuple):
    """The entries that one step scores, in place of all V."""

    ids: Tensor  # ascending; they include the targets
    chances: Tensor  # with which each was drawn


class CandidateSampler:
    """Draws the commonest entries and the targets for certain, and a random few of the others."""

    def __init__(self, counts: np.ndarray, drawn: int = DRAWN) -> None:
        self.drawn = drawn
        self.weights = torch.from_numpy(counts + 0.5).sqrt().float()
        least_common = max(np.sort(counts)[::-1][:COMMON][-1], 5)
        self.common = torch.from_numpy(counts >= least_common)

    def draw(self, targets: Tensor) -> Candidates:
        certain = self.common.index_fill(0, targets[targets != IGNORE], True)
        weights = self.weights.masked_fill(certain, 0)
        chances = (self.drawn * weights / weights.sum()).clip(max=1).masked_fill(certain, 1)
        ids = (torch.rand_like(chances) < chances).nonzero().squeeze(1)
        return Candidates(ids, chances[ids])


def sampling_pays(vocab_size: int, device: torch.device) -> bool:
    """Whether to use the sampled softmax. On a CPU, the full one takes most of a step's time."""
    return device.type == "cpu" and vocab_size > 2 * (COMMON + DRAWN)


def sampled_loss(model: GPT, inputs: Tensor, targets: Tensor, candidates: Candidates) -> Tensor:
    """An estimate of `full_loss` by sampled softmax (Jean et al. 2015).

    The softmax's sum over all entries, Σ exp(logit), becomes Σ exp(logit) / chance over the
    candidates: an entry that is drawn one time in ten stands for ten.
    """
    cache = KVCache(model.config.layers)
    x = model.hidden_states(inputs, cache)  # B T W
    scored = targets != IGNORE  # N of the B T
    logits = _candidate_logits(model, x[scored], candidates)  # N C
    columns = torch.searchsorted(candidates.ids, targets[scored])
    losses = F.cross_entropy(logits, columns, reduction="none")
    if model.pointer is None:
        return losses.mean()

    # The pointer's mixture, for the targets alone.
    copy, gate, context = model.pointer.attend(x, inputs, cache.pointer)
    copied = torch.where(context == targets.unsqueeze(-1), copy, 0).sum(-1)
    probabilities = gate.squeeze(-1)[scored] * (-losses).exp() + copied[scored]
    return -(probabilities + TINY).log().mean()


def _candidate_logits(model: GPT, x: Tensor, candidates: Candidates) -> Tensor:
    """The output layer's rows for the candidates only, less the log of their chances."""
    output, correction = model.output, -candidates.chances.log()
    if isinstance(output, TiedOutput):
        # A sparse gradient is added to the inputs' dense one, which saves making a second table.
        weight = F.embedding(candidates.ids, model.token_embedding.weight, sparse=True)
        return F.linear(x * output.gain, weight, output.bias[candidates.ids] + correction)
    return F.linear(x, F.embedding(candidates.ids, output.weight), correction)
