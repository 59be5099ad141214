"""Turning gradients into new weights: AdamW, and Muon for the blocks' matrices.

Muon (Jordan et al. 2024) is momentum, with each matrix's update made orthogonal:

    weight -= learning rate · (U Uᵀ)^(-1/2) U,  where U is the gradient with Nesterov momentum

Every direction of the update then has the same length, so all are learned equally fast.
torch's own Muon computes in bfloat16, which most laptops' processors only emulate.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

from genlab.model.gpt import GPT
from genlab.training.config import TrainConfig

MOMENTUM = 0.9  # low, since a whole run is only a few thousand steps
NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)  # a, b and c of the step X -> (a + bA + cA²) X


class Group(NamedTuple):
    """Parameters, with their multiples of the run's learning rate and weight decay."""

    parameters: list[nn.Parameter]
    rate: float
    decay: float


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
            Group(tables, rate=0.5, decay=2.5),
            Group(pointer, rate=0.15, decay=1),
            Group(vectors, rate=0.5, decay=0),
        ]
        self.optimisers: list[AdamW | Muon]
        if config.optimiser == "muon":
            self.optimisers = [Muon(matrices), AdamW(groups)]
        else:
            self.optimisers = [AdamW([*groups, Group(matrices, rate=config.block_rate, decay=1)])]

    @torch.no_grad()
    def step(self, learning_rate: float, weight_decay: float) -> None:
        for optimiser in self.optimisers:
            optimiser.step(learning_rate, weight_decay)

    def state(self) -> dict[str, Tensor]:
        """The running averages, under names such as "optimiser.0.3.momentum"."""
        return {
            f"optimiser.{number}.{parameter}.{name}": average
            for number, optimiser in enumerate(self.optimisers)
            for parameter, averages in enumerate(optimiser.averages.values())
            for name, average in averages.items()
        }

    def load_state(self, tensors: dict[str, Tensor]) -> None:
        for name, average in self.state().items():
            if name in tensors:
                average.copy_(tensors[name])


class AdamW:
    """torch's AdamW step. Its class would import torch's compiler, which takes over a second."""

    def __init__(self, groups: list[Group]) -> None:
        self.groups = groups
        self.averages = {
            parameter: {
                "step": torch.zeros((), device=parameter.device),
                "exp_avg": torch.zeros_like(parameter),  # of the gradient
                "exp_avg_sq": torch.zeros_like(parameter),  # of its square
            }
            for group in groups
            for parameter in group.parameters
        }

    def step(self, learning_rate: float, weight_decay: float) -> None:
        for group in self.groups:
            gradients = {each: each.grad for each in group.parameters if each.grad is not None}
            averages = [self.averages[parameter] for parameter in gradients]
            adamw(
                params=list(gradients),
                grads=list(gradients.values()),
                exp_avgs=[average["exp_avg"] for average in averages],
                exp_avg_sqs=[average["exp_avg_sq"] for average in averages],
                state_steps=[average["step"] for average in averages],
                max_exp_avg_sqs=[],
                lr=learning_rate * group.rate,
                weight_decay=weight_decay * group.decay,
                beta1=0.8,
                beta2=0.99,
                eps=1e-8,
                amsgrad=False,
                maximize=False,
                fused=True,
            )


class Muon:
    """Muon, for matrices whose shorter sides are equal, so that they form one batch."""

    def __init__(self, matrices: list[nn.Parameter]) -> None:
        self.averages = {matrix: {"momentum": torch.zeros_like(matrix)} for matrix in matrices}

    def step(self, learning_rate: float, weight_decay: float) -> None:
        updates = []
        for matrix, averages in self.averages.items():
            assert matrix.grad is not None
            momentum = averages["momentum"].lerp_(matrix.grad, 1 - MOMENTUM)
            updates.append(_lying_flat(matrix.grad.lerp(momentum, MOMENTUM)))
        roots = inverse_square_root(torch.stack([update @ update.T for update in updates]))

        shrink = 1 - learning_rate * weight_decay
        for matrix, root, update in zip(self.averages, roots, updates, strict=True):
            outputs, inputs = matrix.shape
            rate = learning_rate * max(outputs / inputs, 1) ** 0.5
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
