"""genlab against a 5-gram and a plain GPT, on any books.

python -m tests.bench.training BOOK... [--seconds 10 60] [--plain 60] [--seeds 3] [--device cuda]
                               [--start base]
"""

import argparse
import tempfile
from itertools import product
from pathlib import Path
from statistics import median

from genlab.vocab import VocabOptions, split_text
from tests.bench import plain_gpt
from tests.bench.measuring import genlab
from tests.helpers import book_text, vocabulary_of


def train_and_generate(book, seconds, seed, device, start):
    with tempfile.TemporaryDirectory() as scratch:
        task = "--min-count", 2, "--vocab-from", "train", "--device", device, "--start", start
        figures = genlab(
            "train", book, *task, "--seconds", seconds, "--seed", seed, "--out", scratch
        )
        assert "refused" not in figures, figures["refused"]
        return figures | {
            "writes": genlab("generate", scratch, "--tokens", 500)["tokens_per_second"]
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("books", nargs="+", type=Path)
    parser.add_argument("--seconds", nargs="+", type=float, default=[60])
    parser.add_argument("--plain", nargs="*", type=float, default=[60], help="its seconds, if any")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--start", default="scratch")
    args = parser.parse_args()
    for book in args.books:
        print(book.name, flush=True)
        for seconds in args.seconds:
            runs = [
                train_and_generate(book, seconds, n, args.device, args.start)
                for n in range(args.seeds)
            ]
            mid = {
                k: median(run[k] for run in runs) for k in runs[0] if isinstance(runs[0][k], float)
            }
            counted = runs[0]["baselines"]["5-gram"]
            print(
                f"  genlab, {seconds:g} s: perplexity {mid['perplexity']:.1f} "
                f"({mid['perplexity'] / counted:.3f} of the 5-gram's {counted:.1f}); "
                f"trained {mid['train_seconds']:.1f} s, {mid['tokens_per_second']:,.0f} tokens/s; "
                f"{mid['wall'] - mid['train_seconds']:.1f} s besides; {mid['megabytes']:.0f} MB; "
                f"writes {mid['writes']:,.0f} tokens/s",
                flush=True,
            )
        text = book_text(book)
        vocabulary = vocabulary_of(text, min_count=2, vocab_from="train")
        ids, cut = vocabulary.encode_book(split_text(text, VocabOptions()))
        for seconds, (name, recipe) in product(args.plain, plain_gpt.RECIPES.items()):
            perplexity, speed = plain_gpt.measure(ids, cut, len(vocabulary), seconds, recipe)
            line = f"perplexity {perplexity:.1f}; writes {speed:,.0f} tokens/s"
            print(f"  plain GPT, {name}, {seconds:g} s: {line}", flush=True)


if __name__ == "__main__":
    main()
