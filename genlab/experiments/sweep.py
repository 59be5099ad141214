"""Planning a sweep: one run for each value of one thing, with all else the same."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from genlab.book.estimates import SET_UP_SECONDS, job_seconds, run_seconds
from genlab.book.options import PreparedBook
from genlab.book.plan import choose_start, describe, plan_config, plan_run, training_tokens
from genlab.common.errors import GenlabError
from genlab.common.wording import listed
from genlab.experiments.values import ALL, type_values
from genlab.experiments.variables import Setup, Variable
from genlab.runs.run import Record
from genlab.runs.schema import SCRATCH, SweepTerms, Value
from genlab.training.config import Budget, TrainConfig, TrainOptions
from genlab.vocab import VocabOptions

Prepare = Callable[[VocabOptions], PreparedBook]  # prepares the sweep's book with given options

MOST_RUNS = 100
MIDDLING_SIZE = 2_000  # a sweep's regularisation is planned for at most so many entries
ONE_EPOCH = Budget(epochs=1, device="cpu")
FEWEST_SECONDS = 1  # of training for each model, when a plan is cut to fit a host


@dataclass(frozen=True, kw_only=True)
class Experiment:
    """What a person asks of a sweep."""

    variable: Variable
    values: Sequence[Value]
    setup: Setup  # of every model, but for the thing that is varied
    budget: Budget
    choose_epochs: bool = False  # ignore the budget's length, and plan the epochs to fit a time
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
    objection: str | None  # why it starts from nothing, though its options ask for a head start

    @property
    def tokens(self) -> int:
        """The tokens in the whole training part, of which it may read only a share."""
        return training_tokens(self.prepared.split.for_training(), self.prepared.vocabulary)

    def seconds(self, budget: Budget) -> float:
        return run_seconds(self.config, budget, self.prepared.vocabulary.counts)


@dataclass(frozen=True)
class SweepPlan:
    variable: Variable
    terms: SweepTerms
    by_value: dict[Value, Entrant]  # values that give the same model have one entrant

    @property
    def entrants(self) -> list[Entrant]:
        return list(dict.fromkeys(self.by_value.values()))

    def largest_first(self) -> "SweepPlan":
        """The same plan, in which the models that know the most entries train first."""
        order = sorted(self.by_value.items(), key=lambda item: -len(item[1].prepared.vocabulary))
        return replace(self, by_value=dict(order))

    def records(self) -> dict[str, Record]:
        """A planned run for each seed of each entrant, by the name of a folder for it."""
        book = self.entrants[0].prepared.book.name[:70]
        label = f"{self.variable.title} · {book}, {time.strftime('%Y-%m-%d %H:%M:%S')}"
        records = {}
        for entrant in self.entrants:
            plan = self._first_record(entrant).with_info(sweep=label, sweep_terms=self.terms)
            for seed, folder in self.folders(entrant).items():
                name = plan.info.name + ("" if seed == entrant.options.seed else f" · seed {seed}")
                config = replace(plan.info.config, seed=seed)
                records[folder] = plan.with_info(name=name, config=config)
        return records

    def folders(self, entrant: Entrant) -> dict[int, str]:
        """A folder's name for each seed, such as word-500-seed-0 or context-4-seed-0."""
        options, value = entrant.prepared.vocabulary.options, type_values([entrant.value])
        if self.variable.choices and value not in self.variable.choices:  # it is a path
            value = str(self.entrants.index(entrant) + 1)
        stem = self.variable.folder.format(
            name=self.variable.name, value=value, kind=options.kind, size=options.size or ALL
        )
        seeds = range(entrant.options.seed, entrant.options.seed + self.terms.seeds)
        return {seed: f"{stem}-seed-{seed}" for seed in seeds}

    def _first_record(self, entrant: Entrant) -> Record:
        plan, terms = plan_run(entrant.prepared, entrant.options, self.terms.budget), self.terms
        name = plan.info.name
        label = self.variable.label_of(entrant.value, describe(entrant.prepared.vocabulary))
        if not self.variable.sets_entries and not name.endswith(label):
            name += f" · {label}"
        config = replace(
            entrant.config,
            learning_rate=terms.options.learning_rate or entrant.config.learning_rate,
            batch_tokens=terms.batch_tokens,
            parameters_per_token=terms.parameters_per_token,
        )
        return plan.with_info(name=name, config=config)

    def notes(self) -> list[str]:
        """Sentences that say which values share a model."""
        notes = []
        for entrant in self.entrants:
            same = [value for value, each in self.by_value.items() if each is entrant]
            if len(same) > 1:
                values = listed([f"{v:,}" if isinstance(v, int) else str(v) for v in same])
                vocabulary = describe(entrant.prepared.vocabulary)
                notes.append(
                    f"The values {values} give the same {vocabulary}, so one model is trained."
                )
        return notes

    def seconds(self) -> float:
        """Roughly how long two CPU cores take for the whole sweep."""
        runs_seconds = [entrant.seconds(self.terms.budget) for entrant in self.entrants]
        return job_seconds(self.terms.seeds * runs_seconds)


