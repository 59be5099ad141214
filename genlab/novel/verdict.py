"""What a comparison shows, in sentences: its terms, its winner, and whatever makes it uneven."""

from collections.abc import Sequence
from dataclasses import replace

from genlab.novel.compare import ComparedModel, saw_held_out, varied_among
from genlab.novel.variables import VARIABLES
from genlab.runs.run import Run, is_left_midway, terms_of
from genlab.runs.schema import RunInfo
from genlab.wording import count, listed

CLOSE = 0.005  # of the score; seeds alone move a single run by about this much
SLIGHT = 0.0005  # bits per character: too few to show in three decimals
UNEVEN_STEPS = 1.03

BITS_MEAN = (
    "Bits per character measures how much a model is surprised by the held-out part, which it "
    "never read. Lower is better."
)
WHY_NOT_PERPLEXITY = (
    "Perplexity flatters a model that knows fewer words: UNK is easy to predict, and says nothing. "
    "Bits per character also charges for saying which word each UNK stood for."
)
TRAIT_NAMES = {"size": "vocabulary", "case": "capitals", "share": "share of the text"}


# The terms


def describe_terms(runs: Sequence[Run]) -> str:
    """Sentences on what every run of a sweep was given, and on what could not be held equal."""
    terms, infos = terms_of(runs), [run.info() for run in runs]
    budget = terms.budget
    if budget.epochs:
        length = f"reads its text for {budget.epochs:g} epoch{'' if budget.epochs == 1 else 's'}"
    elif budget.steps:
        length = f"takes {count(budget.steps, 'step')}"
    else:
        length = f"trains for at most {budget.seconds:g} s"
    if terms.varied != "start":
        length += ", from a head start" if infos[0].head_start else ", from nothing"
    settings = [_settings(info) for info in infos]
    same = [name for name, value in settings[0].items() if all(s[name] == value for s in settings)]
    if terms.varied not in ("size", "kind", "case"):
        same.insert(0, "vocabulary")
    same.append("seed" if terms.seeds == 1 else f"{terms.seeds} seeds")
    same = [name for name in same if name != terms.varied]
    return f"Every model {length}, with the same {listed(same)}. {VARIABLES[terms.varied].unequal}"


def _settings(info: RunInfo) -> dict[str, object]:
    config, model = info.config, info.config.model
    strength = config.parameters_per_token or model.parameters
    return {
        "layers": model.layers,
        "width": model.width,
        "context": model.context,
        "learning rate": config.learning_rate,
        "batch": config.batch_tokens,
        "regularisation": (strength, config.growing_dropout, config.weight_decay),
    }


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


# The winner


def has_winner(models: Sequence[ComparedModel], unscored: int) -> bool:
    if _why_no_winner(models, unscored):
        return False
    best, *rest = _ranked(models)
    return bool(rest) and not any(_is_tie(best, other) for other in rest)


def verdict(models: Sequence[ComparedModel], unscored: int = 0) -> str:
    """One sentence on which model won. `unscored` runs belong to the comparison too."""
    if reason := _why_no_winner(models, unscored):
        return reason
    best, *rest = _ranked(models)
    name, bits = best.label[0].upper() + best.label[1:], best.mean("bits_per_char")
    if not rest:
        return f"{name} takes {bits:.3f} bits per character, and has no rival to be compared with."
    if tied := [other for other in rest if _is_tie(best, other)]:
        equals = [best, *tied]
        cause = "another seed could swap them"
        if all(len(model.runs) > 1 for model in equals):
            cause = f"their ranges over the seeds overlap ({'; '.join(map(_range, equals))})"
        names = listed([model.label for model in equals])
        return f"A tie between {names}, at about {bits:.2f} bits per character: {cause}."
    second = rest[0]
    ours, theirs = f"{bits:.3f} bits per character", f"{second.mean('bits_per_char'):.3f}"
    if len(best.runs) == len(second.runs) == 1:
        scores = f"{ours} against {theirs} for {second.label}, with one seed each"
    else:
        scores = f"{ours} ({_spread(best)}) against {theirs} ({_spread(second)}) for {second.label}"
    return f"{name} wins: it predicts unseen text best, at {scores}."


def explanation(models: Sequence[ComparedModel], unscored: int = 0) -> str:
    """Why the second lost, if the cost of UNK has a part in that. Otherwise it is empty."""
    if not has_winner(models, unscored):
        return ""
    best, second, *_ = _ranked(models)
    predicting, spelling = (
        second.mean(key) - best.mean(key) for key in ("model_bits_per_char", "unk_bits_per_char")
    )
    if abs(spelling) < SLIGHT:
        return ""
    return f"Second is {second.label}: {_why_it_lost(predicting, spelling)}."


def why_incomparable(models: Sequence[ComparedModel]) -> str | None:
    """Why these models' scores are on different scales, if they are."""
    if len({model.info.source.id for model in models}) > 1:
        return "these models were tested on different texts"
    # The splitting steps change few tokens, so they may differ.
    splittings = {replace(model.vocabulary.options.splitting, steps=()) for model in models}
    if len({replace(splitting, keep_case=False) for splitting in splittings}) > 1:
        return "these models split the text in different ways"
    if len(splittings) > 1:
        return "a model that keeps capitals must predict them too, while a lowercase one need not"
    return None


