"""The items that a list's model writes, and whether the list has them already."""

from collections.abc import Container, Sequence
from dataclasses import dataclass

from genlab.vocab import Vocabulary
from genlab.vocab.scripts import BREAK
from genlab.wording import count

Words = tuple[str, ...]


@dataclass(frozen=True)
class Item:
    text: str
    new: bool | None  # None if the list is not at hand


def item_places(vocabulary: Vocabulary, ids: Sequence[int]) -> list[range]:
    """The positions of each whole item: one that a line break has ended."""
    places, start = [], 0
    for position, index in enumerate(ids):
        if vocabulary.entries[index] == BREAK:
            if position > start:
                places.append(range(start, position))
            start = position + 1
    return places


def read_item(vocabulary: Vocabulary, ids: Sequence[int], known: Container[Words] | None) -> Item:
    words = tuple(filter(None, vocabulary.words(ids)))
    return Item(vocabulary.decode(ids), None if known is None else words not in known)


def new_share(items: Sequence[Item]) -> float | None:
    if not items or items[0].new is None:
        return None
    return sum(bool(item.new) for item in items) / len(items)


def novelty(items: Sequence[Item]) -> str:
    """A sentence on how many are new."""
    if not items:
        return "No item is whole yet."
    if items[0].new is None:
        return "This run came without its list, so it cannot tell which items are new."
    new = sum(bool(item.new) for item in items)
    return f"New, not in the list: {new:,} of {count(len(items), 'item')} ({new / len(items):.0%})."
