"""The measures that tables show. A new entry here reaches `compare`, `sweep` and `score`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from lassolab import metrics

if TYPE_CHECKING:
    from lassolab.metrics.comparison import Comparison


@dataclass(frozen=True)
class Measure:
    """One number that describes a found clustering, mostly against a hidden one.

    Parameters
    ----------
    name, title : str
        Its column in files, and its heading for readers.
    value : callable
        Takes a `Comparison`, and gives a number, or NaN where there is none.
    best : int or None
        The value of a perfect result: 1 where higher is better, and 0 where lower is. None if the
        measure only describes.
    undefined : str
        Why it may be NaN.
    by_class : bool
        Whether it is measured against a data file's class column, where there is one.
    in_score : bool
        Whether `score` measures it against each person.

    Examples
    --------
    >>> from lassolab.metrics import MEASURES, Comparison
    >>> ce = MEASURES["ce"]
    >>> ce.title, ce.best, ce.value(Comparison([0, 0, 1, 1], [0, 0, 0, 1]))
    ('CE', 0, 0.25)
    """

    name: str
    title: str
    value: Callable[["Comparison"], float]
    best: int | None = None
    undefined: str = "there is no hidden cluster"
    by_class: bool = False
    in_score: bool = False


_ENTRIES = (
    Measure("f1", "F1", lambda both: both.f1, best=1, by_class=True, in_score=True),
    Measure("precision", "precision", lambda both: both.precision, best=1, by_class=True),
    Measure("recall", "recall", lambda both: both.recall, best=1, by_class=True),
    Measure(
        "accuracy", "accuracy", lambda both: both.accuracy, best=1,
        undefined="it needs ten objects and two classes", by_class=True,
    ),
    Measure(
        "entropy", "entropy", lambda both: both.entropy, best=0, undefined="no cluster was found",
        by_class=True, in_score=True,
    ),
    Measure("ce", "CE", lambda both: both.clustering_error, best=0, in_score=True),
    Measure("rnia", "RNIA", lambda both: both.rnia, best=0, in_score=True),
    Measure(
        "ari", "ARI", lambda both: both.adjusted_rand, best=1, undefined="clusters overlap",
        in_score=True,
    ),
    Measure("coverage", "coverage", lambda both: metrics.coverage(both.found), in_score=True),
    Measure("clusters", "clusters", lambda both: len(both.found)),
    Measure(
        "mean_dims", "mean dims", lambda both: metrics.mean_dimensionality(both.found),
        undefined="no found cluster has known dimensions",
    ),
)  # fmt: skip

MEASURES = {measure.name: measure for measure in _ENTRIES}
