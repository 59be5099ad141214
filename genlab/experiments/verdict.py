"""What a comparison shows, in sentences: its terms, its winner, and whatever makes it uneven."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from genlab.book.plan import describe
from genlab.common.wording import count, listed
from genlab.experiments.compare import ComparedModel, Comparison, Sweep
from genlab.experiments.values import ALL
from genlab.runs.run import is_left_midway

CLOSE = 0.005  # of the score; seeds alone move a single run by about this much
SLIGHT = 0.0005  # a gap in bits per character that is too small to show in three decimals
UNEVEN_STEPS = 1.03  # timed models get a caveat if their steps differ by more than this factor

BITS_MEAN = (
    "Bits per character measures how much a model is surprised by the held-out part, which it "
    "never read. Lower is better."
)
WHY_NOT_PERPLEXITY = (
    "Perplexity flatters a model that knows fewer words: UNK is easy to predict, and says nothing. "
    "Bits per character also charges for saying which word each UNK stood for."
)
ONE_MODEL = (
    "There is no winner: one model wrote every row, and temperature changes only how its guesses "
    "are drawn."
)


# The terms


def describe_terms(sweep: Sweep) -> str:
    """Sentences on what every run of a sweep was given, and on what could not be held equal."""
    budget, seeds = sweep.terms.budget, sweep.terms.seeds
    if budget.epochs:
        length = f"reads its text for {budget.epochs:g} epoch{'' if budget.epochs == 1 else 's'}"
    elif budget.steps:
        length = f"takes {count(budget.steps, 'step')}"
    else:
        length = f"trains for at most {budget.seconds:g} s"
    starts = {bool(member.record.info.head_start) for member in sweep.members}
    if len(starts) == 1:
        length += ", from a head start" if starts.pop() else ", from nothing"
    same = ["seed" if seeds == 1 else f"{seeds} seeds", "other settings"]
    if size := sweep.shared_vocabulary:
        same.insert(0, f"vocabulary of {size}")
    terms = f"Every model {length}, with the same {listed(same)}. {sweep.variable.unequal}"
    if uncut := sweep.by_value.get(ALL):
        terms += (
            f" Here “all” is {describe(uncut[0].vocabulary)}, which may be fewer than the whole "
            "book has: a sweep counts only the training part, so that the held-out tenth stays "
            "unseen."
        )
    return terms


def setbacks(sweep: Sweep) -> list[str]:
    """The faults of a sweep's runs that finishing the sweep would not mend."""
    notes = []
    for member in sweep.members:
        name, progress = member.record.info.name, member.record.progress
        if progress.state == "failed":
            notes.append(f"{name} failed. {progress.message}")
        elif is_left_midway(member.run):
            notes.append(
                f"{name} was continued, and then stopped. Go back to its earlier model, on the "
                "Models page or with genlab revert."
            )
    return notes


# The winner


class Verdict(NamedTuple):
    sentence: str
    can_rank: bool = True  # whether the models' scores are on one scale
    winner: ComparedModel | None = None
    explanation: str = ""  # why the second lost, if the cost of UNK has a part in that


def judge(comparison: Comparison) -> Verdict:
    """Which model won, or why none did."""
    models = comparison.models
    if comparison.temperatures:
        return Verdict(ONE_MODEL, can_rank=False)
    if reason := why_incomparable(models):
        sentence = f"There is no winner: {reason}, so their scores are on different scales."
        return Verdict(sentence, can_rank=False)
    stopped = sum(not member.is_finished for model in models for member in model.members)
    if unfinished := comparison.unscored + stopped:
        these = count(unfinished, "model is", "models are")
        return Verdict(f"There is no winner yet: {these} unfinished.")
    fair = [model for model in models if not model.seen_before]
    if not fair:
        return Verdict("There is no winner: these models had already read the held-out part.")
    best, *rest = sorted(fair, key=lambda model: model.mean("bits_per_char"))
    # Too little training favours a small vocabulary, so among sizes every model must have learned.
    # Otherwise only the best must: that another learns little is a result.
    sizes = {(model.vocabulary.options.kind, len(model.vocabulary)) for model in models}
    judged = models if len(sizes) > len({kind for kind, _ in sizes}) else [best]
    if weak := [model.label for model in judged if model.is_undertrained]:
        return Verdict(
            f"There is no winner yet: with {listed(weak)}, the model predicts no better than a "
            "bigram, which only counts pairs, so it needs more training or more text."
        )
    return _rank(best, rest)


def why_incomparable(models: Sequence[ComparedModel]) -> str | None:
    """Why these models' scores are on different scales, if they are."""
    if len({model.info.source.id for model in models}) > 1:
        return "these models were tested on different texts"
    splittings = {model.vocabulary.options.splitting for model in models}
    if len({replace(splitting, keep_case=False) for splitting in splittings}) > 1:
        return "these models split the text in different ways"
    if len(splittings) > 1:
        return "a model that keeps capitals must predict them too, while a lowercase one need not"
    return None


