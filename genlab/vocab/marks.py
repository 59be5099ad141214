"""The role of each mark in a text, and the pairs of marks that are open.

A mark's role says where its spaces go. The default comes from its Unicode class and its neighbours.
A straight quote has no class that tells, so it closes if its pair is open, and otherwise opens.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import regex

from genlab.vocab.contractions import NO_ENDING
from genlab.vocab.rules import Facts
from genlab.vocab.scripts import APOSTROPHES, BREAK, EMOJI, NUMBER, WORD, token_class

# The roles, drawn as they look.
OPENS, CLOSES, APART, JOINS = " x", "x ", " x ", "x"
BY_PAIR = "?"
MARKER = "<.>"  # stands for any marker; its full stop ends a sentence

ANY = "[^ ]+"
CLIPPED = ["em", "un", "im", "ere", "tis", "twas"]
# Each pattern is matched against the token before a mark, the mark, and the two tokens after it,
# with a space after each. The first that matches gives the mark's default role.
DEFAULT_ROLES = [
    (r"[0-9]+ (?:[.:\/] [0-9]|, [0-9]{3} )", JOINS),  # 10:30 and 1,000
    (r"\p{L} \. \p{L} \. ", JOINS),  # U.S.
    (rf"www \. |{ANY} \. (?:com|org|edu|gov) ", JOINS),
    (r"[\p{L}<][^ ]* ['’] (?:s|t|d|m|ll|re|ve|am|clock) |\. ['’] s ", JOINS),  # it's
    (r"(?:[odljnc]|qu) ['’] [\p{L}<]", JOINS),  # l'eau
    (rf"{ANY} ['’] (?:{'|'.join(CLIPPED)}) ", OPENS),  # 'tis
    (r"\p{L}+s ' |\p{L}+ ' \n", CLOSES),  # the boys' boat
    (r"""\n ["'_*—–―] """, OPENS),  # a paragraph's first mark has nothing to close
    (rf"""{ANY} ["'] [,;:!?\)] |{ANY} (?:" "|' ') """, CLOSES),
    (r"""(?:" "|' '|: ["']|\( ["']) """, OPENS),
    (rf"""{ANY} ["'_*] """, BY_PAIR),
    (rf"{ANY} (?:{EMOJI}|[\p{{Sm}}&<])", APART),
    (rf"{ANY} [\p{{Ps}}\p{{Pi}}\p{{Sc}}¿¡#`]", OPENS),
    (rf"{ANY} [\p{{Pd}}\/\\@]", JOINS),
    ("", CLOSES),
]
_FIRST_MATCH = regex.compile("|".join(f"({pattern})" for pattern, _ in DEFAULT_ROLES))
ROLE_LEVELS = (
    "mark default",
    "mark default class_after",
    "mark default class_before",
    "mark default class_before class_after",
    "mark default class_before after",
    "mark default before class_after",
    "mark default before after",
)
SURE_LEVELS = ("mark shape class_before class_after", "mark shape class_before after")

QUOTE_FAMILIES = ('"“”„«»', "'‘’‚‹›`")  # the double marks, and the single ones
# Where a typed quotation mark opens, closes and joins. The mark itself takes the place of {}.
INSIDE_WORD = r"(?<=[\p{{L}}\p{{M}}]){}(?=\p{{L}})"
_CLOSING = r"(?:(?<=[^\s\(\[—\-])|(?<=\S)(?=.(?!\S)))"
_OUTSIDE_WORD = r"(?!(?<=[\p{{L}}\p{{M}}])['’]\p{{L}})"
TYPED_PLACES = (f"(?!{_CLOSING}){{}}", f"{_OUTSIDE_WORD}{_CLOSING}{{}}", INSIDE_WORD)
QUOTATIONS = ["“”", "«»", "‘’", "‹›", '""', "''", "„“", "„”", "»«", "‚‘", "›‹", "`'", "””", "»»"]
BRACKETS = {"(": ")", "[": "]", "「": "」", "『": "』", "_": "_", "*": "*"}
INVERTED = {"¿": "?", "¡": "!"}
STRAIGHT = ['"', "'", "_", "*"]  # each of these both opens and closes
DASHES = ["—", "–", "―", "-"]  # two of them set off the narrator: —Ven —dijo Ana— y come.


class Uses(NamedTuple):
    """How often a book uses a mark in each role."""

    opens: int = 0
    closes: int = 0
    joins: int = 0


def find_pairs(uses: Mapping[str, Uses]) -> dict[str, str]:
    """The closing mark for each opening one. The book tells whether “ opens, or closes a „."""

    def times(pair: Sequence[str]) -> int:
        return min(uses.get(pair[0], Uses()).opens, uses.get(pair[1], Uses()).closes)

    pairs: dict[str, str] = {}
    for opener, closer in map(tuple, sorted(QUOTATIONS, key=times, reverse=True)):
        if opener not in pairs and opener not in pairs.values() and closer not in pairs:
            pairs[opener] = closer
    for opener, closer in INVERTED.items():
        if 2 * times((opener, closer)) > uses.get(closer, Uses()).closes:
            pairs[opener] = closer
    return pairs | BRACKETS


