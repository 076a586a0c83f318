"""What people saw in each set: how far they agree, and which distinct solutions they give."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from lassolab.analysis.consensus import Consensus
from lassolab.analysis.people import first_answers, most_common_k
from lassolab.analysis.scoring import MEASURES, ceiling_rows
from lassolab.compute.threads import thread_map
from lassolab.core import Answer, Labels, Progress, StudyData, count_clusters, silent
from lassolab.metrics.all_pairs import AllPairs, all_pairs

FAMILY_TOLERANCE = 0.08


class Family(NamedTuple):
    """People who gave nearly the same answer. ``typical`` is the one closest to the rest."""

    members: list[str]
    share: float
    typical: Answer


class SetAgreement:
    """How the people who labeled one set agree. Each counts once, by their first showing."""

    def __init__(self, answers: Sequence[Answer]) -> None:
        self.answers = first_answers(answers)
        self.participants = [answer.participant for answer in self.answers]
        self.consensus = Consensus([answer.labels for answer in self.answers])
        self.pairs: AllPairs = all_pairs(self.consensus.cells)

    @property
    def mean_ari(self) -> float:
        """The mean ARI over all pairs of people. NaN for one person."""
        people = len(self.answers)
        total = float(self.pairs.adjusted_rand.sum()) - people
        return total / (people * (people - 1)) if people > 1 else math.nan

    @cached_property
    def k_counts(self) -> dict[int, int]:
        """How many people drew each number of clusters, 0 included."""
        return dict(sorted(Counter(count_clusters(a.labels) for a in self.answers).items()))

    @cached_property
    def family_of(self) -> Labels:
        """Each person's family, the largest being 0.

        Families merge, by average linkage, while at most 8% of the assigned points lie in clusters
        that have no counterpart in the other answer. So stray edge points and tiny clusters make
        no new solution, but splitting or joining clusters does.
        """
        if len(self.answers) == 1:
            return np.zeros(1, dtype=np.int32)
        tree = linkage(squareform(self.pairs.unmatched, checks=False), "average")
        found = fcluster(tree, FAMILY_TOLERANCE, "distance").tolist()
        number = {family: at for at, (family, _) in enumerate(Counter(found).most_common())}
        return np.array([number[family] for family in found], dtype=np.int32)

    @cached_property
    def families(self) -> list[Family]:
        """The distinct solutions, the most popular first."""
        families = []
        for family in range(self.family_of.max() + 1):
            members = np.flatnonzero(self.family_of == family)
            likeness = self.pairs.adjusted_rand[np.ix_(members, members)].sum(axis=1)
            codes = [self.participants[member] for member in members]
            typical = self.answers[members[likeness.argmax()]]
            families.append(Family(codes, len(members) / len(self.answers), typical))
        return families


class Agreement:
    """How a study's people agree. ``sets`` has the detail for each set that has answers."""

    def __init__(
        self, data: StudyData, *, random_state: int = 0, progress: Progress = silent
    ) -> None:
        self.data = data
        self.random_state = random_state
        self.progress = progress
        found = thread_map(
            SetAgreement, list(data.answers_by_set.values()), "Comparing people", progress
        )
        self.sets: Mapping[str, SetAgreement] = dict(zip(data.answers_by_set, found, strict=True))

    @cached_property
    def ceiling(self) -> pd.DataFrame:
        """Each answer scored against the consensus of the other people."""
        return ceiling_rows(self.data, self.progress)

    def table(self) -> pd.DataFrame:
        """One row for each set, from first showings. ``reason`` says why a value is undefined."""
        columns = [
            "set", "people", "solutions", "mean_ari", "top_share", "most_common_k", "consensus_k",
            "contested", "reason",
        ]  # fmt: skip
        table = pd.DataFrame(map(self._describe, self.data.sets), columns=columns)
        firsts = self.ceiling.sort_values("showing").drop_duplicates(["set", "participant"])
        per_set = firsts.groupby("set")[list(MEASURES)].mean()
        for at, measure in enumerate(["ari", "ce", "f1", "entropy", "rnia"], start=4):
            table.insert(at, f"ceiling_{measure}", table["set"].map(per_set[measure]).astype(float))
        return table.astype({"most_common_k": "Int64", "consensus_k": "Int64"})

    def pairs(self) -> pd.DataFrame:
        """The ARI of every two people on every set."""
        frames = []
        for name, found in self.sets.items():
            first, second = np.triu_indices(len(found.participants), 1)
            columns = {
                "set": name,
                "participant": np.array(found.participants, dtype=object)[first],
                "other": np.array(found.participants, dtype=object)[second],
                "ari": found.pairs.adjusted_rand[first, second],
            }
            frames.append(pd.DataFrame(columns))
        return _stack(frames, ["set", "participant", "other", "ari"])

    def k_distribution(self) -> pd.DataFrame:
        """How many people drew each number of clusters in each set."""
        rows = [
            (name, k, people, people / len(found.answers))
            for name, found in self.sets.items()
            for k, people in found.k_counts.items()
        ]
        return pd.DataFrame(rows, columns=["set", "k", "people", "share"])

    def families(self) -> pd.DataFrame:
        """Each person's family in each set, from 1 by size, and whether they are typical of it."""
        rows = [
            (name, number, family.share, count_clusters(family.typical.labels), code,
             code == family.typical.participant)
            for name, found in self.sets.items()
            for number, family in enumerate(found.families, start=1)
            for code in family.members
        ]  # fmt: skip
        return pd.DataFrame(rows, columns=["set", "family", "share", "k", "participant", "typical"])

    def points(self) -> pd.DataFrame:
        """Each point's consensus cluster (from 1; empty if unassigned), and how contested it is."""
        frames = []
        for name, found in self.sets.items():
            labels = found.consensus.labels
            columns = {
                "set": name,
                "point": np.arange(len(labels)),
                "cluster": pd.arrays.IntegerArray(labels + 1, labels < 0),
                "contested": found.consensus.contested,
            }
            frames.append(pd.DataFrame(columns))
        return _stack(frames, ["set", "point", "cluster", "contested"])

    def _describe(self, name: str) -> tuple[object, ...]:
        if name not in self.sets:
            return name, 0, 0, math.nan, math.nan, None, None, math.nan, "no one labeled the set"
        found = self.sets[name]
        k, alone = most_common_k(found.answers), len(found.answers) == 1
        reasons = ["only one person labeled the set"] * alone + ["no one drew a cluster"] * (not k)
        return (
            name,
            len(found.answers),
            len(found.families),
            found.mean_ari,
            found.families[0].share,
            k,
            count_clusters(found.consensus.labels),
            math.nan if alone else float(found.consensus.contested.mean()),
            "; ".join(reasons),
        )


def _stack(frames: list[pd.DataFrame], columns: list[str]) -> pd.DataFrame:
    return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame(columns=columns)
