"""Commands for a book: vocab, encode, train, generate and sweep."""

from argparse import Namespace
from dataclasses import asdict, replace
from pathlib import Path

from genlab.cli import parsing
from genlab.cli.foreground import outcome, tell, train_here, train_plan
from genlab.cli.parsing import Commands, Result, add_command
from genlab.cli.run_commands import open_kind
from genlab.corpus import Book, read_book
from genlab.errors import GenlabError
from genlab.novel.planning import plan_run
from genlab.runs.run import Run, check_free
from genlab.training.config import SWEEP_SECONDS
from genlab.vocab import SplitText, build_vocabulary, size_notice, split_text

SHOWN_ENTRIES = 20


def add_commands(commands: Commands) -> None:
    parsing.add_book(add_command(commands, "vocab", vocab))

    parser = add_command(commands, "encode", encode)
    parsing.add_book(parser)
    parser.add_argument("--text", required=True)

    parser = add_command(commands, "train", train)
    parsing.add_book(parser)
    parsing.add_training(parser)

    add = add_command(commands, "generate", generate).add_argument
    add("run", type=Path, metavar="DIR")
    add("--prompt", default="", metavar="TEXT")
    add("--tokens", type=int, default=100, metavar="N", help="how many to predict (100)")
    add("--temperature", type=float, default=0.8, metavar="T", help="0 is greedy (0.8)")
    add("--top-k", type=int, metavar="K", help="draw from the K likeliest entries")
    add("--top-p", type=float, metavar="P", help="draw from the likeliest that add up to P")
    add("--seed", type=int, metavar="N", help="the same seed gives the same text")
    add("--allow-unk", action="store_true", help="let UNK appear in the output")

    parser = add_command(commands, "sweep", sweep)
    parsing.add_book(parser)
    parsing.add_training(parser, seconds=SWEEP_SECONDS)
    parser.add_argument("--sizes", metavar="100,500,all", help="default: sizes that suit the text")
    parser.add_argument("--repeats", type=int, default=1, metavar="N", help="seeds for each size")


def _read(args: Namespace) -> tuple[Book, SplitText]:
    options = parsing.vocab_options_from(args)
    book = read_book(parsing.read_files(args.files), clean=not args.no_clean)
    return book, split_text(book.text, options)


def vocab(args: Namespace) -> Result:
    """Build a book's vocabulary and list it."""
    book, split = _read(args)
    vocabulary = build_vocabulary(split, parsing.vocab_options_from(args))
    tell([*book.report, size_notice(vocabulary)])
    counts = vocabulary.count_tokens(split, 0, len(split))
    figures = {
        "tokens": counts.total(),
        "unique_tokens": len(counts),
        "vocab_size": len(vocabulary),
        "entries": vocabulary.entries,
        "counts": vocabulary.counts,
    }
    lines = [f"{counts.total():,} tokens, {len(counts):,} unique, {len(vocabulary):,} entries"]
    for index, token in enumerate(vocabulary.entries[:SHOWN_ENTRIES]):
        lines.append(f"{index:>5}  {token!r:<16}{vocabulary.counts[index]:>9,}")
    return figures, "\n".join(lines)


def encode(args: Namespace) -> Result:
    """Turn a text into a book's indexes, and back."""
    vocabulary = build_vocabulary(_read(args)[1], parsing.vocab_options_from(args))
    tokens, ids = vocabulary.tokenize(args.text), vocabulary.encode(args.text)
    tell([size_notice(vocabulary)])
    decoded = vocabulary.decode(ids)
    text = f"Tokens:  {tokens}\nIndexes: {ids}\nDecoded: {decoded}"
    return {"tokens": tokens, "ids": ids, "decoded": decoded}, text


def train(args: Namespace) -> Result:
    """Train a GPT on a book."""
    check_free(args.out)
    book, split = _read(args)
    vocabulary = build_vocabulary(split, parsing.vocab_options_from(args))
    train_options, budget = parsing.train_options_from(args), parsing.budget_from(args)
    plan = plan_run(book.name, book.text, split, vocabulary, train_options, budget)
    tell([*book.report, size_notice(vocabulary)])
    return train_plan(plan, args.out)


def generate(args: Namespace) -> Result:
    """Continue a prompt with a trained model."""
    generation = open_kind(args.run, "novel").generate(
        args.prompt,
        args.tokens,
        temperature=args.temperature,
        top_k=args.top_k,
        top_p=args.top_p,
        seed=args.seed,
        allow_unk=args.allow_unk,
    )
    return asdict(generation), generation.full_text


def sweep(args: Namespace) -> Result:
    """Train a model for each of several vocabulary sizes, and compare them."""
    from genlab.novel import comparison
    from genlab.novel.sweep import default_sizes, new_label, parse_sizes, plan_sweep
    from genlab.novel.writer import load_vocabulary

    if args.size is not None:
        raise GenlabError("A sweep takes --sizes, not --size.")
    check_free(args.out)
    book, split = _read(args)
    options = parsing.vocab_options_from(args)
    sizes = default_sizes(split, options) if args.sizes is None else parse_sizes(args.sizes)
    distinct = list(dict.fromkeys(sizes))
    plans = plan_sweep(
        book.name,
        book.text,
        split,
        vocab_options=[replace(options, size=size) for size in distinct],
        train_options=parsing.train_options_from(args),
        budget=parsing.budget_from(args),
        repeats=args.repeats,
        label=new_label(book.name),
    )
    jobs = []
    for size, seeds in zip(distinct, plans, strict=True):
        for plan in seeds:
            folder = args.out / f"{options.kind}-{size or 'all'}-seed-{plan.config.seed}"
            check_free(folder)
            jobs.append((size, plan, folder))
    tell(book.report)
    runs: list[Run] = []
    results: dict[int | None, list[dict]] = {}
    for size, plan, folder in jobs:
        tell([plan.name])
        run = plan.create(folder)
        session = train_here(run, plan.budget)
        if session.steps or not runs:
            figures, _ = outcome(run)
            results.setdefault(size, []).append(figures | {"folder": str(folder)})
            runs.append(run)
        if session.ending == "stopped":
            break
    models = comparison.gather([(run, load_vocabulary(run)) for run in runs])
    lines = [f"{'Model':<22}{'UNK rate':>9}{'Perplexity':>12}{'Bits per character':>20}"]
    for row in comparison.table(models):
        line = "{model:<22}{unk_rate:>9.1%}{perplexity:>12.2f}{bits_per_char:>20.3f}"
        lines.append(line.format(**row))
    verdict = comparison.verdict(models)
    summaries = [_over_seeds(results[size]) for size in sizes if size in results]
    return {"runs": summaries, "verdict": verdict}, "\n".join([*lines, verdict])


def _over_seeds(seeds: list[dict]) -> dict:
    """The first seed's figures, with each fractional one replaced by its mean over them all."""
    fractional = [key for key, value in seeds[0].items() if isinstance(value, float)]
    means = {key: sum(figures[key] for figures in seeds) / len(seeds) for key in fractional}
    return seeds[0] | means | {"repeats": seeds}
