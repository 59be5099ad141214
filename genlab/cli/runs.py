"""Commands for a run of any kind: resume, repeat, export and import."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from genlab.api import load
from genlab.cli import parsing
from genlab.cli.console import train_here
from genlab.cli.parsing import Commands, Result, add_command
from genlab.errors import GenlabError
from genlab.files import write_file
from genlab.runs.archive import export_run, import_run
from genlab.runs.records import Kind
from genlab.runs.run import Run, RunPlan
from genlab.training.config import Budget

COMMANDS = {"novel": "generate", "translation": "translate run", "music": "music generate"}


def add_commands(commands: Commands) -> None:
    def add_run(name: str, command: Any) -> parsing.Parser:
        parser = add_command(commands, name, command)
        parser.add_argument("run", type=Path, metavar="DIR")
        return parser

    files = {"nargs": "*", "type": Path, "metavar": "FILE", "help": "if the run lacks its text"}
    parser = add_run("resume", resume)
    parser.add_argument("files", **files)  # type: ignore[arg-type]
    parsing.add_budget(parser, Budget.seconds)

    parser = add_run("repeat", repeat)
    parser.add_argument("files", **files)  # type: ignore[arg-type]
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="a new folder")

    parser = add_run("export", export)
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.genlab")
    parser.add_argument("--with-text", action="store_true", help="include the book")

    parser = add_command(commands, "import", unpack)
    parser.add_argument("file", type=Path, metavar="FILE.genlab")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="a new folder")


def open_kind(folder: Path, kind: Kind) -> Any:
    actual = Run(folder).info().kind
    if actual != kind:
        raise GenlabError(f"{folder} holds a {actual} model. Use genlab {COMMANDS[actual]}.")
    return load(folder)


def _with_text(args: Namespace) -> Run:
    from genlab.kinds import attach_files

    run = Run(args.run)
    if args.files:
        music = run.info().kind == "music"
        attach_files(
            run, parsing.read_files(parsing.with_midi_folders(args.files) if music else args.files)
        )
    run.text()
    return run


def resume(args: Namespace) -> Result:
    """Train a run some more, from its last checkpoint."""
    return train_here(_with_text(args), parsing.budget_from(args))


def repeat(args: Namespace) -> Result:
    """Train a copy of a run from scratch, step for step as it was trained."""
    import torch

    from genlab.runs.weights import read_vocabulary

    run = _with_text(args)
    settings, checkpoint = run.info(), run.checkpoint()
    if not checkpoint:
        raise GenlabError("This run has not been trained, so there is nothing to repeat.")
    copy = RunPlan(
        kind=settings.kind,
        name=f"{settings.name} (repeated)",
        source_name=settings.source.name,
        text=run.text(),
        vocabulary=read_vocabulary(run),
        config=settings.config,
        budget=run.progress().budget,
    ).create(args.out)
    for session in checkpoint.sessions:
        torch.set_num_threads(session.threads)
        budget = replace(
            run.progress().budget, device=session.device, schedule=(*session.schedule,)
        )
        result = train_here(copy, budget)
    return result


def export(args: Namespace) -> Result:
    """Pack a run into one file."""
    if args.out.exists():
        raise GenlabError(f"{args.out} exists already. Choose another name.")
    args.out.parent.mkdir(parents=True, exist_ok=True)
    write_file(args.out, export_run(Run(args.run), with_text=args.with_text))
    return {"file": str(args.out)}, f"Saved as {args.out}"


def unpack(args: Namespace) -> Result:
    """Unpack an exported run."""
    from genlab.kinds import open_model

    import_run(args.file.name, parsing.read_bytes(args.file), args.out, open_model)
    return {"folder": str(args.out)}, f"Saved in {args.out}"
