"""The sweep command, finishing a sweep that was cut short, and writing its report."""

import math
import os
from argparse import Namespace
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Any

from genlab.cli import shared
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
from genlab.errors import GenlabError
from genlab.files import write_file
from genlab.novel.variables import VARIABLES, Setup, parse_values, type_values
from genlab.runs.run import Record, Run, check_free, is_cut_short, terms_of
from genlab.runs.schema import BASE, SCRATCH, Value, Varied
from genlab.training.config import Budget
from genlab.wording import listed

if TYPE_CHECKING:
    from genlab.novel.report import Comparison
    from genlab.novel.sweep import SweepPlan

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
    varied, values = _asked_values(args)
    _check_flags(args, varied)
    check_free(args.out)
    _check_report(args, args.out)

    from genlab.novel.sweep import Experiment, default_values, plan_sweep, preparer

    prepared = prepare_book(args)
    prepare = preparer(prepared.book, prepared.split)
    setup = Setup(prepared.vocabulary.options, shared.train_options_from(args))
    experiment = Experiment(
        varied=varied,
        values=values or default_values(varied, setup, prepare),
        setup=setup,
        budget=shared.budget_from(args),
        choose_epochs=(args.seconds, args.steps, args.epochs) == (None, None, None),
        seeds=args.repeats,
        files=tuple(_storable(path.name or path.resolve().name) for path in args.files),
        batch_tokens=args.batch,
        parameters_per_token=args.regularisation,
    )
    plan = plan_sweep(experiment, prepare)
    records = plan.records()
    folders = _folders(plan, records, args.out)
    tell([*prepared.book.report, *advice_on(prepared), *records[0].notices])
    typed = listed([type_values([value]) for value in experiment.values])
    tell(
        [f"The sizes are {typed}." if varied == "size" else f"The values for {varied} are {typed}."]
    )
    # Every folder is made first, so that a sweep that is killed still knows what it has to do.
    runs = [record.create(folder) for record, folder in zip(records, folders, strict=True)]
    _train_in_turn(runs, plan.terms.budget)
    runs_of = defaultdict(list)
    for number, run in enumerate(runs):
        runs_of[plan.entrants[number // args.repeats]].append(run)
    by_value = [(value, runs_of[plan.by_value[value]]) for value in experiment.values]
    return _result(runs, by_value, plan.notes(), args, args.files)


def resume_sweep(runs: Sequence[Run], args: Namespace) -> Result:
    from genlab.novel.sweep import values_of

    given = args.seconds, args.steps, args.epochs, args.learning_rate
    if any(value is not None for value in given) or args.keep_going:
        raise GenlabError(
            "A sweep finishes on its own terms. Leave out --seconds, --steps, --epochs, "
            "--keep-going and --learning-rate, or name one of its runs."
        )
    _check_report(args, args.run)
    budget = terms_of(runs).budget
    if args.device != "auto":
        budget = replace(budget, device=args.device)
    _train_in_turn([run for run in runs if is_cut_short(run)], budget)
    by_value = defaultdict(list)
    for value, run in zip(values_of(runs), runs, strict=True):
        by_value[value].append(run)
    return _result(runs, list(by_value.items()), [], args)


def _storable(argument: str) -> str:
    """An argument without any bytes that are not UTF-8, which JSON cannot hold."""
    return argument.encode(errors="replace").decode()


def _asked_values(args: Namespace) -> tuple[Varied, list[Value]]:
    """What to vary, and its values. There are none if the person left them to genlab."""
    if not args.vary:
        return "size", [] if args.sizes is None else parse_values("size", args.sizes)
    if len(args.vary) > 1:
        raise GenlabError("A sweep varies one thing. Give --vary once.")
    name, equals, typed = args.vary[0].partition("=")
    if name == "temperature":
        raise GenlabError("Temperature needs no training. Use genlab generate --temperature.")
    if name not in VARIABLES:
        raise GenlabError(f"A sweep cannot vary {name!r}. Choose {', '.join(VARIABLES)}.")
    return name, parse_values(name, typed) if equals else []


def _check_flags(args: Namespace, varied: Varied) -> None:
    if varied == "size" and args.size is not None:
        raise GenlabError("A sweep of sizes takes --sizes, not --size.")
    flag = "keep_case" if varied == "case" else varied
    usual = {"start": SCRATCH, "share": 1, "keep_case": False}.get(flag)
    if getattr(args, flag) != usual:
        raise GenlabError(f"This sweep varies {varied}, so leave out --{flag.replace('_', '-')}.")
    if args.batch is not None and not 1 <= args.batch <= MOST_BATCH:
        raise GenlabError(f"The batch must be from 1 to {MOST_BATCH:,} tokens.")
    if args.regularisation is not None and not 0 < args.regularisation < math.inf:
        raise GenlabError("The regularisation must be above 0.")


def _check_report(args: Namespace, folder: Path) -> None:
    """Refuse now, and not after the training, a report that could not be written."""
    if not args.report:
        if args.name or args.conclusion:
            raise GenlabError("--name and --conclusion are for a report. Give --report FILE too.")
        return
    shared.check_new(args.report)
    report = args.report.resolve()
    if folder.resolve().is_relative_to(report):
        raise GenlabError(f"{args.report} will be a folder. Choose another name for the report.")
    nearest = next(parent for parent in report.parents if parent.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise GenlabError(f"The report cannot be written in {nearest}. Choose another place.")


def _folders(plan: "SweepPlan", records: Sequence[Record], parent: Path) -> list[Path]:
    """A new folder for each run, such as word-500-seed-0 or context-4-seed-0."""
    varied, names = plan.terms.varied, []
    for number, entrant in enumerate(plan.entrants, 1):
        options = entrant.prepared.vocabulary.options
        name = f"{varied}-{type_values([entrant.value])}"
        if varied == "size":
            name = f"{options.kind}-{options.size or 'all'}"
        elif varied == "start" and entrant.value not in (SCRATCH, BASE):  # it is a path
            name = f"start-{number}"
        names += [name] * plan.terms.seeds
    folders = [
        parent / f"{name}-seed-{record.info.config.seed}"
        for name, record in zip(names, records, strict=True)
    ]
    for folder in folders:
        check_free(folder)
    return folders


def _train_in_turn(runs: Sequence[Run], budget: Budget) -> None:
    from genlab.novel.head_start import start_of
    from genlab.training.device_choice import choose_device

    # These raise if the device, a text or a start is missing, before any run starts over.
    choose_device(budget.device)
    for run in runs:
        run.text()
        start_of(run.info())
    interrupted = Event()  # Ctrl-C may come after a run's last step, while it is scored
    for run in runs:
        tell([run.info().name])
        run.start_over(budget)
        if train_here(run, budget, interrupted.set).ending == "stopped" or interrupted.is_set():
            return


def _result(
    runs: Sequence[Run],
    by_value: Sequence[tuple[Value, list[Run]]],
    notes: list[str],
    args: Namespace,
    paths: Sequence[Path] = (),
) -> Result:
    """What the command prints. `by_value` has each value that was asked for, with its runs."""
    from genlab.novel.compare import gather, is_scored, table
    from genlab.novel.generate import load_vocabulary
    from genlab.novel.repeating import command_line
    from genlab.novel.report import Comparison
    from genlab.novel.verdict import caveats, explanation, setbacks

    scored = [run for run in runs if is_scored(run)]
    models = gather([(run, load_vocabulary(run)) for run in scored])
    comparison = Comparison(models=models, unscored=len(runs) - len(scored), sweep=runs)
    notes = [*notes, *caveats(models), *setbacks(runs)]
    if any(is_cut_short(run) for run in runs):
        flags = {name: getattr(args, name) or None for name in ("report", "name", "conclusion")}
        command = command_line(["resume", runs[0].folder.parent], flags)
        notes.append(f"The sweep is unfinished. To finish it: {command}")
    elif args.report and models:
        _write_report(comparison, args, paths)

    summaries = []
    for value, own_runs in by_value:
        if seeds := [run for run in own_runs if run in scored]:
            summaries.append(_over_seeds(seeds) | {"value": value})
    figures = {
        "varied": comparison.varied,
        "runs": summaries,
        "verdict": comparison.verdict,
        "caveats": notes,
    }
    rows = [(ROW + RANGE if row["seeds"] > 1 else ROW).format(**row) for row in table(models)]
    reason = explanation(models, comparison.unscored)
    lines = [comparison.terms, HEADER, *rows, comparison.verdict, reason, *notes]
    return figures, "\n".join(line for line in lines if line)


def _over_seeds(runs: Sequence[Run]) -> dict[str, Any]:
    """The first seed's figures, with each fractional one replaced by its mean over them all."""
    seeds: list[dict[str, Any]] = [
        run.record().figures() | {"folder": str(run.folder)} for run in runs
    ]
    fractional = [key for key, value in seeds[0].items() if isinstance(value, float)]
    means = {key: sum(figures[key] for figures in seeds) / len(seeds) for key in fractional}
    return seeds[0] | means | {"repeats": seeds}


def _write_report(comparison: "Comparison", args: Namespace, paths: Sequence[Path]) -> None:
    from genlab.novel.generate import open_writer
    from genlab.novel.report import Author, SharedRequest, html_report
    from genlab.runs.weights import load_run

    request = SharedRequest(prompt=comparison.models[0].info.prompt)
    outputs = {
        model.label: request.write(open_writer(*load_run(model.runs[0])))
        for model in comparison.models
    }
    author = Author(name=args.name, conclusion=args.conclusion)
    page = html_report(comparison, request, outputs, author, [str(path) for path in paths])
    args.report.parent.mkdir(parents=True, exist_ok=True)
    write_file(args.report, page.encode(errors="replace"))
    tell([f"The report is saved as {args.report}"])
