"""What the commands share: their options, reading their files, and training in the foreground."""

import signal
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Container, Iterable
from contextlib import nullcontext
from dataclasses import Field, replace
from pathlib import Path
from typing import Any, NoReturn, get_args, get_origin

from genlab.book.options import BOOK_OPTIONS, PreparedBook, asked_options, prepare
from genlab.common import limits
from genlab.common.arguments import choices_of, from_keywords
from genlab.common.errors import GenlabError
from genlab.common.files import read_file, remove_file
from genlab.common.machine import capped_threads
from genlab.common.options import options_of
from genlab.corpus import Reading, read_book, read_paths
from genlab.runs.run import Record, Run
from genlab.runs.schema import Kind
from genlab.training.config import Budget, Session, TrainOptions
from genlab.vocab import VocabOptions
from genlab.vocab.coverage import size_notice, words_notice

Result = tuple[dict[str, Any], str]  # what --json prints, and what is printed without it
Commands = Any  # argparse keeps this type private
LENGTHS = ("seconds", "steps", "epochs")
BOOKS_ONLY = ("start", "share")  # of the training options

LINES = {
    "vocab_size": "Entries: {:,}",
    "source_vocab_size": "Source entries: {:,}",
    "parameters": "Parameters: {:,}",
    "device": "Device: {}",
    "start": "Started from: {}",
    "base_language": "The base's language: {}",
    "train_seconds": "Trained for: {:.1f} s",
    "tokens_per_second": "Speed: {:,.0f} tokens/s",
    "perplexity": "Held-out perplexity: {:.2f}",
    "untrained_perplexity": "Before training: {:.2f}",
    "accuracy": "First guess right: {:.1%}",
    "baseline_accuracy": "First guess right, by counting (5-gram): {:.1%}",
    "unk_rate": "Held-out UNK rate: {:.1%}",
    "bits_per_char": "Bits per character: {:.3f}",
    "chrf": "chrF: {:.1f}",
    "pairs_too_long": "Pairs too long to train on: {:,}",
}

COMMANDS = {"novel": "generate", "translation": "translate run", "music": "music generate"}


class Parser(ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        # An abbreviation that works today would break when a similar option is added.
        super().__init__(allow_abbrev=False, **settings)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See {self.prog} --help.\n")


def add_command(commands: Commands, name: str, run: Callable[[Namespace], Result]) -> Parser:
    parser = commands.add_parser(name, help=run.__doc__, description=run.__doc__)
    parser.set_defaults(command=run, trains=False)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    return parser


def add_book(parser: Parser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        type=Path,
        metavar="FILE",
        help="files, folders or zips, joined in order",
    )
    add_reading(parser, books=True)
    add_flags(parser.add_argument_group("vocabulary options"), VocabOptions)


def add_reading(parser: Parser, *, books: bool = False, pairs: bool = False) -> None:
    """The options for how files are read."""
    parser.set_defaults(columns=None, header=None)
    add_flags(parser, Reading, None if books else ["encoding"])
    if pairs:
        add = parser.add_argument
        add("--columns", type=int, nargs=2, metavar=("SOURCE", "TARGET"), help="counted from 1")
        add("--header", choices=["yes", "no"], help="default: worked out")


def add_flags(group: Any, settings: type, only: Container[str] | None = None) -> None:
    """A flag for each option that `settings` declares. One that is not given is None."""
    for keyword, field in options_of(settings).items():
        if only is None or keyword in only:
            flag = f"--{keyword.replace('_', '-')}"
            group.add_argument(flag, help=field.metadata["meaning"], **_takes(field))


def _takes(field: Field) -> dict[str, Any]:
    """What an option's flag takes, in argparse's terms."""
    if field.type is bool:
        return {"action": "store_true"}
    if choices := choices_of(field):
        return {"choices": choices}
    if get_origin(field.type) is tuple:
        return {"action": "append", "metavar": "TEXT"}
    kind: Any = (*get_args(field.type), field.type)[0]  # int, for `int | None` as for `int`
    return {"type": kind, "metavar": {int: "N", float: "X", str: "NAME"}[kind]}


def add_budget(parser: Parser, seconds: float, *, is_timed: bool = True) -> None:
    """The options for a training's length. `is_timed` says whether `seconds` is its default."""
    usual = f"{seconds:g} seconds" if is_timed else "a number of epochs that suits the book"
    group = parser.add_argument_group("budget options", f"The default is {usual}.")
    add_flags(group.add_mutually_exclusive_group(), Budget, LENGTHS)
    add_flags(group, Budget, options_of(Budget).keys() - LENGTHS)
    parser.set_defaults(usual_seconds=seconds, device=Budget.device, trains=True)


def add_training(parser: Parser, seconds: float = Budget.seconds, *, is_timed: bool = True) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="a new folder")
    add_budget(parser, seconds, is_timed=is_timed)
    group = parser.add_argument_group("model options")
    add_flags(group, TrainOptions, options_of(TrainOptions).keys() - BOOKS_ONLY)


