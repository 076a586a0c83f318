"""Models as JSON files. Reading one runs no code."""

from functools import cache, partial
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from lassolab.algorithms.perceptual.features import DOT_CUES, PAIR_CUES, Rows
from lassolab.algorithms.perceptual.fingerprint import Fingerprint
from lassolab.algorithms.perceptual.model import Model
from lassolab.algorithms.perceptual.network import Network
from lassolab.core import InputError
from lassolab.core.files import PathLike
from lassolab.formats.file_bytes import read_utf8, write_bytes

SHIPPED = Path(__file__).with_name("model.json")

_Number = Annotated[float, Field(ge=-1e3, le=1e3, allow_inf_nan=False)]
_Layer = Annotated[list[list[_Number]], Field(min_length=2, max_length=1025)]


class _Network(BaseModel, strict=True, extra="forbid"):
    centre: list[_Number]
    scale: list[Annotated[_Number, Field(ge=1e-3)]]
    layers: Annotated[list[_Layer], Field(min_length=1, max_length=4)]

    def leads_from(self, cues: int) -> bool:
        widths = [len(layer) - 1 for layer in self.layers] + [1]
        return len(self.centre) == len(self.scale) == widths[0] == cues and all(
            len(row) == units
            for layer, units in zip(self.layers, widths[1:], strict=True)
            for row in layer
        )


_Networks = Annotated[list[_Network], Field(min_length=1, max_length=64)]


class _File(BaseModel, strict=True, extra="forbid"):
    format: Literal["lassolab perceptual model"]
    version: Literal[1]
    credits: tuple[str, ...]
    lean: Annotated[float, Field(ge=0, le=2)]
    pairs: _Networks
    dots: _Networks
    fingerprints: tuple[Fingerprint, ...]


@cache
def shipped_model() -> Model:
    """The model that comes with lassolab."""
    return read_model(SHIPPED)


def read_model(path: PathLike) -> Model:
    """Read a model, or say what is wrong with the file."""
    try:
        file = _File.model_validate_json(read_utf8(path))
    except ValidationError as error:
        raise _refusal(path, _cause(error)) from error
    return Model(
        _networks(file.pairs, PAIR_CUES, path, "pairs"),
        _networks(file.dots, DOT_CUES, path, "dots"),
        file.lean,
        file.credits,
        file.fingerprints,
    )


def write_model(model: Model, path: PathLike) -> None:
    """Write a model, whole or not at all. It reads back exactly."""
    file = _File(
        format="lassolab perceptual model",
        version=1,
        credits=model.credits,
        lean=model.lean,
        pairs=list(map(_describe, model.pairs)),
        dots=list(map(_describe, model.dots)),
        fingerprints=model.fingerprints,
    )
    write_bytes(path, [file.model_dump_json().encode(), b"\n"])


def _describe(network: Network) -> _Network:
    def listed(values: Rows) -> Any:
        # By way of text, a number keeps only the digits that single precision needs.
        return values.astype(str).astype(np.float64).tolist()

    layers = list(map(listed, network.layers))
    return _Network(centre=listed(network.centre), scale=listed(network.scale), layers=layers)


def _networks(listed: _Networks, cues: int, path: PathLike, name: str) -> tuple[Network, ...]:
    for number, network in enumerate(listed, 1):
        if not network.leads_from(cues):
            raise _refusal(path, f"{name}[{number}] does not lead from {cues} cues to one chance")
    rows = partial(np.array, dtype=np.float32)
    return tuple(
        Network(rows(each.centre), rows(each.scale), tuple(map(rows, each.layers)))
        for each in listed
    )


def _cause(error: ValidationError) -> str:
    problems = {problem["loc"]: problem["msg"] for problem in error.errors(include_input=False)}
    if () in problems:
        return problems[()]
    if ("format",) in problems:
        return 'its "format" is not "lassolab perceptual model"'
    if ("version",) in problems:
        return "it is not of version 1, the one that this lassolab reads"
    place, message = next(iter(problems.items()))
    path = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in place)
    return f"{path[1:]}: {message}"


def _refusal(path: PathLike, cause: str) -> InputError:
    return InputError(f"{path} is not a usable model: {cause}. `lassolab fit` writes one.")
