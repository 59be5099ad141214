"""Planning a sweep: one run for each value of one thing, with all else the same."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache

from genlab.corpus import Book
from genlab.errors import GenlabError
from genlab.novel.generate import load_vocabulary
from genlab.novel.head_start import start_of
from genlab.novel.options import PreparedBook
from genlab.novel.plan import choose_start, describe, plan_config, plan_run, training_tokens
from genlab.novel.variables import VARIABLES, Setup, default_sizes, value_of, with_value
from genlab.runs.run import Record, Run, terms_of
from genlab.runs.schema import SCRATCH, SweepTerms, Value, Varied
from genlab.training.config import Budget, TrainConfig, TrainOptions, expected_seconds
from genlab.vocab import SplitText, VocabOptions, build_vocabulary, split_text
from genlab.wording import count, listed

Prepare = Callable[[VocabOptions], PreparedBook]  # gives one book with any options

MOST_RUNS = 100
MIDDLING_SIZE = 2_000  # every model is regularised as one of this many entries would be
# The expected training of a sweep with no given length: for each size, or for all the values of
# anything else. With scoring, and on slow cores too, the usual values then end within two minutes.
SECONDS_FOR_A_SIZE, SECONDS_FOR_ALL = 11, 42
# A run's samples, estimates and final scores add about this much to its expected training.
SLOWER_BY, SECONDS_AROUND_A_RUN = 1.4, 3
FEWEST_SHARED_TOKENS = 500  # in the smallest share that is offered


@dataclass(frozen=True, kw_only=True)
class Experiment:
    """What a person asks of a sweep."""

    varied: Varied
    values: Sequence[Value]
    setup: Setup  # of every model, but for the thing that is varied
    budget: Budget
    choose_epochs: bool = False  # in place of the budget's length
    most_seconds: float = math.inf  # that those epochs may take, for one seed of all the values
    seeds: int = 1
    files: tuple[str, ...] = ()
    # These two are planned from the values, unless they are given to repeat an earlier sweep.
    batch_tokens: int | None = None
    parameters_per_token: float | None = None


@dataclass(frozen=True, eq=False)
class Entrant:
    """One value's model, as it would be planned outside a sweep."""

    value: Value
    prepared: PreparedBook
    options: TrainOptions
    config: TrainConfig

    @property
    def tokens(self) -> int:
        """The tokens in the whole training part, of which it may read only a share."""
        return training_tokens(self.prepared.split.for_training(), self.prepared.vocabulary)

    @property
    def epoch_seconds(self) -> float:
        return expected_seconds(self.config.model, self.config.share * self.tokens)


@dataclass(frozen=True)
class SweepPlan:
    terms: SweepTerms
    by_value: dict[Value, Entrant]  # values that give the same model have one entrant

    @property
    def entrants(self) -> list[Entrant]:
        return list(dict.fromkeys(self.by_value.values()))

    def records(self) -> list[Record]:
        """A planned run for each seed of each entrant."""
        name = self.entrants[0].prepared.book.name[:70]
        if self.terms.varied != "size":
            name = f"{VARIABLES[self.terms.varied].title} · {name}"
        label = f"{name}, {time.strftime('%Y-%m-%d %H:%M:%S')}"
        return [plan for each in self.entrants for plan in _records(each, self.terms, label)]

    def notes(self) -> list[str]:
        """Sentences that say which values share a model."""
        values = defaultdict(list)
        for value, entrant in self.by_value.items():
            values[entrant].append(f"{value:,}" if isinstance(value, int) else str(value))
        return [
            f"The values {listed(same)} give the same {describe(entrant.prepared.vocabulary)}, "
            "so one model is trained."
            for entrant, same in values.items()
            if len(same) > 1
        ]

    def seconds(self) -> float:
        """Roughly how long two CPU cores take for the whole sweep."""
        budget, total = self.terms.budget, 0.0
        for entrant in self.entrants:
            if budget.epochs:
                total += SLOWER_BY * budget.epochs * entrant.epoch_seconds
            elif budget.steps:
                tokens = budget.steps * self.terms.batch_tokens
                total += SLOWER_BY * expected_seconds(entrant.config.model, tokens)
            else:
                total += budget.seconds
        return self.terms.seeds * (total + SECONDS_AROUND_A_RUN * len(self.entrants))

    def describe_time(self) -> str:
        seconds = self.seconds()
        if seconds < 100:
            time = f"{5 * math.ceil(seconds / 5)} seconds"
        else:
            time = f"{seconds / 60:,.0f} minutes"
        models = count(self.terms.seeds * len(self.entrants), "model")
        return f"Training {models} takes about {time} on two cores."


