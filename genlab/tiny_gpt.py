"""A GPT in one file: it reads a book, learns to guess each next word, and writes.

    python tiny_gpt.py BOOK [--steps N] [--prompt TEXT]

BOOK is plain text in UTF-8. All that you need to install is torch.
"""

import argparse
import math
import re
from collections import Counter
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional as F

LAYERS, HEADS = 3, 4
WIDTH = 256  # how many numbers stand for a token
CONTEXT = 128  # how many tokens the model sees at once
DROPOUT = 0.1  # the share of numbers that training zeroes at random, against memorising
BATCH = 4  # examples in a step
STEPS = 500  # about a minute on two cores
LEARNING_RATE = 0.002
PROMPT = "It was late, and she had never seen a zeppelin."
UNK = "<UNK>"
DEVICE = "cuda" if torch.cuda.is_available() else "mps" if torch.mps.is_available() else "cpu"


# 1. From text to indexes, and back
# A model reads only numbers, so each distinct token gets one: its index in the vocabulary.


def split(text: str) -> list[str]:
    """Words and single marks: 'Late, Anna?' -> ['late', ',', 'anna', '?']"""
    return re.findall(r"[^\W_]+|\S", text.lower())  # letters and digits, or else one character


class Vocabulary:
    """The tokens, commonest first, and then UNK, which stands for any other token."""

    def __init__(self, tokens: list[str]) -> None:
        counts = Counter(tokens)
        self.entries = [*sorted(counts, key=lambda token: (-counts[token], token)), UNK]
        self.indexes = {token: index for index, token in enumerate(self.entries)}

    def encode(self, tokens: list[str]) -> list[int]:
        return [self.indexes.get(token, self.indexes[UNK]) for token in tokens]

    def decode(self, ids: list[int]) -> str:
        text = " ".join(self.entries[index] for index in ids)
        text = re.sub(r" (['’]) (s|t|d|m|ll|re|ve)\b", r"\1\2", text)  # don ’ t -> don’t
        text = re.sub(r" ?([-—]) ?", r"\1", text)
        return re.sub(r" (?=[,.;:!?)”])|(?<=[(“]) ", "", text)


# 2. The model
# This is GPT-2's design. A tensor's shape is given as B examples, T tokens in each, W numbers for
# a token, H heads with D = W / H numbers each, and V entries in the vocabulary.


class Attention(nn.Module):
    """Each token gathers from the tokens so far, and most from those whose keys fit its query."""

    def __init__(self) -> None:
        super().__init__()
        self.query_key_value = nn.Linear(WIDTH, 3 * WIDTH)
        self.dropout = nn.Dropout(DROPOUT)
        self.output = nn.Linear(WIDTH, WIDTH)

    def forward(self, x: Tensor) -> Tensor:
        batch, length, _ = x.shape
        heads = self.query_key_value(x).view(batch, length, 3 * HEADS, -1).transpose(1, 2)
        queries, keys, values = heads.chunk(3, dim=1)  # each B H T D
        scores = queries @ keys.transpose(2, 3) / math.sqrt(WIDTH // HEADS)  # B H T T
        future = torch.ones(length, length, dtype=torch.bool, device=x.device).triu(1)
        weights = scores.masked_fill(future, -math.inf).softmax(-1)  # each row adds up to 1
        mixed = self.dropout(weights) @ values  # B H T D
        return self.output(mixed.transpose(1, 2).flatten(2))  # the heads side by side: B T W


class FeedForward(nn.Module):
    """A small network that works on each token alone."""

    def __init__(self) -> None:
        super().__init__()
        self.expand = nn.Linear(WIDTH, 4 * WIDTH)
        self.output = nn.Linear(4 * WIDTH, WIDTH)

    def forward(self, x: Tensor) -> Tensor:
        return self.output(F.gelu(self.expand(x), approximate="tanh"))  # a smooth max(x, 0)


class Block(nn.Module):
    """One layer. Each half reads x, scaled to a standard size, and adds its result to x."""

    def __init__(self) -> None:
        super().__init__()
        self.attention_norm, self.attention = nn.LayerNorm(WIDTH), Attention()
        self.feed_forward_norm, self.feed_forward = nn.LayerNorm(WIDTH), FeedForward()
        self.dropout = nn.Dropout(DROPOUT)
        for half in (self.attention, self.feed_forward):
            nn.init.zeros_(half.output.weight)  # a block that starts by adding little learns sooner

    def forward(self, x: Tensor) -> Tensor:
        x = x + self.dropout(self.attention(self.attention_norm(x)))
        return x + self.dropout(self.feed_forward(self.feed_forward_norm(x)))


class GPT(nn.Module):
    """From indexes to logits: at each position, a score for every entry that could come next."""

    def __init__(self, vocab_size: int) -> None:
        super().__init__()
        self.token_embedding = nn.Embedding(vocab_size, WIDTH)  # a row of numbers for each entry
        self.position_embedding = nn.Embedding(CONTEXT, WIDTH)  # and one for each position
        self.dropout = nn.Dropout(DROPOUT)
        self.blocks = nn.Sequential(*(Block() for _ in range(LAYERS)))
        self.final_norm = nn.LayerNorm(WIDTH)
        self.output = nn.Linear(WIDTH, vocab_size, bias=False)
        for table in (self.token_embedding, self.position_embedding):
            nn.init.normal_(table.weight, std=0.03)  # small numbers are quicker to change

    def forward(self, ids: Tensor) -> Tensor:
        positions = torch.arange(ids.shape[1], device=ids.device)
        x = self.dropout(self.token_embedding(ids) + self.position_embedding(positions))  # B T W
        return self.output(self.final_norm(self.blocks(x)))  # B T V


# 3. Training
# Show the model passages of the book, and move its weights so that each true next token gets
# likelier. The loss is minus the log of the probability that the model gave that token.


def loss_of(model: GPT, passages: Tensor) -> Tensor:
    inputs, targets = passages[:, :-1], passages[:, 1:]  # a token's target is the next token
    return F.cross_entropy(model(inputs).flatten(0, 1), targets.flatten())


def train(model: GPT, ids: Tensor, steps: int) -> None:
    passages = ids.unfold(0, size=CONTEXT + 1, step=1)  # one begins at every token
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.1, fused=True)
    model.train()
    for step in range(1, steps + 1):
        # The learning rate rises during the first 20 steps, and then falls to nothing.
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(step / 20, 1 - (step - 1) / steps)

        batch = passages[torch.randint(len(passages), (BATCH,))]
        loss = loss_of(model, batch)
        loss.backward()  # finds each weight's gradient: how the loss changes with it
        optimiser.step()  # moves each weight a little against its gradient
        optimiser.zero_grad()
        if step % 50 == 0 or step in (1, steps):
            print(f"Step {step} of {steps}: loss {loss.item():.2f}", flush=True)
    model.eval()  # turns dropout off


