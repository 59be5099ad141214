"""Working out a training's settings from the person's options, the budget and the text's length."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

from genlab.common.errors import GenlabError
from genlab.common.wording import count
from genlab.model.config import ModelConfig
from genlab.training.config import PRESETS, Budget, TrainConfig, TrainOptions


class ModelSize(NamedTuple):
    layers: int
    width: int
    fewest_tokens: int  # of training text
    cost: float  # the time that a token takes, as a multiple of the smallest size's


SIZES = [
    ModelSize(2, 128, 0, 1.0),
    ModelSize(3, 192, 250_000, 2.4),
    ModelSize(4, 256, 1_500_000, 5.0),
]
# Tokens a second for the smallest size. Fixed, not measured, so that every machine plans alike.
SPEEDS = {"cpu": 35_000, "mps": 60_000, "cuda": 135_000}
FEWEST_EPOCHS = 6  # a larger size is chosen only if the time allows this many
LARGEST_BATCH = {"cpu": 1_024, "mps": 2_048, "cuda": 4_096}
FEWEST_TOKENS = 100
FINE_TUNING_RATE, FINE_TUNING_EPOCHS = 0.003, 2
BFLOAT16_WIDTH = 256  # a narrower model's matrices are too small to gain from bfloat16


def plan_training(
    options: TrainOptions, budget: Budget, tokens: int, **model_fields: Any
) -> TrainConfig:
    """The config for `tokens` of training text. `model_fields` are those that its kind needs."""
    _check_length(tokens)
    textbook = options.preset == "textbook"
    size = _affordable_size(budget, tokens)
    fields: dict[str, Any] = {"layers": size.layers, "width": size.width, "context": 64}
    fields |= model_fields | PRESETS[options.preset]
    # A short text gets a short context, but the textbook's model keeps its own while it can.
    fewest_windows = 4 if textbook else 100
    fields["context"] = min(fields["context"], max(_power_of_two(tokens / fewest_windows), 8))
    fields |= options.changes
    model = ModelConfig(**fields)

    batch_tokens = _batch_tokens(budget, tokens)
    usual_rate = round(0.03 * min(batch_tokens / 1_024, 1) ** 0.5, 3)
    if textbook:  # so large a model gets few steps, and smaller batches give it more
        batch_tokens, usual_rate = max(batch_tokens // 2, 128), 0.01
    return TrainConfig(
        model=model,
        batch_tokens=batch_tokens,
        learning_rate=options.learning_rate or usual_rate,
        seed=options.seed,
        optimiser="adamw" if textbook else "muon",
        growing_dropout=not textbook,
    )


def plan_fine_tuning(options: TrainOptions, tokens: int, start: ModelConfig) -> TrainConfig:
    """The config for a run with a head start. It learns gently, for a few epochs."""
    _check_length(tokens)
    fixed = ["preset"] if options.preset != "auto" else []
    fixed += [name for name in options.changes if name != "context"]
    if fixed:
        raise GenlabError(
            "A head start sets the model's size and design, so these cannot be chosen with it: "
            f"{', '.join(fixed)}. Leave them out, or start from nothing."
        )
    context = options.changes.get("context", min(start.context, _power_of_two(tokens / 8)))
    if context > start.context:
        raise GenlabError(f"This head start allows a context of at most {start.context}.")
    batch_tokens = min(max(_power_of_two(3 * tokens**0.5), 256), 1_024)
    return TrainConfig(
        model=replace(start, context=context, dropout=0.0),
        batch_tokens=batch_tokens,
        learning_rate=options.learning_rate or FINE_TUNING_RATE,
        epochs=FINE_TUNING_EPOCHS,
        seed=options.seed,
        optimiser="adamw",  # Muon is no better here, and its steps cost more
        block_rate=0.04,  # the blocks know the language already; the embeddings have more to learn
        growing_dropout=False,
        token_swaps=False,
        weight_decay=0.01,
        cpu_bfloat16=start.width >= BFLOAT16_WIDTH,
    )


def _check_length(tokens: int) -> None:
    if tokens < FEWEST_TOKENS:
        raise GenlabError(
            f"The text is too short to train on: its training part has {count(tokens, 'token')}, "
            f"and a model needs at least {FEWEST_TOKENS}. Add more text."
        )


def check_context(config: TrainConfig, tokens: int) -> None:
    """Refuse a context so long that the text cannot fill it wherever an epoch begins."""
    if 2 * config.model.context >= tokens:
        raise GenlabError(
            f"The text is too short for a context of {config.model.context}. Lower it."
        )


def _affordable_size(budget: Budget, tokens: int) -> ModelSize:
    if not budget.is_timed:
        return SIZES[0]
    for size in reversed(SIZES):
        epochs = SPEEDS[budget.device] * budget.seconds / (size.cost * tokens)
        if tokens >= size.fewest_tokens and epochs >= FEWEST_EPOCHS:
            return size
    return SIZES[0]


def _batch_tokens(budget: Budget, tokens: int) -> int:
    """The tokens in a batch: few enough to give about a hundred steps an epoch, on a GPU too.

    A run ends after ten epochs. Larger batches would reach that end sooner, having learned less.
    """
    if tokens >= 100_000:
        return min(max(_power_of_two(tokens / 100), 1_024), LARGEST_BATCH[budget.device])
    return min(max(_power_of_two(3 * tokens**0.5), 128), LARGEST_BATCH["cpu"])


def _power_of_two(number: float) -> int:
    """The largest power of two that is at most `number`."""
    return 2 ** int(math.log2(number))
