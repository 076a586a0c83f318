"""Read TOML files, such as protocols and plans, and check them against a pydantic model."""

import difflib
import tomllib
from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError, model_validator

from lassolab.core import InputError
from lassolab.core.files import PathLike
from lassolab.formats.file_bytes import read_text

_Model = TypeVar("_Model", bound=BaseModel)


class TomlTable(BaseModel):
    """A table whose settings may be written in any letter case."""

    @model_validator(mode="before")
    @classmethod
    def _ignore_case(cls, values: object) -> object:
        if not isinstance(values, dict):
            return values
        known = {
            key.lower() if key.lower() in cls.model_fields else key: value
            for key, value in values.items()
        }
        if len(known) < len(values):
            raise ValueError("a setting is given twice, in different letter cases")
        return known


def read_toml(path: PathLike) -> dict[str, Any]:
    """Read a TOML file. A mistake in it is reported with its line."""
    return parse_toml(read_text(path), path)


def parse_toml(text: str, source: PathLike) -> dict[str, Any]:
    """Parse TOML text. Messages call it ``source``."""
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source} is not valid TOML: {error}.") from error


def check_model(model: type[_Model], values: Mapping[str, Any], source: PathLike) -> _Model:
    """Build a model from a file's values, or name every setting that is wrong, and why."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problems = dict.fromkeys(_describe(problem, model) for problem in error.errors())
        raise InputError("\n".join(f"{source}: {problem}" for problem in problems)) from error


def _describe(problem: Mapping[str, Any], model: type[BaseModel]) -> str:
    place = "".join(
        f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in problem["loc"]
    ).lstrip(".")
    message = problem["msg"].removeprefix("Value error, ").rstrip(".")
    match problem["type"]:
        case "missing":
            return f"the setting {place} is missing."
        case "extra_forbidden":
            close = difflib.get_close_matches(str(problem["loc"][-1]).lower(), _settings(model), 1)
            hint = f" Did you mean {close[0]}?" if close else ""
            return f"there is no setting {place}.{hint}"
        case "value_error":
            return f"{place}: {message}." if place else f"{message}."
        case "model_type" | "dict_type":
            return f"{place} should be a table, not {problem['input']!r}."
        case "tuple_type" | "list_type":
            return f"{place} should be a list in square brackets, not {problem['input']!r}."
        case _:
            return f"{place} is {problem['input']!r}. {message}."


def _settings(model: type[BaseModel]) -> list[str]:
    schema = model.model_json_schema()
    tables = [schema, *schema.get("$defs", {}).values()]
    return [name for table in tables for name in table.get("properties", ())]
