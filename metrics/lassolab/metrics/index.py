"""A validity index as a record."""

import math
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple

from lassolab.core import InputError

_TIE = 1e-6  # values that differ by this share are equal


class Value(NamedTuple):
    """An index's value, or NaN with the reason why it has none."""

    value: float
    reason: str = ""


@dataclass(frozen=True, eq=False)
class Index:
    """A validity index: how good a partition is, judged from the points alone.

    It goes wherever an index's name does. So does a bare function, for which higher is better.

    Parameters
    ----------
    name : str
        Its name in tables.
    value : callable
        ``value(X, labels)`` gives a number, or NaN where there is none. A user's function sees
        only the assigned points, in two clusters or more.
    greater_is_better : bool
        False if the lowest value wins.
    title, short_title : str
        Its names for readers, and in a narrow column. By default, ``name``.
    of_stack : callable, optional
        Gives a `Value` for each of several `Partitions` at once, where that saves work.
    settings : tuple of str
        The keywords of `index_sweep` that ``of_stack`` takes.
    least_k : int
        1 if it can judge a single cluster.
    is_linear : bool
        Whether its time grows only with the number of points, so that it never needs a sample.

    Examples
    --------
    >>> from lassolab.metrics import Index
    >>> from sklearn.metrics import davies_bouldin_score
    >>> index = Index("theirs", davies_bouldin_score, greater_is_better=False)
    >>> index.beats(0.2, 0.5)
    True
    """

    name: str
    value: Callable[..., float]
    greater_is_better: bool = True
    _: KW_ONLY
    title: str = ""
    short_title: str = ""
    of_stack: Callable[..., list[Value]] | None = None
    settings: tuple[str, ...] = ()
    least_k: int = 2
    is_linear: bool = False

    def __post_init__(self) -> None:
        given: Any = self
        if not (isinstance(given.name, str) and given.name and callable(given.value)):
            raise InputError("An Index takes a name, and a function of the points and labels.")
        object.__setattr__(self, "title", self.title or self.name)
        object.__setattr__(self, "short_title", self.short_title or self.title)

    @property
    def worst(self) -> float:
        """The value that every other beats."""
        return -math.inf if self.greater_is_better else math.inf

    def beats(self, value: float, other: float) -> bool:
        """Whether one value is better than another by more than rounding."""
        better = value > other if self.greater_is_better else value < other
        return better and not math.isclose(value, other, rel_tol=_TIE)

    def best_of(self, values: list[Value]) -> int | None:
        """The position of the best value, the first of equals; None if none is of any use."""
        chosen, best = None, self.worst
        for position, (value, _) in enumerate(values):
            if self.beats(value, best):
                chosen, best = position, value
        return chosen
