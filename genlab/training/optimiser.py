"""Turning gradients into new weights: AdamW, and Muon for the blocks' matrices.

Muon (Jordan et al. 2024) is momentum, with each matrix's update made orthogonal:

    weight -= learning rate · (U Uᵀ)^(-1/2) U,  where U is the gradient with Nesterov momentum

Every direction of the update then has the same length, so none lags behind. torch's own Muon
computes in bfloat16, which most laptops' processors only emulate.
"""

from typing import Any

import torch
from torch import Tensor, nn

from genlab.model.gpt import GPT
from genlab.training.config import TrainConfig

MOMENTUM = 0.9  # low, since a whole run is only a few thousand steps
NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)  # a, b and c of the step X -> (a + bA + cA²) X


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


class Muon(torch.optim.Optimizer):
    """The Muon optimiser.

    The matrices' shorter sides must be equal, so that they form one batch.
    """

    def __init__(self, group: dict[str, Any]) -> None:
        super().__init__([group], defaults={"lr": 0.0, "weight_decay": 0.0})
        for matrix in group["params"]:
            self.state[matrix]["momentum"] = torch.zeros_like(matrix)

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        [group] = self.param_groups
        updates = []
        for matrix in group["params"]:
            momentum = self.state[matrix]["momentum"]
            momentum.lerp_(matrix.grad, 1 - MOMENTUM)
            updates.append(_lying_flat(matrix.grad.lerp(momentum, MOMENTUM)))
        roots = inverse_square_root(torch.stack([update @ update.T for update in updates]))

        shrink = 1 - group["lr"] * group["weight_decay"]
        for matrix, root, update in zip(group["params"], roots, updates, strict=True):
            outputs, inputs = matrix.shape
            rate = group["lr"] * max(outputs / inputs, 1) ** 0.5
            # In place: matrix = shrink · matrix - rate · root @ update
            _lying_flat(matrix).addmm_(root, update, beta=shrink, alpha=-rate)


def inverse_square_root(squares: Tensor) -> Tensor:
    """Roughly A^(-1/2) for each A = U Uᵀ in a batch, by three Newton-Schulz steps."""
    a, b, c = NEWTON_SCHULZ
    norms = squares.norm(dim=(1, 2), keepdim=True) + 1e-18
    squares = squares / norms
    factors: list[Tensor] = []
    for _ in range(3):
        if factors:
            squares = factors[-1] @ squares @ factors[-1]
        factor = torch.baddbmm(squares, squares, squares, beta=b, alpha=c)
        factor.diagonal(dim1=1, dim2=2).add_(a)
        factors.append(factor)
    return factors[2] @ factors[1] @ factors[0] / norms.sqrt()


def _lying_flat(matrix: Tensor) -> Tensor:
    """A view with no more rows than columns, for which U Uᵀ is the smaller square."""
    return matrix.T if matrix.shape[0] > matrix.shape[1] else matrix
