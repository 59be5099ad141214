"""Named settings for writing. docs/writing.md says how they were chosen."""

from typing import Literal, NamedTuple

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
