"""Make a base from a folder of books. Stop it at any time; the same command takes it up again.

python -m genlab.pretraining BOOKS --out models/base
"""

import argparse
import math
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import torch

from genlab.errors import GenlabError, explain
from genlab.pretraining.pretrainer import Pretrainer, base_config
from genlab.pretraining.reading_list import read_list
from genlab.runs.base import Base, BaseInfo
from genlab.training.config import DEVICES
from genlab.training.device_choice import choose_device

STATE = ".state.safetensors"  # the weights and the optimiser's averages, until training ends
SAVE_SECONDS = 60


def parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m genlab.pretraining", description=__doc__)
    add = parser.add_argument
    add("books", type=Path, metavar="BOOKS")
    add("--out", type=Path, required=True, metavar="DIR")
    add("--epochs", type=float, default=2.0)
    add("--entries", type=int, default=24_000)
    add("--layers", type=int, default=4)
    add("--width", type=int, default=256)
    add("--context", type=int, default=256, help="an even number")
    add("--device", choices=DEVICES, default="auto")
    add("--bfloat16", action="store_true", help="faster on hardware that has it")
    return parser.parse_args(argv)


def make_base(args: argparse.Namespace) -> None:
    books = read_list(args.books, args.entries)
    config = base_config(len(books.entries), args.layers, args.width, args.context)
    trainer = Pretrainer(books, config, choose_device(args.device), args.bfloat16)
    args.out.mkdir(parents=True, exist_ok=True)
    state = args.out / STATE
    if state.exists():
        trainer.load(state)

    losses, saved = [], time.monotonic()
    for done, loss in trainer.train(args.epochs):
        losses.append(loss)
        if time.monotonic() - saved >= SAVE_SECONDS or done >= 1:
            mean_loss = float(torch.stack(losses).mean())
            if not math.isfinite(mean_loss):
                raise GenlabError("Training diverged. The last sound state is kept.")
            trainer.save(state)
            tokens = trainer.position.tokens
            print(f"{done:.1%}: {tokens:,} tokens, loss {mean_loss:.3f}", file=sys.stderr)
            losses, saved = [], time.monotonic()

    info = BaseInfo(
        model=config.model,
        tokens_read=trainer.position.tokens,
        reading_list=books.titles,
        entries=books.entries,
        counts=trainer.counts.tolist(),
        names=books.names,
    )
    Base(args.out).write(info, trainer.model, books.fingerprints)
    state.unlink()


if __name__ == "__main__":
    try:
        make_base(parse(sys.argv[1:]))
    except (GenlabError, OSError) as error:
        sys.exit(explain(error))
