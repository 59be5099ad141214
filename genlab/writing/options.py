"""What a person can choose about a model's writing. This needs no torch, so --help is quick."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from genlab.common.options import option

StyleName = Literal["careful", "natural", "wild"]


class Style(NamedTuple):
    temperature: float
    top_p: float
    repetition_penalty: float


PLAIN = Style(temperature=0.8, top_p=1.0, repetition_penalty=1.0)
STYLES: dict[StyleName, Style] = {
    "careful": Style(temperature=0.6, top_p=0.9, repetition_penalty=1.5),
    "natural": Style(temperature=0.8, top_p=0.95, repetition_penalty=1.3),
    "wild": Style(temperature=1.05, top_p=0.95, repetition_penalty=1.1),
}
# A list is for new items, and below temperature 1 most would be ones that it has.
LIST_STYLES: dict[StyleName, Style] = {
    "careful": Style(temperature=0.8, top_p=1.0, repetition_penalty=1.0),
    "natural": Style(temperature=1.0, top_p=1.0, repetition_penalty=1.0),
    "wild": Style(temperature=1.25, top_p=1.0, repetition_penalty=1.0),
}


def style_settings(style: StyleName | None, *, is_list: bool) -> Style:
    if is_list:
        return LIST_STYLES[style or "natural"]
    return STYLES[style] if style else PLAIN


@dataclass(frozen=True, kw_only=True)
class WritingOptions:
    """The flags of `genlab generate` and the keywords of `generate` follow from these fields.

    A temperature, top-p or repetition penalty of None is taken from the style.
    """

    tokens: int = option(100, "how many to predict (100)")
    temperature: float | None = option(None, "0 is greedy (0.8; for a list, 1)")
    top_k: int = option(0, "draw from the N likeliest entries")
    top_p: float | None = option(None, "draw from the likeliest entries that add up to X")
    seed: int | None = option(None, "the same seed gives the same text")
    allow_unk: bool = option(False, "let UNK appear in the output")
    finish: bool = option(False, "go on to the end of a sentence or line, or a marker")
    stop_at_marker: bool = option(False, "end at the first marker")
    style: StyleName | None = option(None, "named settings, with --finish; other options win")
    repetition_penalty: float | None = option(None, "above 1 discourages repeats (1)")

    def resolved_style(self, *, is_list: bool) -> Style:
        """The style's settings, with the person's own wherever they gave one."""
        own = {name: value for name in Style._fields if (value := getattr(self, name)) is not None}
        return style_settings(self.style, is_list=is_list)._replace(**own)
