"""Commands for a translator."""

from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from genlab.cli import parsing
from genlab.cli.foreground import tell, train_plan
from genlab.cli.parsing import Commands, Result, add_command
from genlab.cli.run_commands import open_kind
from genlab.runs.run import check_free
from genlab.training.config import TRANSLATION_SECONDS
from genlab.translation.languages import hold_out, learn_languages
from genlab.translation.pairs import read_pairs


def add_commands(commands: Commands) -> None:
    group = commands.add_parser("translate", help="Train a translator, or use one.")
    commands = group.add_subparsers(required=True, metavar="COMMAND")

    parser = add_command(commands, "train", train)
    parser.add_argument("pairs", type=Path, metavar="PAIRS", help="a TSV or CSV file")
    parser.add_argument(
        "--columns", type=int, nargs=2, metavar=("SOURCE", "TARGET"), help="counted from 1"
    )
    parser.add_argument("--header", choices=["yes", "no"], help="default: worked out")
    parsing.add_training(parser, TRANSLATION_SECONDS)

    parser = add_command(commands, "run", run)
    parser.add_argument("run", type=Path, metavar="DIR")
    parser.add_argument("--text", required=True)


def train(args: Namespace) -> Result:
    """Train a translator on sentence pairs."""
    from genlab.translation.planning import plan_run, translator_name

    check_free(args.out)
    train_options, budget = parsing.train_options_from(args), parsing.budget_from(args)
    table = read_pairs(
        args.pairs.name,
        parsing.read_bytes(args.pairs),
        columns=args.columns and (args.columns[0] - 1, args.columns[1] - 1),
        header=args.header and args.header == "yes",
    )
    languages = learn_languages(hold_out(table.pairs)[0])
    plan = plan_run(
        translator_name(args.pairs.name, table), table.pairs, languages, train_options, budget
    )
    tell(table.report)
    return train_plan(plan, args.out)


def run(args: Namespace) -> Result:
    """Translate a sentence."""
    translation = open_kind(args.run, "translation").translate(args.text)
    return asdict(translation), translation.text
