"""Parse a SPEC: ``name`` or ``name:key=value,key=value``."""

import ast
import inspect
import re
import warnings
from collections.abc import Collection, Iterable
from functools import partial
from typing import Any, NamedTuple

from lassolab.core import InputError

# As a parameter's value, each stands for that k on each set.
KNOWN_K = {"people": "the people's most common k", "designed": "the designed k"}

_LONGEST_NAME = 60
_WORDS = {"true": True, "false": False, "none": None}
_NEXT_SETTING = re.compile(r",(?=\s*\w+\s*=)")  # any other comma is part of a value
_NEXT_VALUE = re.compile(r",(?![^(\[]*[)\]])")  # a comma that is not in brackets
_RANGE = re.compile(r"(-?\d{1,6})\.\.(-?\d{1,6})")


class Spec(NamedTuple):
    """The name of an algorithm, and its parameters."""

    name: str
    params: dict[str, Any]

    def __str__(self) -> str:
        settings = ",".join(f"{key}={_spell(value)}" for key, value in self.params.items())
        return f"{self.name}:{settings}" if settings else self.name

    def refuse_other_than(self, accepted: Collection[str]) -> None:
        """Raise `InputError` if a parameter is not among these."""
        if unknown := [key for key in self.params if key not in accepted]:
            takes = ", ".join(accepted) or "none"
            raise InputError(f"{self.name} has no parameter {unknown[0]}. It takes: {takes}.")


def parse_spec(text: str) -> Spec:
    """Split a SPEC. A value is a number, true, false, none, a list in brackets, or else text."""
    name, colon, settings = (part.strip() for part in text.partition(":"))
    if not all(part.isidentifier() for part in name.split(".")):
        raise _malformed(text, "it must start with an algorithm's name")
    params: dict[str, Any] = {}
    for setting in _NEXT_SETTING.split(settings) if colon else []:
        key, _, value = (part.strip() for part in setting.partition("="))
        if not key.isidentifier() or not value:
            raise _malformed(text, f"{setting.strip()!r} is not key=value")
        if key in params:
            raise _malformed(text, f"it sets {key} twice")
        params[key] = _parse_value(value)
    return Spec(name, params)


def parse_grid(texts: Iterable[str]) -> dict[str, list[Any]]:
    """Read ``key=a,b,c`` for each parameter. ``2..6`` stands for the whole numbers from 2 to 6."""
    grid: dict[str, list[Any]] = {}
    for text in texts:
        key, _, listed = (part.strip() for part in text.partition("="))
        values = [value.strip() for value in _NEXT_VALUE.split(listed)]
        if not key.isidentifier() or not all(values):
            raise InputError(f"Cannot read the grid {text!r}. Write key=a,b,c, such as k=2,3,4.")
        if key in grid:
            raise InputError(f"The grid has {key} twice. List its values once.")
        grid[key] = []
        for value in values:
            ends = _RANGE.fullmatch(value)
            grid[key] += range(int(ends[1]), int(ends[2]) + 1) if ends else [_parse_value(value)]
    return grid


def name_of(code: Any) -> str:
    """Name an object as its user would: a function by its name, an estimator as it prints."""
    if isinstance(code, partial):
        return name_of(code.func)
    if inspect.isclass(code) or inspect.isroutine(code):
        name = code.__name__.strip("<>")
    else:
        name = " ".join(repr(code).split())
        if name.startswith("<") or " at 0x" in name or len(name) > _LONGEST_NAME:
            name = type(code).__name__
    return str(name)


def _spell(value: object) -> str:
    if isinstance(value, str) and value and _parse_value(value) == value:
        return value
    return name_of(value) if callable(value) else getattr(value, "name", None) or repr(value)


def _parse_value(text: str) -> Any:
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    for number in (int, float):
        try:
            return number(text)
        except ValueError:
            continue
    if text[0] in "\"'" and text[1:].endswith(text[0]):
        return text[1:-1]
    if text[0] not in "([{":
        return text
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return text


def _malformed(text: str, cause: str) -> InputError:
    return InputError(
        f"Cannot read the SPEC {text!r}: {cause}. "
        "Write name or name:key=value,key=value, such as kmeans:k=3."
    )
