"""Planning a sweep: one run for each vocabulary, with all else the same."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace

from genlab.corpus import Book
from genlab.errors import GenlabError
from genlab.novel.planning import describe, plan_run, training_tokens
from genlab.novel.preparing import PreparedBook
from genlab.novel.writer import load_vocabulary
from genlab.runs.creating import RunPlan
from genlab.runs.records import SweepTerms
from genlab.runs.run import Run
from genlab.runs.sweeps import terms_of
from genlab.training.config import Budget, TrainOptions
from genlab.training.sizing import expected_seconds
from genlab.vocab import SplitText, build_vocabulary
from genlab.vocab.options import EntryKind

MOST_RUNS = 100
MIDDLING_SIZE = 2_000  # every model is regularised as one of this many entries would be
AUTO_SECONDS = 11  # for each of five sizes, so that slow cores too end within two minutes


def plan_sweep(
    books: Sequence[PreparedBook], options: TrainOptions, budget: Budget, seeds: int
) -> list[RunPlan]:
    """A plan for each seed of each vocabulary. `books` are one book with each vocabulary.

    All get what the largest vocabulary would get on its own, but for its regularisation.
    """
    largest = max(books, key=lambda each: len(each.vocabulary))
    config = plan_run(largest, options, budget).info.config
    middling = replace(config.model, vocab_size=min(len(largest.vocabulary), MIDDLING_SIZE))
    terms = SweepTerms(
        options=replace(options, learning_rate=config.learning_rate),
        budget=budget,
        seeds=seeds,
        batch_tokens=config.batch_tokens,
        parameters_per_token=middling.parameters / _epoch_tokens(largest),
    )
    label = f"{largest.book.name[:90]}, {time.strftime('%Y-%m-%d %H:%M:%S')}"
    return _plans(books, terms, label)


def plan_addition(
    members: Sequence[Run], split: SplitText, kind: EntryKind, size: int | None, budget: Budget
) -> list[RunPlan]:
    """Plans for one more vocabulary in a sweep, on its terms and in a model of its size."""
    first, terms = members[0], terms_of(members)
    info = first.info()
    if info.head_start and kind != "word":
        raise GenlabError("The head start knows only words, so this sweep can take only those.")
    options = replace(load_vocabulary(first).options, kind=kind, size=size)
    vocabulary = build_vocabulary(split, options)
    if any(load_vocabulary(run).entries == vocabulary.entries for run in members):
        raise GenlabError(f"That gives the {describe(vocabulary)} that this sweep has already.")

    sizes = {name: getattr(info.config.model, name) for name in ("layers", "heads", "width")}
    changes = terms.options.changes | ({} if info.head_start else sizes)
    asked = replace(terms.options, start=info.start, changes=changes)
    source = info.source
    book = Book(source.name, first.text(), (), source.starts, reading=source.reading)
    added = PreparedBook(book, split, vocabulary)
    return _plans([added], replace(terms, options=asked, budget=budget), info.sweep)


def affordable_epochs(
    books: Sequence[PreparedBook], options: TrainOptions, seconds: float = AUTO_SECONDS
) -> float:
    """As many epochs as each model is expected to get through in this time, rounded down."""
    smallest = min(books, key=lambda each: len(each.vocabulary))  # it takes the most tokens
    config = plan_run(smallest, options, Budget(epochs=1, device="cpu")).info.config
    epochs = seconds / expected_seconds(config.model, _epoch_tokens(smallest))
    scale = 10 if epochs >= 0.1 else 1_000
    return max(math.floor(scale * min(epochs, config.epochs)), 1) / scale


def _epoch_tokens(prepared: PreparedBook) -> int:
    split = prepared.split.for_training()
    return training_tokens(split, prepared.vocabulary)


def _plans(books: Sequence[PreparedBook], terms: SweepTerms, label: str) -> list[RunPlan]:
    if not 1 <= terms.seeds * len(books) <= MOST_RUNS:
        raise GenlabError(f"A sweep holds from 1 to {MOST_RUNS} runs: its sizes times its repeats.")
    plans = []
    for prepared in books:
        plan = plan_run(prepared, terms.options, terms.budget).but(sweep=label, sweep_terms=terms)
        for seed in range(terms.options.seed, terms.options.seed + terms.seeds):
            config = replace(
                plan.info.config,
                seed=seed,
                batch_tokens=terms.batch_tokens,
                parameters_per_token=terms.parameters_per_token,
            )
            suffix = "" if seed == terms.options.seed else f" · seed {seed}"
            plans.append(plan.but(name=plan.info.name + suffix, config=config))
    return plans
