"""Plain gradient descent. The Inside page shows learning with it; training does not use it."""

from collections.abc import Sequence

import torch

from genlab.model.gpt import GPT
from genlab.training.loss import full_loss


def descend(model: GPT, ids: Sequence[int], learning_rate: float) -> None:
    """Move every weight a little against its gradient, on this one text.

    The gradient is clipped to a length of 1, so that one learning rate suits every model.
    """
    text = torch.tensor([ids], device=model.device)
    loss = full_loss(model, inputs=text[:, :-1], targets=text[:, 1:])
    loss.backward()
    torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
    with torch.no_grad():
        for weight in model.parameters():
            if weight.grad is not None:
                weight.sub_(learning_rate * weight.grad)
    model.zero_grad()
