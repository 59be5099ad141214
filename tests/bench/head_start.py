"""What a head start gets from its time, and how long its commands take, beside another genlab's.

python -m tests.bench.head_start BOOK [--beside SOURCE_FOLDER] [--seeds 3] [--sweep BOOK]

The two take turns, so that a machine whose speed drifts treats them alike.
"""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

import numpy as np
import torch

from genlab.runs.run import Run
from genlab.training.device import has_bfloat16
from tests.bench.measuring import add_beside, genlab, trees

SECONDS = 10
ROW = (
    "{tokens:,.0f} tokens in {steps:.0f} steps; perplexity {perplexity:.2f}, {ratio:.3f} of the "
    "5-gram's; reports take {reports:.0%} of the training; the command takes {wall:.1f} s"
)


def train(book, seed, tree):
    task = "--min-count", 2, "--vocab-from", "train", "--start", "base", "--device", "cpu"
    with tempfile.TemporaryDirectory() as out:
        arguments = *task, "--seconds", SECONDS, "--seed", seed, "--out", out
        figures = genlab("train", book.resolve(), *arguments, tree=tree)
        assert "refused" not in figures, figures["refused"]
        [session] = Run(Path(out)).checkpoint().sessions
    # The schedule is the clock at each step. Time beyond that of the usual step went on reports.
    stepping = session.steps * np.median(np.diff(session.schedule)) * SECONDS
    return figures | {
        "tokens": session.tokens,
        "ratio": figures["perplexity"] / figures["baselines"]["5-gram"],
        "reports": 1 - stepping / session.seconds,
    }


def sweep(book, tree):
    with tempfile.TemporaryDirectory() as out:
        result = genlab("sweep", book.resolve(), "--start", "base", "--out", out, tree=tree)
    assert "refused" not in result, result["refused"]
    scores = ", ".join(f"{run['value']}: {run['bits_per_char']:.3f}" for run in result["runs"])
    return f"{result['wall']:.0f} s, {result['runs'][0]['steps']} steps each; bits for {scores}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("book", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--sweep", type=Path, metavar="BOOK", help="also compare five sizes of it")
    add_beside(parser)
    args = parser.parse_args()
    print(f"bfloat16 in hardware: {has_bfloat16(torch.device('cpu'))}", flush=True)
    runs = defaultdict(list)
    for seed in range(args.seeds):
        for name, tree in trees(args).items():
            runs[name].append(train(args.book, seed, tree))
    for name, seeds in runs.items():
        keys = "tokens", "steps", "perplexity", "ratio", "reports", "wall"
        middle = {key: median(figures[key] for figures in seeds) for key in keys}
        print(f"{name}, {SECONDS} s: {ROW.format(**middle)}", flush=True)
    for name, tree in trees(args).items() if args.sweep else ():
        print(f"{name}, five sizes: {sweep(args.sweep, tree)}", flush=True)


if __name__ == "__main__":
    main()
