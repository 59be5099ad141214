"""The model: a decoder-only transformer, from indexes to logits.

With the textbook preset it is GPT-2's design. The default swaps in a few techniques that help a
small model on a single book. Each is a field of ModelConfig, and is explained where it is used.

Shapes: B sequences, T tokens, S tokens so far (T and the cached ones), W width, H heads,
D = W / H numbers in a head, V entries. `start` is the position of the first new token, which is 0
unless a cache is in use.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from genlab.common.errors import GenlabError
from genlab.model.cache import KVCache, LayerCache
from genlab.model.config import ModelConfig
from genlab.model.pointer import Pointer

# torch has a fused kernel that computes `attention` more quickly, and a test holds the two equal.
# A trace always runs `attention` itself. If you change it, set this to False, so that training and
# writing run your version too.
FUSED_ATTENTION = True


def layer_norm(config: ModelConfig) -> nn.LayerNorm:
    """(x - mean) / standard deviation, over each token's W numbers."""
    return nn.LayerNorm(config.width, elementwise_affine=config.affine_norms)


class Rotary(nn.Module):
    """Rotary positions (Su et al. 2021): at position t, pair i is turned by t · 1000^(-2i/D).

    The product of a query and a key then depends on how far apart their tokens are.
    """

    rotations: Tensor

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        pairs = config.width // config.heads // 2
        frequencies = 1000 ** -(torch.arange(pairs) / pairs)
        angles = torch.outer(torch.arange(config.context), frequencies)
        rotations = torch.stack([angles.cos(), angles.sin()], dim=-1)  # context D/2 2
        self.register_buffer("rotations", rotations, persistent=False)

    def forward(self, x: Tensor, start: int) -> Tensor:
        # To turn a pair of numbers is to multiply it, as a complex number, by cos + i·sin.
        pairs = torch.view_as_complex(x.float().view(*x.shape[:-1], -1, 2))
        rotations = torch.view_as_complex(self.rotations[start : start + x.shape[-2]].float())
        return torch.view_as_real(pairs * rotations).flatten(-2).type_as(x)


def attention(
    queries: Tensor, keys: Tensor, values: Tensor, dropout: float = 0.0
) -> tuple[Tensor, Tensor]:
    """softmax(Q Kᵀ / √D) V, where no token sees a later one. Returns that, and the weights."""
    scores = queries @ keys.mT / math.sqrt(keys.shape[-1])  # B H T S
    cached = keys.shape[-2] - queries.shape[-2]  # the tokens before the first query
    future = torch.ones_like(scores, dtype=torch.bool).triu(cached + 1)
    weights = scores.masked_fill(future, -math.inf).softmax(-1)  # each row adds up to 1
    return F.dropout(weights, dropout) @ values, weights  # B H T D, and B H T S


class SelfAttention(nn.Module):
    """Causal multi-head attention: each head has its own queries, keys and values."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.heads = config.heads
        self.dropout = config.attention_dropout
        self.query_key_value = nn.Linear(config.width, 3 * config.width, bias=config.biases)
        self.rotary = Rotary(config) if config.positions == "rotary" else None
        self.output = nn.Linear(config.width, config.width, bias=config.biases)

    def forward(self, x: Tensor, start: int, cache: LayerCache) -> Tensor:
        queries, keys, values = self.project(x, start)  # each B H T D
        keys, values = cache.extend(keys, values)  # B H S D
        dropout = self.dropout if self.training else 0.0
        if FUSED_ATTENTION and not cache.is_traced:
            is_causal = start == 0  # a later call has one token, which may see all the others
            attended = F.scaled_dot_product_attention(
                queries, keys, values, dropout_p=dropout, is_causal=is_causal
            )
        else:
            attended, cache.weights = attention(queries, keys, values, dropout)
        return self.output(attended.transpose(1, 2).flatten(2))  # B T W

    def project(self, x: Tensor, start: int) -> tuple[Tensor, Tensor, Tensor]:
        """One linear layer makes every head's queries, keys and values: B T W -> three B H T D."""
        batch, length, _ = x.shape
        heads = self.query_key_value(x).view(batch, length, 3 * self.heads, -1).transpose(1, 2)
        queries_and_keys, values = heads.split_with_sizes([2 * self.heads, self.heads], dim=1)
        if self.rotary is not None:  # only with rotary positions
            queries_and_keys = self.rotary(queries_and_keys, start)
        queries, keys = queries_and_keys.chunk(2, dim=1)
        return queries, keys, values


class TokenShift(nn.Module):
    """Token shift (Peng et al. 2023): x[t] + mix · x[t - 1], with a learned `mix`.

    The token just before matters most, so the model gets it without having to attend to it.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.mix = nn.Parameter(torch.full((width,), 0.3))

    def forward(self, x: Tensor, cache: LayerCache) -> Tensor:
        # The padding moves x one position later, with zeros first.
        previous = F.pad(x, (0, 0, 1, -1)) if cache.last_input is None else cache.last_input
        cache.last_input = x[:, -1:]
        return x.addcmul(self.mix, previous)


def relu(x: Tensor) -> Tensor:
    """max(x, 0)."""
    return x.relu()


def squared_relu(x: Tensor) -> Tensor:
    """max(x, 0)² (So et al. 2021)."""
    x = x.relu()
    return x * x


def gelu(x: Tensor) -> Tensor:
    """x/2 · (1 + tanh(√(2/π) · (x + 0.044715 x³))), as in GPT-2."""
    return F.gelu(x, approximate="tanh")


ACTIVATIONS = {"squared_relu": squared_relu, "gelu": gelu, "relu": relu}


class FeedForward(nn.Module):
    """Two linear layers with an activation between them, applied to each token on its own."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        hidden = config.expansion * config.width
        self.token_shift = TokenShift(config.width) if config.token_shift else None
        self.expand = nn.Linear(config.width, hidden, bias=config.biases)
        self.activation = ACTIVATIONS[config.activation]
        self.output = nn.Linear(hidden, config.width, bias=config.biases)

    def forward(self, x: Tensor, cache: LayerCache) -> Tensor:
        if self.token_shift is not None:  # adds a little of the token before
            x = self.token_shift(x, cache)
        hidden = self.activation(self.expand(x))  # `expand` is a linear layer that widens x
        return self.output(hidden)  # `output` is one that narrows it again: B T W


