"""Scored runs side by side: their figures, the verdict with its caveats, and the HTML report."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

from jinja2 import Template

from genlab.errors import GenlabError
from genlab.novel.plan import describe
from genlab.runs.run import Record, Run, is_left_midway, terms_of
from genlab.runs.schema import RunInfo
from genlab.vocab import Vocabulary
from genlab.wording import count, listed

CLOSE = 0.005  # of the score; seeds alone move a single run by about this much
SLIGHT = 0.0005  # bits per character: too few to show in three decimals
UNEVEN_STEPS = 1.03

WHY_NOT_PERPLEXITY = (
    "Perplexity rewards the smallest vocabulary: UNK is easy to predict, and says nothing. Bits "
    "per character also charges for saying which word each UNK stood for, so it can rank them."
)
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
    ("steps", "Steps", "{:,.0f}"),
    ("train_seconds", "Seconds", "{:,.1f}"),
    *CHARTS,
]


@dataclass(frozen=True)
class ComparedModel:
    """One vocabulary, with its runs: one for each seed."""

    label: str
    vocabulary: Vocabulary
    runs: list[Run]
    records: list[Record]  # of those runs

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
    if len(set(map(_task, models.values()))) > 1:
        raise GenlabError(
            "These runs have different texts, held-out parts or splitting options, so their "
            "scores are on different scales. Choose runs that share these."
        )

    starts_differ = len({bool(model.info.head_start) for model in models.values()}) > 1
    labelled: list[ComparedModel] = []
    namesakes: Counter[str] = Counter()
    for model in sorted(models.values(), key=_size_and_kind):
        label = _label(model, starts_differ)
        namesakes[label] += 1
        if namesakes[label] > 1:
            label += f" ({namesakes[label]})"
        labelled.append(replace(model, label=label))
    return labelled


def _size_and_kind(model: ComparedModel) -> tuple[int, str]:
    return len(model.vocabulary), model.vocabulary.options.kind


def _label(model: ComparedModel, starts_differ: bool) -> str:
    """A model's name, such as "500 words *, head start". The caveats explain the marks."""
    label = describe(model.vocabulary)
    if saw_held_out(model.vocabulary):
        label += " *"
    if model.info.head_start and starts_differ:
        label += ", head start"
    if model.seen_before:
        label += " †"
    return label if model.is_finished else f"{label}, unfinished"


def is_scored(run: Run) -> bool:
    checkpoint = run.checkpoint()
    return checkpoint is not None and "bits_per_char" in checkpoint.scores


def _is_finished(record: Record) -> bool:
    return record.checkpoint is not None and record.checkpoint.state == "finished"


def _task(model: ComparedModel) -> object:
    """What comparable runs share. The splitting steps change few tokens, so they may differ."""
    return model.info.source.id, replace(model.vocabulary.options.splitting, steps=())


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
            **{key: model.mean(key) for key in means},
            "seen_before": model.seen_before,
            "seeds": len(model.runs),
            "lowest_bits_per_char": model.spread("bits_per_char")[0],
            "highest_bits_per_char": model.spread("bits_per_char")[1],
        }
        for model in models
    ]


def describe_terms(runs: Sequence[Run]) -> str:
    """A sentence on what every run of a sweep was given."""
    terms = terms_of(runs)
    budget = terms.budget
    if budget.epochs:
        length = f"reads the book for {budget.epochs:g} epoch{'' if budget.epochs == 1 else 's'}"
    elif budget.steps:
        length = f"takes {count(budget.steps, 'step')}"
    else:
        length = f"trains for at most {budget.seconds:g} s"
    start = "from a head start" if runs[0].info().head_start else "from nothing"
    same = ["design", "seed" if terms.seeds == 1 else f"{terms.seeds} seeds"]
    if terms.parameters_per_token:  # without it, each vocabulary was planned on its own
        same += ["learning rate", "batch", "regularisation"]
    return f"Every size {length}, {start}, with the same {listed(same)}."


def setbacks(runs: Sequence[Run]) -> list[str]:
    """What keeps a sweep from its end, and would not be mended by finishing it."""
    notes = []
    for run in runs:
        name, progress = run.info().name, run.progress()
        if progress.state == "failed":
            notes.append(f"{name} failed. {progress.message}")
        elif is_left_midway(run):
            notes.append(
                f"{name} was continued, and then stopped. Go back to its earlier model, on the "
                "Models page or with genlab revert."
            )
    return notes


def has_winner(models: Sequence[ComparedModel], unscored: int) -> bool:
    if _why_no_winner(models, unscored):
        return False
    best, *rest = _ranked(models)
    return bool(rest) and not any(_is_tie(best, other) for other in rest)


def verdict(models: Sequence[ComparedModel], unscored: int = 0) -> str:
    """Which vocabulary won and why. `unscored` runs belong to the comparison too."""
    if reason := _why_no_winner(models, unscored):
        return reason
    best, *rest = _ranked(models)
    bits = best.mean("bits_per_char")
    if not rest:
        return f"{best.label} takes {bits:.3f} bits per character. Add another size to compare."
    if tied := [other for other in rest if _is_tie(best, other)]:
        names = listed([model.label for model in (best, *tied)])
        repeated = all(len(model.runs) > 1 for model in (best, *tied))
        cause = "their seeds' scores overlap" if repeated else "another seed could swap them"
        return f"A tie between {names}, at about {bits:.2f} bits per character: {cause}."
    second = rest[0]
    return (
        f"{best.label} wins, at {bits:.3f} bits per character. Second is {second.label}, at "
        f"{second.mean('bits_per_char'):.3f}: {_why_it_lost(second, best)}."
    )


