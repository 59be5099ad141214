"""Commands for a book: vocab, encode, train, generate and sweep."""

from argparse import Namespace
from dataclasses import asdict, replace
from pathlib import Path

from genlab.cli import parsing
from genlab.cli.foreground import outcome, tell, train_here, train_plan
from genlab.cli.parsing import Commands, Result, add_command
from genlab.cli.run_commands import open_kind
from genlab.corpus import read_book, read_paths
from genlab.errors import GenlabError
from genlab.novel.items import novelty
from genlab.novel.preparing import PreparedBook, prepare
from genlab.novel.styles import STYLES
from genlab.runs.creating import check_free
from genlab.runs.run import Run
from genlab.training.config import SWEEP_SECONDS
from genlab.vocab.advice import size_notice, words_notice

SHOWN_ENTRIES = 20


def add_commands(commands: Commands) -> None:
    parsing.add_book(add_command(commands, "vocab", vocab))

    parser = add_command(commands, "encode", encode)
    parsing.add_book(parser)
    parser.add_argument("--text", required=True)

    parser = add_command(commands, "train", train)
    parsing.add_book(parser)
    parsing.add_training(parser)
    parsing.add_start(parser)

    add = add_command(commands, "generate", generate).add_argument
    add("run", type=Path, metavar="DIR")
    add("--prompt", default="", metavar="TEXT")
    add("--tokens", type=int, default=100, metavar="N", help="how many to predict (100)")
    add("--temperature", type=float, metavar="T", help="0 is greedy (0.8; for a list, 1)")
    add("--top-k", type=int, metavar="K", help="draw from the K likeliest entries")
    add("--top-p", type=float, metavar="P", help="draw from the likeliest that add up to P")
    add("--seed", type=int, metavar="N", help="the same seed gives the same text")
    add("--allow-unk", action="store_true", help="let UNK appear in the output")
    add("--style", choices=STYLES, help="named settings, with --finish; other options win")
    add("--repetition-penalty", type=float, metavar="P", help="above 1 discourages repeats (1)")
    add("--finish", action="store_true", help="go on to the end of a sentence or line, or a marker")
    add("--stop-at-marker", action="store_true", help="end at the first marker")
    add("--samples", type=int, metavar="N", help="write N texts, or N items of a list")

    parser = add_command(commands, "sweep", sweep)
    parsing.add_book(parser)
    parsing.add_training(parser, seconds=SWEEP_SECONDS)
    parsing.add_start(parser)
    parser.add_argument("--sizes", metavar="100,500,all", help="default: sizes that suit the text")
    parser.add_argument("--repeats", type=int, default=1, metavar="N", help="seeds for each size")


def _prepare(args: Namespace) -> PreparedBook:
    options = parsing.vocab_options_from(args)
    book = read_book(
        read_paths(args.files),
        clean=not args.no_clean,
        encoding=args.encoding,
        column=args.column,
        keep_lines=options.keep_lines,
    )
    return prepare(book, options)


def _advice(prepared: PreparedBook) -> list[str | None]:
    """The warnings about a book, and the options that would suit it better."""
    book, options = prepared.book, prepared.vocabulary.options
    advice = [*book.warnings, size_notice(prepared.vocabulary)]
    if book.encoding_guess:
        advice.append("To choose the encoding, give --encoding, as in --encoding utf-8.")
    if book.form == "list" and not options.is_list:
        advice.append("This looks like a list. Give --list to learn and write whole items.")
    if book.form == "verse" and not options.keep_lines:
        advice.append("This looks like verse or a play. Give --keep-lines to keep its line breaks.")
    if options.kind == "word" and (notice := words_notice(prepared.split)):
        advice.append(f"{notice} Give --kind char or --kind subword.")
    return advice


def vocab(args: Namespace) -> Result:
    """Build a book's vocabulary and list it."""
    prepared = _prepare(args)
    split, vocabulary = prepared.split, prepared.vocabulary
    tell([*prepared.book.report, *_advice(prepared)])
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
    prepared = _prepare(args)
    vocabulary = prepared.vocabulary
    tokens, ids = vocabulary.tokenize(args.text), vocabulary.encode(args.text)
    tell(_advice(prepared))
    decoded = vocabulary.decode(ids)
    text = f"Tokens:  {tokens}\nIndexes: {ids}\nDecoded: {decoded}"
    return {"tokens": tokens, "ids": ids, "decoded": decoded}, text


def train(args: Namespace) -> Result:
    """Train a GPT on a book."""
    from genlab.novel.planning import plan_run

    check_free(args.out)
    prepared = _prepare(args)
    book, split, vocabulary = prepared.book, prepared.split, prepared.vocabulary
    train_options, budget = parsing.train_options_from(args), parsing.budget_from(args)
    plan = plan_run(book.name, book.text, split, vocabulary, train_options, budget)
    tell([*book.report, *_advice(prepared), *plan.notices])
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
        finish=args.finish,
        stop_at_marker=args.stop_at_marker,
        samples=args.samples,
        style=args.style,
        repetition_penalty=args.repetition_penalty,
    )
    figures = asdict(generation, dict_factory=_without_none)
    if generation.items is None:
        return figures, "\n\n".join(each.full_text for each in generation.samples or [generation])
    tell([novelty(generation.items)])
    lines = [
        f"{item.text}  (in the list)" if item.new is False else item.text
        for item in generation.items
    ]
    return figures, "\n".join(lines)


def _without_none(fields: list[tuple[str, object]]) -> dict[str, object]:
    return {key: value for key, value in fields if value is not None}


def sweep(args: Namespace) -> Result:
    """Train a model for each of several vocabulary sizes, and compare them."""
    from genlab.novel import comparison
    from genlab.novel.sweep import default_sizes, new_label, parse_sizes, plan_sweep
    from genlab.novel.writer import load_vocabulary

    if args.size is not None:
        raise GenlabError("A sweep takes --sizes, not --size.")
    check_free(args.out)
    prepared = _prepare(args)
    book, split, options = prepared.book, prepared.split, prepared.vocabulary.options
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
    tell([*book.report, *_advice(prepared), *plans[0][0].notices])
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
    tell(comparison.caveats(models))
    summaries = [_over_seeds(results[size]) for size in sizes if size in results]
    return {"runs": summaries, "verdict": verdict}, "\n".join([*lines, verdict])


def _over_seeds(seeds: list[dict]) -> dict:
    """The first seed's figures, with each fractional one replaced by its mean over them all."""
    fractional = [key for key, value in seeds[0].items() if isinstance(value, float)]
    means = {key: sum(figures[key] for figures in seeds) / len(seeds) for key in fractional}
    return seeds[0] | means | {"repeats": seeds}
