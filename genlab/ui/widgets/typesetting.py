"""How a text is set on the page: italics, and a new line for a new speaker. No letter changes."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate

import regex

from genlab.ui.widgets.token_view import Text, View

ITALICS = regex.compile(r"(?<!\w)_[^_\s](?:[^_\n]{0,200}[^_\s])?_(?!\w)")
NEW_SPEAKER = regex.compile(r"""(?<=\p{P}["”’'»]) ["“‘'«`]""")


def typeset(spans: Sequence[str], start: int = 0) -> dict[str, list[int]]:
    """The positions of the spans that get each of the style sheet's classes."""
    text = "".join(spans)
    ends = list(accumulate(map(len, spans)))

    def position_of(character: int) -> int:
        return start + bisect_right(ends, character)

    marks: dict[str, list[int]] = {"italic": [], "italic-mark": [], "new-speaker": []}
    for found in ITALICS.finditer(text):
        first, last = position_of(found.start()), position_of(found.end() - 1)
        marks["italic"] += range(first + 1, last)
        marks["italic-mark"] += [first, last]
    marks["new-speaker"] = [position_of(found.start()) for found in NEW_SPEAKER.finditer(text)]
    return marks


def typeset_view(texts: Mapping[str, str]) -> View:
    """Whole texts under their titles, for which no tokens are shown."""
    shown, start = [], 0
    marks: dict[str, list[int]] = defaultdict(list)
    for title, text in texts.items():
        spans = regex.findall(r"\s*(?:[\p{L}\p{M}\p{N}]+|\S)|\s+", text)
        shown.append(Text(title, spans, start))
        for name, positions in typeset(spans, start).items():
            marks[name] += positions
        start += len(spans)
    return View(texts=shown, marks=dict(marks))
