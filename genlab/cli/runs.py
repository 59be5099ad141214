"""Commands for a run of any kind: resume, revert, repeat, export and import."""

from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from genlab.cli import shared
from genlab.cli.shared import Commands, Result, add_command, outcome, tell, train_here
from genlab.cli.sweep import add_report, resume_sweep
from genlab.common import limits
from genlab.common.errors import GenlabError
from genlab.common.files import write_folder, write_new_file
from genlab.runs.archive import import_run
from genlab.runs.run import Run, check_free, sweep_in, terms_of
from genlab.runs.schema import Progress
from genlab.training.config import Budget

MOST_REPEATED_THREADS = 64  # a repeat takes the run's own number, which a download may misstate


def add_commands(commands: Commands) -> None:
    def add_run(name: str, command: Callable[[Namespace], Result]) -> shared.Parser:
        parser = add_command(commands, name, command)
        parser.add_argument("run", type=Path, metavar="DIR")
        return parser

    def add_files(parser: shared.Parser) -> None:
        hint = "if the run lacks its text"
        parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help=hint)
        shared.add_reading(parser, books=True, pairs=True)

    parser = add_run("resume", resume)
    add_files(parser)
    shared.add_budget(parser, Budget.seconds)
    parser.add_argument(
        "--learning-rate", type=float, metavar="R", help="default: half of the run's own"
    )

    add_report(parser)

    add_run("revert", revert).add_argument(
        "--to", type=int, metavar="N", help="bring back DIR/earlier/N.safetensors"
    )

    parser = add_run("repeat", repeat)
    parser.set_defaults(trains=True)
    add_files(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="a new folder")

    add_export_commands(commands)


def _with_text(args: Namespace) -> Run:
    from genlab.kinds import KINDS, attach_files

    run = Run(args.run)
    if args.files:
        files = KINDS[run.info().kind].read_paths(args.files)
        attach_files(run, files, shared.reading_from(args))
    run.text()
    return run


def resume(args: Namespace) -> Result:
    """Train a run some more, from its last checkpoint; or finish a sweep."""
    if members := sweep_in(args.run):
        return resume_sweep(members, args)
    if args.report or args.name or args.conclusion:
        raise GenlabError(f"Only a sweep has a report, and {args.run} holds no sweep.")
    run = _with_text(args)
    train_here(run, replace(shared.budget_from(args), learning_rate=args.learning_rate))
    result = outcome(run)
    if warning := run.continuation_warning():
        tell([f"{warning} To go back: genlab revert {run.folder}"])
    return result


def revert(args: Namespace) -> Result:
    """Go back to the model from before a run's latest continuation. Do it again to undo that."""
    run = Run(args.run)
    run.revert(args.to)
    tell([f"These models are kept. To return to one: genlab revert {run.folder} --to N"])
    tell(f"  {number}: {each.describe()}" for number, each in run.earlier_models().items())
    return outcome(run)


def repeat(args: Namespace) -> Result:
    """Train a copy of a run from its start, step for step as it was trained."""
    import torch

    from genlab.book.head_start import start_of
    from genlab.training.device_choice import choose_device

    check_free(args.out)
    record = _with_text(args).record()
    if not record.checkpoint:
        raise GenlabError("This run has not been trained, so there is nothing to repeat.")
    sessions = record.checkpoint.sessions
    # These raise if the start has changed or a device is missing, before a folder is made.
    start_of(record.info)
    for session in sessions:
        choose_device(session.device)
    untrained = replace(record, checkpoint=None, progress=Progress(budget=sessions[0].budget))
    name = f"{record.info.name} (repeated)"
    copy = untrained.with_info(name=name, sweep="", sweep_terms=None).create(args.out)
    if any(session.budget.learning_rate is None for session in sessions):
        tell(["This run did not record its learning rate, so the copy will not be the same."])
    for session in sessions:
        torch.set_num_threads(min(session.threads, MOST_REPEATED_THREADS))
        budget = replace(session.budget, device=session.device, schedule=tuple(session.schedule))
        if session.steps and train_here(copy, budget).ending == "stopped":
            break
    return outcome(copy)


def add_export_commands(commands: Commands) -> None:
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
    from genlab.export.sharing import WHAT_IT_HOLDS, export_run
    from genlab.export.transformers_folder import transformers_files
    from genlab.export.web_page import web_page

    shared.check_new(args.out)
    if args.with_text and args.format != "genlab":
        raise GenlabError("Only a .genlab file can hold the text. Leave out --with-text.")
    run, sweep = Run(args.run), sweep_in(args.run)
    if sweep and args.format != "html":
        raise GenlabError(f"{args.run} is a sweep. Name one of its runs, or give --format html.")
    if sweep and (varied := terms_of(sweep).varied) not in ("size", "kind"):
        raise GenlabError(
            f"A web page has a slider only for vocabularies, and this sweep varies {varied}. "
            "Name one of its runs."
        )

    if args.format == "transformers":
        write_folder(args.out, transformers_files(run))
    elif args.format == "html":
        write_new_file(args.out, web_page(sweep or [run]).encode())
    else:
        write_new_file(args.out, export_run(run, with_text=args.with_text))
    tell(["This file holds the whole text." if args.with_text else WHAT_IT_HOLDS])
    return {"file": str(args.out)}, f"Saved as {args.out}"


def unpack(args: Namespace) -> Result:
    """Unpack an exported run."""
    from genlab.kinds import open_model

    import_run(
        args.file.name, shared.read_bytes(args.file, limits.UNPACKED_BYTES), args.out, open_model
    )
    return {"folder": str(args.out)}, f"Saved in {args.out}"
