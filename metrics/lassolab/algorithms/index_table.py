"""The validity indices that have a name. A new entry here works wherever an index does."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

from lassolab import metrics
from lassolab.core import Labels, Points
from lassolab.core.parameters import check_parameter, one_of
from lassolab.metrics.index import Index, Value

if TYPE_CHECKING:
    from lassolab.metrics.indices import Partitions

# A name, an import path, an `Index`, or a function of the points and labels.
IndexLike: TypeAlias = str | Index | Callable[..., float]

PAPER_INDICES = ("davies_bouldin", "dunn", "silhouette", "gap")


def _lazily(name: str) -> Callable[[Points, Labels], float]:
    """The table is read for ``--help``, which must not wait for numba."""
    return lambda X, labels: getattr(metrics, name)(X, labels)


def _perceived(X: Points, labels: Labels) -> float:
    from lassolab.algorithms import Perceptual

    return float(Perceptual().fit(X).score_partition(labels))


def _perceived_stack(partitions: "Partitions") -> list[Value]:
    from lassolab.algorithms import Perceptual

    if partitions.points.shape[1] != 2:
        return [Value(math.nan, "the perceptual index is for two columns")] * len(partitions.stack)
    scores = map(Perceptual().fit(partitions.points).score_partition, partitions.stack)
    return [Value(float(score), "too few points" if math.isnan(score) else "") for score in scores]


# It compares a whole run of k with reference sets, and has no value for one partition.
GAP = Index("gap", lambda X, labels: math.nan, title="Gap", least_k=1)
PERCEPTUAL = Index(
    "perceptual", _perceived, title="Perceptual", short_title="Perc", of_stack=_perceived_stack,
    least_k=1, is_linear=True,
)  # fmt: skip

_ENTRIES = (
    Index(
        "davies_bouldin", _lazily("davies_bouldin"), greater_is_better=False,
        title="Davies-Bouldin", short_title="DB", settings=("scatter",), is_linear=True,
        of_stack=lambda stack, **variant: stack.davies_bouldin(**variant),
    ),
    Index("dunn", _lazily("dunn"), title="Dunn", of_stack=lambda stack: stack.dunn()),
    Index(
        "silhouette", _lazily("silhouette_width"), title="Silhouette", short_title="Sil",
        of_stack=lambda stack, **variant: stack.silhouette(**variant), settings=("average",),
    ),
    GAP,
    Index(
        "calinski_harabasz", _lazily("calinski_harabasz"), title="Calinski-Harabasz",
        short_title="CH", is_linear=True,
    ),
    Index("dbcv", _lazily("dbcv"), title="DBCV"),
    Index("dunn_nn", _lazily("dunn_nn"), title="DuNN"),
    PERCEPTUAL,
)  # fmt: skip

INDICES = {index.name: index for index in _ENTRIES}
# Those that judge one partition, but for the perceptual model, which has seen people's answers.
RANKED_INDICES = tuple(index.name for index in _ENTRIES if index not in (GAP, PERCEPTUAL))


def is_users_index(given: Any) -> bool:
    """Whether this is an import path, a function, or an `Index` that is not in the table."""
    if isinstance(given, str):
        return "." in given and all(part.isidentifier() for part in given.split("."))
    return given not in _ENTRIES if isinstance(given, Index) else callable(given)


def named_index(given: Any) -> Index:
    """Look an index of the table up by its name."""
    if isinstance(given, Index):
        return given
    check_parameter("An index", given, one_of(*INDICES))
    return INDICES[given]


def how_it_chooses(index: Index) -> str:
    """The rule, in a word or four, for a chart's heading."""
    if index is GAP:
        return "first to level off"
    return "highest" if index.greater_is_better else "lowest"
