"""What the loop needs to know about the material, be it a novel, sentence pairs or music."""

import math
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor

from genlab.model.gpt import GPT
from genlab.scoring.counting import BASELINES, baseline_surprise
from genlab.scoring.perplexity import mean_surprise, windows
from genlab.training.config import TrainConfig

Batch = tuple[Tensor, Tensor]  # inputs and targets, B T
Scores = dict[str, float]
PROBE_TOKENS = 2_048  # how much of the held-out part each point on the chart is measured on


@dataclass(frozen=True, kw_only=True)
class Task:
    tokens: int  # in one pass over the training part
    counts: np.ndarray  # how often each entry is a target
    batches: Callable[[torch.device, random.Random], Iterator[Batch]]  # without end
    estimate: Callable[[GPT], float]  # the held-out perplexity, quickly
    score: Callable[[GPT], Scores]  # the final scores, "perplexity" among them
    sample: Callable[[GPT], str]
    baselines: Scores = field(default_factory=dict)


def stream_task(
    ids: np.ndarray,
    cut: int,
    recipe: TrainConfig,
    sample: Callable[[GPT], str],
    unk: int | None = None,
) -> Task:
    """Predicting each next token of one long stream, of which `ids[cut:]` is held out."""
    size, context = recipe.model.vocab_size, recipe.model.context
    counts = np.bincount(ids[:cut], minlength=size)
    # New words turn up about as often as words seen once. Showing those as UNK half the time
    # teaches the model where to expect one, even if no word was cut from the vocabulary.
    once = (counts == 1)[ids[:cut]] & (unk is not None)
    if unk is not None:
        counts[unk] += once.sum() // 2

    def batches(device: torch.device, luck: random.Random) -> Iterator[Batch]:
        stream, rare = torch.from_numpy(ids[:cut]).to(device), torch.from_numpy(once).to(device)
        while True:
            shown = stream.masked_fill(rare & (torch.rand(cut, device=device) < 0.5), unk or 0)
            rows = shown[luck.randrange(context) :].unfold(0, context + 1, context)
            order = torch.randperm(len(rows), device=device)
            steps = min(math.ceil(len(rows) * context / recipe.batch_tokens), len(rows))
            for chosen in order.tensor_split(steps):
                batch = rows[chosen].long()
                yield batch[:, :-1], batch[:, 1:].contiguous()

    counted = {name: baseline_surprise(ids, cut, size, n) for name, n in BASELINES.items()}
    inputs, targets = windows(ids, cut, context)
    every = math.ceil(inputs.numel() / PROBE_TOKENS)
    # The probed windows may be easier or harder than the rest. The 5-gram tells by how much.
    probed = np.arange(len(ids) - cut) // context % every == 0
    offset = counted["5-gram"].mean() - counted["5-gram"][probed].mean()

    def estimate(model: GPT) -> float:
        return math.exp(mean_surprise(model, inputs[::every], targets[::every]) + offset)

    return Task(
        tokens=cut,
        counts=counts,
        batches=batches,
        estimate=estimate,
        score=lambda model: {"perplexity": math.exp(mean_surprise(model, inputs, targets))},
        sample=sample,
        baselines={name: math.exp(surprise.mean()) for name, surprise in counted.items()},
    )
