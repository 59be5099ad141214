"""The model: a small causal transformer.

Indexes become embeddings. Each block lets every position attend to those before it, and then
think about what it found. The result is compared with the same embeddings to score every entry as
the next token. Last, a pointer mixes in the chance of repeating a token from the context, which is
how so small a model keeps hold of a name.

Shapes: B sequences, T tokens, S tokens so far (T and the cached ones), W width, H heads, V entries.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from genlab.model.config import POINTER_WIDTH, ModelConfig

IGNORE = -100  # a target that is not scored, such as padding


class Cache(dict[tuple[object, str], Tensor]):
    """What earlier tokens left behind. After the first call, feed one token at a time."""

    length = 0

    def extend(self, key: tuple[object, str], new: Tensor) -> Tensor:
        self[key] = torch.cat([self[key], new], dim=-2) if key in self else new
        return self[key]


class Candidates(NamedTuple):
    """The entries that a training step scores, in place of all V. They include its targets."""

    ids: Tensor  # ascending
    boost: Tensor  # minus the log of each one's chance of being drawn: it stands for the others


def matrix(outputs: int, inputs: int, scale: float = 1) -> nn.Parameter:
    """A linear layer's weights. nn.Linear's own overhead would slow generation by a tenth."""
    return nn.Parameter(torch.empty(outputs, inputs).uniform_(-scale, scale) / math.sqrt(inputs))


def normalise(x: Tensor) -> Tensor:
    return torch.layer_norm(x, x.shape[-1:])


def rotate(x: Tensor, turns: Tensor) -> Tensor:
    """Rotary positions: turn each pair of numbers by an angle that grows along the text."""
    pairs = torch.view_as_complex(x.float().view(*x.shape[:-1], -1, 2))
    return torch.view_as_real(pairs * turns).flatten(-2).type_as(x)


class Block(nn.Module):
    def __init__(self, shape: ModelConfig) -> None:
        super().__init__()
        width, self.heads = shape.width, shape.heads
        hidden = shape.expansion * width
        self.query_key_value = matrix(3 * width, width)
        self.attention_out = matrix(width, width, scale=0)  # so that a new block changes nothing
        self.look_back = nn.Parameter(torch.full((width,), 0.3))
        self.expand = matrix(hidden, width)
        self.contract = matrix(width, hidden, scale=0)

    def forward(self, x: Tensor, turns: Tensor, cache: Cache, dropout: float) -> Tensor:
        x = x + F.dropout(self.attend(normalise(x), turns, cache), dropout)
        return x + F.dropout(self.feed_forward(normalise(x), cache), dropout)  # B T W

    def attend(self, x: Tensor, turns: Tensor, cache: Cache) -> Tensor:
        batch, length, _ = x.shape
        parts = F.linear(x, self.query_key_value).view(batch, length, 3 * self.heads, -1)
        query_key, value = parts.transpose(1, 2).split_with_sizes([2 * self.heads, self.heads], 1)
        query, key = rotate(query_key, turns).chunk(2, dim=1)  # B H T W/H
        cache[self, "query"] = query
        keys, values = cache.extend((self, "key"), key), cache.extend((self, "value"), value)
        found = F.scaled_dot_product_attention(query, keys, values, is_causal=length > 1)
        return F.linear(found.transpose(1, 2).flatten(2), self.attention_out)

    def feed_forward(self, x: Tensor, cache: Cache) -> Tensor:
        # The token just before matters most, so it is handed over without needing attention.
        previous = cache[self, "x"][:, -1:] if cache.length else F.pad(x, (0, 0, 1, -1))
        cache[self, "x"] = x
        hidden = F.linear(x.addcmul(self.look_back, previous), self.expand).relu()
        return F.linear(hidden * hidden, self.contract)


class GPT(nn.Module):
    turns: Tensor

    def __init__(self, shape: ModelConfig) -> None:
        super().__init__()
        self.config = shape
        rows = shape.vocab_size + shape.input_only
        self.embeddings = nn.Parameter(0.03 * torch.randn(rows, shape.width))
        self.blocks = nn.ModuleList(Block(shape) for _ in range(shape.layers))
        # Signs alternate, or a new model would find each token most like itself and repeat it.
        self.gain = nn.Parameter((-1.0) ** torch.arange(shape.width))
        self.bias = nn.Parameter(torch.zeros(shape.vocab_size))
        if shape.copies:
            self.pointer = matrix(2 * POINTER_WIDTH + 1, shape.width)
            # A query, a key, and a vote for copying nothing, which begins well ahead.
            self.pointer_bias = nn.Parameter(torch.tensor([0.0] * 2 * POINTER_WIDTH + [4.0]))
        speeds = 1000 ** -torch.linspace(0, 1, shape.width // shape.heads // 2 + 1)[:-1]
        angles = torch.outer(torch.arange(shape.context), speeds)
        self.register_buffer("turns", torch.exp(1j * angles), persistent=False)

    def forward(self, ids: Tensor, cache: Cache | None = None) -> Tensor:
        """The probability of each entry coming after `ids`: B T -> B V."""
        cache = Cache() if cache is None else cache
        x = self.transform(F.embedding(ids, self.embeddings), cache)
        outputs = self.embeddings[: self.config.vocab_size]
        chances = F.linear(x[:, -1] * self.gain, outputs, self.bias).softmax(-1)
        if not self.config.copies:
            return chances
        seen = cache.extend((self, "ids"), ids.unsqueeze(-1)).squeeze(-1)  # B S
        copy, fresh = self.point(x, cache)[:, -1].split_with_sizes([cache.length, 1], dim=-1)
        return (chances * fresh).scatter_add_(1, seen, copy)

    def surprise(
        self,
        ids: Tensor,
        targets: Tensor,
        candidates: Candidates | None = None,
        dropout: float = 0,
    ) -> Tensor:
        """Minus the log of what `forward` gives each target, all at once: B T -> B T."""
        bias: Tensor
        if candidates is None:
            inputs = F.embedding(ids, self.embeddings)
            outputs, bias, columns = self.embeddings[: self.config.vocab_size], self.bias, targets
        else:  # one look-up for both uses, since each costs a gradient as large as the table
            rows = F.embedding(torch.cat([ids.flatten(), candidates.ids]), self.embeddings)
            inputs, outputs = rows.split_with_sizes([ids.numel(), len(candidates.ids)])
            bias = self.bias[candidates.ids] + candidates.boost
            columns = torch.searchsorted(candidates.ids, targets).where(targets != IGNORE, IGNORE)
        cache = Cache()
        x = self.transform(inputs.view(*ids.shape, -1), cache, dropout)
        logits = F.linear(x * self.gain, outputs, bias).flatten(0, 1)
        surprise = F.cross_entropy(logits, columns.flatten(), reduction="none").view_as(targets)
        if not self.config.copies:
            return surprise
        copy, fresh = self.point(x, cache).split_with_sizes([cache.length, 1], dim=-1)
        copied = (copy * (targets.unsqueeze(2) == ids.unsqueeze(1))).sum(-1)
        chance = copied + fresh.squeeze(-1) * (-surprise).exp()
        # Zero, but with a gradient: the softmax must keep learning where copying already works.
        on_its_own = surprise - surprise.detach()
        return -(chance + 1e-30).log() * (targets != IGNORE) + on_its_own

    def transform(self, inputs: Tensor, cache: Cache, dropout: float = 0) -> Tensor:
        stop = cache.length + inputs.shape[1]
        turns = self.turns[cache.length : stop]
        x = F.dropout(normalise(inputs), dropout)
        for block in self.blocks:
            x = block(x, turns, cache, dropout)
        cache.length = stop
        return normalise(x)  # B T W

    def point(self, x: Tensor, cache: Cache) -> Tensor:
        """The chance of repeating each token so far and, last, of repeating none: B T S+1."""
        parts = F.linear(x, self.pointer, self.pointer_bias)
        query, key, fresh = parts.split_with_sizes([POINTER_WIDTH, POINTER_WIDTH, 1], -1)
        scores = query @ cache.extend((self, "key"), key).mT / math.sqrt(POINTER_WIDTH)
        if x.shape[1] > 1:
            scores = scores + scores.new_full(scores.shape[1:], -math.inf).triu(1)  # the future
        return torch.cat([scores, fresh], dim=-1).softmax(-1)

    def attention(self, ids: Tensor) -> Tensor:
        """How much the last token attends to each token: B T -> layers B H T."""
        cache = Cache()
        self(ids, cache)
        scores = [cache[b, "query"][:, :, -1:] @ cache[b, "key"].mT for b in self.blocks]
        head_width = self.config.width / self.config.heads
        return (torch.stack(scores).squeeze(-2) / math.sqrt(head_width)).softmax(-1)
