"""Byte-pair encoding one merge at a time, for showing how subwords are learned."""

from collections import Counter
from itertools import pairwise

from genlab.vocab.options import VocabOptions
from genlab.vocab.subwords import Merges, SubwordTokenizer, as_bytes, readable


class MergeHistory:
    def __init__(self, merges: Merges, words: Counter[str]) -> None:
        """`words` are those that the merges were learned from."""
        self.merges, self.words = merges, words

    def pair(self, number: int) -> tuple[str, str]:
        left, right = self.merges[number - 1]
        return readable(left), readable(right)

    def joined(self, number: int) -> str:
        return readable("".join(self.merges[number - 1]))

    def count(self, number: int) -> int:
        """How often a merge's two pieces stood side by side, just before it joined them."""
        before, pair = (
            SubwordTokenizer(VocabOptions(), self.merges[: number - 1]),
            self.pair(number),
        )
        joined = "".join(self.merges[number - 1])
        return sum(
            times * list(pairwise(before.pieces(word))).count(pair)
            for word, times in self.words.items()
            if joined in as_bytes(word)
        )

    def stages(self, word: str, merges: int) -> list[tuple[int, list[str]]]:
        """The pieces after each merge: 'ow' -> (0, [' ', 'o', 'w']), (12, [' ', 'ow']), ..."""
        letters = as_bytes(word)
        stages, useful = [(0, [*map(readable, letters)])], []
        for number, pair in enumerate(self.merges[:merges], 1):
            if "".join(pair) in letters:
                useful.append(pair)
                pieces = SubwordTokenizer(VocabOptions(), useful).pieces(word)
                if pieces != stages[-1][1]:
                    stages.append((number, pieces))
        return stages
