"""Commands that carry a run elsewhere: export and import."""

from argparse import Namespace
from pathlib import Path

from genlab import limits
from genlab.cli import parsing
from genlab.cli.parsing import Commands, Result, add_command
from genlab.errors import GenlabError
from genlab.files import write_file, write_folder
from genlab.runs.archive import export_run, import_run
from genlab.runs.run import Run
from genlab.runs.sweeps import sweep_in


def add_commands(commands: Commands) -> None:
    add = add_command(commands, "export", export).add_argument
    add("run", type=Path, metavar="DIR", help="a run; for html, also a sweep")
    add("--out", type=Path, required=True, metavar="FILE", help="for transformers, a new folder")
    add("--format", choices=("genlab", "html", "transformers"), default="genlab")
    add("--with-text", action="store_true", help="include the book in a .genlab file")

    add = add_command(commands, "import", unpack).add_argument
    add("file", type=Path, metavar="FILE.genlab")
    add("--out", type=Path, required=True, metavar="DIR", help="a new folder")


def export(args: Namespace) -> Result:
    """Pack a run into one file, a web page, or a folder for transformers."""
    from genlab.export.hugging_face.folder import transformers_files
    from genlab.export.web_page import web_page

    parsing.check_new(args.out)
    if args.with_text and args.format != "genlab":
        raise GenlabError("Only a .genlab file can hold the text. Leave out --with-text.")
    run, sweep = Run(args.run), sweep_in(args.run)
    if sweep and args.format != "html":
        raise GenlabError(f"{args.run} is a sweep. Name one of its runs, or give --format html.")

    args.out.parent.mkdir(parents=True, exist_ok=True)
    if args.format == "transformers":
        write_folder(args.out, transformers_files(run))
    elif args.format == "html":
        write_file(args.out, web_page(sweep or [run]).encode())
    else:
        write_file(args.out, export_run(run, with_text=args.with_text))
    return {"file": str(args.out)}, f"Saved as {args.out}"


def unpack(args: Namespace) -> Result:
    """Unpack an exported run."""
    from genlab.kinds import open_model

    import_run(
        args.file.name, parsing.read_bytes(args.file, limits.UNPACKED_BYTES), args.out, open_model
    )
    return {"folder": str(args.out)}, f"Saved in {args.out}"
