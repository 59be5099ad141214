"""The `genlab` command. Each module imports torch only inside the commands that need it."""

import io
import json
import os
import sys
from argparse import Namespace
from collections.abc import Sequence

from genlab.cli import books, generate, music, runs, sweep, translate
from genlab.cli.shared import Commands, Parser, Result, add_command
from genlab.common import folders
from genlab.common.errors import GenlabError, explain
from genlab.common.priority import choose_wait_policy


def build_parser() -> Parser:
    parser = Parser(prog="genlab", description="Train a tiny GPT on your own book.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    add_app_command(commands)
    for module in (books, generate, sweep, runs, translate, music):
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


def add_app_command(commands: Commands) -> None:
    add = add_command(commands, "app", app).add_argument
    add("--port", type=int, help="default: 8501, or the next free one")
    add("--address", help="default: this machine only; any wider address turns on --shared")
    add("--shared", action="store_true", help="give each visitor a private workspace")
    add("--framed", action="store_true", help="for another site's frame; it needs HTTPS")
    add("--no-browser", action="store_true", help="do not open a browser tab")


def app(args: Namespace) -> Result:
    """Start the app."""
    from streamlit.web.cli import main as streamlit

    from genlab.workspace.host import is_shared
    from genlab.workspace.queue import open_queue

    if args.shared:
        os.environ["GENLAB_SHARED"] = "1"
    address = args.address or os.environ.get("STREAMLIT_SERVER_ADDRESS", "localhost")
    open_queue(folders.home(), is_shared(address))  # waiting runs need not wait for a visitor
    settings = {"port": args.port, "address": args.address, "headless": args.no_browser or None}
    if args.framed or "SPACE_ID" in os.environ:  # a Hugging Face Space is always in a frame
        settings |= {"xsrfCookieSameSite": "none", "xsrfCookiePartitioned": True}
    flags = [f"--server.{name}={value}" for name, value in settings.items() if value is not None]
    sys.exit(streamlit(["run", str(folders.APP), *flags], prog_name="streamlit"))
