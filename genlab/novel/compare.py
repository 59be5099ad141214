"""Scored runs side by side: which of them are one model, what differs, and their figures."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePath
from statistics import mean
from typing import Any

from genlab.novel.head_start import has_earlier_base
from genlab.novel.plan import describe, describe_share
from genlab.novel.variables import VARIABLES
from genlab.runs.run import Record, Run
from genlab.runs.schema import BASE, SCRATCH, RunInfo, Varied
from genlab.vocab import VocabOptions, Vocabulary
from genlab.wording import count

# What a label may name, each with the traits that bring it along. A head start has its own layers,
# so "head start" says enough; layers are named only if they differ among models of one start.
TRAITS = {
    "book": (),
    "size": ("book", "case", "splitting"),
    "case": (),
    "splitting": (),
    "start": (),
    "context": ("book", "kind", "start"),
    "layers": ("book", "start"),
    "width": ("book", "start"),
    "share": (),
}
# These are named only if two models would otherwise have one label.
LESSER_TRAITS = ("design", "heads", "learning rate", "steps")
BOOK_CHARACTERS = 24  # of its name, in a label

CHARTS = [  # each figure's key, title and format
    ("perplexity", "Perplexity", "{:,.1f}"),
    ("unk_rate", "UNK rate", "{:.1%}"),
    ("parameters", "Parameters", "{:,.0f}"),
    ("tokens_per_second", "Training tokens a second", "{:,.0f}"),
    ("variety", "Variety: distinct words written", "{:.0%}"),
]
COLUMNS = [
    ("model", "Model", "{}"),
    ("bits_per_char", "Bits per character", "{:.3f}"),
    ("epochs", "Epochs", "{:,.1f}"),
    ("steps", "Steps", "{:,.0f}"),
    ("train_seconds", "Seconds", "{:,.1f}"),
    *CHARTS,
]


@dataclass(frozen=True)
class ComparedModel:
    """One way to train a model, with its runs: one for each seed."""

    label: str
    vocabulary: Vocabulary
    runs: list[Run]
    records: list[Record]  # of those runs
    named: tuple[str, ...] = ()  # the traits that its label names

    @property
    def info(self) -> RunInfo:
        return self.records[0].info

    @cached_property
    def figures(self) -> list[dict[str, Any]]:
        return [record.figures() for record in self.records]

    @property
    def seen_before(self) -> bool:
        return any(figures["seen_before"] for figures in self.figures)

    @property
    def is_finished(self) -> bool:
        return all(map(_is_finished, self.records))

    @property
    def is_undertrained(self) -> bool:
        """Whether counting pairs of tokens predicts better. With one entry, both are perfect."""
        return any(
            1.001 < figures["baselines"].get("bigram", math.inf) <= figures["perplexity"]
            for figures in self.figures
        )

    @property
    def epochs(self) -> float:
        """How often it has read its text. The oldest runs did not count that, and give 0."""
        points = self.records[0].progress.points
        return (points[-1].epochs or 0) if points else 0

    def mean(self, key: str) -> float:
        return mean(figures[key] for figures in self.figures)

    def spread(self, key: str) -> tuple[float, float]:
        values = [figures[key] for figures in self.figures]
        return min(values), max(values)


def gather(runs: Sequence[tuple[Run, Vocabulary]]) -> list[ComparedModel]:
    """Scored runs as models, smallest first. Runs that differ only in their seed are one model."""
    models: dict[object, ComparedModel] = {}
    seen: Counter[object] = Counter()
    for run, vocabulary in runs:
        record = run.record(with_text=False)
        setup, seed = _setup(record) or run, record.info.config.seed
        seen[setup, seed] += 1  # the same seed again is not a repeat, so it starts another model
        model = models.setdefault((setup, seen[setup, seed]), ComparedModel("", vocabulary, [], []))
        model.runs.append(run)
        model.records.append(record)

    ordered = sorted(models.values(), key=_order)
    named = _traits_to_name(ordered)
    labelled: list[ComparedModel] = []
    namesakes: Counter[str] = Counter()
    for model in ordered:
        label = _label(model, named)
        namesakes[label] += 1
        if namesakes[label] > 1:
            label += f" ({namesakes[label]})"
        labelled.append(replace(model, label=label, named=named))
    return labelled


def varied_among(models: Sequence[ComparedModel]) -> Varied | None:
    """The one thing that differs among these models, if it is one that a sweep can vary."""
    if not models or len(models[0].named) > 1:
        return None
    [trait], swept = models[0].named, _swept(models)
    if trait == "size" and swept == "kind":
        return swept
    return next((varied for varied in VARIABLES if varied == trait), None)


def is_scored(run: Run) -> bool:
    checkpoint = run.checkpoint()
    return checkpoint is not None and "bits_per_char" in checkpoint.scores


def _is_finished(record: Record) -> bool:
    return record.checkpoint is not None and record.checkpoint.state == "finished"


def _setup(record: Record) -> object | None:
    """All that went into a run but its seed. None for a run that is not finished."""
    info, checkpoint = record.info, record.checkpoint
    if record.progress.state != "finished" or not checkpoint:
        return None
    training = record.budget, len(checkpoint.sessions), info.head_start and info.head_start.sha256
    return info.source.id, checkpoint.vocabulary_sha256, replace(info.config, seed=0), training


def saw_held_out(vocabulary: Vocabulary) -> bool:
    """Whether counts from the held-out part helped to choose the entries."""
    options = vocabulary.options
    cut = vocabulary.unk is not None and vocabulary.counts[vocabulary.unk] > 0
    return options.vocab_from == "all" and (cut or options.kind == "subword")


# Labels


def _order(model: ComparedModel) -> tuple:
    info, options = model.info, model.vocabulary.options
    config = info.config.model
    vocabulary = len(model.vocabulary), options.kind, options.keep_case
    size = config.context, config.layers, config.width
    return info.source.name, vocabulary, bool(info.head_start), size, info.config.share


def _swept(models: Sequence[ComparedModel]) -> Varied | None:
    """What a sweep varied, if all these models belong to it."""
    terms = models[0].info.sweep_terms
    return terms.varied if terms and len({model.info.sweep for model in models}) == 1 else None


def traits_of(model: ComparedModel) -> dict[str, str]:
    """Each thing that may differ, in the words of a label."""
    info, options = model.info, model.vocabulary.options
    config = info.config.model
    return {
        "book": info.source.name[:BOOK_CHARACTERS],
        "size": describe(model.vocabulary),
        "kind": options.kind,
        "case": "capitals kept" if options.keep_case else "lowercase",
        "splitting": _describe_splitting(options),
        "start": _describe_start(info),
        "context": f"context {config.context}",
        "layers": count(config.layers, "layer"),
        "width": f"width {config.width}",
        "share": describe_share(info.config.share),
        "design": "GPT-2's design" if config.positions == "learned" else "genlab's design",
        "heads": count(config.heads, "head"),
        "learning rate": f"learning rate {info.config.learning_rate:g}",
        "steps": count(round(model.mean("steps")), "step"),
    }


def _describe_start(info: RunInfo) -> str:
    if has_earlier_base(info):
        return "head start from an earlier base"
    names = {SCRATCH: "no head start", BASE: "head start"}
    return names.get(info.start) or f"head start from {PurePath(info.start).name or info.start}"


def _describe_splitting(options: VocabOptions) -> str:
    choices = {
        "a list": options.is_list,
        "lines kept": options.keep_lines and not options.is_list,
        "paragraphs kept": options.keep_paragraphs,
        "hyphens kept": options.hyphens == "keep",
        "hyphens dropped": options.hyphens == "drop",
        count(len(options.markers), "marker"): bool(options.markers),
    }
    return ", ".join(name for name, is_chosen in choices.items() if is_chosen) or "usual splitting"


def _traits_to_name(models: Sequence[ComparedModel]) -> tuple[str, ...]:
    if not models:
        return ()
    traits = [traits_of(model) for model in models]
    named = [name for name, causes in TRAITS.items() if _differs(traits, name, causes)]
    finished = [each for each, model in zip(traits, models, strict=True) if model.is_finished]
    for name in LESSER_TRAITS:
        if _differs(finished, name, named):
            named.append(name)
    if named:
        return tuple(named)
    swept = _swept(models)  # it may have only one finished model yet
    return ("size",) if swept in (None, "kind") else (swept,)


def _differs(traits: Sequence[dict[str, str]], name: str, others: Sequence[str]) -> bool:
    """Whether this trait differs between two models that agree in the `others`."""
    groups = defaultdict(set)
    for each in traits:
        groups[tuple(each[other] for other in others)].add(each[name])
    return any(len(group) > 1 for group in groups.values())


def _label(model: ComparedModel, named: Sequence[str]) -> str:
    """A model's name, such as "500 words *, head start". The caveats explain the marks."""
    traits = traits_of(model)
    if saw_held_out(model.vocabulary):
        traits["size"] += " *"
    label = ", ".join(traits[name] for name in named)
    if model.seen_before:
        label += " †"
    return label if model.is_finished else f"{label}, unfinished"


