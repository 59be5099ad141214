"""Words that a printer broke with a hyphen at the end of a line."""

from collections import Counter

import regex

HYPHEN = r"[\-‐‑]"
BROKEN = regex.compile(rf"\m(\p{{L}}++)({HYPHEN})[^\S\n]*+\n[^\S\n]*+(?=(\p{{L}}++))")
AT_LINE_END = regex.compile(rf"{HYPHEN}[^\S\n]*\n(?<=\p{{L}}{HYPHEN}\s+)")  # a quicker first look
WORD = regex.compile(rf"\p{{L}}++(?:{HYPHEN}\p{{L}}++)?")


class BrokenWords:
    """The rest of the text tells whether "won-/derful" is "wonderful" or "won-derful"."""

    def __init__(self, text: str) -> None:
        self.spellings: Counter[str] = Counter()  # of the words that are not broken
        self.mostly_compounds = False
        self.found = bool(AT_LINE_END.search(text))
        if not self.found:
            return
        text = text.lower()
        self.spellings.update(word[0] for word in WORD.finditer(text))
        breaks = BROKEN.findall(text)
        self.spellings.subtract(half for head, _, tail in breaks for half in (head, tail))
        whole = sum(self.spellings[head + tail] > 0 for head, _, tail in breaks)
        hyphenated = sum(self.spellings["".join(parts)] > 0 for parts in breaks)
        self.mostly_compounds = hyphenated > whole

    def mend(self, text: str) -> str:
        return BROKEN.sub(self._mended, text) if self.found else text

    def _mended(self, broken: regex.Match[str]) -> str:
        """What takes the place of the first half, its hyphen and the line break."""
        head, hyphen, tail = broken.groups()
        whole, hyphenated = self._count(head + tail), self._count(head + hyphen + tail)
        if whole > hyphenated:
            return head
        if hyphenated or (head[-1].islower() and tail[0].isupper()):
            return head + hyphen
        if self._count(head) > 0 and self._count(tail) > 0:
            return broken[0]  # it may be "hind- and fore-legs"
        return head + hyphen if self.mostly_compounds else head

    def _count(self, word: str) -> int:
        return self.spellings[word.lower()]
