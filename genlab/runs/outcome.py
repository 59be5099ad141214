"""How a run's training went, in a learner's words."""

from typing import Literal, NamedTuple

from genlab.runs.schema import Checkpoint, Progress, RunInfo
from genlab.wording import count

LEAST_GAIN = 0.95  # a perplexity must fall below this share of another to count as better
LOWEST_RATE = 1e-4
MOSTLY_UNKNOWN = 0.8  # of the held-out tokens


class Outcome(NamedTuple):
    grade: Literal["good", "fair", "nothing"]  # "fair" has learned, but less than counting does
    summary: str
    advice: str = ""  # the reason and a next step, unless it is good


def outcome_of(info: RunInfo, checkpoint: Checkpoint, progress: Progress, token: str) -> Outcome:
    """Judge a scored model. `token` is the plain name for what it predicts, such as "word"."""
    scores, baselines = checkpoint.scores, progress.baselines
    perplexity = scores["perplexity"]
    summary = f"On text that it never saw, it hesitates between about {perplexity:,.0f} {token}s."
    if "accuracy" in scores:
        summary = accuracy_sentence(token, scores["accuracy"], scores["baseline_accuracy"])
    # A model that has learned nothing is no better than the tokens' frequencies, or its own start.
    blind = baselines.get("unigram") or (progress.points and progress.points[0].held_out)
    if (blind and perplexity >= LEAST_GAIN * blind) or scores.get("accuracy") == 0:
        return Outcome("nothing", summary, _advice(info, checkpoint, progress))
    guesses_worse = scores.get("accuracy", 0) < scores.get("baseline_accuracy", 0)
    if guesses_worse or (baselines and perplexity > min(baselines.values())):
        return Outcome("fair", summary, _advice(info, checkpoint, progress))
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


def _advice(info: RunInfo, checkpoint: Checkpoint, progress: Progress) -> str:
    """The likeliest reason for a weak model, and what to try."""
    if checkpoint.scores.get("unk_rate", 0) > MOSTLY_UNKNOWN:
        return "Nearly every token is UNK, so there is little to learn. Choose a larger vocabulary."
    if (checkpoint.sessions[-1].budget.learning_rate or LOWEST_RATE) < LOWEST_RATE:
        return "Its learning rate was so low that it hardly changed. Train with the usual one."
    perplexities = [point.held_out for point in progress.points]
    has_worsened = perplexities and min(perplexities) < LEAST_GAIN * perplexities[-1]
    if has_worsened or checkpoint.sessions[-1].ending == "text":
        head_start = info.kind == "novel" and not info.head_start
        return (
            "The text is too short for it to learn much more than how to recite it. Add more text"
            + (", or take a head start if the text is English." if head_start else ".")
        )
    return "It needs longer. Train it some more, below."
