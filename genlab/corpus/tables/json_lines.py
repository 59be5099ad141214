"""JSON Lines, or one JSON array of records -> rows, with a column for each key."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from genlab.corpus.tables.rows import Row, Table, check_columns, check_table_size, tidy_cell
from genlab.corpus.tidy import one_line
from genlab.errors import GenlabError

SUFFIXES = (".jsonl", ".ndjson", ".json")
OPENING = re.compile(r'\s*+(?:\[\s*+)?\{\s*+"[^"\n]*+"\s*+:')
DECODER = json.JSONDecoder(parse_int=str, parse_float=str, strict=False)  # numbers stay as typed
NOT_JSON = (ValueError, RecursionError)


def read_json_table(name: str, text: str) -> Table | None:
    """The table, or None if the file is not JSON by its name or by its opening."""
    named_json = name.lower().endswith(SUFFIXES)
    if not text.strip() or not (named_json or OPENING.match(text)):
        return None
    check_table_size(name, lines=text.count("\n"), cells=text.count("{") + text.count("["))
    records, broken = _parse(text)
    if len(broken) > len(records):
        if not named_json:
            return None
        raise GenlabError(
            f"{name} is not valid JSON or JSON Lines, from line {broken[0]}. "
            "Put one whole record on each line."
        )

    has_keys = not all(isinstance(record, list) for record in records.values())
    try:
        fields = {line: _fields(record, has_keys) for line, record in records.items()}
    except RecursionError as error:
        raise GenlabError(f"{name} nests its values too deeply. Flatten its records.") from error
    keys = list(dict.fromkeys(key for values in fields.values() for key in values))
    check_columns(name, len(keys))
    check_table_size(name, lines=len(records), cells=len(records) * len(keys))
    rows = [Row(line, line, [], broken=True) for line in broken]
    for line, values in fields.items():
        rows.append(Row(line, line, [values.get(key, "") for key in keys]))
    return Table(
        rows=sorted(rows),
        format="JSON records",
        keys=[one_line(key) for key in keys] if has_keys else None,
        broken_rows="of invalid JSON",
    )


def _parse(text: str) -> tuple[dict[int, Any], list[int]]:
    """The records by their line or their place in the array, and the lines that are not JSON."""
    with suppress(*NOT_JSON):
        whole = DECODER.decode(text)
        return dict(enumerate(whole if isinstance(whole, list) else [whole], start=1)), []
    records, broken = {}, []
    for number, line in enumerate(re.split("\r\n?|\n", text), start=1):
        if line := line.strip("\ufeff\x1a \t,"):
            try:
                records[number] = DECODER.decode(line)
            except NOT_JSON:
                broken.append(number)
    return records, broken


def _fields(record: Any, has_keys: bool) -> dict[str, str]:
    """{"user": {"name": "Nell"}, "tags": ["a", "b"]} -> {"user.name": "Nell", "tags": "a\\nb"}"""
    if not has_keys:
        record = {str(position): value for position, value in enumerate(record)}
    values = defaultdict(list)
    for key, value in _leaves(record, ""):
        values[key or "text"].append(value)
    return {key: tidy_cell("\n".join(texts)) for key, texts in values.items()}


def _leaves(value: Any, key: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for inner_key, inner in value.items():
            yield from _leaves(inner, f"{key}.{inner_key}" if key else inner_key)
    elif isinstance(value, list):
        for inner in value:
            yield from _leaves(inner, key)
    elif isinstance(value, bool):
        yield key, json.dumps(value)
    else:
        yield key, value if isinstance(value, str) else ""  # null and NaN are empty
