"""The command that starts the app."""

import os
import sys
from argparse import Namespace

from genlab import folders
from genlab.cli.parsing import Commands, Result, add_command


def add_commands(commands: Commands) -> None:
    add = add_command(commands, "app", app).add_argument
    add("--port", type=int, help="default: 8501, or the next free one")
    add("--address", help="default: this machine only; any wider address turns on --shared")
    add("--shared", action="store_true", help="give each visitor a private workspace")
    add("--framed", action="store_true", help="for another site's frame; it needs HTTPS")
    add("--no-browser", action="store_true", help="do not open a browser tab")


def app(args: Namespace) -> Result:
    """Start the app."""
    from streamlit.web.cli import main as streamlit

    from genlab.hosting.access import is_shared
    from genlab.hosting.queue import open_queue

    if args.shared:
        os.environ["GENLAB_SHARED"] = "1"
    address = args.address or os.environ.get("STREAMLIT_SERVER_ADDRESS", "localhost")
    open_queue(folders.home(), is_shared(address))  # waiting runs need not wait for a visitor
    settings = {"port": args.port, "address": args.address, "headless": args.no_browser or None}
    if args.framed or "SPACE_ID" in os.environ:  # a Hugging Face Space is always in a frame
        settings |= {"xsrfCookieSameSite": "none", "xsrfCookiePartitioned": True}
    flags = [f"--server.{name}={value}" for name, value in settings.items() if value is not None]
    sys.exit(streamlit(["run", str(folders.APP), *flags], prog_name="streamlit"))
