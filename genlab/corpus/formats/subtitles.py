"""Subtitles (SubRip, WebVTT and SubStation) -> their spoken lines."""

import html
import re
from collections import Counter

from genlab.common.zips import damaged, has_suffix
from genlab.corpus.extract import Extract

TIMING = r"\d+:\d\d:\d\d[,.]\d+ *-+> *\d"
OPENINGS = {
    "srt": re.compile(rf"\s*(?:\d+\s+)?{TIMING}"),
    "vtt": re.compile(r"\s*WEBVTT\b"),
    "ass": re.compile(r"\s*\[Script Info\]"),
}
WORD_TIMING = re.compile(r"<(?:\d+:)?\d\d:\d\d\.\d{3}>")  # in automatic captions
SOUND = re.compile(r"[- ]*(?:\[[^\[\]]*\]|\([^()]*\)|[♪♫ ]+)")  # such as "[door slams]"
# pysubs2 takes quadratic time on long runs of white space or digits, and on brackets that never
# close. So gaps are shortened, and such brackets and digits are hidden as character references.
LONG_GAP = re.compile(r"\s{5,}")
UNCLOSED = re.compile(r"<(?![^<>]{0,500}+>)|\{(?![^{}]*+\})|(?<=\d{20})\d")


def subtitle_format(name: str, text: str) -> str | None:
    """pysubs2's name for the file's format, or None. Its own guess takes prose for SubRip."""
    opening = text[:2_000]
    for kind, pattern in OPENINGS.items():
        if pattern.match(opening):
            return kind
    return "srt" if has_suffix(name, ".srt") and re.search(TIMING, opening) else None


def _short_gap(gap: re.Match[str]) -> str:
    return "\n" * min(gap[0].count("\n"), 2) or " "


def read_subtitles(name: str, text: str, kind: str) -> Extract:
    import pysubs2

    text, word_timings = WORD_TIMING.subn("", re.sub("\r\n?", "\n", text))
    text = UNCLOSED.sub(lambda bracket: f"&#{ord(bracket[0])};", LONG_GAP.sub(_short_gap, text))
    try:
        events = pysubs2.SSAFile.from_string(text, format_=kind).get_text_events()
    except (pysubs2.Pysubs2Error, ValueError, LookupError) as error:
        raise damaged(name) from error
    cues, previous, removed = [], None, Counter(timing=len(events))
    for event in events:
        shown = event.plaintext
        if kind == "vtt":  # pysubs2 appends the notes and the next cue's name to a cue
            shown = shown.partition("\n\n")[0]
        spoken = []
        for line in filter(None, map(str.strip, html.unescape(shown).split("\n"))):
            # Automatic captions scroll, so each cue repeats the last line of the one before.
            if word_timings and line == previous:
                continue
            previous = line
            if SOUND.fullmatch(line):
                removed["sound description"] += 1
            else:
                spoken.append(line)
        if spoken:
            cues.append("\n".join(spoken))
    return Extract(
        name=name,
        format="subtitles",
        text="\n\n".join(cues),
        lines="\n".join(cues),
        removed=removed,
    )