def _ranked(models: Sequence[ComparedModel]) -> list[ComparedModel]:
    fair = [model for model in models if not model.seen_before]
    return sorted(fair, key=lambda model: model.mean("bits_per_char"))


def _why_no_winner(models: Sequence[ComparedModel], unscored: int) -> str | None:
    if unfinished := unscored + sum(len(model.runs) for model in models if not model.is_finished):
        return f"There is no winner yet: {count(unfinished, 'model is', 'models are')} unfinished."
    if all(model.seen_before for model in models):
        return "There is no winner: these models had already read the held-out part."
    if weak := [model.label for model in models if model.is_undertrained]:
        return (
            f"There is no winner yet: with {listed(weak)}, the model predicts no better than a "
            "bigram, which only counts pairs. Train for longer, or on more text."
        )
    return None


def _why_it_lost(loser: ComparedModel, best: ComparedModel) -> str:
    """Explain the gap between two models by the two parts of their score."""
    predicting, spelling = (
        loser.mean(key) - best.mean(key) for key in ("model_bits_per_char", "unk_bits_per_char")
    )
    if abs(spelling) < SLIGHT:
        return "its model predicts the text less well"
    unk = "spelling out the words behind UNK"
    if abs(predicting) < SLIGHT:
        return f"{unk} costs it {spelling:.3f} more"
    if predicting < 0:
        return (
            f"its tokens are easier to predict, which saves {-predicting:.3f}, "
            f"but {unk} costs {spelling:.3f} more"
        )
    if spelling < 0:
        return (
            f"it saves {-spelling:.3f} on {unk}, "
            f"but its tokens are harder to predict, which costs {predicting:.3f} more"
        )
    return f"predicting its tokens costs {predicting:.3f} more, and {unk} {spelling:.3f} more"


def _is_tie(best: ComparedModel, other: ComparedModel) -> bool:
    if min(len(best.runs), len(other.runs)) > 1:
        return other.spread("bits_per_char")[0] <= best.spread("bits_per_char")[1]
    return other.mean("bits_per_char") <= best.mean("bits_per_char") * (1 + CLOSE)


def caveats(models: Sequence[ComparedModel]) -> list[str]:
    """Whatever makes this comparison less than even."""
    return [*_about_the_text(models), *_about_the_models(models), *_about_the_training(models)]


def _about_the_text(models: Sequence[ComparedModel]) -> list[str]:
    notes = []
    if any(saw_held_out(model.vocabulary) for model in models):
        notes.append(
            "* This vocabulary was chosen by counting the whole text, held-out part included, "
            "which flatters it."
        )
    if any(model.seen_before for model in models):
        notes.append(
            "† This model or its head start had already read the held-out part, so its scores "
            "mean nothing and it cannot win."
        )
    if any(record.info.seen_before is None for model in models for record in model.records):
        notes.append("A head start may have read the held-out part, which cannot be checked.")
    if len({model.vocabulary.options.steps for model in models}) > 1:
        notes.append(
            "These runs were split by different versions of genlab, so a few tokens may differ."
        )
    return notes


def _about_the_models(models: Sequence[ComparedModel]) -> list[str]:
    infos = [record.info for model in models for record in model.records]
    notes = []
    if len({info.start for info in infos}) > 1:
        notes.append("These models did not all start from the same weights.")
    # The context is left out: characters are given a longer one, for about as much text.
    if len({replace(info.config.model, vocab_size=1, context=2) for info in infos}) > 1:
        notes.append("These models differ in their size or design, not only in vocabulary.")
    if len({(info.config.learning_rate, info.config.batch_tokens) for info in infos}) > 1:
        notes.append("Their learning rates or batches differ.")
    strengths = {
        info.config.parameters_per_token or info.config.model.parameters
        for info in infos
        if info.config.growing_dropout
    }
    if len(strengths) > 1:
        notes.append("The larger of these models had stronger dropout. A sweep holds it equal.")
    return notes


def _about_the_training(models: Sequence[ComparedModel]) -> list[str]:
    budgets = [record.budget for model in models for record in model.records]
    lengths = {
        (budget.steps, budget.epochs, budget.is_timed and budget.seconds) for budget in budgets
    }
    sessions = {figures["sessions"] for model in models for figures in model.figures}
    if len(lengths) > 1 or len(sessions) > 1 or not all(model.is_finished for model in models):
        return ["These models were not all trained for as long."]
    steps = [model.mean("steps") for model in models]
    if steps and budgets[0].is_timed and max(steps) > UNEVEN_STEPS * min(steps):
        return [
            f"In the same time, these models took from {min(steps):,.0f} to {max(steps):,.0f} "
            "steps, so some read less of the book. A sweep by epochs evens that out."
        ]
    return []


class Output(NamedTuple):
    spans: list[str]  # one for each token
    prompt_length: int


def html_report(
    models: Sequence[ComparedModel],
    outputs: Sequence[Output],
    how: str,
    *,
    terms: str = "",
    unscored: int = 0,
) -> str:
    """The comparison as one HTML page that needs no network and no script.

    `how` says what the models were asked to write, and `terms` how they were trained.
    """
    template = Template(Path(__file__).with_name("report.html").read_text("utf-8"), autoescape=True)
    source = models[0].info.source
    return template.render(
        source=source,
        terms=terms,
        verdict=verdict(models, unscored),
        caveats=caveats(models),
        why=WHY_NOT_PERPLEXITY,
        charts=CHARTS,
        columns=COLUMNS[:4],
        rows=table(models),
        outputs=outputs,
        how=how,
    )
