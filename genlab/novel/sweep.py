"""Planning a sweep: its sizes, and one run for each vocabulary with all else the same."""

import math
import re
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from genlab.corpus import Book
from genlab.errors import GenlabError
from genlab.novel.generate import load_vocabulary
from genlab.novel.options import PreparedBook
from genlab.novel.plan import describe, plan_run, training_tokens
from genlab.runs.run import Record, Run, terms_of
from genlab.runs.schema import SweepTerms
from genlab.training.config import Budget, TrainOptions, expected_seconds
from genlab.vocab import SplitText, VocabOptions, Vocabulary, build_vocabulary
from genlab.vocab.options import EntryKind
from genlab.wording import listed

Size = int | None  # None stands for every word

MOST_RUNS = 100
MIDDLING_SIZE = 2_000  # every model is regularised as one of this many entries would be
AUTO_SECONDS = 11  # for each of five sizes, so that slow cores too end within two minutes


def default_sizes(book: SplitText, options: VocabOptions) -> list[Size]:
    """Up to five sizes, each a few times the last."""
    if options.kind == "char":
        return [10, 20, None]
    distinct = len(set(book.stream[: book.cut].tolist()))
    if options.kind == "subword":
        return [300, *[size for size in (500, 1_000, 2_000, 8_000) if size < distinct]]
    sizes = [size for size in (10, 30, 100, 500, 2_000, 8_000) if size < 0.7 * distinct]
    return [*sizes[-4:], None]


def parse_sizes(typed: str) -> list[Size]:
    """'100, 1500,all' -> [100, 1500, None]. A comma separates sizes, and never marks thousands."""
    parts = re.findall(r"[^\s,;]+", typed.lower())
    if marked := _likely_thousands(typed):
        first, second = marked.split(",")
        two_sizes = "" if second[0] == "0" else f" For two sizes, add a space: {first}, {second}."
        raise GenlabError(
            f"A comma separates sizes, so write {marked} as {first}{second}.{two_sizes}"
        )
    if not parts or not all(re.fullmatch(r"all|[1-9][0-9]{0,8}", part) for part in parts):
        raise GenlabError("Give the sizes as whole numbers above 0, or all: 100, 500, 2000, all.")
    return [None if part == "all" else int(part) for part in parts]


def _likely_thousands(typed: str) -> str | None:
    """The first two numbers that may well be one number with a comma in it."""
    for pair in re.finditer(r"\b([0-9]{1,3}),(?=([0-9]{3})\b)", typed):
        first, second = pair.groups()
        before, after = typed[: pair.start()], typed[pair.end(2) :]
        earlier = [int(size) for size in re.findall(r"[0-9]{1,9}", before)]
        stands_alone = not before.endswith(",") and not re.match(r",\S", after)
        if (
            second[0] == "0"  # 2,000
            or first == "1"  # 1,500
            or (len(first) == 1 and stands_alone)  # 2,500
            or (len(first) < 3 and any(size >= int(first) for size in earlier))  # 500,12,500
        ):
            return f"{first},{second}"
    return None


def vocabularies_for(
    book: SplitText, options: VocabOptions, sizes: Sequence[Size]
) -> dict[Size, Vocabulary]:
    """A vocabulary for each size, counted on the training part. Equal ones are one object."""
    by_entries: dict[tuple[str, ...], Vocabulary] = {}
    by_size = {}
    for size in dict.fromkeys(sizes):
        vocabulary = build_vocabulary(book, replace(options, size=size, vocab_from="train"))
        by_size[size] = by_entries.setdefault(tuple(vocabulary.entries), vocabulary)
    return by_size


def notes_on_same_sizes(vocabularies: Mapping[Size, Vocabulary]) -> list[str]:
    """Sentences that say which sizes share a model."""
    sizes = defaultdict(list)
    for size, vocabulary in vocabularies.items():
        sizes[vocabulary].append(f"{size:,}" if size else "all")
    return [
        f"The sizes {listed(same)} give the same {describe(vocabulary)}, so one model is trained."
        for vocabulary, same in sizes.items()
        if len(same) > 1
    ]


def plan_sweep(
    books: Sequence[PreparedBook], options: TrainOptions, budget: Budget, seeds: int
) -> list[Record]:
    """A plan for each seed of each vocabulary. `books` holds the book once for each vocabulary.

    Every run gets the learning rate and batch that are planned for the largest vocabulary, and
    the regularisation of one with at most MIDDLING_SIZE entries.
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
) -> list[Record]:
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


def _plans(books: Sequence[PreparedBook], terms: SweepTerms, label: str) -> list[Record]:
    if not 1 <= terms.seeds * len(books) <= MOST_RUNS:
        raise GenlabError(f"A sweep holds from 1 to {MOST_RUNS} runs: its sizes times its repeats.")
    plans = []
    for prepared in books:
        plan = plan_run(prepared, terms.options, terms.budget).with_info(
            sweep=label, sweep_terms=terms
        )
        for seed in range(terms.options.seed, terms.options.seed + terms.seeds):
            config = replace(
                plan.info.config,
                seed=seed,
                batch_tokens=terms.batch_tokens,
                parameters_per_token=terms.parameters_per_token,
            )
            suffix = "" if seed == terms.options.seed else f" · seed {seed}"
            plans.append(plan.with_info(name=plan.info.name + suffix, config=config))
    return plans