def _rank(best: ComparedModel, rest: Sequence[ComparedModel]) -> Verdict:
    name, bits = best.label[0].upper() + best.label[1:], best.mean("bits_per_char")
    if not rest:
        return Verdict(f"{name} takes {bits:.3f} bits per character, and has no rival.")
    if tied := [other for other in rest if _is_tie(best, other)]:
        equals, cause = [best, *tied], "another seed could swap them"
        if all(len(model.members) > 1 for model in equals):
            cause = f"their ranges overlap ({'; '.join(map(_spread, equals))})"
        names = listed([model.label for model in equals])
        return Verdict(f"A tie between {names}, at about {bits:.2f} bits per character: {cause}.")
    second = rest[0]
    ours, theirs = f"{bits:.3f} bits per character", f"{second.mean('bits_per_char'):.3f}"
    if len(best.members) == len(second.members) == 1:
        scores = f"{ours} against {theirs} for {second.label}, with one seed each"
    else:
        scores = f"{ours} ({_spread(best)}) against {theirs} ({_spread(second)}) for {second.label}"
    sentence = f"{name} wins: it predicts unseen text best, at {scores}."
    return Verdict(sentence, winner=best, explanation=_why_it_lost(second, best))


def _is_tie(best: ComparedModel, other: ComparedModel) -> bool:
    if min(len(best.members), len(other.members)) > 1:
        return other.spread[0] <= best.spread[1]
    return other.mean("bits_per_char") <= best.mean("bits_per_char") * (1 + CLOSE)


def _spread(model: ComparedModel) -> str:
    (lowest, highest), seeds = model.spread, len(model.members)
    return f"{lowest:.3f} to {highest:.3f} over {seeds} seeds" if seeds > 1 else "one seed"


def _why_it_lost(second: ComparedModel, best: ComparedModel) -> str:
    """Explain a gap by how much more the loser pays in each part of the score."""
    predicting, spelling = (
        second.mean(key) - best.mean(key) for key in ("model_bits_per_char", "unk_bits_per_char")
    )
    if abs(spelling) < SLIGHT:
        return ""
    return (
        f"Second is {second.label}: it pays {_gap(predicting)} to predict its tokens, and "
        f"{_gap(spelling)} to spell out the words behind UNK."
    )


def _gap(bits: float) -> str:
    return f"{abs(bits):.3f} {'less' if bits <= -SLIGHT else 'more'}"


# The caveats


def caveats(comparison: Comparison) -> list[str]:
    """Whatever makes this comparison less than even."""
    models, winner, notes = comparison.models, judge(comparison).winner, []
    if any(model.saw_held_out for model in models):
        notes.append(
            "* This vocabulary was chosen by counting the whole text, held-out part included, "
            "which flatters it."
        )
    if any(model.seen_before for model in models):
        notes.append(
            "† This model or its head start had already read the held-out part, so its scores "
            "mean nothing and it cannot win."
        )
    if any(model.info.seen_before is None for model in models):
        notes.append("A head start may have read the held-out part, which cannot be checked.")
    if len(models) > 1 and not comparison.sweep:
        notes.append(
            "These runs may differ in several things, so no one thing need explain the result. "
            "The report lists the settings that differ."
        )
    notes += _uneven_training(models)
    if winner and (weak := [model.label for model in models if model.is_undertrained]):
        notes.append(
            f"With {listed(weak)}, the model predicts no better than a bigram. More training "
            "could change the order."
        )
    if winner and winner.mean("unk_bits_per_char") > winner.mean("model_bits_per_char"):
        notes.append(
            f"With {winner.label}, most of the score comes from naming the words behind UNK. "
            "That is done by counting, so the model itself may write very little."
        )
    return notes


def _uneven_training(models: Sequence[ComparedModel]) -> list[str]:
    members = [member for model in models for member in model.members]
    budgets = [member.record.budget for member in members]
    lengths = {(each.steps, each.epochs, each.is_timed and each.seconds) for each in budgets}
    sessions = {figures["sessions"] for model in models for figures in model.figures}
    if len(lengths) > 1 or len(sessions) > 1 or not all(each.is_finished for each in members):
        return ["These models were not all trained for as long."]
    steps = [model.mean("steps") for model in models]
    if steps and budgets[0].is_timed and max(steps) > UNEVEN_STEPS * min(steps):
        return [
            f"In the same time, these models took from {min(steps):,.0f} to {max(steps):,.0f} "
            "steps, so some read less of the book. A sweep by epochs evens that out."
        ]
    return []
