"""A training's options, its settings, its budget and its record. This needs no torch."""

import math
from dataclasses import dataclass, field, fields
from typing import Any, Literal

from genlab.common import limits
from genlab.common.errors import GenlabError
from genlab.common.options import Switch, as_keywords, option
from genlab.model.config import Activation, ModelConfig, Positions

DEVICES = ("auto", "cpu", "cuda", "mps")
PresetName = Literal["auto", "tiny", "textbook"]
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

MOST_RECORDED_THREADS = 4_096
# What ended a session: its budget, the most epochs that the text is good for, or a person.
Ending = Literal["budget", "text", "stopped"]


@dataclass(frozen=True, kw_only=True)
class TrainOptions:
    """What a person chose. The commands' flags and the API's keywords follow from these fields.

    An option that is named after a field of ModelConfig overrides the preset's value for it.
    """

    preset: PresetName = option("auto", "the model's size and design (auto)")
    layers: int | None = option(None, "the number of blocks")
    heads: int | None = option(None, "the number of attention heads in a block")
    width: int | None = option(None, "how many numbers stand for a token")
    context: int | None = option(None, "how many tokens the model sees at once")
    positions: Positions | None = option(None, "how the model is told the order of the tokens")
    activation: Activation | None = option(None, "the function inside the feed-forward layer")
    pointer: Switch | None = option(None, "whether the model can copy a token from its context")
    learning_rate: float | None = option(None, "the peak rate")
    seed: int = option(0, "of the first weights and the batches (0)")
    start: str = option("scratch", "the first weights: scratch, base, or a run's folder")
    share: float = option(1.0, "train on the first X of the training part, from 0 to 1")
    prompt: str = ""  # of the samples that are saved along the way

    def __post_init__(self) -> None:
        if self.preset not in PRESETS:
            raise GenlabError(f"There is no preset {self.preset!r}. Choose {', '.join(PRESETS)}.")
        _check_learning_rate(self.learning_rate)
        _check_share(self.share)
        if len(self.prompt) > limits.PROMPT_CHARACTERS:
            raise GenlabError(f"The prompt is longer than {limits.PROMPT_CHARACTERS:,} characters.")
        if not 0 <= self.seed <= MOST_SEED:
            raise GenlabError(f"The seed must be from 0 to {MOST_SEED:,}.")

    @property
    def changes(self) -> dict[str, Any]:
        """The fields of ModelConfig that these options set."""
        asked = {each.name: getattr(self, each.name, None) for each in fields(ModelConfig)}
        if self.pointer:
            asked["pointer"] = self.pointer == "on"
        return {name: value for name, value in asked.items() if value is not None}


@dataclass(frozen=True, kw_only=True)
class TrainConfig:
    """All the settings of a run. plan.py works them out."""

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
    cpu_bfloat16: bool = False  # whether to train in bfloat16 on a CPU that has it in hardware
    share: float = 1.0  # a book's run reads only so much of its training part, from the start

    def __post_init__(self) -> None:
        _check_share(self.share)
        _check_learning_rate(self.learning_rate)
        if self.batch_tokens < 1 or self.epochs < 1 or not 0 <= self.seed < 2**40:
            raise GenlabError("The batch and the epochs must be positive, and the seed 0 or more.")


@dataclass(frozen=True, kw_only=True)
class Budget:
    """How long one session of training lasts, and where it runs."""

    seconds: float = option(60.0, "train for X seconds")
    steps: int | None = option(None, "take exactly N steps, however long they last")
    epochs: float | None = option(None, "read the training part X times")
    device: str = option("auto", "cpu, cuda, mps, or auto for the quickest")
    end_early: bool = option(True, "use all the time, even if the model overfits", "keep_going")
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


def training_keywords(options: TrainOptions, budget: Budget) -> dict[str, Any]:
    """The keywords of `genlab.train`, and so the flags, that ask for this training."""
    length = as_keywords(budget)
    if budget.is_timed:
        length["seconds"] = budget.seconds  # a sweep's and a translator's defaults differ
    else:
        length.pop("seconds", None)
        length.pop("keep_going", None)
    return length | as_keywords(options)


def _check_learning_rate(rate: float | None) -> None:
    if rate is not None and not 0 < rate < math.inf:
        raise GenlabError("The learning rate must be above 0.")


def _check_share(share: float) -> None:
    if not 0 < share <= 1:
        raise GenlabError("The share must be above 0 and at most 1. A quarter of the text is 0.25.")


@dataclass(kw_only=True)
class Session:
    budget: Budget  # what was asked for, with the learning rate that was used
    device: Literal["cpu", "cuda", "mps"]
    threads: int  # sums come out a little differently on another number of them
    tokens: int = 0
    seconds: float = 0.0
    # The fraction of the session that was done at each step. The learning rate depends on it, and
    # in a timed session it depends on the clock, so a repeat needs this record.
    schedule: list[float] = field(default_factory=list)
    ending: Ending | None = None  # None while it goes on, or if it was cut off

    def __post_init__(self) -> None:
        counted = 0 <= self.tokens < 2**53 and 0 <= self.seconds < math.inf
        if not (counted and 1 <= self.threads <= MOST_RECORDED_THREADS):
            raise ValueError("no session has these figures")

    @property
    def finished(self) -> bool:
        return self.ending in ("budget", "text")

    @property
    def steps(self) -> int:
        return len(self.schedule)
