"""What each part of the recipe is worth: the perplexity when it alone is taken away.

python -m tests.bench.parts BOOK SECONDS [PART...]
"""

import sys
import tempfile
from contextlib import nullcontext
from pathlib import Path
from unittest.mock import patch

from torch.nn import functional as F

from genlab.model.config import ModelConfig
from genlab.model.gpt import GPT, Block
from genlab.training import optimiser, step
from genlab.training.config import TrainOptions
from genlab.vocab import VocabOptions
from tests.helpers import book_text, train


class AdamForMatrices(optimiser.AdamW):
    def step(self, rate, decay):
        super().step(rate / 8, decay)


WITHOUT = {
    "nothing": nullcontext(),
    "muon": patch.object(optimiser, "Muon", AdamForMatrices),
    "sampled-softmax": patch.object(step, "COMMON", 10**9),
    "look-back": patch.object(
        Block,
        "feed_forward",
        lambda self, x, _: F.linear(
            F.linear(x + 0 * self.look_back, self.expand).relu() ** 2, self.contract
        ),
    ),
    "pointer": patch.object(ModelConfig, "copies", False),
    "rotary": patch("genlab.model.gpt.rotate", lambda x, _: x),
    "unigram-start": patch("genlab.runs.recording.new_model", lambda recipe, _: GPT(recipe.model)),
    "guards": patch.object(step, "MOST_GUARD", 0),
    "word-swaps": patch.object(step, "WORD_SWAPS", 0),
}


def perplexity(text, seconds, seed):
    options = VocabOptions(min_count=2, vocab_from="train")
    with tempfile.TemporaryDirectory() as scratch:
        run = train(
            text, Path(scratch), options=options, design=TrainOptions(seed=seed), seconds=seconds
        )
        return run.figures()["perplexity"]


if __name__ == "__main__":
    text, seconds = book_text(Path(sys.argv[1])), float(sys.argv[2])
    for part in sys.argv[3:] or WITHOUT:
        with WITHOUT[part]:
            low, median, high = sorted(perplexity(text, seconds, seed) for seed in range(3))
        print(f"without {part}: {median:.1f} (three seeds, {low:.1f} to {high:.1f})", flush=True)
