"""Leaving out the date, the time or the chapter and verse that begins most of a text's lines.

    3/14/24, 9:10 AM - Pia: see you there    ->   Pia: see you there
    [00:10.20]I left my boots                ->   I left my boots
    Ruth 1:2 And the river was dry           ->   And the river was dry

The patterns go by the shape of a stamp and name no month, so that they suit any language.
"""

import re
from collections import Counter
from collections.abc import Collection
from itertools import pairwise
from typing import NamedTuple

import regex

from genlab.corpus.clean import one_line
from genlab.wording import left_out

WORD = r"\p{L}[\p{L}\p{M}]{1,11}\.?"
DAY = r"\d\d?(?:st|nd|rd|th|er|\.)?"
WEEKDAY = r"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)(?:[a-z]{0,3}day)?,? |\p{L}{2,3}\.,? )"
# A date has its year. "3 May." opens an entry of a diary, and is part of the story.
DATE = (
    rf"{WEEKDAY}?(?:\d{{4}}[-/.年년] ?\d\d?[-/.月월] ?\d\d?[.日일]?"
    r"|\d\d?[-/.] ?\d\d?[-/.] ?(?:\d{4}|\d\d)\.?"
    rf"|(?:{WORD},? (?=\S+ \S+ \d))?{DAY}(?: de)?[- ]{WORD}(?: de)?,?[- ]\d{{4}}"
    rf"|\d\d?-{WORD}-\d\d|(?:{WORD}, )?{WORD} {DAY},? \d{{4}})"
    r"(?!\d)(?: ?\(\p{L}{1,9}\)| [гр]\.)?"  # the day of the week, or a word for "year"
)
DAY_WITHOUT_YEAR = rf"{WEEKDAY}?(?:\d\d?[/.-]\d\d?\.?|\p{{Lu}}\p{{Ll}}{{2}} +\d\d?|{DAY} {WORD})"
HALF_DAY = r"(?:(?:[ap]\.? ?m|[AP]\.? ?M|Uhr|[صم])\b\.?|[上下中]午|[早晚]上|午[前後]|凌晨|오[전후])"
ZONE = r"(?:Z| ?[-+]\d\d:?\d\d| (?:UTC|GMT|[A-Z]{1,2}[SDE]T))\b"
CLOCK = r"\d{1,3}(?::\d{1,3}){1,3}(?:[.,]\d{1,9})?(?!\d)"  # a chapter and verse looks the same
TIME = rf"(?:{HALF_DAY} ?)?{CLOCK}(?: ?{HALF_DAY})?(?:{ZONE})?"
# 9.10 and 9 h 10 are times only after a date, and before a dash or a bracket.
DOTTED_TIME = rf"\d\d?(?:\.| ?h ?)\d\d(?:\.\d\d)?(?: ?{HALF_DAY})?(?= [-–] |\])"
NO_NAME = r"(?!\p{Lu}\p{Ll})"
BEFORE_TIME = rf"(?:T|[,،]? +(?:[-–] |{NO_NAME}[\p{{L}}\p{{M}}.]{{1,6}},? ?)?)"  # "at", "klo"
# "in the morning", in any language, if a speaker or a bracket shows where it ends.
AFTER_TIME = rf"(?: (?!-){NO_NAME}[^\d:\n\]]{{1,20}}?(?= - [^:\n]{{1,40}}: |\]))?"
DATE_AND_TIME = (
    rf"(?:{DATE}{BEFORE_TIME}|{DAY_WITHOUT_YEAR},? )(?:{TIME}|{DOTTED_TIME}){AFTER_TIME}"
)
MOMENT = (
    rf"(?:{WEEKDAY}{WORD} +\d\d? {TIME} \d{{4}}|{DATE_AND_TIME}|{DATE}|{TIME},? {DATE}"
    rf"|{TIME}(?: ?(?:-+>|[-–,]) ?{TIME})?|\d+\|\d+(?=\|))"
)
SEPARATOR = r"(?:[:,.|]| *[-–—|>]+(?= )|(?=[ \n—]|\Z))(?:—|--)? *"
LINE_START = r"(?m)^(?=.{0,30}\d) *+"
STAMP = regex.compile(
    rf"{LINE_START}(?P<stamp>(?:[\[(]{MOMENT}[\])])++(?:{SEPARATOR})?|(?>{MOMENT}){SEPARATOR})"
)
NAMED_VERSE = regex.compile(
    rf"{LINE_START}(?P<stamp>\[?(?:\d ?)?(?:{WORD} ?){{1,3}}\d{{1,3}}:\d{{1,3}}\]?{SEPARATOR})"
)
VERSE = re.compile(r"(.*\d)[:|](\d{1,3})\W*")  # the book and the chapter; the verse
VERSE_IN_LINE = re.compile(r"(?<=[.,;:?!)] )\d{1,3}:\d{1,3}\s")
HAS_CLOCK = re.compile(r"\d:\d|\d[ ,]+\d\d?\.\d\d")
AS_IN_APPS = regex.compile(DATE_AND_TIME)

