"""The .true format of OpenSubspace: a line of text, then one subspace cluster a line."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lassolab.core import Clustering, Indices, InputError, limits
from lassolab.core.files import PathLike
from lassolab.formats.file_bytes import error_at, read_text, write_bytes

_NUMBERS = re.compile(r"[0-9 \t]*")
_STATED = re.compile(r"\b(DIM|OBJECTS)=([0-9]{1,9})\b")


class _Line(NamedTuple):
    number: int
    values: Indices


def read_true(
    path: PathLike, *, n_objects: int | None = None, n_dims: int | None = None
) -> Clustering:
    """Read clusters, each as d flags for its dimensions, a count, and that many row numbers.

    Parameters
    ----------
    path
        A .true file, gzipped or not.
    n_objects, n_dims
        The shape of the data. Without it, d is what the first line states or else the only number
        that fits every line, and n is what the first line states or else the largest object + 1.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("hidden.true").write_text("DIM=3\\n1 0 1 2 0 4\\n")
    >>> hidden = read_true("hidden.true")
    >>> len(hidden), hidden.n_objects, hidden.n_dims
    (1, 5, 3)
    """
    first, *rest = re.split(r"\r\n?|\n", read_text(path).replace("\r\r\n", "\n"))
    if not first and not any(rest):
        raise InputError(f"{path} is empty.")
    stated = {key: int(value) for key, value in _STATED.findall(first)}
    # A first line that can be a cluster is one: skipping it would lose the cluster.
    is_cluster = _NUMBERS.fullmatch(first) and len(first.split()) > 2
    texts = [first if is_cluster else "", *rest]
    if sum(map(bool, texts)) > limits.MAX_CLUSTERS:
        raise InputError(f"{path} is too long: the limit is {limits.MAX_CLUSTERS:,} clusters.")
    lines = [_parse(path, number, text) for number, text in enumerate(texts, 1) if text.strip()]
    if n_dims is None:
        n_dims = _find_dims(path, lines, stated.get("DIM"))
    if n_objects is None:
        n_objects = stated.get("OBJECTS")
    if n_objects is not None and n_objects > limits.MAX_POINTS:
        raise InputError(f"{path} has too many objects: the limit is {limits.MAX_POINTS:,}.")
    if n_dims > limits.MAX_POINTS:
        raise InputError(f"{path} has too many dimensions: {n_dims:,}.")
    groups = [_objects(path, line, n_dims, n_objects) for line in lines]
    members = np.concatenate([np.empty(0, np.int64), *groups])
    flags = np.array([line.values[:n_dims] for line in lines], bool).reshape(len(lines), n_dims)
    return Clustering.from_arrays(
        np.cumsum([0, *map(len, groups)]),
        members,
        flags if n_dims else None,
        int(members.max(initial=-1)) + 1 if n_objects is None else n_objects,
    )


def write_true(clustering: Clustering, path: PathLike) -> None:
    """Write clusters, below a line that states the numbers of dimensions and objects.

    Parameters
    ----------
    clustering
        It must know its number of dimensions.
    path
        The .true file.

    Examples
    --------
    >>> from pathlib import Path
    >>> from lassolab.core import Cluster
    >>> write_true(Clustering([Cluster([0, 4], dims=[0, 2])], 6, 3), "found.true")
    >>> print(Path("found.true").read_text(), end="")
    DIM=3;OBJECTS=6
    1 0 1 2 0 4
    """
    if clustering.n_dims is None and len(clustering):
        raise InputError(f"Cannot write {path}: give the clustering its number of dimensions.")
    write_bytes(path, ((line + "\n").encode() for line in _format(clustering)))


def _format(clustering: Clustering) -> Iterator[str]:
    flags = clustering.subspaces
    if flags is None:
        flags = np.ones((len(clustering), clustering.n_dims or 0), dtype=bool)
    yield f"DIM={flags.shape[1]};OBJECTS={clustering.n_objects}"
    spelt = np.arange(clustering.n_objects).astype(str).astype(object)
    for row, start, size in zip(flags, clustering.offsets[:-1], clustering.sizes, strict=True):
        objects = spelt[clustering.members[start : start + size]].tolist()
        yield " ".join([*map(str, row.astype(int)), str(size), *objects])


def _parse(path: PathLike, number: int, text: str) -> _Line:
    if not _NUMBERS.fullmatch(text):
        word = re.search(r"[^0-9 \t][^ \t]{0,20}", text)
        cause = f'expected whole numbers from 0 with spaces between, not "{word and word[0]}".'
        raise error_at(path, number, cause)
    return _Line(number, np.fromstring(text, dtype=np.int64, sep=" "))  # saturates on overflow


def _find_dims(path: PathLike, lines: list[_Line], stated: int | None) -> int:
    if not lines:
        return stated or 0
    possible = _possible_dims(lines[0].values)
    for line in lines:
        if len(possible) == 1:
            break
        possible &= _possible_dims(line.values)
        if not possible and stated is None:
            cause = "expected flags of 0 or 1, then a count, and then that many objects."
            raise error_at(path, line.number, cause)
    if stated is not None and len(possible) != 1:
        return stated
    if len(possible) > 1:
        choices = " or ".join(map(str, sorted(possible)))
        raise InputError(f"{path} may have {choices} dimensions. Give the data too (--data).")
    return possible.pop()


def _possible_dims(values: Indices) -> set[int]:
    """The places at which a count can stand: after flags only, and before that many numbers."""
    n_flags = int(np.append(values > 1, True).argmax())
    places = range(max(n_flags - 2, 1), min(n_flags + 1, len(values)))
    return {place for place in places if values[place] == len(values) - place - 1}


def _objects(path: PathLike, line: _Line, n_dims: int, n_objects: int | None) -> Indices:
    number, values = line
    if len(values) <= n_dims or values[:n_dims].max(initial=0) > 1:
        raise error_at(path, number, f"expected {n_dims} flags of 0 or 1, and then a count.")
    objects = np.sort(values[n_dims + 1 :])
    if values[n_dims] != len(objects):
        cause = (
            f"the count after {n_dims} flags is {values[n_dims]}, but {len(objects)} follow. "
            f"Are these clusters of data with {n_dims} dimensions?"
        )
        raise error_at(path, number, cause)
    limit = limits.MAX_POINTS if n_objects is None else n_objects
    if len(objects) and objects[-1] >= limit:
        cause = f"there is no object {objects[-1]}: the last can be {limit - 1}, counted from 0."
        raise error_at(path, number, cause)
    if (twice := objects[1:] == objects[:-1]).any():
        raise error_at(path, number, f"object {objects[twice.argmax()]} is listed twice.")
    return objects