def plan_sweep(experiment: Experiment, prepare: Prepare) -> SweepPlan:
    """Plan a sweep. The command and the page both come here."""
    varied, budget = experiment.varied, experiment.budget
    values = list(dict.fromkeys(experiment.values))
    _check_count(experiment.seeds * len(values))
    if experiment.choose_epochs:
        budget = replace(budget, epochs=1)  # for now: a model that is timed may be planned larger
    setup = experiment.setup
    if budget.is_timed and varied == "kind" and setup.training.start == SCRATCH:
        # More tokens would earn a larger model, so every kind gets the size of the first.
        model = _entrant(setup, varied, values[0], prepare, budget).config.model
        setup = with_value(with_value(setup, "layers", model.layers), "width", model.width)
    by_value: dict[Value, Entrant] = {}
    for value in values:
        entrant = _entrant(setup, varied, value, prepare, budget)
        twins = (other for other in by_value.values() if _is_same(other, entrant))
        by_value[value] = next(twins, entrant)
    if varied == "start":
        by_value = _in_one_design(by_value)
    entrants = list(dict.fromkeys(by_value.values()))
    if varied != "start" and len({each.options.start for each in entrants}) > 1:
        raise GenlabError(
            "The head start cannot help with every one of these vocabularies, so they would not "
            "get the same terms. Start from nothing."
        )
    if experiment.choose_epochs:
        budget = replace(budget, epochs=_affordable_epochs(experiment, entrants))
    return SweepPlan(_terms(experiment, entrants, budget), by_value)


def plan_addition(
    members: Sequence[Run], value: Value, budget: Budget, split: SplitText
) -> list[Record]:
    """Plans for one more value in a sweep, on its terms. `split` is its first run's text."""
    first, terms = members[0], terms_of(members)
    info, vocabularies = first.info(), [load_vocabulary(run) for run in members]
    if terms.varied != "start":
        start_of(info)  # raises if it has changed, since the new run would not get the same terms
    sizes = {name: getattr(info.config.model, name) for name in ("layers", "heads", "width")}
    changes = terms.options.changes | ({} if info.head_start else sizes)
    options = replace(terms.options, start=info.start, changes=changes)
    source = info.source
    book = Book(source.name, first.text(), (), source.starts, reading=source.reading)
    setup = Setup(vocabularies[0].options, options)
    added = _entrant(setup, terms.varied, value, preparer(book, split), budget)

    if info.head_start and added.options.start == SCRATCH:
        raise GenlabError("The head start knows only words, so this sweep can take only those.")
    vocabulary = added.prepared.vocabulary
    if terms.varied in ("size", "kind"):
        if any(each.entries == vocabulary.entries for each in vocabularies):
            raise GenlabError(f"That gives the {describe(vocabulary)} that this sweep has already.")
    elif value in values_of(members):
        raise GenlabError("This sweep has that value already.")
    _check_count(len(members) + terms.seeds)
    terms = replace(terms, options=options, budget=budget)
    _check_batch(added, terms)
    return _records(added, terms, info.sweep)


def values_of(members: Sequence[Run]) -> list[Value]:
    """The value that each of a sweep's runs was given."""
    varied, options = terms_of(members).varied, [load_vocabulary(run).options for run in members]
    return [
        value_of(varied, run.info(), own, usual_kind=options[0].kind)
        for run, own in zip(members, options, strict=True)
    ]


def default_values(varied: Varied, setup: Setup, prepare: Prepare) -> list[Value]:
    """A few values that suit the book."""
    if choices := VARIABLES[varied].choices:
        return list(choices)
    if varied == "size":
        return default_sizes(prepare(setup.vocabulary).split, setup.vocabulary)
    if varied == "layers":
        return [1, 2, 4]
    if varied == "width":
        return [32, 64, 128, 256]
    usual = _entrant(setup, "share", setup.training.share, prepare, Budget(epochs=1, device="cpu"))
    context = usual.config.model.context
    if varied == "context":
        return [*[shorter for shorter in (2, 4, 16) if shorter < context], context]
    fewest = max(FEWEST_SHARED_TOKENS, 3 * context)
    shares = [share for share in (0.1, 0.25, 0.5) if share * usual.tokens >= fewest]
    return [*(shares or [0.75]), 1.0]


def preparer(book: Book, split: SplitText) -> Prepare:
    """A `Prepare` that splits the book again only if the options need another split."""

    @cache
    def prepare(options: VocabOptions) -> PreparedBook:
        own = split
        if options.splitting != split.options:
            own = split_text(book.text, options, book.starts)
        return PreparedBook(book, own, build_vocabulary(own, options))

    return prepare