SONG_TAG = re.compile(r"^ *\[(?:[a-z]{2,8}|#):.*\] *\n", re.MULTILINE)  # [ti:Kettle Song]
WORD_TIMING = re.compile(r"<\d+:\d\d[.:]\d+>")
# "<pia> hello", "Pia: hello", or a name alone on the stamp's line.
SPEAKER = re.compile(
    r"<[ @+]?([^\d<>\n][^<>\n]{0,40})>|([^:：\n]{1,40}?) ?(?::(?!\S)|：)|(.{0,29}\w)\n"
)
PLACEHOLDER = re.compile(
    r"<[^<>]*>|\w+ omitted|[\w-]+\.\w{3,4} \([\w ]+\)|This message was deleted|null|"
)
EDITED = re.compile(r" <\w+(?: \w+){1,5}>$", re.MULTILINE)  # "<This message was edited>"
APPS_OWN = re.compile(": \u200e(.+)")  # an iPhone puts this invisible mark before the app's words

EARLY_DIGIT = re.compile(r"\n[^\d\n]{0,30}+\d")
MOST_LINES_TO_A_DIGIT = 50  # blank ones included; with more, too few lines can have a stamp
FEWEST_STAMPS = 2
LINES_TO_A_STAMP = 8  # the most, on average, that may have none


class Entry(NamedTuple):
    stamp: str
    body: str  # all that lies between this stamp and the next


class Cleaned(NamedTuple):
    text: str
    notes: list[str]  # sentences on what was left out
    is_chat: bool = False


def strip_stamps(text: str, untidied: str) -> Cleaned:
    """The text without its stamps, if most lines have one. `untidied` has its invisible marks."""
    if len(EARLY_DIGIT.findall("\n" + text)) < text.count("\n") / MOST_LINES_TO_A_DIGIT:
        return Cleaned(text, [])  # as with nearly every book, and many times faster
    untagged, tags = SONG_TAG.subn("", text)
    opening, entries = _split(untagged, STAMP)
    if not _are_most(entries, opening):
        opening, entries = _split(untagged, NAMED_VERSE)
        # "Pia 9:10" has the same shape, but does not count up by one.
        if not (_are_most(entries, opening) and _are_verses(entries)):
            return Cleaned(text, [])

    removed = {"date or time stamp": len(entries), "song tag": tags}
    speakers = [SPEAKER.match(entry.body.strip()) for entry in entries]
    if _is_chat(speakers):
        apps_own = {one_line(words) for words in APPS_OWN.findall(untidied)}
        messages = _messages(entries, speakers, apps_own)
        removed["notice or attachment mark"] = len(entries) - len(messages)
        chat, removed["editing mark"] = EDITED.subn("", "\n".join(messages))
        return Cleaned(opening + chat, left_out(removed), is_chat=True)

    # A line that held only a stamp goes with it.
    body = "".join(entry.body.removeprefix("\n") for entry in entries)
    body, removed["word timing"] = WORD_TIMING.subn("", body)
    if _are_verses(entries):
        body, in_lines = VERSE_IN_LINE.subn("", body)
        removed = {"verse number": len(entries) + in_lines, "song tag": tags}
    return Cleaned(opening + body, left_out(removed))


def _split(text: str, pattern: regex.Pattern[str]) -> tuple[str, list[Entry]]:
    """What comes before the first stamp, and the entries."""
    opening, *rest = pattern.split(text)
    return opening, list(map(Entry, rest[::2], rest[1::2]))


def _are_most(entries: list[Entry], opening: str) -> bool:
    """Whether stamps begin most lines. A text that is only a list of dates keeps them.

    A message or a verse may run over several lines. So a stamp with a time or a verse in it needs
    only to begin most paragraphs. A date alone does not: a diary's paragraphs begin so.
    """
    bodies = [entry.body for entry in entries]
    if len(entries) < FEWEST_STAMPS or sum(bool(body.strip()) for body in bodies) < len(bodies) / 2:
        return False
    unstamped = [opening, *(body.partition("\n")[2] for body in bodies)]
    other_lines = sum(bool(line.strip()) for text in unstamped for line in text.split("\n"))
    if other_lines < len(entries):
        return True
    other_paragraphs = sum(len(re.findall(r"\n *+\n *+\S", text)) for text in [opening, *bodies])
    timed = sum(bool(HAS_CLOCK.search(entry.stamp)) for entry in entries)
    return timed > other_paragraphs and timed > other_lines / LINES_TO_A_STAMP


def _are_verses(entries: list[Entry]) -> bool:
    """Whether most stamps count up as verses do: 1:9, 1:10, 2:1."""
    sample = [VERSE.fullmatch(entry.stamp) for entry in entries[:1_000]]
    verses = [(found[1], int(found[2])) for found in sample if found]
    in_step = sum(
        after == (chapter, verse + 1) or after[1] == 1
        for (chapter, verse), after in pairwise(verses)
    )
    return in_step > len(sample) / 2


def _is_chat(speakers: list[re.Match[str] | None]) -> bool:
    """Whether most entries have a speaker, and the speakers recur."""
    names = Counter(found[0] for found in speakers if found)
    recurring = sum(times for times in names.values() if times > 1)
    return names.total() > len(speakers) / 2 and recurring >= names.total() / 3


def _messages(
    entries: list[Entry], speakers: list[re.Match[str] | None], apps_own: Collection[str]
) -> list[str]:
    """Each message as one line, without what the app wrote: "Pia joined", "<Media omitted>"."""
    messages = []
    for entry, speaker in zip(entries, speakers, strict=True):
        body = entry.body.strip()
        if speaker:
            name = next(filter(None, speaker.groups()))
            words = " ".join(body[speaker.end() :].split())
            if words not in apps_own and not PLACEHOLDER.fullmatch(words):
                messages.append(f"{name.strip()}: {words}")
        elif body and not AS_IN_APPS.search(entry.stamp):  # a transcript names only a new speaker
            messages.append(" ".join(body.split()))
    return messages