# Figures


def table(models: Sequence[ComparedModel]) -> list[dict[str, Any]]:
    """A row for each model, with the mean over its seeds."""
    means = (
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
    return [
        {
            "model": model.label,
            "kind": model.vocabulary.options.kind,
            "vocab_size": len(model.vocabulary),
            "context": model.info.config.model.context,
            "layers": model.info.config.model.layers,
            "width": model.info.config.model.width,
            "share": model.info.config.share,
            "epochs": model.epochs,
            **{key: model.mean(key) for key in means},
            "seen_before": model.seen_before,
            "seeds": len(model.runs),
            "lowest_bits_per_char": model.spread("bits_per_char")[0],
            "highest_bits_per_char": model.spread("bits_per_char")[1],
        }
        for model in models
    ]


def learning_curves(models: Sequence[ComparedModel]) -> tuple[str, list[dict[str, Any]]]:
    """The title of the axis across, and the points of each model's first seed.

    The curves are in bits per character, so that different vocabularies share one scale. They go by
    epochs if the models read their texts as often, and otherwise by steps.
    """
    epochs = [model.epochs for model in models]
    by_epochs = min(epochs) > 0 and max(epochs) < 1.1 * min(epochs)
    rows = []
    for model in models:
        figures = model.figures[0]
        final_loss = math.log(figures["perplexity"])  # 0 if UNK is the only entry
        bits_per_loss = figures["model_bits_per_char"] / final_loss if final_loss else 0
        for point in model.records[0].progress.points:
            bits = bits_per_loss * math.log(point.held_out) + figures["unk_bits_per_char"]
            across = (point.epochs or 0) if by_epochs else point.step
            rows.append({"model": model.label, "across": across, "bits_per_char": bits})
    return "Epochs: times through the text" if by_epochs else "Steps of training", rows