class Block(nn.Module):
    """Attention and then a feed-forward layer. Each adds its result to x: a residual connection."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.attention_norm = layer_norm(config)
        self.attention = SelfAttention(config)
        self.feed_forward_norm = layer_norm(config)
        self.feed_forward = FeedForward(config)
        self.dropout = nn.Dropout(config.dropout)
        # A new block adds nothing to x, so that a deep model starts as simple as a shallow one.
        for layer in (self.attention.output, self.feed_forward.output):
            for parameter in layer.parameters():
                nn.init.zeros_(parameter)

    def forward(self, x: Tensor, start: int, cache: LayerCache) -> Tensor:
        # `start` and `cache` matter only in writing, which passes in one new token at a time.
        x = x + self.dropout(self.attention(self.attention_norm(x), start, cache))
        return x + self.dropout(self.feed_forward(self.feed_forward_norm(x), cache))  # B T W


class TiedOutput(nn.Module):
    """Weight tying (Press and Wolf 2017): logits = (x · gain) Eᵀ + bias, with E the embeddings."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        # The signs alternate, or a new model would find each token most like itself and repeat it.
        self.gain = nn.Parameter((-1.0) ** torch.arange(config.width))
        self.bias = nn.Parameter(torch.zeros(config.vocab_size))

    def forward(self, x: Tensor, embeddings: Tensor) -> Tensor:
        """An entry's logit is the product of x with that entry's own embedding, plus a bias."""
        return F.linear(x * self.gain, embeddings[: len(self.bias)], self.bias)


class GPT(nn.Module):
    """Embeddings, a stack of blocks, and an output layer that scores every entry."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.config = config
        # A translator's source entries have rows too, but are never predicted.
        rows = config.vocab_size + config.source_vocab_size
        self.token_embedding = nn.Embedding(rows, config.width)
        nn.init.normal_(self.token_embedding.weight, std=0.03)
        self.position_embedding = None
        if config.positions == "learned":
            self.position_embedding = nn.Embedding(config.context, config.width)
            nn.init.normal_(self.position_embedding.weight, std=0.03)
        self.embedding_norm = layer_norm(config) if config.embedding_norm else nn.Identity()
        self.dropout = nn.Dropout(config.dropout)

        self.blocks = nn.ModuleList(Block(config) for _ in range(config.layers))
        self.final_norm = layer_norm(config)

        self.output: TiedOutput | nn.Linear
        if config.tied_output:
            self.output = TiedOutput(config)
        else:
            self.output = nn.Linear(config.width, config.vocab_size, bias=False)
        self.pointer = Pointer(config.width) if config.pointer else None

    def forward(
        self, ids: Tensor, cache: KVCache | None = None, *, last_only: bool = False
    ) -> Tensor:
        """The logits of the token that follows each position: B T -> B T V.

        Generation keeps a `cache` between calls, and needs the logits of the last position only.
        """
        cache = cache or KVCache(self.config.layers)
        x = self.hidden_states(ids, cache)  # B T W
        logits = self.output_logits(x[:, -1:] if last_only else x)
        if self.pointer is not None:
            logits = self.pointer(logits, x, ids, cache.pointer)
        return logits

    def hidden_states(self, ids: Tensor, cache: KVCache) -> Tensor:
        """All but the output layer: B T -> B T W."""
        start, stop = cache.length, cache.length + ids.shape[1]
        if stop > self.config.context:
            raise GenlabError(
                f"The model sees at most {self.config.context} tokens at once, not {stop:,}."
            )
        assert start == 0 or ids.shape[1] == 1, "a cache that is in use takes one token at a time"
        x = self.embed(ids, start)
        for block, block_cache in zip(self.blocks, cache.blocks, strict=True):
            x = block(x, start, block_cache)
        cache.length = stop
        return self.final_norm(x)

    def output_logits(self, x: Tensor) -> Tensor:
        """The output layer gives each entry a score: B T W -> B T V."""
        if self.config.tied_output:
            return self.output(x, self.token_embedding.weight)
        return self.output(x)  # a linear layer of its own

    def embed(self, ids: Tensor, start: int) -> Tensor:
        """What the first block gets for the tokens from position `start` on: B T -> B T W."""
        x = self.token_embedding(ids)  # each index picks its row of the table
        if self.position_embedding is not None:  # only with learned positions
            positions = torch.arange(start, start + ids.shape[1], device=ids.device)
            x = x + self.position_embedding(positions)
        return self.dropout(self.embedding_norm(x))

    @property
    def device(self) -> torch.device:
        return self.token_embedding.weight.device
