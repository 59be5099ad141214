"""Scored runs side by side: a sweep's, any saved ones, or one at several temperatures."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import mean
from typing import Any

from genlab.book.plan import describe
from genlab.common.wording import distinct_names
from genlab.experiments.variables import ANY_MODELS, Question, Variable, variable_named
from genlab.runs.run import Record, Run, terms_of
from genlab.runs.schema import RunInfo, SweepTerms, Value
from genlab.vocab import Vocabulary

COLUMNS = [  # each figure's key, title and format
    ("model", "Model", "{}"),
    ("bits_per_char", "Bits per character", "{:.3f}"),
    ("epochs", "Epochs", "{:,.2f}"),
    ("steps", "Steps", "{:,.0f}"),
    ("train_seconds", "Seconds", "{:,.1f}"),
    ("perplexity", "Perplexity", "{:,.1f}"),
    ("unk_rate", "UNK rate", "{:.1%}"),
    ("parameters", "Parameters", "{:,.0f}"),
    ("tokens_per_second", "Training tokens a second", "{:,.0f}"),
    ("variety", "Variety: distinct words written", "{:.0%}"),
]
MEANS = (  # the figures that are averaged over a model's seeds
    "bits_per_char",
    "model_bits_per_char",
    "unk_bits_per_char",
    "perplexity",
    "unk_rate",
    "parameters",
    "tokens_per_second",
    "steps",
    "train_seconds",
    "variety",
)


@dataclass(frozen=True, eq=False)
class Member:
    """A run of a comparison. Its files are read once."""

    run: Run
    vocabulary: Vocabulary
    record: Record

    @staticmethod
    def read(run: Run, vocabulary: Vocabulary) -> "Member":
        return Member(run, vocabulary, run.record(with_text=False))

    @property
    def is_scored(self) -> bool:
        return bool(self.record.checkpoint and self.record.checkpoint.scores)

    @property
    def is_finished(self) -> bool:
        return bool(self.record.checkpoint and self.record.checkpoint.state == "finished")


@dataclass(frozen=True)
class Sweep:
    variable: Variable
    terms: SweepTerms
    by_value: dict[Value, list[Member]]  # one for each seed, trained or not, oldest first
    names: dict[Value, str]  # of the values' rows, smallest first

    @property
    def members(self) -> list[Member]:
        return [member for seeds in self.by_value.values() for member in seeds]

    @property
    def shared_vocabulary(self) -> str:
        """Such as "500 words", if that is the size of every model's vocabulary."""
        [first, *others] = {describe(member.vocabulary) for member in self.members}
        return "" if others else first


@dataclass(frozen=True)
class ComparedModel:
    """One row of a comparison: a scored run, or the scored seeds of one of a sweep's values."""

    name: str
    members: Sequence[Member]

    @property
    def label(self) -> str:
        """Its name with any marks, such as "500 words †". The caveats explain the marks."""
        label = self.name + " *" * self.saw_held_out + " †" * self.seen_before
        return label if self.is_finished else f"{label}, unfinished"

    @property
    def is_finished(self) -> bool:
        return all(member.is_finished for member in self.members)

    @property
    def run(self) -> Run:
        """The first seed, which writes the model's text."""
        return self.members[0].run

    @property
    def info(self) -> RunInfo:
        return self.members[0].record.info

    @property
    def vocabulary(self) -> Vocabulary:
        return self.members[0].vocabulary

    @cached_property
    def figures(self) -> list[dict[str, Any]]:
        return [member.record.figures() for member in self.members]

    @property
    def seen_before(self) -> bool:
        return any(figures["seen_before"] for figures in self.figures)

    @property
    def saw_held_out(self) -> bool:
        """Whether counts from the held-out part helped to choose its entries."""
        vocabulary, options = self.vocabulary, self.vocabulary.options
        is_cut = vocabulary.unk is not None and vocabulary.counts[vocabulary.unk] > 0
        return options.vocab_from == "all" and bool(is_cut or options.kind == "subword")

    @property
    def is_undertrained(self) -> bool:
        """Whether counting pairs of tokens predicts better. With one entry, both are perfect."""
        return any(
            1.001 < figures["baselines"].get("bigram", math.inf) <= figures["perplexity"]
            for figures in self.figures
        )

    @property
    def epochs(self) -> float:
        """How often it has read its text, or 0 if it has lost its progress.json."""
        points = self.members[0].record.progress.points
        return (points[-1].epochs or 0) if points else 0

    def mean(self, key: str) -> float:
        return mean(figures[key] for figures in self.figures)

    @property
    def spread(self) -> tuple[float, float]:
        """The lowest and the highest bits per character among its seeds."""
        scores = [figures["bits_per_char"] for figures in self.figures]
        return min(scores), max(scores)


