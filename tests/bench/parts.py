"""What each part of the recipe is worth: the perplexity when it alone is taken away.

python -m tests.bench.parts BOOK [PART...] [--seconds 20 | --epochs 6]
"""

import argparse
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

from genlab.kinds import make_dataset
from genlab.runs.train import Callbacks, train_session
from genlab.training.config import TrainOptions
from genlab.vocab import VocabOptions
from tests.helpers import book_text, draft

# Each part's changes to the ModelConfig and to the TrainConfig.
WITHOUT = {
    "nothing": ({}, {}),
    "sampled-softmax": ({}, {}),
    "growing-dropout": ({}, {"growing_dropout": False}),
    "token-swaps": ({}, {"token_swaps": False}),
    "token-shift": ({"token_shift": False}, {}),
    "pointer": ({"pointer": False}, {}),
    "rotary": ({"positions": "learned"}, {}),
    "muon": ({}, {"optimiser": "adamw"}),
}


def perplexity(text, budget, seed, part):
    options = VocabOptions(min_count=2, vocab_from="train")
    plan = draft(text, options=options, design=TrainOptions(seed=seed), **budget)
    model_changes, changes = WITHOUT[part]
    config = replace(
        plan.info.config, model=replace(plan.info.config.model, **model_changes), **changes
    )
    record = plan.with_info(config=config)
    dataset = make_dataset(record)
    full_softmax = patch("genlab.training.loss.sampling_pays", return_value=False)
    with full_softmax if part == "sampled-softmax" else nullcontext():
        train_session(dataset.first_model(), dataset, record, plan.budget, Callbacks())
    return record.figures()["perplexity"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("book", type=Path)
    parser.add_argument("parts", nargs="*", default=WITHOUT)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--epochs", type=float)
    args = parser.parse_args()
    text, budget = book_text(args.book), {"seconds": args.seconds, "epochs": args.epochs}
    for part in args.parts:
        low, median, high = sorted(perplexity(text, budget, seed, part) for seed in range(3))
        print(f"without {part}: {median:.1f} (three seeds, {low:.1f} to {high:.1f})", flush=True)
