"""Array types, and the checks that turn users' input into them."""

from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lassolab.core.errors import InputError

Floats: TypeAlias = NDArray[np.float64]
Points: TypeAlias = NDArray[np.float64]  # shape (n, d)
Labels: TypeAlias = NDArray[np.int32]  # one cluster number for each point
Indices: TypeAlias = NDArray[np.int64]
Mask: TypeAlias = NDArray[np.bool_]

UNASSIGNED = -1

_Array = TypeVar("_Array", bound=NDArray[Any])


def read_only(array: _Array) -> _Array:
    """Freeze an array that the caller owns, and return it.

    Parameters
    ----------
    array
        It is changed in place, and not copied.

    Examples
    --------
    >>> read_only(np.zeros(3)).flags.writeable
    False
    """
    array.flags.writeable = False
    return array


def check_points(points: ArrayLike, *, columns: int | None = None) -> Points:
    """Return finite points as a C-ordered float array of shape (n, d), or say what is wrong.

    Parameters
    ----------
    points
        A table of numbers, with a row for each point.
    columns
        How many columns it must have. By default, any number.

    Examples
    --------
    >>> check_points([[0, 1], [2, 3]], columns=2).tolist()
    [[0.0, 1.0], [2.0, 3.0]]
    """
    try:
        checked = np.ascontiguousarray(points, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"Points must be a table of numbers: {error}") from error
    if checked.ndim != 2 or checked.shape[1] == 0:
        raise InputError(f"Points must have the shape (points, columns), not {checked.shape}.")
    if columns is not None and checked.shape[1] != columns:
        raise InputError(f"Points must have {columns} columns, not {checked.shape[1]}.")
    if not np.isfinite(checked).all():
        row = np.flatnonzero(~np.isfinite(checked).all(axis=1))[0]
        raise InputError(f"Point {row} has a missing (NaN) or infinite coordinate.")
    return checked


def check_labels(labels: ArrayLike, *, n: int | None = None) -> Labels:
    """Return one integer label for each point, with −1 for unassigned, or say what is wrong.

    Numbers are kept as they are. Names such as ``"a"`` are numbered.

    Parameters
    ----------
    labels
        Whole numbers from −1, or names.
    n
        How many there must be. By default, any number.

    Examples
    --------
    >>> check_labels(["west", "east", -1, "west"]).tolist()
    [2, 1, -1, 2]
    """
    given = np.asarray(labels)
    if given.ndim != 1:
        raise InputError(f"Labels must be a flat list, not of the shape {given.shape}.")
    if n is not None and len(given) != n:
        raise InputError(f"There are {len(given)} labels for {n} points.")
    if given.dtype.kind in "OUST":
        given = _number_names(given)
    if given.dtype.kind == "f":
        whole = np.isfinite(given) & (given == np.floor(given))
        if not whole.all():
            raise _bad_label(given, ~whole)
    if len(given) and given.dtype.kind != "b":
        if given.min() < UNASSIGNED:
            raise _bad_label(given, given < UNASSIGNED)
        if given.max() >= 2**31:
            given = np.where(given < 0, UNASSIGNED, np.unique(given, return_inverse=True)[1])
    return np.ascontiguousarray(given, dtype=np.int32)


def renumber(labels: Labels) -> Labels:
    """Number the clusters 0, 1, … in the order of their first points. Unassigned stays −1.

    Parameters
    ----------
    labels
        As `check_labels` returns them.

    Examples
    --------
    >>> renumber(check_labels([7, 7, -1, 2])).tolist()
    [0, 0, -1, 1]
    """
    n = len(labels)
    if n == 0:
        return labels.copy()
    codes = labels.astype(np.intp) + 1
    if codes.max() > 4 * n:  # keeps the lookup table small
        codes = np.unique(np.append(codes, 0), return_inverse=True)[1][:-1]
    first = np.full(codes.max() + 1, n)
    np.minimum.at(first, codes, np.arange(n))
    first[0] = -1
    number = np.empty(len(first), dtype=np.int32)
    number[np.argsort(first)] = np.arange(UNASSIGNED, len(first) - 1)
    return number[codes]


def close_gaps(labels: NDArray[np.integer]) -> Labels:
    """Number the clusters 0, 1, … in the order of their present numbers."""
    shifted = labels.astype(np.intp) + 1
    if shifted.max(initial=0) > len(labels) + 1000:  # keeps the lookup table small
        shifted = np.unique(np.append(shifted, 0), return_inverse=True)[1][:-1]
    used = np.bincount(shifted, minlength=1) > 0
    used[0] = True
    return (np.cumsum(used, dtype=np.int32) - 2).take(shifted)


def count_clusters(labels: Labels) -> int:
    """Count the clusters. The unassigned points are not one.

    Parameters
    ----------
    labels
        As `check_labels` returns them.

    Examples
    --------
    >>> count_clusters(check_labels([7, 7, -1, 2]))
    2
    """
    return int(close_gaps(labels).max(initial=UNASSIGNED)) + 1


def _number_names(names: NDArray[Any]) -> NDArray[Any]:
    values = names.tolist()
    if not any(isinstance(value, str | bytes) for value in values):
        try:
            return np.array([float(value) for value in values])
        except TypeError:
            pass  # a missing value, which the check below names
    missing = np.array([not isinstance(value, str | bytes | int) for value in values])
    if missing.any():
        raise _bad_label(names, missing)
    text = names.astype(str)
    return np.where(text == str(UNASSIGNED), UNASSIGNED, np.unique(text, return_inverse=True)[1])


def _bad_label(labels: NDArray[Any], bad: Mask) -> InputError:
    point = np.flatnonzero(bad)[0]
    return InputError(
        f"Point {point} has the label {labels[point]}. "
        "Use whole numbers from 0, or names, and -1 for an unassigned point."
    )
