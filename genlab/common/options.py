"""Declaring the public options.

An option is declared once, as a dataclass's field: `top_k: int = option(0, "its meaning")`. Its
flag (`--top-k N`), its Python keyword and the check of its type all follow from that line.
"""

import dataclasses
from typing import Any, Literal

Switch = Literal["on", "off"]  # Python may also give True or False


def option(default: Any, meaning: str, keyword: str = "") -> Any:
    """A dataclass's field that is also a command's flag and a keyword of the API.

    `keyword` is needed only if it is not the field's name. A field that is True by default is
    turned off by its keyword, as `end_early` is by `keep_going`.
    """
    return dataclasses.field(default=default, metadata={"meaning": meaning, "keyword": keyword})


def options_of(settings: type) -> dict[str, dataclasses.Field]:
    """The fields that were declared with `option`, by their keywords."""
    declared = [field for field in dataclasses.fields(settings) if field.metadata]
    return {field.metadata["keyword"] or field.name: field for field in declared}


def as_keywords(options: Any) -> dict[str, Any]:
    """The inverse of `arguments.from_keywords`. Options that have their default are left out."""
    keywords = {}
    for keyword, field in options_of(type(options)).items():
        if (value := getattr(options, field.name)) != field.default:
            keywords[keyword] = True if field.type is bool else value
    return keywords
