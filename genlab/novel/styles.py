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
# A list is for new items, and below temperature 1 most would be ones that it has.
LIST_STYLES: dict[StyleName, Style] = {
    "careful": Style(temperature=0.8, top_p=1.0, repetition_penalty=1.0),
    "natural": Style(temperature=1.0, top_p=1.0, repetition_penalty=1.0),
    "wild": Style(temperature=1.25, top_p=1.0, repetition_penalty=1.0),
}


def settings_of(style: StyleName | None, *, is_list: bool) -> Style:
    if is_list:
        return LIST_STYLES[style or "natural"]
    return STYLES[style] if style else PLAIN