def plan_sweep(experiment: Experiment, prepare: Prepare) -> SweepPlan:
    """Plan a sweep. The command and the page both come here."""
    variable, setup, values = experiment.variable, experiment.setup, experiment.values
    if not 1 <= experiment.seeds * len(set(values)) <= MOST_RUNS:
        raise GenlabError(f"A sweep holds from 1 to {MOST_RUNS} runs: its values times its seeds.")
    budget = experiment.budget
    if experiment.choose_epochs:
        # The true epochs are chosen below. A timed budget would plan a larger model for them.
        budget = replace(budget, epochs=1)
    if budget.is_timed and variable.sets_entries and setup.training.start == SCRATCH:
        # More tokens would earn a larger model, so every vocabulary gets the first one's model.
        model = _entrant(variable.applied(values[0], setup), prepare, budget).config.model
        training = replace(setup.training, layers=model.layers, width=model.width)
        setup = Setup(setup.vocabulary, training)

    by_value: dict[Value, Entrant] = {}
    for value in dict.fromkeys(values):
        entrant = _entrant(variable.applied(value, setup), prepare, budget, value)
        twins = (other for other in by_value.values() if _is_same(other, entrant))
        by_value[value] = next(twins, entrant)
    entrants = list(dict.fromkeys(by_value.values()))
    objections = [each.objection for each in entrants if each.objection]
    if objections and len({(each.options.start, not each.objection) for each in entrants}) > 1:
        raise GenlabError(f"{objections[0]} So these values cannot be compared with a head start.")

    if SCRATCH in by_value and (started := [each for each in entrants if each.value != SCRATCH]):
        # The model from nothing gets the head start's size and design, so only the weights differ.
        config = replace(by_value[SCRATCH].config, model=started[0].config.model)
        by_value[SCRATCH] = replace(by_value[SCRATCH], config=config)
        entrants = list(dict.fromkeys(by_value.values()))
    if experiment.choose_epochs:
        has_head_start = setup.training.start != SCRATCH and not objections
        affordable = _epochs_within(variable.seconds(len(entrants), has_head_start), entrants)
        budget = replace(budget, epochs=min(affordable, *[each.config.epochs for each in entrants]))
    return SweepPlan(variable, _terms(experiment, entrants, budget), by_value)


