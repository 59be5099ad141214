"""From a person's options to a book, its stream of tokens and its vocabulary."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal

from genlab.corpus import Book, Reading
from genlab.vocab import SplitText, VocabOptions, Vocabulary, build_vocabulary, split_text
from genlab.vocab.tokenising import tidy_markers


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