def own_quotes(uses: Mapping[str, Uses]) -> Iterator[tuple[str, str, str]]:
    """A place, a mark that may be typed there, and the mark that the book would have instead.

    An apostrophe becomes the book's commoner one. A quote stays, unless the book hardly uses it.
    """
    for role, place in enumerate(TYPED_PLACES):
        for family in [APOSTROPHES] if place == INSIDE_WORD else QUOTE_FAMILIES:
            times = {mark: uses.get(mark, Uses())[role] for mark in family}
            own = max(times, key=times.__getitem__)
            for mark in family:
                weight = times[mark] if place == INSIDE_WORD else 20 * sum(uses.get(mark, ()))
                if weight < times[own]:
                    yield place, mark, own


class OpenPair(NamedTuple):
    closer: str
    is_phrase: bool  # it is in single quotes that opened after a word, and may be inside speech


class MarkReader:
    """Goes through a text's marks in order, and keeps track of the pairs that are open."""

    def __init__(
        self,
        tokens: Sequence[str],
        pairs: Mapping[str, str],
        endings: Mapping[str, list[str]],  # of each word, after an apostrophe
        keep_lines: bool,
    ) -> None:
        self.padded = [BREAK, *tokens, BREAK, BREAK]
        self.pairs, self.endings, self.keep_lines = pairs, endings, keep_lines
        self.open: list[OpenPair] = []  # outermost first
        self.in_dashes = False

    def facts(self, i: int) -> Facts:
        """What decides the role of the mark at this position."""
        before, mark, after = self.padded[i : i + 3]
        facts = {"mark": mark, "before": before, "after": after, "shape": self._shape(i)}
        facts |= {"class_before": token_class(before), "class_after": token_class(after)}
        default, pair = facts["shape"], self._innermost(mark)
        if default == BY_PAIR:
            default = CLOSES if pair and _can_close(pair, facts) else OPENS
        elif pair and mark not in STRAIGHT and default != JOINS:
            default = CLOSES  # as “ does in German
        elif mark in DASHES and self.in_dashes:
            default = CLOSES
        return facts | {"default": default}

    def note(self, facts: Facts, role: str) -> None:
        """Open or close a pair, now that a mark has its role."""
        before, mark = facts["before"], facts["mark"]
        role = facts["default"] if role == APART else role
        if mark == BREAK and (before == BREAK or not self.keep_lines):
            self.open, self.in_dashes = [], False
        elif mark == "." or (mark in DASHES and role != JOINS):
            self.in_dashes = mark != "." and role == OPENS and before not in (".", BREAK)
        elif role == CLOSES and (pair := self._innermost(mark)) and _can_close(pair, facts):
            del self.open[self.open.index(pair) :]
        elif role == OPENS and mark in self.pairs:
            new = OpenPair(self.pairs[mark], mark in "'‘" and facts["class_before"] == WORD)
            if new not in self.open and not (mark in APOSTROPHES and facts["after"] in CLIPPED):
                self.open.append(new)

    def _shape(self, i: int) -> str:
        """The role that a mark's neighbours suggest, whatever is open."""
        before, mark, after, then = self.padded[i : i + 4]
        endings = self.endings.get(before, ()) if mark in APOSTROPHES else ()
        if after in endings or (mark == "." and self.padded[i - 1] == "@"):
            return JOINS
        if NO_ENDING in endings and after != "s":
            return CLOSES
        match = _FIRST_MATCH.match(f"{before} {mark} {after} {then} ")
        assert match and match.lastindex, "the last pattern matches anything"
        return DEFAULT_ROLES[match.lastindex - 1][1]

    def _innermost(self, closer: str) -> OpenPair | None:
        for pair in reversed(self.open):
            if pair.closer == closer:
                return pair
        return None


def _can_close(pair: OpenPair, facts: Facts) -> bool:
    """Speech closes beside a mark, so the apostrophe in ‘The boys’ boat!’ does not close it."""
    is_between_words = facts["class_before"] == facts["class_after"] == WORD
    return pair.is_phrase or not (is_between_words and facts["mark"] in APOSTROPHES)


def role_as_written(space_before: bool, space_after: bool, facts: Facts) -> str:
    """A mark's role in the book. Where no space tells, its neighbours do, as in --"Why."""
    if space_before or space_after:
        return f"{' ' * space_before}x{' ' * space_after}"
    before, after = (facts[side] in (WORD, NUMBER) for side in ("class_before", "class_after"))
    if before and after:
        return JOINS
    if before == after or facts["default"] == JOINS:
        return facts["default"]
    return OPENS if after else CLOSES