@dataclass(frozen=True, kw_only=True)
class Comparison:
    question: Question = ANY_MODELS
    models: Sequence[ComparedModel]
    unscored: int = 0  # how many more of its runs are damaged or have no score yet
    sweep: Sweep | None = None
    temperatures: Sequence[float] = ()  # at which its one model writes

    @property
    def members(self) -> list[Member]:
        """A sweep's runs, trained or not, or else the scored ones."""
        return self.sweep.members if self.sweep else [model.members[0] for model in self.models]

    @property
    def unk_differs(self) -> bool:
        """Whether UNK costs the models differently, so that their perplexities mislead."""
        return len({round(model.mean("unk_rate"), 4) for model in self.models}) > 1


def compare_runs(named: Mapping[str, Member], damaged: int = 0) -> Comparison:
    """Any runs, each under its own name."""
    models = [ComparedModel(name, [each]) for name, each in named.items() if each.is_scored]
    return Comparison(models=models, unscored=damaged + len(named) - len(models))


def compare_sweep(members: Sequence[Member], damaged: int = 0) -> Comparison:
    """A sweep's runs, given oldest first, as one model for each value, smallest first."""
    terms = terms_of([members[0].run])
    variable, first = variable_named(terms.varied), members[0].vocabulary.options
    by_value = defaultdict(list)
    for member in members:
        value = variable.value_of(member.record.info, member.vocabulary.options, first)
        by_value[value].append(member)

    def order(value: Value) -> tuple[int, float]:
        return len(by_value[value][0].vocabulary), 0 if isinstance(value, str) else value

    values = sorted(by_value, key=order)
    labels = [variable.label_of(value, describe(by_value[value][0].vocabulary)) for value in values]
    names = dict(zip(values, distinct_names(labels), strict=True))
    models = [
        ComparedModel(name, scored)
        for value, name in names.items()
        if (scored := [member for member in by_value[value] if member.is_scored])
    ]
    unscored = damaged + sum(not member.is_scored for member in members)
    sweep = Sweep(variable, terms, dict(by_value), names)
    return Comparison(question=variable, models=models, unscored=unscored, sweep=sweep)


def table(models: Sequence[ComparedModel]) -> list[dict[str, Any]]:
    """A row for each model, with the mean over its seeds."""
    return [
        {
            "model": model.label,
            "kind": model.vocabulary.options.kind,
            "vocab_size": len(model.vocabulary),
            "context": model.info.config.model.context,
            "layers": model.info.config.model.layers,
            "width": model.info.config.model.width,
            "heads": model.info.config.model.heads,
            "share": model.info.config.share,
            "epochs": model.epochs,
            **{key: model.mean(key) for key in MEANS},
            "seen_before": model.seen_before,
            "seeds": len(model.members),
            "lowest_bits_per_char": model.spread[0],
            "highest_bits_per_char": model.spread[1],
        }
        for model in models
    ]


def learning_curves(models: Sequence[ComparedModel]) -> tuple[str, list[dict[str, Any]]]:
    """The title of the horizontal axis, and the points of each model's first seed.

    The curves are in bits per character, so that different vocabularies share one scale. They go by
    epochs if the models read their texts about as often, and otherwise by steps.
    """
    epochs = [model.epochs for model in models]
    by_epochs = max(epochs) < 1.1 * min(epochs)
    rows = []
    for model in models:
        figures = model.figures[0]
        final_loss = math.log(figures["perplexity"])  # 0 if UNK is the only entry
        bits_per_loss = figures["model_bits_per_char"] / final_loss if final_loss else 0
        for point in model.members[0].record.progress.points:
            bits = bits_per_loss * math.log(point.held_out) + figures["unk_bits_per_char"]
            across = point.epochs if by_epochs else point.step
            rows.append({"model": model.label, "across": across, "bits_per_char": bits})
    return "Epochs: times through the text" if by_epochs else "Steps of training", rows