@torch.no_grad()
def perplexity(model: GPT, ids: Tensor) -> float:
    """e to the mean loss: about how many entries the model is choosing between."""
    total = 0.0
    for start in range(0, len(ids) - 1, CONTEXT):
        passage = ids[start : start + CONTEXT + 1]
        total += loss_of(model, passage.unsqueeze(0)).item() * (len(passage) - 1)
    return math.exp(total / (len(ids) - 1))


# 4. Writing
# Turn the last position's logits into probabilities, draw one index, append it, and go round again.


@torch.no_grad()
def generate(model: GPT, ids: list[int], temperature: float = 0.8, top_k: int = 20) -> list[int]:
    for _ in range(100):
        logits = model(torch.tensor([ids[-CONTEXT:]], device=DEVICE))[0, -1]  # V
        best, candidates = logits.topk(min(top_k, len(logits)))  # only these can be drawn
        probabilities = (best / temperature).softmax(-1)  # below 1, the likeliest win more often
        ids = [*ids, int(candidates[torch.multinomial(probabilities, 1)])]
    return ids


# 5. All together
# The model learns from nine tenths of the book. The last tenth is held out, to test it.


def main(text: str, steps: int | None, prompt: str) -> None:
    tokens = split(text)
    if len(tokens) < 2 * CONTEXT:
        raise SystemExit(f"The book needs {2 * CONTEXT} tokens, and has only {len(tokens)}.")
    vocabulary = Vocabulary(tokens)
    print(f"Vocabulary: {len(vocabulary.entries):,} entries, led by {vocabulary.entries[:8]}")

    prompt_ids = vocabulary.encode(split(prompt) or ["."])
    print(f"Text:    {prompt}\nEncoded: {prompt_ids}\nDecoded: {vocabulary.decode(prompt_ids)}")

    torch.manual_seed(0)
    model = GPT(vocab_size=len(vocabulary.entries)).to(DEVICE)
    ids = torch.tensor(vocabulary.encode(tokens), device=DEVICE)
    cut = len(ids) * 9 // 10
    five_readings = 5 * cut // (BATCH * CONTEXT)  # after more, it would know a short book by heart
    train(model, ids[:cut], steps or min(STEPS, five_readings))
    print(f"Held-out perplexity: {perplexity(model, ids[cut - 1 :]):.1f}")

    print(vocabulary.decode(generate(model, prompt_ids)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Train a GPT on a book, and let it write.")
    parser.add_argument("book", type=Path, help="plain text in UTF-8")
    parser.add_argument("--steps", type=int, help=f"default: {STEPS}, or fewer for a short book")
    parser.add_argument("--prompt", default=PROMPT, help="the text that the model continues")
    args = parser.parse_args()
    if args.steps is not None and args.steps < 1:
        parser.error("--steps must be 1 or more")
    try:
        text = args.book.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        parser.error(f"cannot read the book as UTF-8 text: {error}")
    main(text, args.steps, args.prompt)
