"""What a person asks of a training, and the settings that follow from it. This needs no torch."""

import math
from dataclasses import dataclass, field
from typing import Any, Literal

from genlab import limits
from genlab.errors import GenlabError
from genlab.model.config import ModelConfig

DEVICES = ("auto", "cpu", "cuda", "mps")
PRESETS: dict[str, dict[str, Any]] = {  # each one's fields of ModelConfig
    "auto": {},  # sized for the text, the time and the device
    "tiny": {"layers": 1, "heads": 2, "width": 64, "context": 32},
    # GPT-2's design, at the size of chapter 12 of Liu's Learn Generative AI with PyTorch.
    "textbook": {
        "layers": 3,
        "heads": 4,
        "width": 256,
        "context": 128,
        "expansion": 4,
        "positions": "learned",
        "activation": "gelu",
        "affine_norms": True,
        "embedding_norm": False,
        "biases": True,
        "tied_output": False,
        "token_shift": False,
        "pointer": False,
        "dropout": 0.1,
        "attention_dropout": 0.1,
    },
}
TRANSLATION_SECONDS = 180.0
MOST_SEED = 2**32 - 1


@dataclass(frozen=True, kw_only=True)
class TrainOptions:
    """What a person chose: a preset, and the parts of it that they changed."""

    preset: str = "auto"
    changes: dict[str, int] = field(default_factory=dict)  # layers, heads, width or context
    learning_rate: float | None = None
    seed: int = 0
    start: str = "scratch"  # or "base", or the folder of a run
    prompt: str = ""  # of the samples that are saved along the way

    def __post_init__(self) -> None:
        if self.preset not in PRESETS:
            raise GenlabError(f"There is no preset {self.preset!r}. Choose {', '.join(PRESETS)}.")
        _check_learning_rate(self.learning_rate)
        if len(self.prompt) > limits.PROMPT_CHARACTERS:
            raise GenlabError(f"The prompt is longer than {limits.PROMPT_CHARACTERS:,} characters.")
        if not 0 <= self.seed <= MOST_SEED:
            raise GenlabError(f"The seed must be from 0 to {MOST_SEED:,}.")


@dataclass(frozen=True, kw_only=True)
class TrainConfig:
    """All the settings of a run. `sizing.plan_training` works them out."""

    model: ModelConfig
    batch_tokens: int = 1_024
    learning_rate: float = 0.03  # the peak, for the blocks; the other rates are multiples of it
    epochs: int = 10  # a timed session ends after this many: more would only be memorised
    seed: int = 0
    optimiser: Literal["muon", "adamw"] = "muon"  # of the blocks
    block_rate: float = 0.15  # AdamW's for the blocks' matrices, as a multiple of the learning rate
    growing_dropout: bool = True  # in place of the model's fixed dropout; see regularisation.py
    token_swaps: bool = True
    weight_decay: float | None = None  # in place of one that grows with each epoch
    # Regularisation grows with this. A sweep sets one value, in place of each model's own.
    parameters_per_token: float | None = None

    def __post_init__(self) -> None:
        _check_learning_rate(self.learning_rate)
        if self.batch_tokens < 1 or self.epochs < 1 or not 0 <= self.seed < 2**40:
            raise GenlabError("The batch and the epochs must be positive, and the seed 0 or more.")


@dataclass(frozen=True, kw_only=True)
class Budget:
    """How long one session of training lasts, and where it runs."""

    seconds: float = 60.0
    steps: int | None = None  # in place of the seconds
    epochs: float | None = None  # likewise
    device: str = "auto"
    end_early: bool = True  # after the config's epochs
    learning_rate: float | None = None  # in place of the config's
    schedule: tuple[float, ...] | None = None  # an earlier session's, to repeat it exactly

    def __post_init__(self) -> None:
        if not 0 < self.seconds <= limits.TRAINING_SECONDS:
            most = limits.TRAINING_SECONDS
            raise GenlabError(f"The time must be above 0 and at most {most:,} seconds.")
        if self.steps is not None and not 1 <= self.steps <= limits.TRAINING_STEPS:
            raise GenlabError(f"The number of steps must be from 1 to {limits.TRAINING_STEPS:,}.")
        if self.epochs is not None and not 0 < self.epochs <= limits.EPOCHS:
            raise GenlabError(f"The epochs must be above 0 and at most {limits.EPOCHS:,}.")
        if self.device not in DEVICES:
            raise GenlabError(f"There is no device {self.device!r}. Choose {', '.join(DEVICES)}.")
        _check_learning_rate(self.learning_rate)

    @property
    def is_timed(self) -> bool:
        return self.steps is None and self.epochs is None


def _check_learning_rate(rate: float | None) -> None:
    if rate is not None and not 0 < rate < math.inf:
        raise GenlabError("The learning rate must be above 0.")
