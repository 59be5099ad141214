"""Whether a text is prose, verse or a list: that is, whether its line breaks mean anything.

Prose breaks its lines where a paragraph ends, or where the next word would not fit. Verse breaks
them by choice. A few evenly spaced passages are judged, so a long book costs no more than a short.
"""

import re
from collections import Counter
from itertools import pairwise
from statistics import fmean
from typing import Literal

import regex

Form = Literal["prose", "verse", "list"]

PASSAGES = 15
PASSAGE_CHARACTERS = 3_000
FEWEST_LINES = 4

# Widths are in columns, of which a Chinese or Japanese character takes two.
WIDEST_VERSE = 100
WIDEST_COUPLET = 32  # classical Chinese verse: twice seven characters, with their marks
WIDEST_ITEM = 50
LONGEST_POST = 300  # characters
NARROWEST_USUAL_WRAP = 55
FULL_LINE = 0.8  # of the margin; less than 1, since print and hand wrapping are uneven

SENTENCE_END = regex.compile(r"[\p{Sentence_Terminal}…][\p{Quotation_Mark}\p{Pe}_*]*$")
WIDE = regex.compile(r"[\p{East_Asian_Width=W}\p{East_Asian_Width=F}]")
PUNCTUATED = regex.compile(r"\p{P}$")
BROKEN_WORD = regex.compile(r"\p{Ll}-$")
TAG_OR_LINK = regex.compile(r"(?<!\S)[@#]\p{L}|https?://")
CAPITAL_FIRST = regex.compile(r"\P{L}*\p{Lu}")
SPEAKER = regex.compile(
    r"(\p{Lu}[\p{L}\d .'’-]{1,24}):(?= |$)|(\p{Lu}[\p{Lu} .'’-]{2,24})(?:\. |$)"
)
# Without a capital, a name looks like any words. In a story, a quotation mark follows "he said:".
ANY_SPEAKER = regex.compile(
    r"(\w[\w .'’-]{0,24}?) ?(?:\([^()]{1,40}\) ?)?(?::(?= |$)|：)(?! ?[\p{Quotation_Mark}—])"
    r"|(\w{1,8}) ?「[^「」]*」$"
)


def suggest_form(text: str, *, are_posts: bool = False) -> Form:
    """The form of most of a text, which must still have its own line breaks.

    `are_posts` says that each line is known to be a message or a table's row.
    """
    votes = Counter(_form_of(passage, are_posts) for passage in _passages(text))
    [(form, times)] = votes.most_common(1)
    return form if times > votes.total() / 2 else "prose"


def _passages(text: str) -> list[str]:
    number = min(PASSAGES, len(text) // PASSAGE_CHARACTERS)
    if number <= 1:
        return [text]
    starts = (index * len(text) // number for index in range(number))
    passages = (text[start : start + PASSAGE_CHARACTERS] for start in starts)
    return [passage.partition("\n")[2].rpartition("\n")[0] for passage in passages]  # whole lines


def _form_of(passage: str, are_posts: bool) -> Form:
    lines = [" ".join(line.split()) for line in passage.splitlines() if line.strip()]
    if len(lines) < FEWEST_LINES:
        return "prose"
    if _spoken_share(lines, ANY_SPEAKER) >= 0.8:  # however short the speeches are
        return "verse"
    if _is_list(lines, gaps=len(re.findall(r"\n\s*\n", passage.strip()))):
        return "list"
    if _spoken_share(lines, SPEAKER) >= 0.1 or _spoken_share(lines, ANY_SPEAKER) >= 0.25:
        return "verse"
    are_short = fmean(len(line) <= LONGEST_POST for line in lines) >= 0.9
    if are_posts and are_short:
        return "verse"
    if _is_wrapped(lines):
        return "prose"
    return "verse" if _is_verse(lines) or (are_short and _read_as_posts(lines)) else "prose"


def _is_list(lines: list[str], gaps: int) -> bool:
    """Whether the lines are a list's: a few words each, in neither sentences nor stanzas."""
    words = fmean(_words(line) for line in lines)
    in_stanzas = 0.1 < gaps / len(lines) < 0.6  # a gap after every line is only double spacing
    return (
        words <= (1.5 if in_stanzas else 3.5)
        and fmean(_width(line) <= WIDEST_ITEM for line in lines) >= 0.95
        and fmean(line[-1] in ",;:，、" or _ends_sentence(line) for line in lines) <= 0.2
    )


def _spoken_share(lines: list[str], speaker: regex.Pattern[str]) -> float:
    """The share of lines that the same few names keep opening, as "ROMEO:" or "ALGERNON." does."""
    names = Counter(found[1] or found[2] for found in map(speaker.match, lines) if found)
    recurring = [times for times in names.values() if times >= 2]
    return sum(recurring) / len(lines) if len(recurring) >= 2 else 0.0


def _is_wrapped(lines: list[str]) -> bool:
    """Where lines break within a sentence, is it because the next word would not fit?"""
    breaks = [(line, after) for line, after in pairwise(lines) if not _ends_sentence(line)]
    if not breaks:
        return False
    if fmean(bool(BROKEN_WORD.search(line)) for line, _ in breaks) >= 0.2:
        return True
    # Weighed by width, so that headings and the short last lines of paragraphs count for little.
    weights = [_width(line) for line, _ in breaks]
    margin = sorted(weights)[len(weights) * 9 // 10]
    capitals = fmean((_begins_with_capital(after) for _, after in breaks), weights)
    punctuated = fmean((bool(PUNCTUATED.search(line)) for line, _ in breaks), weights)
    with_next_word = (_width(f"{line} {after.split()[0]}") for line, after in breaks)
    full = fmean((width > FULL_LINE * margin for width in with_next_word), weights)
    wide = fmean((weight >= NARROWEST_USUAL_WRAP for weight in weights), weights)
    if wide >= 0.6 and full >= 0.6:
        return capitals < 0.9
    return capitals < 0.6 and punctuated < 0.6 and full >= 0.9


def _is_verse(lines: list[str]) -> bool:
    """Whether much of the text is in short lines that stop within a sentence, or in couplets."""
    widths = [_width(line) for line in lines]
    [(usual_width, times)] = Counter(widths).most_common(1)
    all_wide_characters = widths[-1] == 2 * len(lines[-1])
    if all_wide_characters and usual_width <= WIDEST_COUPLET and times >= 0.7 * len(lines):
        return True
    open_ended = sum(
        width
        for line, width in zip(lines, widths, strict=True)
        if width <= WIDEST_VERSE and not _ends_sentence(line)
    )
    return open_ended >= 0.4 * sum(widths)


def _read_as_posts(lines: list[str]) -> bool:
    """Whether much of the text is in lines with a tag or a link, or with no mark at their end."""
    casual = [line for line in lines if TAG_OR_LINK.search(line) or not PUNCTUATED.search(line)]
    return sum(map(len, casual)) >= 0.5 * sum(map(len, lines))


def _ends_sentence(line: str) -> bool:
    return bool(SENTENCE_END.search(line[-10:]))


def _begins_with_capital(line: str) -> bool:
    return bool(CAPITAL_FIRST.match(line)) and not line.isupper()


def _words(line: str) -> float:
    """About how many words a line has. Without spaces, two characters count as one."""
    return max(len(line.split()), (_width(line) - len(line)) / 2)


def _width(line: str) -> int:
    return len(line) + len(WIDE.findall(line))
