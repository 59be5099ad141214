"""The sweep command, and finishing a sweep that was cut short."""

from argparse import Namespace
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from threading import Event
from typing import Any

from genlab.cli import shared
from genlab.cli.shared import (
    Commands,
    Result,
    add_command,
    advice_on,
    prepare_book,
    tell,
    train_here,
)
from genlab.errors import GenlabError
from genlab.runs.run import Run, check_free, is_cut_short, terms_of
from genlab.training.config import Budget
from genlab.wording import listed

HEADER = (
    f"{'Model':<26}{'Steps':>7}{'Seconds':>9}{'UNK rate':>10}{'Perplexity':>12}  Bits per character"
)
ROW = (
    "{model:<26}{steps:>7,.0f}{train_seconds:>9.1f}{unk_rate:>10.1%}{perplexity:>12.2f}"
    "{bits_per_char:>20.3f}"
)


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "sweep", sweep)
    shared.add_book(parser)
    shared.add_training(parser, epochs=True)
    shared.add_start(parser)
    parser.add_argument("--sizes", metavar="100,500,all", help="default: sizes that suit the text")
    parser.add_argument("--repeats", type=int, default=1, metavar="N", help="seeds for each size")


def sweep(args: Namespace) -> Result:
    """Train a model for each of several vocabulary sizes, and compare them."""
    from genlab.novel.sweep import (
        affordable_epochs,
        default_sizes,
        notes_on_same_sizes,
        parse_sizes,
        plan_sweep,
        vocabularies_for,
    )

    if args.size is not None:
        raise GenlabError("A sweep takes --sizes, not --size.")
    check_free(args.out)
    prepared = prepare_book(args)
    split, options = prepared.split, prepared.vocabulary.options
    sizes = default_sizes(split, options) if args.sizes is None else parse_sizes(args.sizes)
    by_size = vocabularies_for(split, options, sizes)
    distinct = list(dict.fromkeys(by_size.values()))
    books = [replace(prepared, vocabulary=vocabulary) for vocabulary in distinct]
    train_options, budget = shared.train_options_from(args), shared.budget_from(args)
    if (args.seconds, args.steps, args.epochs) == (None, None, None):
        budget = replace(budget, epochs=affordable_epochs(books, train_options))
    plans = plan_sweep(books, train_options, budget, args.repeats)

    names = {len(each): f"{options.kind}-{each.options.size or 'all'}" for each in distinct}
    folders = [
        args.out / f"{names[plan.info.config.model.vocab_size]}-seed-{plan.info.config.seed}"
        for plan in plans
    ]
    for folder in folders:
        check_free(folder)
    notes = notes_on_same_sizes(by_size)
    tell([*prepared.book.report, *advice_on(prepared), *plans[0].notices])
    tell([f"The sizes are {listed([str(size or 'all') for size in sizes])}."])
    # Every folder is made first, so that a sweep that is killed still knows what it has to do.
    runs = [plan.create(folder) for plan, folder in zip(plans, folders, strict=True)]
    _train_in_turn(runs, budget)
    return _report(runs, [len(by_size[size]) for size in sizes], notes)


def resume_sweep(runs: Sequence[Run], args: Namespace) -> Result:
    if (args.seconds, args.steps, args.learning_rate) != (None, None, None) or args.keep_going:
        raise GenlabError(
            "A sweep finishes on its own terms. Leave out --seconds, --steps, --keep-going and "
            "--learning-rate, or name one of its runs."
        )
    budget = terms_of(runs).budget
    if args.device != "auto":
        budget = replace(budget, device=args.device)
    _train_in_turn([run for run in runs if is_cut_short(run)], budget)
    sizes = dict.fromkeys(run.info().config.model.vocab_size for run in runs)
    return _report(runs, list(sizes), notes=[])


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


def _report(runs: Sequence[Run], vocab_sizes: Sequence[int], notes: list[str]) -> Result:
    from genlab.novel.compare import (
        caveats,
        describe_terms,
        gather,
        is_scored,
        setbacks,
        table,
        verdict,
    )
    from genlab.novel.generate import load_vocabulary

    scored = [run for run in runs if is_scored(run)]
    models = gather([(run, load_vocabulary(run)) for run in scored])
    outcome = verdict(models, len(runs) - len(scored))
    notes = [*notes, *caveats(models), *setbacks(runs)]
    if any(is_cut_short(run) for run in runs):
        notes.append(
            f"The sweep is unfinished. To finish it: genlab resume {runs[0].folder.parent}"
        )

    seeds = defaultdict(list)
    for run in scored:
        figures = run.record().figures()
        seeds[figures["vocab_size"]].append(figures | {"folder": str(run.folder)})
    summaries = [_over_seeds(seeds[size]) for size in vocab_sizes if size in seeds]
    rows = [ROW.format(**row) for row in table(models)]
    lines = [describe_terms(runs), HEADER, *rows, outcome, *notes]
    return {"runs": summaries, "verdict": outcome, "caveats": notes}, "\n".join(lines)


def _over_seeds(seeds: list[dict[str, Any]]) -> dict[str, Any]:
    """The first seed's figures, with each fractional one replaced by its mean over them all."""
    fractional = [key for key, value in seeds[0].items() if isinstance(value, float)]
    means = {key: sum(figures[key] for figures in seeds) / len(seeds) for key in fractional}
    return seeds[0] | means | {"repeats": seeds}
