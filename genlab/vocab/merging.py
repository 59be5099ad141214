"""Byte-pair encoding one merge at a time, for showing how subwords are learned."""

from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from genlab.vocab.subwords import Merges, as_bytes, readable


class Stage(NamedTuple):
    merge: int  # the number of the one that made it, from 1; 0 is the single bytes
    pieces: list[str]


class MergeHistory:
    def __init__(self, merges: Merges, words: Counter[str]) -> None:
        """`words` are those that the merges were learned from."""
        self.merges = merges
        self.numbers = {pair: number for number, pair in enumerate(merges, 1)}
        self.words = {as_bytes(word): times for word, times in words.items()}

    def pair(self, number: int) -> tuple[str, str]:
        left, right = self.merges[number - 1]
        return readable(left), readable(right)

    def joined(self, number: int) -> str:
        return readable("".join(self.merges[number - 1]))

    def count(self, number: int) -> int:
        """How often a merge's two pieces stood side by side, just before it joined them."""
        pair = self.merges[number - 1]
        return sum(
            times * list(pairwise(self._stages(word, number - 1)[-1].pieces)).count(pair)
            for word, times in self.words.items()
            if "".join(pair) in word
        )

    def stages(self, word: str, merges: int) -> list[Stage]:
        """'low' -> (0, [' ', 'l', 'o', 'w']), (12, [' ', 'l', 'ow']), (40, [' l', 'ow']), ..."""
        return [
            Stage(number, [readable(piece) for piece in pieces])
            for number, pieces in self._stages(as_bytes(word), merges)
        ]

    def _stages(self, letters: str, merges: int) -> list[Stage]:
        """A word's pieces after each merge.

        The pair that was learned first is always joined first.
        """
        stages = [Stage(0, list(letters))]
        while True:
            pieces = stages[-1].pieces
            numbers = [self.numbers[pair] for pair in pairwise(pieces) if pair in self.numbers]
            if not numbers or min(numbers) > merges:
                return stages
            stages.append(Stage(min(numbers), _join(pieces, self.merges[min(numbers) - 1])))


def _join(pieces: list[str], pair: tuple[str, str]) -> list[str]:
    joined: list[str] = []
    for piece in pieces:
        if joined and (joined[-1], piece) == pair:
            joined[-1] += piece
        else:
            joined.append(piece)
    return joined