def _range(model: ComparedModel) -> str:
    lowest, highest = model.spread("bits_per_char")
    return f"{lowest:.3f} to {highest:.3f}"


def _spread(model: ComparedModel) -> str:
    seeds = len(model.runs)
    return f"{_range(model)} over {seeds} seeds" if seeds > 1 else "one seed"


def _ranked(models: Sequence[ComparedModel]) -> list[ComparedModel]:
    fair = [model for model in models if not model.seen_before]
    return sorted(fair, key=lambda model: model.mean("bits_per_char"))


def _why_no_winner(models: Sequence[ComparedModel], unscored: int) -> str | None:
    if reason := why_incomparable(models):
        return f"There is no winner: {reason}, so their scores are on different scales."
    if unfinished := unscored + sum(len(model.runs) for model in models if not model.is_finished):
        return f"There is no winner yet: {count(unfinished, 'model is', 'models are')} unfinished."
    if all(model.seen_before for model in models):
        return "There is no winner: these models had already read the held-out part."
    # Too little training favours a small vocabulary, so among sizes every model must have learned.
    # Among other values, one that learns little is a result.
    judged = models if varied_among(models) == "size" else _ranked(models)[:1]
    if weak := [model.label for model in judged if model.is_undertrained]:
        return (
            f"There is no winner yet: with {listed(weak)}, the model predicts no better than a "
            "bigram, which only counts pairs, so it needs more training or more text."
        )
    return None


def _why_it_lost(predicting: float, spelling: float) -> str:
    """Explain a gap by how much more the loser pays in each part of the score."""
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


# The caveats


def caveats(models: Sequence[ComparedModel]) -> list[str]:
    """Whatever makes this comparison less than even."""
    subjects = (_about_the_text, _about_the_models, _about_the_training, _about_the_scores)
    return [note for about in subjects for note in about(models)]


def _about_the_text(models: Sequence[ComparedModel]) -> list[str]:
    notes = []
    if any(saw_held_out(model.vocabulary) and "size" in model.named for model in models):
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
    if not models:
        return []
    infos = [record.info for model in models for record in model.records]
    named, notes = models[0].named, []
    if len(named) > 1:
        things = listed([TRAIT_NAMES.get(name, name) for name in named])
        notes.append(f"These models differ in {things}, so no one thing explains the result.")
    if len({_unnamed_design(info, named) for info in infos}) > 1:
        notes.append("These models also differ in their size or design.")
    rates_may_differ = "start" in named or "learning rate" in named
    if not rates_may_differ and len({info.config.learning_rate for info in infos}) > 1:
        notes.append("Their learning rates differ.")
    if len({info.config.batch_tokens for info in infos}) > 1:
        notes.append("Their batches differ.")
    strengths = {
        info.config.parameters_per_token or info.config.model.parameters / info.config.share
        for info in infos
        if info.config.growing_dropout
    }
    if len(strengths) > 1:
        notes.append("Some of these models had stronger dropout. A sweep holds it equal.")
    return notes


def _about_the_scores(models: Sequence[ComparedModel]) -> list[str]:
    notes = []
    weak = [model.label for model in models if model.is_undertrained]
    if weak and not _why_no_winner(models, unscored=0):
        notes.append(
            f"With {listed(weak)}, the model predicts no better than a bigram. More training "
            "could change the order."
        )
    if has_winner(models, unscored=0):
        best = _ranked(models)[0]
        if best.mean("unk_bits_per_char") > best.mean("model_bits_per_char"):
            notes.append(
                f"With {best.label}, most of the score comes from naming the words behind UNK. "
                "That is done by counting, so the model itself may write very little."
            )
    return notes


def _unnamed_design(info: RunInfo, named: Sequence[str]) -> object:
    """A model's size and design, without what its label says.

    The context is left out: characters are given a longer one, for about as much text.
    """
    unnamed = vars(info.config.model) | {"vocab_size": None, "context": None}
    return tuple(value for name, value in unnamed.items() if name not in named)


def _about_the_training(models: Sequence[ComparedModel]) -> list[str]:
    budgets = [record.budget for model in models for record in model.records]
    lengths = {
        (budget.steps, budget.epochs, budget.is_timed and budget.seconds) for budget in budgets
    }
    sessions = {figures["sessions"] for model in models for figures in model.figures}
    if models and models[0].named == ("steps",):
        return []
    if len(lengths) > 1 or len(sessions) > 1 or not all(model.is_finished for model in models):
        return ["These models were not all trained for as long."]
    steps = [model.mean("steps") for model in models]
    if steps and budgets[0].is_timed and max(steps) > UNEVEN_STEPS * min(steps):
        return [
            f"In the same time, these models took from {min(steps):,.0f} to {max(steps):,.0f} "
            "steps, so some read less of the book. A sweep by epochs evens that out."
        ]
    return []
