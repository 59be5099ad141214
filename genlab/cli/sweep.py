"""The sweep command, finishing a sweep that was cut short, and writing its report."""

import math
import os
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from statistics import mean
from threading import Event
from typing import TYPE_CHECKING, Any

from genlab.cli import shared
from genlab.cli.generate import unknown_notice
from genlab.cli.shared import (
    Commands,
    Parser,
    Result,
    add_command,
    advice_on,
    prepare_book,
    tell,
    train_here,
)
from genlab.common.errors import GenlabError
from genlab.common.files import write_new_file
from genlab.common.wording import listed
from genlab.experiments.values import type_values
from genlab.experiments.variables import VARIABLES, Setup, Variable, variable_named
from genlab.runs.run import Run, check_free, is_cut_short, terms_of
from genlab.runs.schema import Value
from genlab.training.config import Budget, TrainOptions

if TYPE_CHECKING:
    from genlab.experiments.compare import Comparison, Member

HEADER = (
    f"{'Model':<26}{'Steps':>7}{'Seconds':>9}{'UNK rate':>10}{'Perplexity':>12}  Bits per character"
)
ROW = (
    "{model:<26}{steps:>7,.0f}{train_seconds:>9.1f}{unk_rate:>10.1%}{perplexity:>12.2f}"
    "{bits_per_char:>20.3f}"
)
RANGE = "  ({lowest_bits_per_char:.3f} to {highest_bits_per_char:.3f})"
MOST_BATCH = 65_536


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "sweep", sweep)
    shared.add_book(parser)
    shared.add_training(parser, is_timed=False)
    shared.add_start(parser)
    group = parser.add_argument_group("sweep options")
    either = group.add_mutually_exclusive_group().add_argument
    meaning = f"NAME is one of {', '.join(VARIABLES)}; alone, it gets values that suit the text"
    either("--vary", action="append", metavar="NAME=A,B,...", help=meaning)
    either("--sizes", metavar="100,500,all", help="the same as --vary size=100,500,all")
    add = group.add_argument
    add("--repeats", type=int, default=1, metavar="N", help="seeds for each value")
    add("--prompt", type=_storable, default="", metavar="TEXT", help="of the samples")
    add("--batch", type=int, metavar="N", help="tokens in a step, in place of the planned number")
    add("--regularisation", type=float, metavar="P", help="as for P parameters a token of text")
    add_report(parser)


def add_report(parser: Parser) -> None:
    add = parser.add_argument_group("a sweep's report").add_argument
    add("--report", type=Path, metavar="FILE", help="write the result as one HTML file")
    add("--name", default="", metavar="TEXT", help="of the report's author")
    add("--conclusion", default="", metavar="TEXT", help="for the report")


def sweep(args: Namespace) -> Result:
    """Train a model for each of several values of one thing, and compare them."""
    variable, values = _asked_values(args)
    _check_flags(args, variable)
    check_free(args.out)

    from genlab.book import options
    from genlab.experiments.sweep import Experiment, plan_sweep, usual_values

    prepared = prepare_book(args)
    prepare = cache(partial(options.prepare, prepared.book))
    setup = Setup(prepared.vocabulary.options, shared.train_options_from(args))
    experiment = Experiment(
        variable=variable,
        values=values or usual_values(variable, setup, prepare),
        setup=setup,
        budget=shared.budget_from(args),
        choose_epochs=(args.seconds, args.steps, args.epochs) == (None, None, None),
        seeds=args.repeats,
        files=tuple(_storable(path.name or path.resolve().name) for path in args.files),
        batch_tokens=args.batch,
        parameters_per_token=args.regularisation,
    )
    plan = plan_sweep(experiment, prepare)
    records = {args.out / name: record for name, record in plan.records().items()}
    _check_report(args, list(records))
    for folder in records:
        check_free(folder)
    typed = listed([type_values([value]) for value in experiment.values])
    tell([*prepared.book.report, *advice_on(prepared), *next(iter(records.values())).notices])
    tell([f"The values for {variable.name} are {typed}."])
    # Every folder is made first, so that a sweep that is killed still knows what it has to do.
    runs = [record.create(folder) for folder, record in records.items()]
    _train_in_turn(runs, plan.terms.budget)
    asked = [
        (value, [Run(args.out / name) for name in plan.folders(plan.by_value[value]).values()])
        for value in experiment.values
    ]
    return _result(runs, args, asked, plan.notes())


def resume_sweep(runs: Sequence[Run], args: Namespace) -> Result:
    given = args.seconds, args.steps, args.epochs, args.learning_rate
    if any(value is not None for value in given) or args.keep_going:
        raise GenlabError(
            "A sweep finishes on its own terms. Leave out --seconds, --steps, --epochs, "
            "--keep-going and --learning-rate, or name one of its runs."
        )
    _check_report(args, [run.folder for run in runs])
    budget = terms_of(runs).budget
    if args.device != "auto":
        budget = replace(budget, device=args.device)
    _train_in_turn([run for run in runs if is_cut_short(run)], budget)
    return _result(runs, args)


def _storable(argument: str) -> str:
    """An argument without any bytes that are not UTF-8, which JSON cannot hold."""
    return argument.encode(errors="replace").decode()


def _asked_values(args: Namespace) -> tuple[Variable, list[Value]]:
    """What to vary, and its values. There are none if the person left them to genlab."""
    vary, *more = args.vary or ["size" if args.sizes is None else f"size={args.sizes}"]
    if more:
        raise GenlabError("A sweep varies one thing. Give --vary once.")
    name, equals, typed = vary.partition("=")
    variable = variable_named(name)
    return variable, variable.values_in(typed) if equals else []


