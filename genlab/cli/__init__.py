"""The `genlab` command. Each module imports torch only inside the commands that need it."""

import io
import json
import os
import sys
from collections.abc import Sequence

from genlab.cli import (
    app_command,
    book_commands,
    export_commands,
    music_commands,
    run_commands,
    sweep_command,
    translate_commands,
)
from genlab.cli.parsing import Parser
from genlab.errors import GenlabError, explain
from genlab.machine import choose_wait_policy

MODULES = (
    app_command,
    book_commands,
    sweep_command,
    run_commands,
    export_commands,
    translate_commands,
    music_commands,
)


def build_parser() -> Parser:
    parser = Parser(prog="genlab", description="Train a tiny GPT on your own book.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in MODULES:
        module.add_commands(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would write to a file or a pipe in a legacy encoding. A console keeps its own.
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        args = build_parser().parse_args(argv)
        if args.trains:
            choose_wait_policy()
        figures, text = args.command(args)
        print(json.dumps(figures) if args.json else text, flush=True)
    except BrokenPipeError:  # as with `| head`; Python would complain again on its way out
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (GenlabError, OSError) as error:
        print(f"genlab: {explain(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
