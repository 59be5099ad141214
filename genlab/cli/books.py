"""Commands for a book: vocab, encode and train."""

from argparse import Namespace

from genlab.cli import shared
from genlab.cli.shared import (
    Commands,
    Result,
    add_command,
    advice_on,
    prepare_book,
    tell,
    train_plan,
)
from genlab.corpus import Book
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


def vocab(args: Namespace) -> Result:
    """Build a book's vocabulary and list it."""
    prepared = prepare_book(args)
    split, vocabulary = prepared.split, prepared.vocabulary
    tell([*_report(prepared.book), *advice_on(prepared), repeats_notice(split)])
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
    from genlab.book.plan import plan_run

    check_free(args.out)
    prepared = prepare_book(args)
    plan = plan_run(prepared, shared.train_options_from(args), shared.budget_from(args))
    tell([*_report(prepared.book), *advice_on(prepared), *plan.notices])
    return train_plan(plan, args.out)


def _report(book: Book) -> list[str]:
    if all(line in book.reading.drop for line, _ in book.recurring):
        return list(book.report)
    return [*book.report, "To leave out a line that nobody wrote, give --drop and its words."]
