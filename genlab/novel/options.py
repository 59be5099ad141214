"""What a person can choose about a book and its writing, and preparing a book with those choices.

This needs no torch, so the commands that only count words start quickly.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from genlab.corpus import Book, Reading
from genlab.vocab import SplitText, VocabOptions, Vocabulary, build_vocabulary, split_text
from genlab.vocab.split import tidy_markers

StyleName = Literal["careful", "natural", "wild"]


@dataclass(frozen=True)
class PreparedBook:
    book: Book
    split: SplitText
    vocabulary: Vocabulary


def asked_options(
    *,
    kind: Literal["word", "subword", "char"] | None = None,
    is_list: bool = False,
    keep_lines: bool = False,
    markers: Iterable[str] = (),
    **others: Any,
) -> VocabOptions:
    """A list keeps its lines, and is spelled in characters unless a kind is given."""
    return VocabOptions(
        kind=kind or ("char" if is_list else "word"),
        is_list=is_list,
        keep_lines=keep_lines or is_list,
        markers=tidy_markers(markers),
        **others,
    )


def reading_for(options: VocabOptions, reading: Reading) -> Reading:
    """The reading, with what these options ask of it. A list's items need no marker to end them."""
    markers = () if options.is_list else options.markers
    return replace(reading, keep_lines=options.keep_lines, markers=markers)


def prepare(book: Book, options: VocabOptions) -> PreparedBook:
    split = split_text(book.text, options, book.starts)
    return PreparedBook(book, split, build_vocabulary(split, options))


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
