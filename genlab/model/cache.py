"""The key-value cache: earlier tokens' keys and values, so that each is computed only once."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass
class LayerCache:
    keys: Tensor | None = None
    values: Tensor | None = None
    last_input: Tensor | None = None  # of the feed-forward layer, for the token shift
    is_traced: bool = False  # whether attention must leave its `weights` here, for a heat map
    weights: Tensor | None = None

    def extend(self, keys: Tensor, values: Tensor) -> tuple[Tensor, Tensor]:
        """Add the new tokens' keys and values, and return those of all the tokens so far."""
        if self.keys is not None and self.values is not None:
            keys = torch.cat([self.keys, keys], dim=-2)
            values = torch.cat([self.values, values], dim=-2)
        self.keys, self.values = keys, values
        return keys, values


class KVCache:
    """The first call of the model may bring many tokens. Each later call brings one."""

    def __init__(self, layers: int, *, is_traced: bool = False) -> None:
        self.length = 0
        self.blocks = [LayerCache(is_traced=is_traced) for _ in range(layers)]
        self.pointer = LayerCache()

    def keep_rows(self, rows: Tensor) -> None:
        """Go on with these sequences of the batch, as a beam search does."""
        for layer in (*self.blocks, self.pointer):
            if layer.keys is not None and layer.values is not None:
                layer.keys, layer.values = layer.keys[rows], layer.values[rows]
            if layer.last_input is not None:
                layer.last_input = layer.last_input[rows]


def visible(ids: Sequence[int], context: int) -> Sequence[int]:
    """The end of `ids` that the model sees.

    When the context is full, its oldest third is dropped at once. Dropping one token at a time
    would shift every position, and so empty the cache, at each step.
    """
    third = max(context // 3, 1)
    thirds_dropped = max(math.ceil((len(ids) - context) / third), 0)
    return ids[thirds_dropped * third :]
