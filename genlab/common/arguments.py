"""The API's keywords, and the checks that name a wrong argument of a public function."""

import dataclasses
import functools
import inspect
import os
import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from inspect import Parameter
from types import NoneType
from typing import Any, Literal, ParamSpec, TypeVar, get_args, get_origin

import msgspec

from genlab.common.errors import ArgumentError, GenlabError, explain
from genlab.common.options import Switch, options_of

P = ParamSpec("P")
T = TypeVar("T")
PathName = str | os.PathLike[str]
PathNames = PathName | Sequence[PathName]
# Paths are checked as strings, since msgspec does not know os.PathLike.
CHECKED_AS = {PathName: str, PathName | None: str | None, PathNames | None: str | list[str] | None}
UNCHECKED = (Any, Parameter.empty, Iterable[int])
DESCRIPTIONS = {
    int: "a whole number",
    float: "a number",
    bool: "True or False",
    str: "a string",
    os.PathLike: "a path",
    Sequence: "a list of them",
    tuple: "a list of strings",
    NoneType: "None",
}


class FileError(GenlabError, OSError):
    pass


def choices_of(field: dataclasses.Field) -> tuple[str, ...]:
    """The names that an option takes, if its type is `Literal[...]` or `Literal[...] | None`."""
    kinds = (field.type, *get_args(field.type))
    return next((get_args(kind) for kind in kinds if get_origin(kind) is Literal), ())


def from_keywords(settings: type[T], keywords: Mapping[str, Any]) -> T:
    """The options among the API's keywords or a command's flags. None stands for the default."""
    values = {}
    for keyword, field in options_of(settings).items():
        if keywords.get(keyword) is not None:
            value = convert(keyword, keywords[keyword], field.type)
            values[field.name] = not value if field.default is True else value
    return settings(**values)


def with_options(*settings: type) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Spell out a function's `**options` in its signature, for `help` and for `checked`."""

    def declare(function: Callable[P, T]) -> Callable[P, T]:
        signature = inspect.signature(function)
        *own, _ = signature.parameters.values()
        declared = [
            Parameter(keyword, Parameter.KEYWORD_ONLY, default=_keyword_default(field))
            for each in settings
            for keyword, field in options_of(each).items()
            if keyword not in signature.parameters
        ]
        parameters = sorted([*declared, *own], key=lambda parameter: parameter.kind)
        function.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        return function

    return declare


def _keyword_default(field: dataclasses.Field) -> Any:
    return False if field.type is bool else field.default


def checked(function: Callable[P, T]) -> Callable[P, T]:
    """Make a public function report a wrong argument or a bad path as a GenlabError."""
    signature = inspect.signature(function)

    @functools.wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            bound = signature.bind(*args, **kwargs)
        except TypeError as error:
            raise ArgumentError(f"{function.__name__}(): {error}.") from None
        for name, value in bound.arguments.items():
            if (annotation := signature.parameters[name].annotation) not in UNCHECKED:
                bound.arguments[name] = convert(name, value, annotation)
        try:
            return function(*bound.args, **bound.kwargs)
        except OSError as error:
            raise FileError(explain(error)) from error

    return call


def convert(name: str, value: Any, annotation: Any) -> Any:
    """The value as its annotation's type, or an ArgumentError."""
    if annotation is bool and isinstance(_plain(value), int | None):
        return bool(value)
    if annotation == Switch | None and isinstance(value, bool):
        return "on" if value else "off"
    try:
        return msgspec.convert(_plain(value), CHECKED_AS.get(annotation, annotation))
    except msgspec.ValidationError:
        wanted = _describe(annotation)
        raise ArgumentError(f"{name} must be {wanted}, not {reprlib.repr(value)}.") from None


def _plain(value: Any) -> Any:
    """Paths as strings, and NumPy's or torch's numbers as Python's."""
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.item() if getattr(value, "ndim", None) == 0 else value


def _describe(annotation: Any) -> str:
    if isinstance(annotation, str):  # one of a Literal's choices
        return repr(annotation)
    kind = get_origin(annotation) or annotation
    return DESCRIPTIONS.get(kind) or " or ".join(map(_describe, get_args(annotation)))
