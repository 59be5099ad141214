"""What a person asks a model to write: the prompt, the length and the style."""

from dataclasses import dataclass

from genlab import limits
from genlab.errors import GenlabError
from genlab.model.sampling import Sampling, check_length

MOST_PENALTY = 100


@dataclass(frozen=True, kw_only=True)
class Stopping:
    tokens: int
    finish: bool = False  # write whole sentences, lines or items, going on past `tokens` if need be
    at_marker: bool = False  # end at the first marker, even before `tokens`


@dataclass(frozen=True, kw_only=True)
class Request:
    prompt: str
    prompt_ids: list[int]
    stopping: Stopping
    sampling: Sampling
    repetition_penalty: float = 1.0

    def __post_init__(self) -> None:
        check_length(self.stopping.tokens)
        if not 1 <= self.repetition_penalty <= MOST_PENALTY:
            raise GenlabError(f"The repetition penalty must be from 1 (none) to {MOST_PENALTY}.")


def check_prompt(prompt: str) -> None:
    if len(prompt) > limits.PROMPT_CHARACTERS:
        raise GenlabError(f"The prompt is longer than {limits.PROMPT_CHARACTERS:,} characters.")
