"""Small helpers for the sentences that pages and commands show."""

import re
from collections.abc import Collection, Mapping, Sequence


def count(number: int, noun: str, plural: str = "") -> str:
    """count(1200, "note") -> "1,200 notes"; count(2, "entry", "entries") -> "2 entries" """
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {plural or noun + 's'}"


def listed(words: Sequence[str]) -> str:
    """["a", "b", "c"] -> "a, b and c" """
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def shorten(text: str, longest: int) -> str:
    """shorten("It was\\na dark night", 10) -> "It was a…" """
    text = " ".join(text.split())
    return text if len(text) <= longest else text[: longest - 1].rstrip() + "…"


def percent(fraction: float) -> str:
    """A percentage to one decimal place. It says 100% only for all, and 0% only for none."""
    if 0 < fraction < 0.001:
        return "<0.1%"
    if 0.999 < fraction < 1:
        return "99.9%"
    return f"{fraction:.1%}"


def free_name(name: str, taken: Collection[str], longest: int | None = None) -> str:
    """`name`, or else the first of "name (2)", "name (3)" and so on that is not taken."""
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        suffix = f" ({number})"
        stem = name[: longest - len(suffix)].rstrip() if longest else name
        candidate = stem + suffix
    return candidate


def distinct_names(names: Sequence[str]) -> list[str]:
    """Number the repeats: ["a", "a", "a (2)"] -> ["a", "a (3)", "a (2)"]."""
    taken, seen = set(names), set()
    distinct = []
    for name in names:
        distinct.append(free_name(name, taken) if name in seen else name)
        seen.add(name)
        taken.add(distinct[-1])
    return distinct


def escape_markdown(text: str) -> str:
    """Markdown that shows `text` as it is."""
    text = re.sub(r"[\\`*_\[\]<>$~|#&]", r"\\\g<0>", " ".join(text.split()))
    # Emoji, links, lists and arrows ignore a backslash. An invisible word joiner breaks them.
    return re.sub(
        r"(?<=[:@])(?=\S)|(?<=www)|(?<=-)(?=\\>|- )|(?<=[<>])(?=[-=])|^(?=[-+\d])", "\u2060", text
    )


def left_out(amounts: Mapping[str, int]) -> list[str]:
    """{"picture": 2, "footnote": 0} -> ["Left out 2 pictures."]"""
    found = [count(number, noun) for noun, number in amounts.items() if number]
    return [f"Left out {', '.join(found)}."] if found else []
