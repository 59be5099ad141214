"""A sweep's sizes: those that suit a text, those that a person typed, and their vocabularies."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from genlab.errors import GenlabError
from genlab.novel.planning import describe
from genlab.vocab import SplitText, VocabOptions, Vocabulary, build_vocabulary
from genlab.wording import listed

Size = int | None  # None stands for every word
# A comma that is inside a number, and not between two.
THOUSANDS = re.compile(
    r"""(?<=\b\d),(?=\d{3}\b)               # 1,500: a size below 10 is seldom wanted
      | (?<=\d),(?=0\d\d\b)                # 20,000: no size begins with 0
      | (?<=\d{3},\s\d\d),(?=\d{3}\b)      # 500, 12,500: sizes rise
    """,
    re.VERBOSE,
)


def default_sizes(book: SplitText, options: VocabOptions) -> list[Size]:
    """Up to five sizes, each a few times the last."""
    if options.kind == "char":
        return [10, 20, None]
    distinct = len(set(book.stream[: book.cut].tolist()))
    if options.kind == "subword":
        return [300, *[size for size in (500, 1_000, 2_000, 8_000) if size < distinct]]
    sizes = [size for size in (10, 30, 100, 500, 2_000, 8_000) if size < 0.7 * distinct]
    return [*sizes[-4:], None]


def parse_sizes(typed: str) -> list[Size]:
    """'100, 1,500, all' -> [100, 1500, None]"""
    parts = THOUSANDS.sub("", typed.lower()).replace(",", " ").replace(";", " ").split()
    if not parts or not all(re.fullmatch(r"all|[1-9][0-9]{0,8}", part) for part in parts):
        raise GenlabError("Give the sizes as whole numbers above 0, or all: 100, 500, 2000, all.")
    return [None if part == "all" else int(part) for part in parts]


def vocabularies_for(
    book: SplitText, options: VocabOptions, sizes: Sequence[Size]
) -> dict[Size, Vocabulary]:
    """Counted on the training part only. Sizes that give the same entries share one object."""
    by_entries: dict[tuple[str, ...], Vocabulary] = {}
    by_size = {}
    for size in dict.fromkeys(sizes):
        vocabulary = build_vocabulary(book, replace(options, size=size, vocab_from="train"))
        by_size[size] = by_entries.setdefault(tuple(vocabulary.entries), vocabulary)
    return by_size


def notes_on_same_sizes(vocabularies: Mapping[Size, Vocabulary]) -> list[str]:
    """Says which sizes share a model."""
    sizes = defaultdict(list)
    for size, vocabulary in vocabularies.items():
        sizes[vocabulary].append(f"{size:,}" if size else "all")
    return [
        f"The sizes {listed(same)} give the same {describe(vocabulary)}, so one model is trained."
        for vocabulary, same in sizes.items()
        if len(same) > 1
    ]
