"""Turning gradients into new weights: which optimiser moves which parameters, and how fast."""

from typing import Any

import torch
from torch import nn

from genlab.model.gpt import GPT
from genlab.training.config import TrainConfig
from genlab.training.muon import Muon


class Optimiser:
    """AdamW, with a rate for each kind of parameter. The blocks' matrices may take Muon."""

    def __init__(self, model: GPT, config: TrainConfig) -> None:
        matrices, tables, pointer, vectors = [], [], [], []
        for name, parameter in model.named_parameters():
            if parameter.dim() == 1:
                vectors.append(parameter)
            elif name.startswith("blocks."):
                matrices.append(parameter)
            elif name.startswith("pointer."):
                pointer.append(parameter)
            else:  # the embeddings, and an untied output layer
                tables.append(parameter)

        groups = [
            _group(tables, rate=0.5, decay=2.5),
            _group(pointer, rate=0.15, decay=1),
            _group(vectors, rate=0.5, decay=0),
        ]
        self.optimisers: list[torch.optim.Optimizer] = []
        if config.optimiser == "muon":
            self.optimisers.append(Muon(_group(matrices, rate=1, decay=1)))
        else:
            groups.append(_group(matrices, rate=config.block_rate, decay=1))
        self.optimisers.append(torch.optim.AdamW(groups, betas=(0.8, 0.99), fused=True))

    def step(self, learning_rate: float, weight_decay: float) -> None:
        for optimiser in self.optimisers:
            for group in optimiser.param_groups:
                group["lr"] = learning_rate * group["rate_factor"]
                group["weight_decay"] = weight_decay * group["decay_factor"]
            optimiser.step()
            optimiser.zero_grad()

    def state(self) -> dict[str, torch.Tensor]:
        """The running averages, under names such as "optimiser.0.3.momentum"."""
        return {
            f"optimiser.{number}.{parameter}.{name}": average
            for number, optimiser in enumerate(self.optimisers)
            for parameter, averages in optimiser.state_dict()["state"].items()
            for name, average in averages.items()
        }

    def load_state(self, tensors: dict[str, torch.Tensor]) -> None:
        for number, optimiser in enumerate(self.optimisers):
            state: dict[int, dict[str, torch.Tensor]] = {}
            for key, average in tensors.items():
                if key.startswith(f"optimiser.{number}."):
                    _, _, parameter, name = key.split(".")
                    state.setdefault(int(parameter), {})[name] = average
            optimiser.load_state_dict(optimiser.state_dict() | {"state": state})


def _group(parameters: list[nn.Parameter], *, rate: float, decay: float) -> dict[str, Any]:
    """Parameters with these multiples of the run's learning rate and weight decay."""
    return {"params": parameters, "rate_factor": rate, "decay_factor": decay}
