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
    """'100, 1500,all' -> [100, 1500, None]. A comma separates sizes, and never marks thousands."""
    parts = re.findall(r"[^\s,;]+", typed.lower())
    if marked := _likely_thousands(typed):
        first, second = marked.split(",")
        two_sizes = "" if second[0] == "0" else f" For two sizes, add a space: {first}, {second}."
        raise GenlabError(
            f"A comma separates sizes, so write {marked} as {first}{second}.{two_sizes}"
        )
    if not parts or not all(re.fullmatch(r"all|[1-9][0-9]{0,8}", part) for part in parts):
        raise GenlabError("Give the sizes as whole numbers above 0, or all: 100, 500, 2000, all.")
    return [None if part == "all" else int(part) for part in parts]


def _likely_thousands(typed: str) -> str | None:
    """The first two numbers that may well be one number with a comma in it."""
    for pair in re.finditer(r"\b([0-9]{1,3}),(?=([0-9]{3})\b)", typed):
        first, second = pair.groups()
        before, after = typed[: pair.start()], typed[pair.end(2) :]
        earlier = [int(size) for size in re.findall(r"[0-9]{1,9}", before)]
        stands_alone = not before.endswith(",") and not re.match(r",\S", after)
        if (
            second[0] == "0"  # 2,000
            or first == "1"  # 1,500
            or (len(first) == 1 and stands_alone)  # 2,500
            or (len(first) < 3 and any(size >= int(first) for size in earlier))  # 500,12,500
        ):
            return f"{first},{second}"
    return None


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
