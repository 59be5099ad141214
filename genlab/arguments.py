"""Checking a public function's arguments against its annotations, so that a wrong one is named."""

import functools
import inspect
import os
import reprlib
from collections.abc import Callable, Sequence
from types import NoneType, UnionType
from typing import Any, Literal, ParamSpec, TypeVar, Union, get_args, get_origin

from genlab.errors import GenlabError, explain

P = ParamSpec("P")
T = TypeVar("T")
DESCRIPTIONS = {
    int: "a whole number",
    float: "a number",
    bool: "True or False",
    str: "a string",
    os.PathLike: "a path",
    Sequence: "a list of them",
    NoneType: "None",
}


class ArgumentError(GenlabError, TypeError):
    pass


class FileError(GenlabError, OSError):
    pass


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
            parameter = signature.parameters[name]
            if parameter.kind is parameter.VAR_KEYWORD:
                bound.arguments[name] = _checked_keywords(function, value, parameter.annotation)
            else:
                bound.arguments[name] = _checked_value(name, value, parameter.annotation)
        try:
            return function(*bound.args, **bound.kwargs)
        except OSError as error:
            raise FileError(explain(error)) from error

    return call


def _checked_keywords(function: Callable, given: dict[str, Any], annotation: Any) -> dict[str, Any]:
    """For `**keywords: Unpack[SomeTypedDict]`."""
    [typed_dict] = get_args(annotation)
    annotations = typed_dict.__annotations__
    for name in given:
        if name not in annotations:
            raise ArgumentError(
                f"{function.__name__}(): got an unexpected keyword argument {name!r}."
            )
    return {name: _checked_value(name, value, annotations[name]) for name, value in given.items()}


def _checked_value(name: str, value: Any, annotation: Any) -> Any:
    if getattr(value, "ndim", None) == 0:  # a NumPy or torch number
        value = value.item()
    if not _fits(value, annotation):
        raise ArgumentError(f"{name} must be {_describe(annotation)}, not {reprlib.repr(value)}.")
    return bool(value) if annotation is bool else value


def _fits(value: object, annotation: Any) -> bool:
    kind, options = get_origin(annotation) or annotation, get_args(annotation)
    if kind in (Union, UnionType):
        return any(_fits(value, option) for option in options)
    if kind is Literal:
        return isinstance(value, str) and value in options
    if kind is Sequence:
        return isinstance(value, list | tuple) and all(_fits(item, options[0]) for item in value)
    if kind in (int, float):
        return isinstance(value, int | kind) and not isinstance(value, bool)
    if kind is bool:
        return value is None or isinstance(value, int)
    return kind not in DESCRIPTIONS or isinstance(value, kind)


def _describe(annotation: Any) -> str:
    kind, options = get_origin(annotation) or annotation, get_args(annotation)
    if kind in (Union, UnionType):
        return " or ".join(map(_describe, options))
    if kind is Literal:
        return " or ".join(map(repr, options))
    return DESCRIPTIONS[kind]
