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

    def mean(self, key: str) -> float:
        return mean(figures[key] for figures in self.figures)

    def spread(self, key: str) -> tuple[float, float]:
        values = [figures[key] for figures in self.figures]
        return min(values), max(values)


def gather(runs: Sequence[tuple[Run, Vocabulary]]) -> list[ComparedModel]:
    """Scored runs as entrants, smallest first. Runs that differ only in seed are repeats."""
    if len({(run.info().source.sha256, v.options.splitting) for run, v in runs}) > 1:
        raise GenlabError(
            "These runs have different texts or splitting options, so their scores are on "
            "different scales. Choose runs that share both."
        )
    groups, seen = defaultdict(list), Counter[object]()
    for run, vocabulary in runs:
        setup = _setup(run)
        seen[setup, run.info().config.seed] += 1  # the same seed again is not a repeat
        groups[setup, seen[setup, run.info().config.seed]].append((run, vocabulary))
    entrants: list[ComparedModel] = []
    for members in sorted(groups.values(), key=lambda m: (len(m[0][1]), m[0][1].options.kind)):
        vocabulary, own = members[0][1], [run for run, _ in members]
        label = describe(vocabulary) + " *" * saw_held_out(vocabulary)
        if twins := sum(entrant.label.startswith(label) for entrant in entrants):
            label += f" ({twins + 1})"
        entrants.append(ComparedModel(label, vocabulary, own, [run.figures() for run in own]))
    return entrants


def _setup(run: Run) -> object:
    """All that went into a run but its seed. A run that was cut short is like no other."""
    recipe, progress, checkpoint = run.info().config, run.progress(), run.checkpoint()
    if progress.state != "finished" or not checkpoint:
        return run
    training = progress.budget, len(checkpoint.sessions)
    return checkpoint.vocabulary_sha256, replace(recipe, seed=0), training


def saw_held_out(vocabulary: Vocabulary) -> bool:
    """Whether counts from the held-out part helped to choose the entries."""
    options = vocabulary.options
    cut = vocabulary.unk is not None and vocabulary.counts[vocabulary.unk] > 0
    return options.vocab_from == "all" and (cut or options.kind == "subword")


def verdict(entrants: Sequence[ComparedModel]) -> str:
    """Which vocabulary won and why, in plain words."""
    best, *rest = sorted(entrants, key=lambda entrant: entrant.mean("bits_per_char"))
    bits = best.mean("bits_per_char")
    if not rest:
        return f"{best.label} takes {bits:.3f} bits per character. Add another size to compare."
    if tied := [other for other in rest if _is_tie(best, other)]:
        names = (
            ", ".join(entrant.label for entrant in (best, *tied[:-1])) + f" and {tied[-1].label}"
        )
        repeated = all(len(entrant.runs) > 1 for entrant in (best, *tied))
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


def caveats(entrants: Sequence[ComparedModel]) -> list[str]:
    """Whatever makes this comparison less than even."""
    runs = [run for entrant in entrants for run in entrant.runs]
    shapes = [run.info().config.model for run in runs]
    budgets = {(run.progress().budget.steps, run.progress().budget.seconds) for run in runs}
    sessions = {figures["sessions"] for entrant in entrants for figures in entrant.figures}
    notes = {
        "* This vocabulary was chosen by counting the whole text, held-out part included, "
        "which flatters it.": any(saw_held_out(entrant.vocabulary) for entrant in entrants),
        "These models differ in layers or width, not only in vocabulary.": (
            len({(shape.layers, shape.width) for shape in shapes}) > 1
        ),
        "These models were not all given the same time to train.": (
            len(budgets) > 1
            or len(sessions) > 1
            or any(r.progress().state != "finished" for r in runs)
        ),
    }
    return [note for note, applies in notes.items() if applies]


def table(entrants: Sequence[ComparedModel]) -> list[dict[str, Any]]:
    """A row for each entrant, with the mean over its seeds."""
    means = (
        *("bits_per_char", "model_bits_per_char", "unk_bits_per_char", "perplexity", "unk_rate"),
        *("parameters", "tokens_per_second", "train_seconds", "variety"),
    )
    return [
        {
            "model": entrant.label,
            "kind": entrant.vocabulary.options.kind,
            "vocab_size": len(entrant.vocabulary),
            **{key: entrant.mean(key) for key in means},
            "seeds": len(entrant.runs),
            "lowest_bits_per_char": entrant.spread("bits_per_char")[0],
            "highest_bits_per_char": entrant.spread("bits_per_char")[1],
        }
        for entrant in entrants
    ]
