"""Reading and writing a typed list of values, such as "100, 500, all"."""

import re
from collections.abc import Sequence

from genlab.common.errors import GenlabError
from genlab.runs.schema import Value
from genlab.vocab.options import KIND_NAMES

ALL = "all"  # the size that cuts no token
WHOLE_NUMBER = "[1-9][0-9]{0,8}"
DECIMAL = r"[0-9]{1,9}(?:\.[0-9]{0,9})?|\.[0-9]{1,9}"
# A size may name its own kind of entry, as in subword:300.
SIZE = f"(?:(?:{'|'.join(KIND_NAMES)}):)?(?:{ALL}|{WHOLE_NUMBER})"
MOST_TEMPERATURES, HIGHEST_TEMPERATURE = 10, 5
USUAL_TEMPERATURES = "0, 0.5, 1, 1.5, 2"


def split_values(typed: str, pattern: str, advice: str) -> list[str]:
    """The parts of a typed list. Unless each matches `pattern`, the advice is raised."""
    parts = re.findall(r"[^\s,;]+", typed.lower())
    if not parts or not all(re.fullmatch(pattern, part) for part in parts):
        raise GenlabError(advice)
    return parts


def parse_whole_numbers(typed: str) -> list[Value]:
    advice = "Give the values as whole numbers above 0, with commas between them."
    return [int(part) for part in split_values(typed, WHOLE_NUMBER, advice)]


def parse_shares(typed: str) -> list[Value]:
    advice = "Give each share as a number above 0 and at most 1: 0.25, 0.5, 1."
    return [float(part) for part in split_values(typed, DECIMAL, advice)]


def parse_starts(typed: str) -> list[Value]:
    """Only commas separate starts, since a folder's name may have spaces and capitals."""
    starts: list[Value] = [part.strip() for part in typed.split(",")]
    if not all(starts):
        raise GenlabError("Give each start as scratch, base or a run's folder: scratch,base.")
    return starts


def parse_sizes(typed: str) -> list[Value]:
    """'100, 1500,all' -> [100, 1500, 'all']. A comma never marks thousands."""
    if marked := _likely_thousands(typed):
        first, second = marked.split(",")
        two_sizes = "" if second[0] == "0" else f" For two sizes, add a space: {first}, {second}."
        raise GenlabError(
            f"A comma separates sizes, so write {marked} as {first}{second}.{two_sizes}"
        )
    advice = "Give the sizes as whole numbers above 0, or all: 100, 500, 2000, all."
    return [int(part) if part.isdigit() else part for part in split_values(typed, SIZE, advice)]


def parse_temperatures(typed: str) -> list[float]:
    advice = (
        f"Give up to {MOST_TEMPERATURES} temperatures from 0 to {HIGHEST_TEMPERATURE}, such as "
        f"{USUAL_TEMPERATURES}."
    )
    temperatures = sorted({float(part) for part in split_values(typed, DECIMAL, advice)})
    if len(temperatures) > MOST_TEMPERATURES or temperatures[-1] > HIGHEST_TEMPERATURE:
        raise GenlabError(advice)
    return temperatures


def type_values(values: Sequence[Value], separator: str = ", ") -> str:
    """The values as the functions above read them."""
    parts = [f"{v:.9f}".rstrip("0").rstrip(".") if isinstance(v, float) else str(v) for v in values]
    typed = separator.join(parts)
    return ", ".join(parts) if _likely_thousands(typed) else typed


def _likely_thousands(typed: str) -> str | None:
    """The first two numbers that may well be one number with a comma in it."""
    for pair in re.finditer(r"\b([0-9]{1,3}),(?=([0-9]{3})\b)", typed):
        first, second = pair.groups()
        before, after = typed[: pair.start()], typed[pair.end(2) :]
        earlier = [int(size) for size in re.findall(r"[0-9]{1,9}", before)]
        stands_alone = not before.endswith(",") and not re.match(r",\S", after)
        if (
            second[0] == "0"  # 2,000
            or first == "1"  # 1,500
            or (len(first) == 1 and stands_alone)  # 2,500
            or (len(first) < 3 and any(size >= int(first) for size in earlier))  # 500,12,500
        ):
            return f"{first},{second}"
    return None
