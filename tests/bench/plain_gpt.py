"""The baseline network: GPT-2's design, in torch's own layers."""

import math
import time
from typing import NamedTuple

import torch
from torch import nn
from torch.nn import functional as F

HEADS, CONTEXT, BATCH = 4, 64, 12


class Recipe(NamedTuple):
    layers: int
    width: int
    learning_rate: float


RECIPES = {
    "nanoGPT's CPU recipe": Recipe(layers=4, width=128, learning_rate=1e-3),
    "tuned for the minute": Recipe(layers=2, width=96, learning_rate=3e-3),
}


class PlainGPT(nn.Module):
    def __init__(self, size, layers, width):
        super().__init__()
        self.words, self.places = nn.Embedding(size, width), nn.Embedding(CONTEXT, width)
        style = {"activation": "gelu", "batch_first": True, "norm_first": True, "bias": False}
        self.blocks = nn.ModuleList(
            nn.TransformerEncoderLayer(width, HEADS, 4 * width, 0, **style) for _ in range(layers)
        )
        self.norm = nn.LayerNorm(width, bias=False)
        for matrix in (weight for weight in self.parameters() if weight.dim() == 2):
            nn.init.normal_(matrix, std=0.02)
        for block in self.blocks:
            for projection in (block.self_attn.out_proj, block.linear2):
                projection.weight.data /= math.sqrt(2 * layers)

    def forward(self, ids):
        x = self.words(ids) + self.places.weight[: ids.shape[1]]
        future = torch.full((ids.shape[1],) * 2, -math.inf).triu(1)
        for block in self.blocks:
            x = block(x, future, is_causal=True)
        return self.norm(x) @ self.words.weight.T

    def loss(self, rows):
        return F.cross_entropy(self(rows[:, :-1]).flatten(0, 1), rows[:, 1:].flatten())


def measure(ids, cut, size, seconds, recipe):
    """Its held-out perplexity after `seconds` on the CPU, and its generated tokens a second."""
    torch.manual_seed(0)
    model, ids = PlainGPT(size, recipe.layers, recipe.width), torch.from_numpy(ids).long()
    groups = [
        {"params": [w for w in model.parameters() if w.dim() == dim], "weight_decay": decay}
        for dim, decay in ((2, 0.1), (1, 0))
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.99))
    rows, deadline = ids[:cut].unfold(0, CONTEXT + 1, 1), time.perf_counter() + seconds
    while (done := 1 - (deadline - time.perf_counter()) / seconds) < 1:
        cooled = 0.1 + 0.9 * math.cos(math.pi / 2 * (done - 0.05) / 0.95) ** 2
        for group in optimiser.param_groups:
            group["lr"] = recipe.learning_rate * min(20 * done, cooled)
        model.loss(rows[torch.randint(len(rows), (BATCH,))]).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimiser.step()
        model.zero_grad()

    with torch.no_grad():
        model.eval()
        held_out = ids[cut:].unfold(0, CONTEXT + 1, CONTEXT)
        loss = sum(float(model.loss(part)) * len(part) for part in held_out.split(16))
        written, began = ids[:5].tolist(), time.perf_counter()
        for _ in range(300):
            logits = model(torch.tensor([written[-CONTEXT:]]))[0, -1]
            written.append(int(logits.softmax(0).multinomial(1)))
    return math.exp(loss / len(held_out)), 300 / (time.perf_counter() - began)
