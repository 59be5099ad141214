"""JSON Lines, or JSON records alone or in a script -> rows, with a column for each key."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

from genlab.common.errors import GenlabError
from genlab.common.wording import left_out
from genlab.common.zips import damaged, has_suffix
from genlab.corpus.clean import one_line
from genlab.corpus.tables import Row, Table, check_table_size, is_text_heading, lost

SUFFIXES = (".jsonl", ".ndjson", ".json")
OPENING = re.compile(r'\s*+(?:\[\s*+)?\{\s*+"[^"\n]*+"\s*+:')
# What comes before JSON that is saved as a script: "window.YTD.tweets.part0 = ", "callback(".
SCRIPT = re.compile(
    r"""(?:\s|//.*+|/\*(?s:.*?)\*/)*+(?:export\s++)?(?:(?:var|let|const)\s++)?"""
    r"""(?:default|[\w$][\w$.\[\]"']*+\s*+[=(])\s*+(?=\{\s*+"|\[\s*+[]{"])"""
)
NOT_JSON = (ValueError, RecursionError)
# A number, a date, a UUID, or the like of "post_17" and "U01AB2CD"; but not "sentence1".
ID = re.compile(r"\D?\d[\W\dTZ]*|[\da-f-]{16,}|\D*\d\D*\d.*")
MOST_FIELDS = 100  # an object with more keys than this is no record


def _list_if_keyed_by_id(fields: dict[str, Any]) -> dict[str, Any] | list[Any]:
    """{"17": a, "18": b} -> [a, b]."""
    values = list(fields.values())
    are_records = all(isinstance(value, dict) for value in values)
    ids = sum(
        bool(ID.fullmatch(key[:100]) or (are_records and re.search(r"\d", key))) for key in fields
    )
    is_list = ids > len(fields) / 2 or (are_records and len(fields) > MOST_FIELDS)
    return values if is_list else fields


DECODER = json.JSONDecoder(  # numbers stay as typed
    object_hook=_list_if_keyed_by_id, parse_int=str, parse_float=str, strict=False
)


def read_json_table(name: str, text: str) -> Table | None:
    """The table, or None if the file is not JSON by its name or by its opening."""
    script = SCRIPT.match(text)
    if not (script or has_suffix(name, SUFFIXES) or OPENING.match(text)):
        return None
    # Refuse a huge file before it is parsed. Its brackets tell its size better than its lines.
    check_table_size(name, cells=text.count("{") + text.count("["))
    if script and not (text := _data_in_script(name, text[script.end() :])):
        return None
    records, broken = _parse(name, text)
    if len(broken) <= len(records):
        return _table(name, records, broken)
    if not has_suffix(name, SUFFIXES):
        return None
    raise GenlabError(
        f"{name} is not valid JSON or JSON Lines, from line {broken[0]}. "
        "Put one whole record on each line."
    )


def _data_in_script(name: str, text: str) -> str:
    """The JSON that a script holds. Empty for a program, which goes on after its data."""
    try:
        _, end = DECODER.raw_decode(text)
    except NOT_JSON as error:
        if OPENING.match(text) and has_suffix(name, ".js"):
            raise damaged(name) from error
        return ""
    return "" if text[end:].strip(");\x1a \t\r\n") else text[:end]


def _table(name: str, records: dict[int, Any], broken: list[int]) -> Table:
    records, notes = _unwrapped(records)
    check_table_size(name, lines=len(records))
    has_keys = not all(isinstance(record, list) for record in records.values())
    if not has_keys:
        records = {line: dict(enumerate(record)) for line, record in records.items()}
    try:
        # The keys that hold a string in some record. Each is one column in all of them.
        plain = {key for record in records.values() for key, text in _leaves(record) if text}
        fields = {line: _fields(record, plain) for line, record in records.items()}
    except RecursionError as error:
        raise GenlabError(f"{name} nests its values too deeply. Flatten its records.") from error
    keys = list(dict.fromkeys(key for values in fields.values() for key in values))
    check_table_size(name, cells=len(records) * len(keys), columns=len(keys))
    rows = (Row(line, [values.get(key, "") for key in keys]) for line, values in fields.items())
    return Table(
        name=name,
        rows=[row for row in rows if row.filled],
        format="JSON records",
        names=keys if has_keys else [],
        notes=notes,
        warnings=lost(name, broken, "of truncated or invalid JSON"),
    )


