"""Commands for a translator."""

from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from genlab.cli import shared
from genlab.cli.shared import Commands, Result, add_command, open_kind, tell, train_plan
from genlab.common.errors import GenlabError
from genlab.runs.run import check_free
from genlab.training.config import TRANSLATION_SECONDS
from genlab.translation.languages import hold_out, learn_languages
from genlab.translation.pairs import read_pair_files


def add_commands(commands: Commands) -> None:
    group = commands.add_parser("translate", help="Train a translator, or use one.")
    commands = group.add_subparsers(required=True, metavar="COMMAND")

    parser = add_command(commands, "train", train)
    parser.add_argument(
        "pairs", type=Path, metavar="PAIRS", help="a table of pairs, or the source's file"
    )
    parser.add_argument(
        "target", type=Path, nargs="?", metavar="TARGET", help="its translation, line by line"
    )
    shared.add_reading(parser, pairs=True)
    shared.add_training(parser, TRANSLATION_SECONDS)

    parser = add_command(commands, "run", run)
    parser.add_argument("run", type=Path, metavar="DIR")
    parser.add_argument("--text", required=True)


def train(args: Namespace) -> Result:
    """Train a translator on sentence pairs."""
    from genlab.translation.dataset import plan_run

    check_free(args.out)
    train_options, budget = shared.train_options_from(args), shared.budget_from(args)
    if args.target and (args.columns or args.header):
        raise GenlabError("--columns and --header are for a table. Give the source's file first.")
    paths = [path for path in (args.pairs, args.target) if path]
    files = [(path.name, shared.read_bytes(path)) for path in paths]
    table = read_pair_files(files, shared.reading_from(args))
    languages = learn_languages(hold_out(table.pairs)[0])
    plan = plan_run(table, languages, train_options, budget)
    tell([*table.report, *table.warnings])
    return train_plan(plan, args.out)


def run(args: Namespace) -> Result:
    """Translate a sentence."""
    translation = open_kind(args.run, "translation").translate(args.text)
    return asdict(translation), translation.text
