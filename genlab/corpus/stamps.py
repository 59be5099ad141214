"""Leaving out the date, the time or the chapter and verse that begins most of a text's lines.

    3/14/24, 9:10 AM - Pia: see you there    ->   Pia: see you there
    [00:10.20]I left my boots                ->   I left my boots
    Ruth 1:2 And the river was dry           ->   And the river was dry

The patterns go by the shape of a stamp and name no month, so that they suit any language.
"""

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

import regex

from genlab.common.wording import left_out
from genlab.corpus.phrases import GONE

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
IN_BRACKETS = rf"(?: {NO_NAME}[^\d:\n\]]{{1,20}}(?=\]))?"  # [9:10 in the morning]
DATE_AND_TIME = (
    rf"(?:{DATE}{BEFORE_TIME}|{DAY_WITHOUT_YEAR},? )(?:{TIME}|{DOTTED_TIME}){IN_BRACKETS}"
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
PART_OF_DAY = regex.compile(rf"{NO_NAME}[^\d:\n]{{1,20}}? - ")  # "in the morning - "

SONG_TAG = re.compile(r"^ *\[(?:[a-z]{2,8}|#):.*\] *\n", re.MULTILINE)  # [ti:Kettle Song]
WORD_TIMING = re.compile(r"<\d+:\d\d[.:]\d+>")
# "<pia> hello", "Pia: hello", or a name alone on the stamp's line.
SPEAKER = re.compile(
    r"<[ @+]?([^\d<>\n][^<>\n]{0,40})>|([^:：\n]{1,40}?) ?(?::(?!\S)|：)|(.{0,29}\w)\n"
)

MARK = "\u200e"  # invisible; an iPhone puts it before the app's own words
FILE_NAME = (
    r"[^:\n]{1,100}?\.(?:jpe?g|png|gif|webp|heic|svg|mp[34]|mov|mkv|webm|3gp|opus|ogg|m4a|aac|wav"
    r"|amr|flac|pdf|docx?|xlsx?|pptx?|od[ts]|rtf|epub|txt|csv|json|html?|zip|rar|apk|vcf|ics)"
)
# "IMG-0001.jpg", "Tide table.pdf (file attached)", or "Tide table.pdf • 3 pages".
ATTACHMENT = regex.compile(rf"(?i)({FILE_NAME})( \(\w+(?: \w+)?\)| • .*| {MARK}.*|)")
# In a line of Hebrew or Arabic, the mark may only set the direction of a person's words.
APPS_OWN = regex.compile(
    rf"^{MARK}.*|(?<!\p{{Hebrew}}.*|\p{{Arabic}}.*){MARK}(?:\w+ ?){{1,3}}$"
    rf"|{MARK}?<(?![A-Za-z]+>)\p{{L}}[^<>]{{1,150}}>$"  # <Media omitted>, but not <hugs> or <3 >
)

EARLY_DIGIT = re.compile(r"\n[^\d\n]{0,30}+\d")
MOST_LINES_TO_A_DIGIT = 50  # blank ones included; with more, too few lines can have a stamp
FEWEST_STAMPS = 2
LINES_TO_A_STAMP = 8  # the most lines without a stamp that each stamp may have, on average


class Cleaned(NamedTuple):
    text: str
    notes: list[str]  # sentences on what was left out
    is_chat: bool = False


def strip_stamps(text: str) -> Cleaned:
    """The text without its stamps, if most lines have one. The words after a stamp always stay."""
    if len(EARLY_DIGIT.findall("\n" + text)) < text.count("\n") / MOST_LINES_TO_A_DIGIT:
        return Cleaned(text, [])  # as with nearly every book, and many times faster
    opening, stamps, bodies = _split(text, STAMP)
    opening, tags = SONG_TAG.subn("", opening)
    if not _are_most(opening, stamps, bodies):
        opening, stamps, bodies, tags = *_split(text, NAMED_VERSE), 0
        # "Pia 9:10" has the same shape, but does not count up by one.
        if not (_are_most(opening, stamps, bodies) and _are_verses(stamps)):
            return Cleaned(text, [])

    removed = {"date or time stamp": len(stamps), "song tag": tags}
    messages = _without_part_of_day([body.strip() for body in bodies])
    if _is_chat(messages):
        chat, removed["attachment or app's note"] = _chat(messages)
        return Cleaned(opening + chat, left_out(removed), is_chat=True)

    # A line that held only a stamp goes with it.
    text = "".join(body.removeprefix("\n") for body in bodies)
    text, removed["word timing"] = WORD_TIMING.subn("", text)
    if _are_verses(stamps):
        text, in_lines = VERSE_IN_LINE.subn("", text)
        removed = {"verse number": len(stamps) + in_lines, "song tag": tags}
    return Cleaned(opening + text, left_out(removed))


def _split(text: str, pattern: regex.Pattern[str]) -> tuple[str, list[str], list[str]]:
    """What comes before the first stamp, the stamps, and what follows each."""
    opening, *rest = pattern.split(text)
    return opening, rest[::2], rest[1::2]


def _are_most(opening: str, stamps: list[str], bodies: list[str]) -> bool:
    """Whether stamps begin most lines. A text that is only a list of dates keeps them.

    A message or a verse may run over several lines. So a stamp with a time or a verse in it needs
    only to begin most paragraphs. That is not enough for a date alone, which may head a diary's
    entry.
    """
    if len(stamps) < FEWEST_STAMPS or sum(bool(body.strip()) for body in bodies) < len(bodies) / 2:
        return False
    unstamped = [opening, *(body.partition("\n")[2] for body in bodies)]
    other_lines = sum(bool(line.strip()) for text in unstamped for line in text.split("\n"))
    if other_lines < len(stamps):
        return True
    other_paragraphs = sum(len(re.findall(r"\n *+\n *+\S", text)) for text in [opening, *bodies])
    timed = sum(bool(HAS_CLOCK.search(stamp)) for stamp in stamps)
    return timed > other_paragraphs and timed > other_lines / LINES_TO_A_STAMP


def _are_verses(stamps: list[str]) -> bool:
    """Whether most stamps count up as verses do: 1:9, 1:10, 2:1."""
    sample = [VERSE.fullmatch(stamp) for stamp in stamps[:1_000]]
    verses = [(found[1], int(found[2])) for found in sample if found]
    in_step = sum(
        after == (chapter, verse + 1) or after[1] == 1
        for (chapter, verse), after in pairwise(verses)
    )
    return in_step > len(sample) / 2


def _without_part_of_day(bodies: list[str]) -> list[str]:
    """Words such as "in the morning" end the stamp, if nearly every entry has one of a few."""
    found = [PART_OF_DAY.match(body) for body in bodies]
    parts = Counter(part[0] for part in found if part)
    if parts.total() < 0.9 * len(bodies) or len(parts) > min(len(bodies) / 2, 8):
        return bodies
    return [body[part.end() :] if part else body for body, part in zip(bodies, found, strict=True)]


def _is_chat(bodies: list[str]) -> bool:
    """Whether most entries have a speaker, and the speakers recur."""
    names = Counter(found[0] for found in map(SPEAKER.match, bodies) if found)
    recurring = sum(times for times in names.values() if times > 1)
    return names.total() > len(bodies) / 2 and recurring >= names.total() / 3


def _chat(bodies: list[str]) -> tuple[str, int]:
    """Each message as one line, without what the app marks as its own; and a count of those."""
    messages = []
    for body in filter(None, bodies):
        speaker = SPEAKER.match(body)
        name = f"{next(filter(None, speaker.groups())).strip()}: " if speaker else ""
        words = body[speaker.end() :] if speaker else body
        messages.append((name, [line.strip() for line in words.split("\n")]))
    attached = _attachments([line for _, lines in messages for line in lines])
    kept, removed = [], 0
    for name, lines in messages:
        words = " ".join(GONE if line in attached else APPS_OWN.sub(GONE, line) for line in lines)
        removed += words.count(GONE)
        if GONE not in words or words.strip(f" {GONE}"):
            kept.append(name + words)
    return "\n".join(kept), removed


def _attachments(lines: list[str]) -> set[str]:
    """The lines that only name a file, and those names, which an app may repeat below them.

    A name with spaces may be a sentence, as in "I sent plan.pdf (page two)". It counts only with
    the app's note after it: one that recurs, or that follows a name in title case.
    """
    files = list(filter(None, map(ATTACHMENT.fullmatch, lines)))
    notes = Counter(file[2] for file in files)
    attached = set()
    for line, name, note in (file.group(0, 1, 2) for file in files):
        is_apps_note = note.endswith(")") and (notes[note] > 1 or name.split(".")[0].istitle())
        if " " not in name or "•" in note or is_apps_note:
            attached |= {line, name}
    return attached
