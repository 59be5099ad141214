"""Following a text's quotation marks and sentences, token by token."""

from collections.abc import Sequence

from genlab.vocab.prose import QUOTE_FAMILIES, Prose
from genlab.vocab.quotes import APOSTROPHES
from genlab.vocab.scripts import BREAK, is_mark

TERMINALS = frozenset(".!?。！？।")
ITALICS = "_"
OTHER_PAIRS = {"(": ")", "[": "]", "「": "」", "『": "』", ITALICS: ITALICS}


class Sentences:
    def __init__(self, prose: Prose) -> None:
        self.spellings = prose.spellings
        double, single = (_usual_pair(prose, family) for family in QUOTE_FAMILIES)
        self.speech = max(double, single, key=lambda pair: prose.quotes.get(pair[0], (0, 0))[0])
        self.closer_of = dict([double, single]) | OTHER_PAIRS

    def open_marks(self, words: Sequence[str]) -> list[str]:
        """Those that are not yet closed, outermost first: ['“', '('] after “It was (or so"""
        stack: list[str] = []
        for before, word in zip([BREAK, *words], words, strict=False):
            if word in APOSTROPHES and not is_mark(before):
                continue  # it closes a quotation only after a mark, as in ‘Go,’
            if word == BREAK:
                stack.clear()
            elif stack and word == self.closer_of[stack[-1]]:
                stack.pop()
            elif word in self.closer_of:
                stack.append(word)
        return stack

    def has_ended(self, words: Sequence[str]) -> bool:
        """Whether the last words end a sentence, be its marks closed or not."""
        end = len(words)
        while end and words[end - 1] in self.closer_of.values():
            end -= 1
        if end < 2 or words[end - 1] not in TERMINALS:
            return False
        return words[end - 1] != "." or not self._may_be_abbreviation(words[end - 2])

    def _may_be_abbreviation(self, word: str) -> bool:
        """Such as "Mrs" or "J". To take "Tom" for one costs only another sentence."""
        return len(word) <= 3 and self.spellings.get(word, word).istitle()


def _usual_pair(prose: Prose, family: str) -> tuple[str, str]:
    """The marks with which the book most often opens and closes this family of quotation."""
    uses = {mark: prose.quotes.get(mark, (0, 0)) for mark in family}
    return max(uses, key=lambda mark: uses[mark][0]), max(uses, key=lambda mark: uses[mark][1])
