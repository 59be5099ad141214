"""Turning gradients into new weights: Muon for the blocks' matrices, AdamW for the rest."""

import torch
from torch import Tensor
from torch.optim.adamw import adamw  # the class would import torch's compiler, for over a second

from genlab.model.gpt import GPT

MOMENTUM = 0.9  # low, since a whole run is only a few thousand steps
ADAM_RATE, POINTER_RATE = 0.5, 0.15  # as shares of Muon's learning rate
EMBEDDING_DECAY = 2.5  # as a multiple of the matrices' weight decay


class Optimiser:
    def __init__(self, model: GPT) -> None:
        weights = dict(model.named_parameters())
        embeddings = weights.pop("embeddings")
        pointer = [weights.pop("pointer")] if model.config.copies else []
        self.muon = Muon([weight for weight in weights.values() if weight.dim() == 2])
        self.embeddings, self.pointer = AdamW([embeddings]), AdamW(pointer)
        self.vectors = AdamW([weight for weight in weights.values() if weight.dim() == 1])

    @torch.no_grad()
    def step(self, rate: float, decay: float) -> None:
        self.muon.step(rate, decay)
        self.embeddings.step(rate * ADAM_RATE, decay * EMBEDDING_DECAY)
        self.pointer.step(rate * POINTER_RATE, decay)
        self.vectors.step(rate * ADAM_RATE, 0.0)


class AdamW:
    def __init__(self, weights: list) -> None:
        self.weights = weights
        self.means = [torch.zeros_like(weight) for weight in weights]
        self.squares = [torch.zeros_like(weight) for weight in weights]
        self.steps = [weight.new_zeros(()) for weight in weights]

    def step(self, rate: float, decay: float) -> None:
        gradients = [weight.grad for weight in self.weights]
        adamw(
            *(self.weights, gradients, self.means, self.squares, [], self.steps),
            lr=rate,
            weight_decay=decay,
            beta1=0.8,
            beta2=0.99,
            eps=1e-8,
            fused=True,
            amsgrad=False,
            maximize=False,
        )


class Muon:
    """Momentum, with each matrix's update made orthogonal, so that no direction lags behind.

    torch's own Muon works in bfloat16, which most laptops' processors only emulate.
    """

    def __init__(self, weights: list) -> None:
        self.weights = weights
        self.momenta = [torch.zeros_like(weight) for weight in weights]

    def step(self, rate: float, decay: float) -> None:
        pairs = []  # each weight and its update, turned so that their rows are the model's width
        for weight, momentum in zip(self.weights, self.momenta, strict=True):
            update = weight.grad.lerp(momentum.lerp_(weight.grad, 1 - MOMENTUM), MOMENTUM)
            tallness = len(weight) / weight.shape[1]
            pairs.append((weight.T, update.T, tallness) if tallness > 1 else (weight, update, 1))
        whiteners = inverse_square_root(torch.stack([u @ u.T for _, u, _ in pairs]))
        for (weight, update, tallness), whitener in zip(pairs, whiteners, strict=True):
            weight.addmm_(whitener, update, beta=1 - rate * decay, alpha=-rate * tallness**0.5)


def inverse_square_root(squares: Tensor) -> Tensor:
    """Roughly, by three Newton-Schulz steps. (U @ U.T) ** -0.5 @ U is the orthogonal form of U."""
    scale = squares.norm(dim=(1, 2), keepdim=True) + 1e-18
    squares, steps = squares / scale, []
    for last in (False, False, True):
        step = torch.baddbmm(squares, squares, squares, beta=-4.775, alpha=2.0315)
        step.diagonal(dim1=1, dim2=2).add_(3.4445)
        steps.append(step)
        if not last:
            squares = step @ squares @ step
    return steps[2] @ steps[1] @ steps[0] / scale.sqrt()
