"""Planning a sweep: one run for each vocabulary size, with all else the same."""

import time
from collections.abc import Sequence
from dataclasses import replace

from genlab.errors import GenlabError
from genlab.novel.planning import plan_run
from genlab.runs.creating import RunPlan
from genlab.training.config import Budget, TrainOptions
from genlab.vocab import SplitText, VocabOptions, build_vocabulary

MOST_RUNS = 100


def default_sizes(book: SplitText, options: VocabOptions) -> list[int | None]:
    """Up to five sizes, each a few times the last. None stands for every word."""
    if options.kind == "char":
        return [10, 20, None]
    distinct = len(set(book.stream[: book.cut].tolist()))
    if options.kind == "subword":
        return [300, *[size for size in (500, 1_000, 2_000, 8_000) if size < distinct]]
    return [
        *[size for size in (10, 30, 100, 500, 2_000, 8_000) if size < 0.7 * distinct][-4:],
        None,
    ]


def parse_sizes(typed: str) -> list[int | None]:
    """ "100, 500, all" -> [100, 500, None]"""
    parts = typed.lower().replace(",", " ").replace(";", " ").split()
    if not parts or not all(
        p == "all" or (p.isdecimal() and len(p) < 10 and int(p)) for p in parts
    ):
        raise GenlabError(
            "Give the sizes as whole numbers above 0, or all, with no separator inside a number: "
            "100,500,2000,all."
        )
    if any(part.startswith("0") for part in parts):  # the tail of "2,050"
        raise GenlabError("Write each size without a separator: 2050, not 2,050.")
    return [None if part == "all" else int(part) for part in parts]


def new_label(name: str) -> str:
    return f"{name[:90]}, {time.strftime('%Y-%m-%d %H:%M:%S')}"


def plan_sweep(
    name: str,
    text: str,
    book: SplitText,
    vocab_options: Sequence[VocabOptions],
    train_options: TrainOptions,
    budget: Budget,
    *,
    repeats: int = 1,
    label: str,
) -> list[list[RunPlan]]:
    """For each vocabulary, a plan for each seed. Vocabularies count the training part only."""
    if not 1 <= repeats * len(vocab_options) <= MOST_RUNS:
        raise GenlabError(f"A sweep holds from 1 to {MOST_RUNS} runs: its sizes times its repeats.")
    sweep = []
    for options in vocab_options:
        vocabulary = build_vocabulary(book, replace(options, vocab_from="train"))
        first = replace(plan_run(name, text, book, vocabulary, train_options, budget), sweep=label)
        plans = [first]
        for seed in range(train_options.seed + 1, train_options.seed + repeats):
            config = replace(first.config, seed=seed)
            plans.append(replace(first, name=f"{first.name} · seed {seed}", config=config))
        sweep.append(plans)
    return sweep
