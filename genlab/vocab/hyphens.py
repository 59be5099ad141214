"""Mending the words that a printer broke with a hyphen at the end of a line.

The rest of the book tells whether "won-/derful" is "wonderful" or "won-derful".
"""

from collections import Counter

import regex

from genlab.vocab.scripts import HYPHEN

BROKEN = regex.compile(rf"\m(\p{{L}}++)({HYPHEN})[^\S\n]*+\n[^\S\n]*+(?=(\p{{L}}++))")
AT_LINE_END = regex.compile(rf"{HYPHEN}[^\S\n]*\n(?<=\p{{L}}{HYPHEN}\s+)")  # a quicker first look
WORD = regex.compile(rf"\p{{L}}++(?:{HYPHEN}\p{{L}}++)?")


def mend_broken_words(files: list[str], *, is_typeset: bool = False) -> list[str]:
    if not any(map(AT_LINE_END.search, files)):
        return files
    text = "".join(files).lower()
    breaks = BROKEN.findall(text)
    counts = Counter(word[0] for word in WORD.finditer(text))
    counts.subtract(half for head, _, tail in breaks for half in (head, tail))
    wholes = sum(counts[head + tail] > 0 for head, _, tail in breaks)
    compounds = sum(counts["".join(parts)] > 0 for parts in breaks)
    # Some texts break lines only at a compound's own hyphen. A typeset one, such as a PDF,
    # usually breaks any word, so it needs one more compound as evidence.
    breaks_only_compounds = compounds > wholes + (1 if is_typeset else 0)

    def mended(broken: regex.Match[str]) -> str:
        """What takes the place of the first half, its hyphen and the line break."""
        head, hyphen, tail = broken.groups()
        hyphenated = counts[(head + hyphen + tail).lower()]
        if counts[(head + tail).lower()] > hyphenated:
            return head
        if hyphenated or (head[-1].islower() and tail[0].isupper()):
            return head + hyphen
        if counts[head.lower()] > 0 and counts[tail.lower()] > 0:
            return broken[0]  # it may be "hind- and fore-legs"
        return head + hyphen if breaks_only_compounds else head

    return [BROKEN.sub(mended, file) for file in files]
