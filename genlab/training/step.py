"""One step of training: a batch goes in, and the weights get a little better."""

import random

import torch
from torch import Tensor

from genlab.model.gpt import GPT, IGNORE, Candidates
from genlab.training.config import TrainConfig
from genlab.training.device import mixed_precision
from genlab.training.optimiser import Optimiser
from genlab.training.task import Task

# On the first pass every example is new, and there is nothing to guard against. The guards
# against memorising grow with each further pass, and with the model's room to memorise in.
DROPOUT, WORD_SWAPS, EXTRA_DECAY = 0.24, 0.1, 0.3  # at a strength of 1, which is reached...
FULL_PASSES, FULL_ROOM = 10, 7.0  # ...after so many passes, with so many parameters to a token
MOST_GUARD = 2.0
WEIGHT_DECAY = 0.1

COMMON, DRAWN = 256, 128  # how many entries a step scores besides its own targets


def new_model(recipe: TrainConfig, task: Task) -> GPT:
    """A model that already predicts each entry's frequency, so no step is spent on that."""
    torch.manual_seed(recipe.seed)
    model = GPT(recipe.model)
    model.bias.data = torch.from_numpy((task.counts + 0.1) / task.counts.sum()).log().float()
    return model


class Stepper:
    def __init__(self, model: GPT, task: Task, seed: int) -> None:
        torch.manual_seed(seed)
        self.model, device = model, model.bias.device
        self.batches = task.batches(device, random.Random(seed))
        self.optimiser = Optimiser(model)
        self.room = (model.config.parameters / task.tokens / FULL_ROOM) ** 0.7
        self.counts = torch.from_numpy(task.counts)
        self.common = self.counts >= self.counts.sort(descending=True).values[:COMMON][-1].clip(5)
        # A GPU scores every entry at little cost, and would have to stop to count candidates.
        self.draws_candidates = device.type == "cpu" and len(self.counts) > 2 * (COMMON + DRAWN)

    def step(self, learning_rate: float, passes: float) -> tuple[Tensor, int]:
        """The loss, which stays on the device, and how many tokens were read."""
        guard = min(min(round(passes) / FULL_PASSES, 1) * self.room, MOST_GUARD)
        inputs, targets = next(self.batches)
        if guard and not self.model.config.input_only:  # two languages' pieces must not mix
            swapped = torch.rand_like(inputs, dtype=torch.float32) < guard * WORD_SWAPS
            inputs = torch.where(swapped, inputs.flip(0, 1), inputs)
        candidates = self.candidates(targets) if self.draws_candidates else None
        with mixed_precision(inputs.device):
            surprise = self.model.surprise(inputs, targets, candidates, guard * DROPOUT)
        loss = surprise.sum() / (targets != IGNORE).sum()
        self.model.zero_grad()
        loss.backward()
        self.optimiser.step(learning_rate, WEIGHT_DECAY + guard * EXTRA_DECAY)
        return loss.detach(), inputs.numel()

    def candidates(self, targets: Tensor) -> Candidates:
        """Sampled softmax: the commonest entries, the targets, and a random few of the others.

        Scoring every entry at every position would take most of a step's time.
        """
        certain = self.common.index_fill(0, targets[targets != IGNORE], True)
        weights = (self.counts + 0.5).sqrt() * ~certain
        chances = (weights * DRAWN / weights.sum()).clip(max=1).masked_fill(certain, 1)
        ids = (torch.rand_like(chances) < chances).nonzero().squeeze(1)
        return Candidates(ids, -chances[ids].log())
