"""Commands for a run of any kind: resume, revert and repeat."""

import json
from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from genlab.cli import parsing
from genlab.cli.foreground import outcome, tell, train_here
from genlab.cli.parsing import Commands, Result, add_command
from genlab.cli.sweep_command import resume_sweep
from genlab.corpus import read_paths
from genlab.errors import GenlabError
from genlab.runs.creating import RunPlan, check_free
from genlab.runs.records import Kind
from genlab.runs.run import Run
from genlab.runs.sweeps import sweep_in
from genlab.training.config import Budget
from genlab.wording import count

COMMANDS = {"novel": "generate", "translation": "translate run", "music": "music generate"}


def add_commands(commands: Commands) -> None:
    def add_run(name: str, command: Callable[[Namespace], Result]) -> parsing.Parser:
        parser = add_command(commands, name, command)
        parser.add_argument("run", type=Path, metavar="DIR")
        return parser

    def add_files(parser: parsing.Parser) -> None:
        hint = "if the run lacks its text"
        parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help=hint)
        parsing.add_reading(parser, books=True, pairs=True)

    parser = add_run("resume", resume)
    add_files(parser)
    parsing.add_budget(parser, Budget.seconds)
    parser.add_argument(
        "--learning-rate", type=float, metavar="R", help="default: half of the run's own"
    )

    add_run("revert", revert)

    parser = add_run("repeat", repeat)
    parser.set_defaults(trains=True)
    add_files(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="a new folder")


def open_kind(folder: Path, kind: Kind) -> Any:
    from genlab.kinds import open_model
    from genlab.training.device import share_cores

    share_cores(1)  # a second thread does not speed up one token, and on a busy machine slows it
    actual = Run(folder).info().kind
    if actual != kind:
        raise GenlabError(f"{folder} holds a {actual} model. Use genlab {COMMANDS[actual]}.")
    return open_model(Run(folder))


def _with_text(args: Namespace) -> Run:
    from genlab.kinds import attach_files

    run = Run(args.run)
    if args.files:
        if run.info().kind == "music":
            attach_files(run, parsing.read_files(parsing.with_midi_folders(args.files)))
        else:
            attach_files(run, read_paths(args.files), parsing.reading_from(args))
    run.text()
    return run


def resume(args: Namespace) -> Result:
    """Train a run some more, from its last checkpoint; or finish a sweep."""
    if members := sweep_in(args.run):
        return resume_sweep(members, args)
    run = _with_text(args)
    train_here(run, replace(parsing.budget_from(args), learning_rate=args.learning_rate))
    result = outcome(run)
    if warning := run.continuation_warning():
        tell([f"{warning} To go back: genlab revert {run.folder}"])
    return result


def revert(args: Namespace) -> Result:
    """Go back to the model from before a run's latest continuation. Do it again to undo that."""
    run = Run(args.run)
    run.revert()
    if other := run.previous_checkpoint():
        steps = count(other.steps, "step")
        tell([f"The model of {steps} is kept. To return to it: genlab revert {run.folder}"])
    return outcome(run)


def repeat(args: Namespace) -> Result:
    """Train a copy of a run from its start, step for step as it was trained."""
    import torch

    from genlab.novel.starting import start_of
    from genlab.training.device_choice import choose_device

    check_free(args.out)
    run = _with_text(args)
    info, checkpoint = run.info(), run.checkpoint()
    if not checkpoint:
        raise GenlabError("This run has not been trained, so there is nothing to repeat.")
    start_of(info)  # these raise if the start or a device is missing, before a folder is made
    for session in checkpoint.sessions:
        choose_device(session.device)
    plan = RunPlan(
        info=replace(info, name=f"{info.name} (repeated)", sweep="", sweep_terms=None),
        text=run.text(),
        vocabulary=json.loads(run.vocabulary()),
        fingerprints=run.fingerprints(),
        budget=checkpoint.sessions[0].budget,
    )
    copy = plan.create(args.out)
    if any(session.budget.learning_rate is None for session in checkpoint.sessions):
        tell(["This run did not record its learning rate, so the copy will not be the same."])
    for session in checkpoint.sessions:
        torch.set_num_threads(session.threads)
        budget = replace(session.budget, device=session.device, schedule=tuple(session.schedule))
        if session.steps and train_here(copy, budget).ending == "stopped":
            break
    return outcome(copy)
