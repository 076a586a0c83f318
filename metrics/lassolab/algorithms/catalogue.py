"""Ready-made SPECs with plain descriptions, for menus. Importing this costs nothing."""

from typing import NamedTuple

FLOORS = ("one", "singletons", "kmeans:k=2")

_ALGORITHMS = {"kmeans": "k-means", "average": "Average linkage"}
_DOES = {
    "kmeans": "Finds round groups about their centres",
    "average": "Joins the groups that are nearest on average",
}
_INDICES = {
    "davies_bouldin": "the Davies-Bouldin index",
    "dunn": "Dunn's index",
    "silhouette": "the silhouette",
    "gap": "the gap statistic",
}
_TOLD = "It is told how many groups most people drew."


class Offer(NamedTuple):
    """One entry of `CATALOGUE`. ``by_default`` marks those that `score` runs unasked."""

    spec: str
    title: str
    description: str
    by_default: bool = True


CATALOGUE = (
    Offer("perceptual", "Perceptual model", "A model that was trained on how people group dots."),
    *(
        Offer(f"{name}:k=people", f"{title}, told k", f"{_DOES[name]}. {_TOLD}")
        for name, title in _ALGORITHMS.items()
    ),
    Offer("gmm:k=people", "Gaussian mixture, told k", f"Fits oval clouds. {_TOLD}"),
    Offer("hdbscan", "HDBSCAN", "Finds dense groups of any shape, and leaves stray dots out."),
    *(
        Offer(
            f"{name}:k={index}",
            f"{title}, k by {words}",
            f"{_DOES[name]}, and lets {words} choose how many.",
        )
        for name, title in _ALGORITHMS.items()
        for index, words in _INDICES.items()
    ),
    Offer(
        "gmm:k=bic",
        "Gaussian mixture, k by BIC",
        "Fits as many oval clouds as pay.",
        by_default=False,
    ),
    Offer("dbscan", "DBSCAN", "Joins dots that lie densely within one radius.", by_default=False),
    Offer(
        "pool:index=dbcv",
        "Best of many, by DBCV",
        "Tries eight algorithms, and keeps the result that the DBCV index likes best. Slow.",
        by_default=False,
    ),
    Offer("one", "One group", "A floor to beat: every dot in one group."),
    Offer("singletons", "Singletons", "A floor to beat: each dot by itself."),
    Offer("kmeans:k=2", "Always two groups", "A floor to beat: k-means with k = 2 on every set."),
)


def default_algorithms(against: str = "people") -> list[str]:
    """The SPECs that are scored when none is named."""
    specs = [offer.spec for offer in CATALOGUE if offer.by_default]
    return [spec.replace("k=people", f"k={against}") for spec in specs]
