"""Commands for a book: vocab, encode, train and generate."""

from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from genlab.cli import shared
from genlab.cli.shared import (
    Commands,
    Result,
    add_command,
    advice_on,
    open_kind,
    prepare_book,
    tell,
    train_plan,
)
from genlab.novel.options import STYLES
from genlab.runs.run import check_free
from genlab.vocab.coverage import repeats_notice

SHOWN_ENTRIES = 20


def add_commands(commands: Commands) -> None:
    shared.add_book(add_command(commands, "vocab", vocab))

    parser = add_command(commands, "encode", encode)
    shared.add_book(parser)
    parser.add_argument("--text", required=True)

    parser = add_command(commands, "train", train)
    shared.add_book(parser)
    shared.add_training(parser)
    shared.add_start(parser)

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


def vocab(args: Namespace) -> Result:
    """Build a book's vocabulary and list it."""
    prepared = prepare_book(args)
    split, vocabulary = prepared.split, prepared.vocabulary
    tell([*prepared.book.report, *advice_on(prepared), repeats_notice(split)])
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
    prepared = prepare_book(args)
    vocabulary = prepared.vocabulary
    tokens, ids = vocabulary.tokenize(args.text), vocabulary.encode(args.text)
    tell(advice_on(prepared))
    decoded = vocabulary.decode(ids)
    text = f"Tokens:  {tokens}\nIndexes: {ids}\nDecoded: {decoded}"
    return {"tokens": tokens, "ids": ids, "decoded": decoded}, text


def train(args: Namespace) -> Result:
    """Train a GPT on a book."""
    from genlab.novel.plan import plan_run

    check_free(args.out)
    prepared = prepare_book(args)
    plan = plan_run(prepared, shared.train_options_from(args), shared.budget_from(args))
    tell([*prepared.book.report, *advice_on(prepared), *plan.notices])
    return train_plan(plan, args.out)


def generate(args: Namespace) -> Result:
    """Continue a prompt with a trained model."""
    from genlab.novel.generate import novelty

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
