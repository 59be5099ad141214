"""Scored runs side by side: which may be ranked together, and their figures."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import mean
from typing import Any

from genlab.errors import GenlabError
from genlab.novel.planning import describe
from genlab.runs.run import Run
from genlab.vocab import Vocabulary


@dataclass(frozen=True)
class ComparedModel:
    """One vocabulary, with its runs: one for each seed."""

    label: str
    vocabulary: Vocabulary
    runs: list[Run]
    figures: list[dict[str, Any]]

    @property
    def seen_before(self) -> bool:
        return any(figures["seen_before"] for figures in self.figures)

    @property
    def is_finished(self) -> bool:
        return all(figures["state"] == "finished" for figures in self.figures)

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
    """Scored runs as models, smallest first. Runs that differ only in seed are repeats."""
    if len({_task(run, vocabulary) for run, vocabulary in runs}) > 1:
        raise GenlabError(
            "These runs have different texts, held-out parts or splitting options, so their "
            "scores are on different scales. Choose runs that share these."
        )
    groups = defaultdict(list)
    seen: Counter[object] = Counter()
    for run, vocabulary in runs:
        setup, seed = _setup(run), run.info().config.seed
        seen[setup, seed] += 1  # the same seed again is not a repeat, so it starts another group
        groups[setup, seen[setup, seed]].append((run, vocabulary))

    def size_and_kind(group: list[tuple[Run, Vocabulary]]) -> tuple[int, str]:
        _, vocabulary = group[0]
        return len(vocabulary), vocabulary.options.kind

    models: list[ComparedModel] = []
    for group in sorted(groups.values(), key=size_and_kind):
        _, vocabulary = group[0]
        repeats = [run for run, _ in group]
        label = describe(vocabulary)
        if saw_held_out(vocabulary):
            label += " *"
        if repeats[0].info().head_start and not all(run.info().head_start for run, _ in runs):
            label += ", head start"
        if any(run.info().seen_before for run in repeats):
            label += " †"
        figures = [_figures(run) for run in repeats]
        if any(each["state"] != "finished" for each in figures):
            label += ", unfinished"
        if namesakes := sum(model.label.startswith(label) for model in models):
            label += f" ({namesakes + 1})"
        models.append(ComparedModel(label, vocabulary, repeats, figures))
    return models


def _figures(run: Run) -> dict[str, Any]:
    checkpoint = run.checkpoint()
    assert checkpoint
    return run.figures() | {"baselines": run.progress().baselines, "state": checkpoint.state}


def is_scored(run: Run) -> bool:
    checkpoint = run.checkpoint()
    return checkpoint is not None and "bits_per_char" in checkpoint.scores


def _task(run: Run, vocabulary: Vocabulary) -> object:
    """What comparable runs share. The splitting steps change few tokens, so they may differ."""
    return run.info().source.id, replace(vocabulary.options.splitting, steps=())


def _setup(run: Run) -> object:
    """All that went into a run but its seed. A run that was cut short is like no other."""
    config, progress, checkpoint = run.info().config, run.progress(), run.checkpoint()
    if progress.state != "finished" or not checkpoint:
        return run
    training = progress.budget, len(checkpoint.sessions), run.info().head_start
    return checkpoint.vocabulary_sha256, replace(config, seed=0), training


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
