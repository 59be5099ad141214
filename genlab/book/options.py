"""What a person can choose about a book, and preparing a book with those choices.

This needs no torch, so the commands that only count words start quickly.
"""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from genlab.common.arguments import convert, from_keywords
from genlab.common.errors import ArgumentError
from genlab.common.options import options_of
from genlab.corpus import Book, Reading
from genlab.vocab import SplitText, VocabOptions, Vocabulary, build_vocabulary, split_text
from genlab.vocab.split import tidy_markers

BOOK_OPTIONS = options_of(Reading) | options_of(VocabOptions)


@dataclass(frozen=True)
class PreparedBook:
    book: Book
    split: SplitText
    vocabulary: Vocabulary


def asked_options(**keywords: Any) -> tuple[Reading, VocabOptions]:
    """The book options, from the API's keywords or a command's flags. None is the default."""
    if unknown := [keyword for keyword in keywords if keyword not in BOOK_OPTIONS]:
        raise ArgumentError(f"Got an unexpected keyword argument {unknown[0]!r}.")
    for keyword in ("marker", "drop", "column"):  # each takes one value, or a list of them
        if (given := keywords.get(keyword)) is not None and not isinstance(given, list | tuple):
            keywords[keyword] = [given]
    keywords["column"] = [
        str(convert("column", each, str | int)) for each in keywords.get("column") or ()
    ]
    markers = convert("marker", keywords.get("marker") or (), tuple[str, ...])
    keywords["marker"] = tidy_markers(markers)
    if convert("list", keywords.get("list"), bool):  # by default, it is spelled in characters
        keywords |= {"kind": keywords.get("kind") or "char", "keep_lines": True}
    reading, options = from_keywords(Reading, keywords), from_keywords(VocabOptions, keywords)
    return reading_for(options, reading), options


def reading_for(options: VocabOptions, reading: Reading) -> Reading:
    """The reading, with what these options ask of it. A list's items need no marker to end them."""
    markers = () if options.is_list else options.markers
    return replace(reading, keep_lines=options.keep_lines, markers=markers)


@lru_cache(maxsize=1)
def split_once(text: str, splitting: VocabOptions, starts: tuple[int, ...]) -> SplitText:
    """The split text. The latest is kept, since a run's plan, its training and a sweep share it."""
    return split_text(text, splitting, starts)


def prepare(book: Book, options: VocabOptions) -> PreparedBook:
    split = split_once(book.text, options.splitting, book.starts)
    return PreparedBook(book, split, build_vocabulary(split, options))