def cut_to_fit(plan: SweepPlan, seconds: float, parameters: int) -> tuple[SweepPlan, list[str]]:
    """The most of a plan by epochs that a host's caps allow, and a phrase for each thing cut."""
    entrants, terms = plan.entrants, plan.terms
    models = [entrant.config.model for entrant in entrants]
    min(models, key=lambda model: model.parameters).check_size(parameters)
    most_runs = max(int((seconds + SET_UP_SECONDS) / (FEWEST_SECONDS + SET_UP_SECONDS)), 1)
    kept = [each for each in entrants if each.config.model.parameters <= parameters][:most_runs]
    seeds = min(terms.seeds, most_runs // len(kept))
    to_train = seconds - job_seconds([0] * seeds * len(kept))
    asked = terms.budget.epochs or 1
    epochs = min(asked, _epochs_within(to_train, seeds * kept))

    left_out = [value for value, entrant in plan.by_value.items() if entrant not in kept]
    cuts = {
        f"leaves out {type_values(left_out)}": bool(left_out),
        f"lowers the seeds from {terms.seeds} to {seeds}": seeds < terms.seeds,
        f"lowers the epochs from {asked:g} to {epochs:g}": epochs < asked,
    }
    terms = replace(terms, seeds=seeds, budget=replace(terms.budget, epochs=epochs))
    by_value = {value: entrant for value, entrant in plan.by_value.items() if entrant in kept}
    return SweepPlan(plan.variable, terms, by_value), [cut for cut in cuts if cuts[cut]]


def usual_values(variable: Variable, setup: Setup, prepare: Prepare) -> list[Value]:
    """A few values that suit the book."""
    if not variable.usual:
        return list(variable.choices)
    book = prepare(replace(setup.vocabulary, vocab_from="train"))
    return variable.usual(book, lambda: _entrant(setup, prepare, ONE_EPOCH).config)


def _entrant(setup: Setup, prepare: Prepare, budget: Budget, value: Value = "") -> Entrant:
    prepared = prepare(replace(setup.vocabulary, vocab_from="train"))
    start, objection = choose_start(prepared.split, prepared.vocabulary, setup.training)
    config = plan_config(prepared.split, prepared.vocabulary, setup.training, budget, start)
    return Entrant(value, prepared, setup.training, config, objection)


def _is_same(one: Entrant, other: Entrant) -> bool:
    same_entries = one.prepared.vocabulary.entries == other.prepared.vocabulary.entries
    return same_entries and one.options == other.options


def _epochs_within(seconds: float, entrants: Sequence[Entrant]) -> float:
    """The epochs that all these models should manage in so long, rounded down to two digits."""
    epochs = 0.999 * seconds / sum(each.seconds(ONE_EPOCH) for each in entrants)
    scale = 10 ** (1 - math.floor(math.log10(epochs)))
    return math.floor(scale * epochs) / scale


def _terms(experiment: Experiment, entrants: Sequence[Entrant], budget: Budget) -> SweepTerms:
    """Every run gets the learning rate, the batch and the regularisation of one typical entrant."""
    variable, options = experiment.variable, experiment.setup.training
    ranked = sorted(entrants, key=lambda each: (each.config.model.parameters, each.tokens))
    typical = ranked[-1 if variable.plans_for_largest else len(ranked) // 2]
    config, model = typical.config, typical.config.model
    batch_tokens = config.batch_tokens
    if len({each.options.start for each in entrants}) > 1:
        # Each keeps its own rate: one that suits new weights would wipe out a head start.
        batch_tokens = min(each.config.batch_tokens for each in entrants)
    else:
        options = replace(options, learning_rate=config.learning_rate)

    # A batch holds at least one whole context, so a longer context would read more in a step.
    contexts = {each.config.model.context for each in entrants}
    batch_tokens = experiment.batch_tokens or max(batch_tokens, *contexts)
    if len(contexts) > 1 and batch_tokens < max(contexts):
        raise GenlabError(f"The batch must hold the longest context: {max(contexts):,} tokens.")

    middling = replace(model, vocab_size=min(model.vocab_size, MIDDLING_SIZE))
    parameters_per_token = middling.parameters / (options.share * typical.tokens)
    return SweepTerms(
        options=options,
        budget=budget,
        seeds=experiment.seeds,
        batch_tokens=batch_tokens,
        parameters_per_token=experiment.parameters_per_token or parameters_per_token,
        varied=variable.name,
        values=tuple(each.value for each in entrants),
        files=experiment.files,
    )
