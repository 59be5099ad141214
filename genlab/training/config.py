"""What a person asks for, and the recipe that follows from it and from the size of the text."""

import math
from dataclasses import dataclass, field

from genlab import limits
from genlab.errors import GenlabError
from genlab.model.config import ModelConfig

DEVICES = ("auto", "cpu", "cuda", "mps")
PRESETS: dict[str, dict[str, int]] = {
    "auto": {},  # sized for the text, the time and the device
    "tiny": {"layers": 1, "heads": 2, "width": 64, "context": 32},
    "textbook": {"layers": 3, "heads": 4, "width": 256, "context": 128, "expansion": 4},
}
FEWEST_TOKENS = 100
SWEEP_SECONDS = 17.0  # for each of five models, so that a sweep ends within two minutes
TRANSLATION_SECONDS = 180.0

# The sizes that "auto" picks from: (layers, width), the fewest tokens that it needs, and its cost.
SIZES = [((2, 128), 0, 1.0), ((3, 192), 250_000, 2.4), ((4, 256), 1_500_000, 5.0)]
# Tokens a second for the first size. Fixed, not measured, so that every machine plans alike.
SPEEDS = {"cpu": 35_000, "mps": 60_000, "cuda": 500_000}
LARGEST_BATCH = {"cpu": 1_024, "mps": 2_048, "cuda": 4_096}
PASSES = 10  # over the text; after that a model only memorises


@dataclass(frozen=True, kw_only=True)
class Budget:
    """How long one session of training lasts, and where it runs."""

    seconds: float = 60.0
    steps: int | None = None  # in place of the seconds
    device: str = "auto"
    end_early: bool = True  # when the text has no more to teach
    schedule: tuple[float, ...] | None = None  # an earlier session's, to repeat it exactly

    def __post_init__(self) -> None:
        if not 0 < self.seconds <= limits.TRAINING_SECONDS:
            most = limits.TRAINING_SECONDS
            raise GenlabError(f"The time must be above 0 and at most {most:,} seconds.")
        if self.steps is not None and not 1 <= self.steps <= limits.TRAINING_STEPS:
            raise GenlabError(f"The number of steps must be from 1 to {limits.TRAINING_STEPS:,}.")


@dataclass(frozen=True, kw_only=True)
class TrainOptions:
    """A preset, and the parts of it that a person has changed."""

    preset: str = "auto"
    changes: dict[str, int] = field(default_factory=dict)  # layers, heads, width or context
    learning_rate: float | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if self.preset not in PRESETS:
            raise GenlabError(f"There is no preset {self.preset!r}. Choose {', '.join(PRESETS)}.")
        if self.learning_rate is not None and not 0 < self.learning_rate < math.inf:
            raise GenlabError("The learning rate must be above 0.")
        if not 0 <= self.seed < 2**32:
            raise GenlabError(f"The seed must be from 0 to {2**32 - 1:,}.")


@dataclass(frozen=True, kw_only=True)
class TrainConfig:
    model: ModelConfig
    batch_tokens: int
    learning_rate: float  # of the blocks; the other weights' rates follow from it
    epochs: int  # a timed session ends after this many
    seed: int


def plan(design: TrainOptions, budget: Budget, tokens: int, **shape: int) -> TrainConfig:
    """The recipe for `tokens` of training text. `shape` holds what the kind of text calls for."""
    if tokens < FEWEST_TOKENS:
        raise GenlabError(
            f"The text is too short to train on: its training part has {tokens:,} tokens, and a "
            f"model needs at least {FEWEST_TOKENS}. Add more text."
        )
    affordable = 0 if budget.steps else SPEEDS[budget.device] * budget.seconds / tokens
    layers, width = next(
        size
        for size, fewest, cost in reversed(SIZES)
        if not fewest or (tokens >= fewest and affordable / cost >= 0.6 * PASSES)
    )
    # A short text gets small batches, so that it still gives enough steps to learn in.
    batch_tokens = min(max(_power_of_two(3 * tokens**0.5), 128), LARGEST_BATCH["cpu"])
    if tokens >= 100_000:
        batch_tokens = LARGEST_BATCH[budget.device]
    shape = {"layers": layers, "width": width, "context": 64} | shape | PRESETS[design.preset]
    shape["context"] = min(shape["context"], max(_power_of_two(tokens / 100), 8))
    shape |= design.changes
    if shape["context"] * 2 >= tokens:
        raise GenlabError(f"The text is too short for a context of {shape['context']}. Lower it.")
    return TrainConfig(
        model=ModelConfig(**shape),
        batch_tokens=batch_tokens,
        learning_rate=design.learning_rate or round(0.03 * min(batch_tokens / 1_024, 1) ** 0.5, 3),
        epochs=PASSES,
        seed=design.seed,
    )


def _power_of_two(number: float) -> int:
    """The largest that is at most `number`."""
    return 2 ** int(math.log2(number))
