"""What a person asks a model to write: the prompt, the length and the style."""

from dataclasses import dataclass

from genlab import limits
from genlab.errors import GenlabError
from genlab.model.sampling import Sampling, check_length
from genlab.novel.styles import StyleName, settings_of
from genlab.vocab import Vocabulary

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


def make_request(
    vocabulary: Vocabulary,
    prompt: str,
    tokens: int,
    *,
    temperature: float | None = None,
    top_k: int | None = None,
    top_p: float | None = None,
    seed: int | None = None,
    allow_unk: bool = False,
    finish: bool = False,
    stop_at_marker: bool = False,
    style: StyleName | None = None,
    repetition_penalty: float | None = None,
) -> Request:
    """A request with the style's settings, wherever the person gave none."""
    if len(prompt) > limits.PROMPT_CHARACTERS:
        raise GenlabError(f"The prompt is longer than {limits.PROMPT_CHARACTERS:,} characters.")
    if stop_at_marker and not vocabulary.options.markers:
        raise GenlabError("This model's vocabulary has no marker to stop at.")
    usual = settings_of(style, is_list=vocabulary.options.is_list)
    if repetition_penalty is None:
        repetition_penalty = usual.repetition_penalty
    return Request(
        prompt=prompt,
        prompt_ids=vocabulary.encode(prompt),
        stopping=Stopping(
            tokens=tokens,
            finish=finish or style is not None or vocabulary.options.is_list,
            at_marker=stop_at_marker,
        ),
        sampling=Sampling(
            temperature=usual.temperature if temperature is None else temperature,
            top_k=top_k or 0,
            top_p=usual.top_p if top_p is None else top_p,
            seed=seed,
            banned=() if allow_unk or vocabulary.unk is None else (vocabulary.unk,),
        ),
        repetition_penalty=repetition_penalty,
    )
