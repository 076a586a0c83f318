"""Models as JSON files. Reading one runs no code."""

from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from lassolab.algorithms.perceptual.features import DOT_CUES, PAIR_CUES
from lassolab.algorithms.perceptual.fingerprint import Fingerprint
from lassolab.algorithms.perceptual.model import Model
from lassolab.algorithms.perceptual.network import Network
from lassolab.core import InputError
from lassolab.core.files import PathLike
from lassolab.datasets.file_bytes import read_utf8, write_bytes

SHIPPED = Path(__file__).with_name("model.json")

_Weight = Annotated[float, Field(ge=-1e4, le=1e4, allow_inf_nan=False)]
_Layer = Annotated[list[list[_Weight]], Field(min_length=2, max_length=1025)]
_Layers = Annotated[list[_Layer], Field(min_length=1, max_length=4)]
_Networks = Annotated[list[_Layers], Field(min_length=1, max_length=64)]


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
        pairs=list(map(_as_lists, model.pairs)),
        dots=list(map(_as_lists, model.dots)),
        fingerprints=model.fingerprints,
    )
    write_bytes(path, [file.model_dump_json().encode(), b"\n"])


def _as_lists(network: Network) -> list[list[list[float]]]:
    # By way of text, each weight keeps only the digits that single precision needs.
    return [layer.astype(str).astype(np.float64).tolist() for layer in network.layers]


def _networks(listed: _Networks, cues: int, path: PathLike, name: str) -> tuple[Network, ...]:
    for number, layers in enumerate(listed, 1):
        widths = [len(layer) - 1 for layer in layers] + [1]
        chained = all(
            len(row) == units
            for layer, (_, units) in zip(layers, pairwise(widths), strict=True)
            for row in layer
        )
        if widths[0] != cues or not chained:
            cause = f"the layers of {name}[{number}] do not lead from {cues} cues to one chance"
            raise _refusal(path, cause)
    return tuple(
        Network(tuple(np.array(layer, dtype=np.float32) for layer in layers)) for layers in listed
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
