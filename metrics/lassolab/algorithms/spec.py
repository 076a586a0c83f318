"""Parse a SPEC: ``name`` or ``name:key=value,key=value``."""

import ast
import re
import warnings
from collections.abc import Collection
from typing import Any, NamedTuple

from lassolab.core import InputError

KNOWN_K = ("people", "designed")  # as a value, each stands for that k on each set

_WORDS = {"true": True, "false": False, "none": None}
_NEXT_SETTING = re.compile(r",(?=\s*\w+\s*=)")  # any other comma is part of a value


class Spec(NamedTuple):
    """The name of an algorithm, and its parameters."""

    name: str
    params: dict[str, Any]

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
