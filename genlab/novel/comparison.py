"""Finished runs side by side: which may be ranked together, and which vocabulary won."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import mean
from typing import Any

from genlab.errors import GenlabError
from genlab.novel.planning import describe
from genlab.runs.run import Run
from genlab.vocab import Vocabulary

CLOSE = 0.005  # of the score; seeds alone move a single run by about this much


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
        if namesakes := sum(model.label.startswith(label) for model in models):
            label += f" ({namesakes + 1})"
        models.append(ComparedModel(label, vocabulary, repeats, [run.figures() for run in repeats]))
    return models


def _task(run: Run, vocabulary: Vocabulary) -> object:
    """What must be the same. The versions of the rules differ in few tokens: that is a caveat."""
    source = run.info().source
    return source.sha256, source.starts, replace(vocabulary.options.splitting, rules=1)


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


def verdict(models: Sequence[ComparedModel]) -> str:
    """Which vocabulary won and why, in plain words."""
    fair = [model for model in models if not model.seen_before]
    if not fair:
        return "There is no winner: the head start had already read the held-out part."
    best, *rest = sorted(fair, key=lambda model: model.mean("bits_per_char"))
    bits = best.mean("bits_per_char")
    if not rest:
        return f"{best.label} takes {bits:.3f} bits per character. Add another size to compare."
    if tied := [other for other in rest if _is_tie(best, other)]:
        names = ", ".join(model.label for model in (best, *tied[:-1])) + f" and {tied[-1].label}"
        repeated = all(len(model.runs) > 1 for model in (best, *tied))
        cause = "their seeds' scores overlap" if repeated else "another seed could swap them"
        return f"A tie between {names}, at about {bits:.2f} bits per character: {cause}."
    second = rest[0]
    extra = second.mean("unk_bits_per_char") - best.mean("unk_bits_per_char")
    why = "predicts less well, and saves too little on UNK to make up for it"
    if extra > 0:
        why = f"pays {extra:.3f} more to spell out its UNKs, and does not win that back"
    return f"{best.label} wins, at {bits:.3f} bits per character: the next, {second.label}, {why}."


def _is_tie(best: ComparedModel, other: ComparedModel) -> bool:
    if min(len(best.runs), len(other.runs)) > 1:
        return other.spread("bits_per_char")[0] <= best.spread("bits_per_char")[1]
    return other.mean("bits_per_char") <= best.mean("bits_per_char") * (1 + CLOSE)


def caveats(models: Sequence[ComparedModel]) -> list[str]:
    """Whatever makes this comparison less than even."""
    runs = [run for model in models for run in model.runs]
    configs = [run.info().config.model for run in runs]
    progresses = [run.progress() for run in runs]
    budgets = {(progress.budget.steps, progress.budget.seconds) for progress in progresses}
    sessions = {figures["sessions"] for model in models for figures in model.figures}
    all_finished = all(progress.state == "finished" for progress in progresses)
    notes = []
    if any(saw_held_out(model.vocabulary) for model in models):
        notes.append(
            "* This vocabulary was chosen by counting the whole text, held-out part included, "
            "which flatters it."
        )
    if any(model.seen_before for model in models):
        notes.append(
            "† This model's head start had already read the held-out part, so its scores mean "
            "nothing and it cannot win."
        )
    if any(run.info().seen_before is None for run in runs):
        notes.append("A head start came without its text, so it may have read the held-out part.")
    if len({run.info().start for run in runs}) > 1:
        notes.append("These models did not all start from the same weights.")
    if len({model.vocabulary.options.rules for model in models}) > 1:
        notes.append(
            "These runs were split by different versions of genlab, so a few tokens may differ."
        )
    # The context is left out: characters are given a longer one, for about as much text.
    if len({replace(config, vocab_size=1, context=2) for config in configs}) > 1:
        notes.append("These models differ in their size or design, not only in vocabulary.")
    if len(budgets) > 1 or len(sessions) > 1 or not all_finished:
        notes.append("These models were not all given the same time to train.")
    return notes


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
