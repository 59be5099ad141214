"""How a run's training went, in a learner's words."""

import math
from typing import Literal, NamedTuple

from genlab.common.wording import count
from genlab.runs.schema import Checkpoint, Progress, RunInfo

LEAST_GAIN = 0.95  # a perplexity must fall below this share of another to count as better
LEAST_HEAD_START_GAIN = 0.98  # the same, for a model that was good before it was trained
LITTLE_READ = 0.25  # epochs
LOWEST_RATE = 1e-4
MOSTLY_UNKNOWN = 0.8  # of the held-out tokens
# The chrF of a fluent sentence that is no translation, and that of a translation with the gist.
UNRELATED_CHRF, USEFUL_CHRF = 20, 35

Grade = Literal["good", "fair", "nothing"]


class Outcome(NamedTuple):
    grade: Grade  # only "good" gives the training credit
    summary: str
    advice: str = ""  # what falls short and why, with a next step


def outcome_of(
    info: RunInfo,
    checkpoint: Checkpoint,
    progress: Progress,
    token: str,
    *,
    has_bases: bool = False,
) -> Outcome:
    """Judge a scored model. `token` is the plain name for what it predicts, such as "word".

    `has_bases` says whether its kind of run can take a head start.
    """
    scores, baselines = checkpoint.scores, progress.baselines
    advice = _advice(info, checkpoint, has_bases)
    if "chrf" in scores:
        return _translator_outcome(scores["chrf"], advice)
    perplexity = scores["perplexity"]
    summary = f"On text that it never saw, it hesitates between about {perplexity:,.0f} {token}s."
    if "accuracy" in scores:
        summary = accuracy_sentence(token, scores["accuracy"], scores["baseline_accuracy"])
    # A model that has learned nothing is no better than the tokens' frequencies.
    if perplexity >= LEAST_GAIN * baselines.get("unigram", math.inf) or scores.get("accuracy") == 0:
        return Outcome("nothing", summary, advice)
    guesses_worse = scores.get("accuracy", 0) < scores.get("baseline_accuracy", 0)
    if guesses_worse or perplexity > min(baselines.values(), default=math.inf):
        return Outcome("fair", summary, f"It does not beat counting yet. {advice}")
    if not info.head_start:
        return Outcome("good", summary)
    if not progress.untrained_perplexity:
        return Outcome("fair", summary, "Its head start may have earned all of this score.")
    if perplexity >= LEAST_HEAD_START_GAIN * progress.untrained_perplexity:
        return Outcome("fair", summary, f"The head start earned this, not the training. {advice}")
    return Outcome("good", summary)


def training_gain(checkpoint: Checkpoint, progress: Progress) -> str:
    """What training added to a head start. It is empty if the start's own score is not known."""
    before, now = progress.untrained_perplexity, checkpoint.scores.get("perplexity")
    if not before or not now:
        return ""
    gain = f"Its held-out perplexity was {before:,.1f} before any training, and is {now:,.1f} now."
    if checkpoint.points and (epochs := checkpoint.points[-1].epochs) < LITTLE_READ:
        share = "under 1%" if epochs < 0.01 else f"{epochs:.0%}"
        gain += f" It has hardly read the book: {share} of the training part."
    return gain


def _translator_outcome(chrf: float, advice: str) -> Outcome:
    """Judge by chrF. Perplexity cannot tell: it falls even if the source sentence is ignored."""
    summary = f"On sentences that it never saw, its translations score {chrf:.0f} of 100 (chrF)."
    if chrf < UNRELATED_CHRF:
        return Outcome("nothing", summary, f"{summary} Unrelated sentences score as much. {advice}")
    if chrf < USEFUL_CHRF:
        return Outcome("fair", summary, f"Most of them are still wrong. {advice}")
    return Outcome("good", summary)


def accuracy_sentence(token: str, accuracy: float, baseline: float) -> str:
    """The two shares in the roundest numbers that tell them apart."""
    odds, baseline_odds = _odds(accuracy), _odds(baseline)
    are_alike = odds[0] == baseline_odds[0] == 1 or odds[1] == baseline_odds[1]
    if odds == baseline_odds or not are_alike or min(accuracy, baseline) < 0.01:
        odds, baseline_odds = (round(100 * accuracy), 100), (round(100 * baseline), 100)
    return (
        f"It guesses the next {token} right {count(odds[0], 'time')} in {odds[1]}; "
        f"counting manages {baseline_odds[0]} in {baseline_odds[1]}."
    )


def _odds(share: float) -> tuple[int, int]:
    """0.26 -> (1, 4), and 0.62 -> (6, 10)"""
    if share < 0.36:
        return 1, round(1 / max(share, 0.01))
    return min(round(10 * share), 9), 10


def _advice(info: RunInfo, checkpoint: Checkpoint, has_bases: bool) -> str:
    """The likeliest reason for a weak model, and what to try."""
    if checkpoint.scores.get("unk_rate", 0) > MOSTLY_UNKNOWN:
        return "Nearly every token is UNK, so there is little to learn. Choose a larger vocabulary."
    if (checkpoint.sessions[-1].budget.learning_rate or LOWEST_RATE) < LOWEST_RATE:
        return "Its learning rate was so low that it hardly changed. Train with the usual one."
    perplexities = [point.held_out for point in checkpoint.points]
    has_worsened = perplexities and min(perplexities) < LEAST_GAIN * perplexities[-1]
    if has_worsened or checkpoint.sessions[-1].ending == "text":
        head_start = has_bases and not info.head_start
        return (
            "The text is too short for it to learn much more than how to recite it. Add more text"
            + (", or take a head start if its language has one." if head_start else ".")
        )
    return "It needs longer. Train it some more, below."
