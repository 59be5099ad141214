"""The pointer sentinel (Merity et al. 2016), with which a small model keeps hold of a name.

    p = gate · softmax(logits) + copy

One softmax runs over the tokens in the context and a sentinel. A token's share goes to its entry,
and is `copy`. The sentinel's share is `gate`. Shapes are named as in gpt.py.
"""

import math

import torch
from torch import Tensor, nn

from genlab.model.cache import LayerCache
from genlab.model.config import POINTER_WIDTH

TINY = 1e-30  # keeps the log of a probability finite


class Pointer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.query_key_sentinel = nn.Linear(width, 2 * POINTER_WIDTH + 1)
        nn.init.zeros_(self.query_key_sentinel.bias)
        nn.init.constant_(self.query_key_sentinel.bias[-1:], 4.0)  # a new model seldom copies

    def forward(self, logits: Tensor, x: Tensor, ids: Tensor, cache: LayerCache) -> Tensor:
        """Mix copying into `logits`, of all the positions or of the last one. Returns log p."""
        copy, gate, context = self.attend(x, ids, cache)
        if logits.shape[1] < x.shape[1]:
            copy, gate = copy[:, -1:], gate[:, -1:]
        probabilities = (gate * logits.softmax(-1)).add_(TINY)  # B T V
        return probabilities.scatter_add_(-1, context.expand_as(copy), copy).log()

    def attend(self, x: Tensor, ids: Tensor, cache: LayerCache) -> tuple[Tensor, Tensor, Tensor]:
        """Each context token's share (B T S), the gate (B T 1), and the context's ids (B 1 S)."""
        sizes = [POINTER_WIDTH, POINTER_WIDTH, 1]
        queries, keys, sentinel = self.query_key_sentinel(x).split_with_sizes(sizes, dim=-1)
        keys, context = cache.extend(keys, ids.unsqueeze(-1))
        scores = queries @ keys.mT / math.sqrt(POINTER_WIDTH)  # B T S
        if x.shape[1] > 1:
            scores = scores + scores.new_full(scores.shape[1:], -math.inf).triu(1)  # the future
        weights = torch.cat([scores, sentinel], dim=-1).softmax(-1)
        copy, gate = weights.split_with_sizes([keys.shape[1], 1], dim=-1)
        return copy, gate, context.mT