def _check_flags(args: Namespace, variable: Variable) -> None:
    name, keyword = variable.name, variable.keyword
    if getattr(args, keyword) not in (None, False, getattr(TrainOptions, keyword, None)):
        raise GenlabError(
            f"This sweep varies {name}, so leave out --{keyword.replace('_', '-')}. "
            f"Give its values as --vary {name}=A,B."
        )
    if args.batch is not None and not 1 <= args.batch <= MOST_BATCH:
        raise GenlabError(f"The batch must be from 1 to {MOST_BATCH:,} tokens.")
    if args.regularisation is not None and not 0 < args.regularisation < math.inf:
        raise GenlabError("The regularisation must be above 0.")


def _check_report(args: Namespace, run_folders: Sequence[Path]) -> None:
    """Refuse now, and not after the training, a report that could not be written."""
    if not args.report:
        if args.name or args.conclusion:
            raise GenlabError("--name and --conclusion are for a report. Give --report FILE too.")
        return
    shared.check_new(args.report)
    report = args.report.resolve()
    for folder in map(Path.resolve, run_folders):
        if folder.is_relative_to(report):
            raise GenlabError(f"{args.report} will be a folder. Give the report another name.")
        if report.is_relative_to(folder):
            raise GenlabError(f"{args.report} is in a run's folder. Put the report elsewhere.")
    nearest = next(parent for parent in report.parents if parent.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise GenlabError(f"The report cannot be written in {nearest}. Choose another place.")


def _train_in_turn(runs: Sequence[Run], budget: Budget) -> None:
    from genlab.book.head_start import start_of
    from genlab.training.device_choice import choose_device
    from genlab.writing.writer import load_vocabulary

    # These raise if the device, a text or a start is missing, before any run starts over.
    choose_device(budget.device)
    infos = {run: run.info() for run in runs}
    for run, info in infos.items():
        run.text()
        start_of(info)
    interrupted = Event()  # Ctrl-C may come after a run's last step, while it is scored
    for run, info in infos.items():
        tell([info.name, unknown_notice(load_vocabulary(run), info.prompt)])
        run.start_over(budget)
        if train_here(run, budget, interrupted.set).ending == "stopped" or interrupted.is_set():
            return


def _result(
    runs: Sequence[Run],
    args: Namespace,
    asked: Sequence[tuple[Value, list[Run]]] = (),
    notes: Sequence[str] = (),
) -> Result:
    """What the command prints. A new sweep gives each value that was `asked`, with its runs."""
    from genlab.experiments.compare import Member, compare_sweep, table
    from genlab.experiments.repeating import command_line
    from genlab.experiments.verdict import caveats, describe_terms, judge, setbacks
    from genlab.writing.writer import load_vocabulary

    members = {run: Member.read(run, load_vocabulary(run)) for run in runs}
    comparison = compare_sweep(list(members.values()))
    sweep, verdict = comparison.sweep, judge(comparison)
    assert sweep
    notes = [*notes, *caveats(comparison), *setbacks(sweep)]
    flags = {name: getattr(args, name) or None for name in ("report", "name", "conclusion")}
    resume = command_line(["resume", runs[0].folder.parent], flags)
    if any(map(is_cut_short, runs)):
        notes.append(f"The sweep is unfinished. To finish it: {resume}")
    elif args.report and comparison.models:
        try:
            _write_report(comparison, args)
        except GenlabError as error:
            raise GenlabError(f"{error} The sweep is saved. For its report: {resume}") from error

    by_value = [(value, [members[run] for run in own]) for value, own in asked]
    summaries = [
        _over_seeds(scored) | {"value": value}
        for value, seeds in by_value or sweep.by_value.items()
        if (scored := [member for member in seeds if member.is_scored])
    ]
    figures = {
        "varied": sweep.variable.name,
        "runs": summaries,
        "verdict": verdict.sentence,
        "caveats": notes,
    }
    rows = [(ROW + RANGE * (row["seeds"] > 1)).format(**row) for row in table(comparison.models)]
    lines = [describe_terms(sweep), HEADER, *rows, verdict.sentence, verdict.explanation, *notes]
    return figures, "\n".join(filter(None, lines))


def _over_seeds(members: Sequence["Member"]) -> dict[str, Any]:
    """The first seed's figures, with each fractional one replaced by its mean over them all."""
    seeds: list[dict[str, Any]] = [
        member.record.figures() | {"folder": str(member.run.folder)} for member in members
    ]
    fractional = [key for key, value in seeds[0].items() if isinstance(value, float)]
    means = {key: mean(figures[key] for figures in seeds) for key in fractional}
    return seeds[0] | means | {"repeats": seeds}


def _write_report(comparison: "Comparison", args: Namespace) -> None:
    from genlab.experiments.report import HOLDS_WORDS, SharedRequest, html_report
    from genlab.runs.weights import load_run
    from genlab.writing.writer import open_writer

    models = comparison.models
    request = SharedRequest(prompt=models[0].info.prompt)
    outputs = {model.label: request.write(open_writer(*load_run(model.run))) for model in models}
    page = html_report(comparison, request, outputs, args.name, args.conclusion)
    write_new_file(args.report, page.encode(errors="replace"))
    tell([f"The report is saved as {args.report}. It {HOLDS_WORDS}."])