def add_start(parser: Parser) -> None:
    """The options that only a run on a book has: its first weights, and how much it reads."""
    add_flags(parser, TrainOptions, BOOKS_ONLY)
    parser.set_defaults(start=TrainOptions.start, share=TrainOptions.share)


def reading_from(args: Namespace) -> Reading:
    return replace(
        from_keywords(Reading, vars(args)),
        pair_columns=args.columns and (args.columns[0] - 1, args.columns[1] - 1),
        header=args.header and args.header == "yes",
    )


def train_options_from(args: Namespace) -> TrainOptions:
    return replace(from_keywords(TrainOptions, vars(args)), prompt=getattr(args, "prompt", ""))


def budget_from(args: Namespace) -> Budget:
    from genlab.training.device_choice import choose_device, nvidia_advice

    budget = from_keywords(Budget, vars(args))
    if budget.device == "auto":
        tell([nvidia_advice()])
    seconds = args.usual_seconds if args.seconds is None else args.seconds
    return replace(budget, seconds=seconds, device=choose_device(budget.device))


def check_new(path: Path) -> None:
    """Refuse to write over anything."""
    if path.exists():
        raise GenlabError(f"{path} exists already. Choose another name.")


def read_bytes(path: Path, most: int = limits.FILE_BYTES) -> bytes:
    if path.is_dir():
        raise GenlabError(f"{path} is a folder. Name the files in it.")
    if path.stat().st_size > most:
        limit = most // limits.MB
        raise GenlabError(f"{path} is over the limit of {limit} MB for a file. Use a smaller one.")
    return read_file(path)


def prepare_book(args: Namespace) -> PreparedBook:
    reading, options = asked_options(**{name: getattr(args, name) for name in BOOK_OPTIONS})
    return prepare(read_book(read_paths(args.files), reading), options)


def advice_on(prepared: PreparedBook) -> list[str | None]:
    """The warnings about a book, and the options that would suit it better."""
    book, options = prepared.book, prepared.vocabulary.options
    advice = [*book.warnings, size_notice(prepared.vocabulary)]
    if book.form == "list" and not options.is_list:
        advice.append("This looks like a list. Give --list to learn and write whole items.")
    if book.form == "verse" and not options.keep_lines:
        advice.append(
            "This looks like verse, a play or short posts. Give --keep-lines to keep its lines."
        )
    if unused := [marker for marker in book.found_markers if marker not in options.markers]:
        flags = " ".join(f"--marker '{marker}'" for marker in unused)
        advice.append(f"This text has markers. Give {flags} to keep each as one token.")
    if options.kind == "word" and (notice := words_notice(prepared.split)):
        advice.append(f"{notice} Give --kind char or --kind subword.")
    return advice


def tell(sentences: Iterable[str | None]) -> None:
    for sentence in filter(None, sentences):
        print(sentence, file=sys.stderr)


def train_plan(plan: Record, folder: Path) -> Result:
    run = plan.create(folder)
    train_here(run, plan.budget)
    return outcome(run)


def train_here(
    run: Run, budget: Budget, on_interrupt: Callable[[], None] = lambda: None
) -> Session:
    """The first Ctrl-C ends the session and keeps what was learned. A second gives up at once."""
    from genlab.kinds import make_dataset
    from genlab.runs.train import progress_bar, train_run

    def stop(*_: Any) -> None:
        run.stop_signal.touch()
        on_interrupt()
        signal.signal(signal.SIGINT, usual_handler)

    # A repeat keeps the thread count that was recorded, since another would give other weights.
    threads = nullcontext() if budget.schedule else capped_threads()
    with threads, run.locked(), progress_bar() as show:
        remove_file(run.stop_signal)
        usual_handler = signal.signal(signal.SIGINT, stop)
        try:
            return train_run(run, make_dataset, budget, show)
        finally:
            signal.signal(signal.SIGINT, usual_handler)


def outcome(run: Run) -> Result:
    record = run.record()
    if not record.checkpoint:
        raise GenlabError(f"{record.progress.message} To take it up: genlab resume {run.folder}")
    tell([record.progress.message, record.info.score_warning()])
    figures = record.figures()
    lines = [LINES[key].format(figures[key]) for key in LINES if figures.get(key) is not None]
    lines += [f"Counting ({name}): {value:.2f}" for name, value in figures["baselines"].items()]
    return figures, "\n".join([*lines, f"Saved in {run.folder}"])


def open_kind(folder: Path, kind: Kind) -> Any:
    import torch

    from genlab.kinds import open_model

    torch.set_num_threads(1)  # a second thread does not speed up one token, and may slow it
    actual = Run(folder).info().kind
    if actual != kind:
        raise GenlabError(f"{folder} holds a {actual} model. Use genlab {COMMANDS[actual]}.")
    return open_model(Run(folder))
