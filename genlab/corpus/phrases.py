"""Leaving out parts of lines: addresses, pictures' places, and the phrases that a person names.

No rule can tell "Missed voice call" from a refrain. So genlab only names the lines that recur,
and the person chooses which to drop.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence

import regex

from genlab.common.wording import count, shorten
from genlab.corpus.clean import one_line
from genlab.corpus.form import Form

GONE = "\0"  # stands for what was left out, until `close_gaps`; a tidy text never has it

ILLUSTRATION = re.compile(r"\[(?i:illustrations?)\b(?:[^\[\]]|\[[^\[\]]{0,200}+\]){0,2000}+\]")
# A link ends before the punctuation of its sentence.
LINK = (
    r"(?:[a-z]{3,12}://|\bwww\."
    # Without those, it takes a usual ending or a digit in the path: "so.be/it" is no link.
    r"|(?<![\w.])(?-i:(?:[a-z\d-]{1,30}\.){1,3}(?:com?|org|net|ly|[a-z]{2,3}(?=/\S{0,99}\d)))/)"
    r"(?:[.,;:!?']*+(?:[\w#$%&*+/=@~À-ԯ-]|\([\w-]*+\)))++"
)
EMAIL = r"(?<![\w.+-])(?:mailto:)?\w[\w.+-]{0,63}+@(?:[\w-]{1,63}\.){1,5}[a-z]{2,12}\b"
# A number is a phone's only if it is written as one. Any other may be a date or an amount.
PHONE = (
    r"(?<![\w.,:/+-])(?:\+\d(?:[ .‑()-]{0,2}\d){8,14}|@\d{9,15}"  # +44 7700 900123, or a mention
    r"|(?:1[ .-])?(?:\(\d{3}\) ?|[2-9]\d\d[ .-])\d{3}[ .-]\d{4}"  # (202) 555-0100
    r"|\(0\d{1,4}\) ?\d{3,4}[ -]?\d{3,4}|0[1-9]\d{0,3}[ /-]?\d{3,4}[ -]?\d{3,4}(?<=[\d /-]{10})"
    r"|0[1-9](?:[ .]\d\d){4})(?![\w-]|[.,:/]\d)"  # 07700 900123, 01 99 00 12 34
)
ADDRESS = re.compile(f"{LINK}|{EMAIL}|{PHONE}", re.ASCII | re.IGNORECASE)
# A quick look for an "@", a link's slash or a long number spares most texts the slower search.
SIGN_OF_ADDRESS = re.compile(
    r"[0-9@/](?:(?<=@)|(?<=:/)|(?<=\.\w\w/)|(?<=\.\w{3}/)|\d(?:\W{0,2}\d){6})"
)
ADDRESS_AS_SPEAKER = re.compile(rf"(?:[+(]*\d(?:[ ‑()-]{{0,2}}\d){{8,14}}|{EMAIL})(?=: )")

QUOTED = regex.compile(r"^[\p{Quotation_Mark}\p{Pd}\p{Ll}]|\p{Quotation_Mark}$")
MOST_RECURRING = 12
RAREST_IN_PROSE = 1 / 200  # of the lines; a novel's headings and short answers are rarer


def strip_addresses(text: str) -> tuple[str, list[str]]:
    """Leave out links, e-mail addresses and phone numbers, unless the text is a list of them."""
    if not _may_hold_address(text):
        return text, []
    lines = text.split("\n")
    labels: dict[str, str] = {}
    removed = listed = 0
    for row, line in enumerate(lines):
        if not _may_hold_address(line):
            continue
        if speaker := ADDRESS_AS_SPEAKER.match(line):
            line = (
                labels.setdefault(speaker[0], f"Person {len(labels) + 1}") + line[speaker.end() :]
            )
        lines[row], found = ADDRESS.subn(GONE, line)
        removed += found
        listed += bool(found) and not any(map(str.isalpha, lines[row]))
    if listed > sum(map(bool, map(str.strip, lines))) / 2:
        return text, []
    kinds = "link, e-mail address or phone number", "links, e-mail addresses or phone numbers"
    notes = [f"Left out {count(removed, *kinds)}."] if removed else []
    if labels:
        notes.append(f"Labelled {count(len(labels), 'speaker')} who had only an address.")
    return "\n".join(lines), notes


def _may_hold_address(text: str) -> bool:
    return "www." in text or bool(SIGN_OF_ADDRESS.search(text))


def drop_phrases(text: str, phrases: Sequence[str]) -> tuple[str, Counter[str]]:
    """Leave out each phrase, also where it wraps or touches a word, and count how often."""
    dropped: Counter[str] = Counter()
    tidied = dict.fromkeys(filter(None, map(one_line, phrases)))
    for phrase in sorted(tidied, key=len, reverse=True):
        pattern = r"\s++".join(map(regex.escape, phrase.split()))
        if " " not in phrase:  # to drop "ok" must not spoil "look"
            within_word = r"(?<=\p{Ll})\p{Ll}"
            pattern = rf"(?!{within_word}){pattern}(?!{within_word})"
        text, dropped[phrase] = regex.subn(pattern, GONE, text)
    return close_gaps(text), dropped


def close_gaps(text: str) -> str:
    """Remove each GONE. A line that is left with nothing but its speaker goes whole."""
    if GONE not in text:
        return text
    lines, kept = text.split("\n"), []
    speakers = _speakers(lines)
    for line in lines:
        if GONE not in line:
            kept.append(line)
        elif _message(line, speakers).strip(f" {GONE}<>()"):
            line = re.sub(r" ?[(<]\0[)>]|(?<! ) ++\0(?=[.,;:!?])", "", line)
            kept.append(re.sub(r"(?<=\w)\0++(?=\w)", " ", line).replace(GONE, "").strip(" "))
    return "\n".join(kept)


def recurring_lines(text: str, form: Form) -> tuple[tuple[str, int], ...]:
    """The commonest lines that recur word for word, with their counts. Speakers are ignored."""
    lines = list(filter(None, map(str.strip, text.split("\n"))))
    fewest = max(3, len(lines) * RAREST_IN_PROSE)
    if form != "prose":
        speakers, fewest = _speakers(lines), 2 if form == "verse" else 3
        lines = [_message(line, speakers) for line in lines]
    found = [
        (" ".join(line.split()), times)
        for line, times in Counter(lines).most_common(10 * MOST_RECURRING)
        if times >= fewest and any(map(str.isalpha, line)) and not line.endswith(":")
        if not (form == "prose" and QUOTED.search(line))  # speech, or a paragraph's last words
    ]
    # A chat has dozens of one-word answers, which must not crowd out the app's longer notices.
    single_words = [each for each in found[MOST_RECURRING // 2 :] if " " not in each[0]]
    shown = sorted(found, key=lambda each: each in single_words)[:MOST_RECURRING]
    return tuple(each for each in found if each in shown)


def phrase_notes(text: str, drop: Sequence[str], recurring: Sequence[tuple[str, int]]) -> list[str]:
    """Sentences on how often each phrase was dropped, and on the recurring lines that stay."""
    _, dropped = drop_phrases(text, drop)
    notes = [f"Dropped “{shorten(each, 60)}” {count(n, 'time')}." for each, n in dropped.items()]
    if kept := [f"“{shorten(line, 60)}” ({n:,})" for line, n in recurring if line not in dropped]:
        notes.append(f"These lines recur word for word, and were kept: {', '.join(kept)}.")
    return notes


def _speakers(lines: list[str]) -> Collection[str]:
    """The names that keep opening lines, as "Pia: " does, if a good share of the lines has one."""
    names = Counter(line.partition(": ")[0] for line in lines if ": " in line[:80])
    if names.total() < sum(map(bool, lines)) / 2:
        return ()
    return {name for name, times in names.items() if times > 1}


def _message(line: str, speakers: Collection[str]) -> str:
    name, _, words = line.partition(": ")
    return words if name in speakers else line
