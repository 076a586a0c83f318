"""Models as JSON files. Reading one runs no code."""

import codecs
from dataclasses import replace
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from lassolab.algorithms.perceptual import migration
from lassolab.algorithms.perceptual.fingerprint import Fingerprint
from lassolab.algorithms.perceptual.hierarchy import CUT_FEATURES
from lassolab.algorithms.perceptual.members import MEMBER_FEATURES
from lassolab.algorithms.perceptual.merging import MERGE_FEATURES
from lassolab.algorithms.perceptual.model import Model
from lassolab.algorithms.perceptual.network import Network
from lassolab.algorithms.perceptual.records import Rows
from lassolab.core import InputError
from lassolab.core.files import PathLike
from lassolab.formats.file_bytes import read_bytes, write_bytes

SHIPPED = Path(__file__).with_name("model.json")
WITHOUT_PEOPLE = Path(__file__).with_name("model_without_people.json")

_Number = Annotated[float, Field(ge=-1e3, le=1e3, allow_inf_nan=False)]
_Layer = Annotated[list[list[_Number]], Field(min_length=2, max_length=1025)]


class _Network(BaseModel, strict=True, extra="forbid"):
    centre: list[_Number]
    scale: list[Annotated[_Number, Field(ge=1e-3)]]
    layers: Annotated[list[_Layer], Field(min_length=1, max_length=4)]

    def checked(self, name: str, features: int) -> Network:
        widths = [len(layer) - 1 for layer in self.layers] + [1]
        if not len(self.centre) == len(self.scale) == widths[0] == features or any(
            len(row) != units
            for layer, units in zip(self.layers, widths[1:], strict=True)
            for row in layer
        ):
            raise InputError(f"{name} does not lead from {features} features to one probability")
        rows = partial(np.array, dtype=np.float32)
        return Network(rows(self.centre), rows(self.scale), tuple(map(rows, self.layers)))


_Networks = Annotated[list[_Network], Field(min_length=1, max_length=64)]


def _checked(name: str, networks: _Networks, features: int) -> tuple[Network, ...]:
    return tuple(each.checked(f"{name}[{at}]", features) for at, each in enumerate(networks, 1))


class _Header(BaseModel, strict=True):
    format: Literal["lassolab perceptual model"]
    version: Literal[1, 2]
    credits: tuple[str, ...]
    fingerprints: tuple[Fingerprint, ...]


class _File(_Header, extra="forbid"):
    cut_features: tuple[str, ...]
    member_features: tuple[str, ...]
    merge: _Network
    sparse_merge: _Network
    cut: _Networks
    assign: _Network
    keep: _Network

    def model(self) -> Model:
        if (self.cut_features, self.member_features) != (CUT_FEATURES, MEMBER_FEATURES):
            raise InputError("its features are not the ones that this lassolab measures")
        return Model(
            self.merge.checked("merge", len(MERGE_FEATURES)),
            self.sparse_merge.checked("sparse_merge", len(MERGE_FEATURES)),
            _checked("cut", self.cut, len(CUT_FEATURES)),
            self.assign.checked("assign", len(MEMBER_FEATURES)),
            self.keep.checked("keep", len(MEMBER_FEATURES)),
            self.credits,
            self.fingerprints,
        )


class _FileOfVersion1(_Header, extra="forbid"):
    lean: Annotated[float, Field(ge=0, le=2)]
    pairs: _Networks
    dots: _Networks

    def model(self) -> Model:
        old = migration.Version1(
            _checked("pairs", self.pairs, migration.PAIR_FEATURES),
            _checked("dots", self.dots, migration.DOT_FEATURES),
            self.lean,
        )
        new = migration.from_version_1(old, shipped_model())
        fingerprints = tuple(dict.fromkeys([*self.fingerprints, *new.fingerprints]))
        credits = tuple(dict.fromkeys([*new.credits, *self.credits]))
        return replace(new, credits=credits, fingerprints=fingerprints)


@cache
def shipped_model() -> Model:
    """The model that comes with lassolab."""
    return read_model(SHIPPED)


def read_model(path: PathLike) -> Model:
    """Read a model, or say what is wrong with the file. An older file is migrated in memory."""
    text = read_bytes(path).removeprefix(codecs.BOM_UTF8)
    try:
        return _parse(text)
    except ValidationError as error:
        raise _refusal(path, _cause(error)) from error
    except InputError as error:
        raise _refusal(path, str(error)) from error


def write_model(model: Model, path: PathLike) -> None:
    """Write a model, whole or not at all. It reads back exactly."""
    file = _File(
        format="lassolab perceptual model",
        version=2,
        credits=model.credits,
        fingerprints=model.fingerprints,
        cut_features=CUT_FEATURES,
        member_features=MEMBER_FEATURES,
        merge=_describe(model.merge),
        sparse_merge=_describe(model.sparse_merge),
        cut=list(map(_describe, model.cut)),
        assign=_describe(model.assign),
        keep=_describe(model.keep),
    )
    write_bytes(path, [file.model_dump_json().encode(), b"\n"])


@lru_cache(maxsize=4)  # scoring reads one file for every set
def _parse(text: bytes) -> Model:
    if _Header.model_validate_json(text).version == 1:
        return _FileOfVersion1.model_validate_json(text).model()
    return _File.model_validate_json(text).model()


def _describe(network: Network) -> _Network:
    def listed(values: Rows) -> Any:
        # By way of text, a number keeps only the digits that single precision needs.
        return values.astype(str).astype(np.float64).tolist()

    layers = list(map(listed, network.layers))
    return _Network(centre=listed(network.centre), scale=listed(network.scale), layers=layers)


def _cause(error: ValidationError) -> str:
    problems = {problem["loc"]: problem["msg"] for problem in error.errors(include_input=False)}
    if () in problems:
        return problems[()]
    if ("format",) in problems:
        return 'its "format" is not "lassolab perceptual model"'
    if ("version",) in problems:
        return "it is not of version 1 or 2, the ones that this lassolab reads"
    place, message = next(iter(problems.items()))
    path = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in place)
    return f"{path[1:]}: {message}"


def _refusal(path: PathLike, cause: str) -> InputError:
    return InputError(f"{path} is not a usable model: {cause}. `lassolab fit` writes one.")