def _parse(name: str, text: str) -> tuple[dict[int, Any], list[int]]:
    """The records by their line or their place in the array, and the lines that are not JSON."""
    try:
        whole = DECODER.decode(text)
        return dict(enumerate(whole if isinstance(whole, list) else [whole], start=1)), []
    except NOT_JSON as error:
        # A cut may fall within a string, or a few characters into "false" or "\u2026".
        end = len(text.rstrip())
        slack = 0 if text[end - 1 : end] in ("]", "}") else len("\\u2026")
        reached = getattr(error, "pos", 0) >= max(end - slack, 6)
        if "Extra data" not in str(error) and (reached or "Unterminated" in str(error)):
            raise GenlabError(
                f"{name} is truncated: its JSON stops before its end. Try a fresh copy."
            ) from error
    check_table_size(name, lines=text.count("\n"))
    records, broken = {}, []
    for number, line in enumerate(re.split("\r\n?|\n", text), start=1):
        if line := line.strip("\ufeff\x1a \t,"):
            try:
                records[number] = DECODER.decode(line)
            except NOT_JSON:
                broken.append(number)
    return records, broken


def _unwrapped(records: dict[int, Any]) -> tuple[dict[int, Any], list[str]]:
    """The records inside a lone object such as {"messages": [...]}, and notes for the report."""
    whole = next(iter(records.values()), None)
    if len(records) > 1 or not whole or not isinstance(whole, dict):
        return records, []
    key = max(whole, key=lambda key: len(str(whole[key])))
    if _records_in(whole) or not _records_in(whole[key]):
        return dict(enumerate(_records_in(whole), start=1)) or records, []
    others = left_out({"other top-level field": len(whole) - 1})
    notes = [f"The records are those under “{one_line(key)}”.", *others]
    return dict(enumerate(_records_in(whole[key]), start=1)), notes


def _records_in(value: Any) -> list[Any]:
    """The objects in a list, or under keys of any kind if those objects have a field in common."""
    items = list(value.values()) if isinstance(value, dict) else value
    if not (isinstance(items, list) and items and all(isinstance(item, dict) for item in items)):
        return []
    are_alike = len(items) > 1 and set.intersection(*map(set, items))
    return items if isinstance(value, list) or are_alike else []


def _fields(record: Any, plain: set[str]) -> dict[str, str]:
    """{"user": {"name": "Nell"}, "tags": ["a", "b"]} -> {"user.name": "Nell", "tags": "a\\nb"}"""
    values = defaultdict(list)
    for key, value in _leaves(record, "", plain):
        values[key or "text"].append(value)
    return {key: "\n".join(texts) for key, texts in values.items()}


def _words_of(piece: Any) -> str:
    """{"type": "bold", "text": "now"} -> "now". Without a key for text, its longest string."""
    texts = {key: text for key, text in _leaves(piece) if key != "type"}
    headed = [text for key, text in texts.items() if is_text_heading(key)]
    return max(headed or texts.values(), key=len, default="")


def _leaves(value: Any, key: str = "", plain: Collection[str] = ()) -> Iterator[tuple[str, str]]:
    """Each string with its key. An object under one of the `plain` keys gives only its words."""
    if isinstance(value, dict) and key and key in plain:
        yield key, _words_of(value)
    elif isinstance(value, dict):
        for inner_key, inner in value.items():
            yield from _leaves(inner, f"{key}.{inner_key}" if key else str(inner_key), plain)
    elif isinstance(value, list) and {type(piece) for piece in value} == {str, dict}:
        yield key, "".join(map(_words_of, value))  # the styled and the plain pieces of one text
    elif isinstance(value, list):
        for inner in value:
            yield from _leaves(inner, key, plain)
    elif isinstance(value, bool):
        yield key, json.dumps(value)
    else:
        yield key, value if isinstance(value, str) else ""  # null and NaN are empty