def _entrant(
    setup: Setup, varied: Varied, value: Value, prepare: Prepare, budget: Budget
) -> Entrant:
    vocabulary_options, options = with_value(setup, varied, value)
    prepared = prepare(replace(vocabulary_options, vocab_from="train"))
    start, objection = choose_start(prepared.split, prepared.vocabulary, options)
    if objection and varied == "start":
        raise GenlabError(f"{objection} So there is no head start to compare.")
    config = plan_config(prepared.split, prepared.vocabulary, options, budget, start)
    return Entrant(value, prepared, options if start else replace(options, start=SCRATCH), config)


def _is_same(one: Entrant, other: Entrant) -> bool:
    same_entries = one.prepared.vocabulary.entries == other.prepared.vocabulary.entries
    return same_entries and one.options == other.options


def _in_one_design(by_start: dict[Value, Entrant]) -> dict[Value, Entrant]:
    """Give the model from nothing the head start's size and design, so only its weights differ."""
    started = [entrant for start, entrant in by_start.items() if start != SCRATCH]
    if not started or SCRATCH not in by_start:
        return by_start
    config = replace(by_start[SCRATCH].config, model=started[0].config.model)
    return by_start | {SCRATCH: replace(by_start[SCRATCH], config=config)}


def _affordable_epochs(experiment: Experiment, entrants: Sequence[Entrant]) -> float:
    """As many epochs as the models are expected to get through in their time, rounded down."""
    seconds = SECONDS_FOR_A_SIZE * len(entrants) if experiment.varied == "size" else SECONDS_FOR_ALL
    epochs = min(seconds, experiment.most_seconds) / sum(each.epoch_seconds for each in entrants)
    most = min(each.config.epochs for each in entrants)
    scale = 10 if epochs >= 0.1 else 1_000
    return max(math.floor(scale * min(epochs, most)), 1) / scale


def _terms(experiment: Experiment, entrants: Sequence[Entrant], budget: Budget) -> SweepTerms:
    """Every run gets the learning rate, the batch and the regularisation of one entrant.

    Among sizes, that is the largest, regularised as if it had at most MIDDLING_SIZE entries. Among
    other values, it is the middle one by its number of parameters.
    """
    varied, options = experiment.varied, experiment.setup.training
    ranked = sorted(entrants, key=lambda each: (each.config.model.parameters, each.tokens))
    typical = ranked[len(ranked) // 2]
    if varied == "size":
        typical = max(entrants, key=lambda each: len(each.prepared.vocabulary))
    config, model = typical.config, typical.config.model
    batch_tokens = config.batch_tokens
    if varied == "context":
        batch_tokens = max(batch_tokens, *[each.config.model.context for each in entrants])
    if varied == "start":  # a rate that suits new weights would wipe out a head start
        batch_tokens = min(each.config.batch_tokens for each in entrants)
    else:
        options = replace(options, learning_rate=config.learning_rate)
    middling = replace(model, vocab_size=min(model.vocab_size, MIDDLING_SIZE))
    parameters_per_token = middling.parameters / (options.share * typical.tokens)
    terms = SweepTerms(
        options=options,
        budget=budget,
        seeds=experiment.seeds,
        batch_tokens=experiment.batch_tokens or batch_tokens,
        parameters_per_token=experiment.parameters_per_token or parameters_per_token,
        varied=varied,
        values=tuple(each.value for each in entrants),
        files=experiment.files,
    )
    for entrant in entrants:
        _check_batch(entrant, terms)
    return terms


def _records(entrant: Entrant, terms: SweepTerms, label: str) -> list[Record]:
    options = entrant.options
    if terms.varied != "start":  # the start that was asked for, so that a notice says if it failed
        options = replace(options, start=terms.options.start)
    plan = plan_run(entrant.prepared, options, terms.budget)
    name = plan.info.name
    if terms.varied in ("context", "layers", "width", "case"):  # the name has the others already
        name += f" · {terms.varied} {entrant.value}"
    plans = []
    for seed in range(options.seed, options.seed + terms.seeds):
        config = replace(
            entrant.config,
            seed=seed,
            learning_rate=terms.options.learning_rate or entrant.config.learning_rate,
            batch_tokens=terms.batch_tokens,
            parameters_per_token=terms.parameters_per_token,
        )
        suffix = "" if seed == options.seed else f" · seed {seed}"
        plans.append(
            plan.with_info(name=name + suffix, config=config, sweep=label, sweep_terms=terms)
        )
    return plans


def _check_count(runs: int) -> None:
    if not 1 <= runs <= MOST_RUNS:
        raise GenlabError(f"A sweep holds from 1 to {MOST_RUNS} runs: its values times its seeds.")


def _check_batch(entrant: Entrant, terms: SweepTerms) -> None:
    """A batch holds at least one whole context. So a longer one would read more in each step."""
    if terms.varied == "context" and entrant.config.model.context > terms.batch_tokens:
        raise GenlabError(
            f"This sweep reads {terms.batch_tokens:,} tokens in a step, so a context can be at "
            "most that long. Start a new sweep for a longer one."
        )
