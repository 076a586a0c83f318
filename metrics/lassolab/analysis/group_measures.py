"""What two sides of a comparison are measured by, under many permutations at once."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from lassolab.analysis.agreement import SetAgreement
from lassolab.analysis.people import tiny_clusters
from lassolab.core import Floats, Labels, Mask, count_clusters


class _PairMeans(NamedTuple):
    """Mean ARIs between two different people, for each permutation."""

    within: Floats  # for each side
    between: Floats


@dataclass(frozen=True, eq=False)
class Block:
    """Answers to one set that are compared with each other.

    Attributes
    ----------
    found, places
        The set's answers, and which of them these are.
    first
        For each permutation, whether each answer is on the first side.
    """

    found: SetAgreement
    places: list[int]
    first: Mask

    @cached_property
    def weight(self) -> Floats:
        """For each permutation, the precision of a difference between the two sides' means."""
        first = self.first.sum(axis=1)
        precision: Floats = first * (len(self.places) - first) / len(self.places)
        return precision

    def same_clusters(self) -> Floats:
        """Agreement within the sides, and between them.

        The geometric mean is what the sides would share if one were merely the less careful.
        """
        within, between = self._pair_means
        return np.array([np.sqrt(np.maximum(within, 0).prod(axis=0)), between])

    def consistency(self) -> Floats:
        """Each side's mean ARI between two of its people."""
        return self._pair_means.within

    def solutions(self) -> Floats:
        """The families expected among as many people as the smaller side has (Hurlbert's formula).

        A plain count would make the larger side seem more varied.
        """
        family_of = self.found.family_of[self.places]
        members = (self._sides @ (family_of[:, None] == np.unique(family_of))).astype(np.int64)
        people = members.sum(axis=2, keepdims=True)
        drawn, others = people.min(axis=0), people - members
        log_factorial = gammaln(np.arange(len(family_of) + 1) + 1)
        log_missed = (
            log_factorial[others]
            - log_factorial[np.maximum(others - drawn, 0)]
            - log_factorial[people]
            + log_factorial[people - drawn]
        )
        expected = (1 - np.where(others >= drawn, np.exp(log_missed), 0)).sum(axis=2)
        return np.where(drawn[:, 0] > 0, expected, np.nan)

    def mean_of(self, trait: Callable[[Labels], float]) -> Floats:
        """Each side's mean of a trait of an answer, where that is defined."""
        values = np.array([trait(self.found.answers[at].labels) for at in self.places], float)
        return _ratio(self._sides @ np.nan_to_num(values), self._sides @ ~np.isnan(values))

    @cached_property
    def _sides(self) -> Floats:
        return np.array([self.first, ~self.first], dtype=np.float64)

    @cached_property
    def _pair_means(self) -> _PairMeans:
        # A person's two answers are no pair: they would agree for being that person's.
        codes = np.unique_inverse([self.found.participants[at] for at in self.places])
        strangers = codes.inverse_indices[:, None] != codes.inverse_indices
        ari = self.found.pairs.adjusted_rand[np.ix_(self.places, self.places)] * strangers
        first, people = self._sides[0], self._sides.sum(axis=2)
        with_first = first @ ari
        among_first = np.einsum("ij,ij->i", with_first, first)
        across = with_first.sum(axis=1) - among_first
        among_second = ari.sum() - among_first - 2 * across
        own_pairs = len(self.places) - len(codes.values)
        return _PairMeans(
            _ratio(np.array([among_first, among_second]), people * (people - 1)),
            _ratio(across, people.prod(axis=0) - own_pairs),
        )


class GroupMeasure(NamedTuple):
    """One way in which two groups or levels may differ.

    Attributes
    ----------
    values
        Two rows, each with a value for every permutation.
    higher
        Words a difference, given the side with the ``higher`` value and the one with the ``lower``.
    is_share, one_sided
        Whether the values are shares, and whether only a higher first value is a difference.
    """

    title: str
    meaning: str
    values: Callable[[Block], Floats]
    higher: str
    is_share: bool = False
    one_sided: bool = False


def _median_size(labels: Labels) -> float:
    sizes = np.bincount(labels + 1)[1:]
    return float(np.median(sizes[sizes > 0])) / len(labels) if sizes.any() else np.nan


def _tiny_share(labels: Labels) -> float:
    return float(tiny_clusters(labels).sum() / (count_clusters(labels) or np.nan))


def _ratio(totals: Floats, counts: Floats) -> Floats:
    return totals / np.where(counts > 0, counts, np.nan)


GROUP_MEASURES = {
    "same_clusters": GroupMeasure(
        "Same clusters",
        "mean ARI between two people of the same side, against two of different sides",
        Block.same_clusters,
        "different clusters",
        one_sided=True,
    ),
    "consistency": GroupMeasure(
        "Consistency",
        "mean ARI between two people of the side",
        Block.consistency,
        "more agreement in {higher} than in {lower}",
    ),
    "solutions": GroupMeasure(
        "Solutions per set",
        "solution families for a set, among equally many people from each side",
        Block.solutions,
        "more distinct solutions in {higher} than in {lower}",
    ),
    "clusters": GroupMeasure(
        "Clusters per answer",
        "clusters in an answer",
        lambda block: block.mean_of(count_clusters),
        "more clusters in {higher} than in {lower}",
    ),
    "cluster_size": GroupMeasure(
        "Cluster size",
        "an answer's median cluster, as a share of the set's points",
        lambda block: block.mean_of(_median_size),
        "larger clusters in {higher} than in {lower}",
        is_share=True,
    ),
    "tiny_share": GroupMeasure(
        "Tiny clusters",
        "share of an answer's clusters that are tiny",
        lambda block: block.mean_of(_tiny_share),
        "more tiny clusters in {higher} than in {lower}",
        is_share=True,
    ),
}
