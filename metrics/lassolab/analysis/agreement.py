"""What people saw in each set: how far they agree, and which distinct solutions they give."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from lassolab.analysis.ceiling import BEST, CEILING
from lassolab.analysis.consensus import Consensus, content_order
from lassolab.analysis.narrowing import narrow
from lassolab.analysis.people import first_answers, most_common_ks
from lassolab.analysis.scoring import HEADLINE_MEASURES, OTHER_MEASURES, ceiling_rows
from lassolab.compute.threads import thread_map
from lassolab.core import Answer, Labels, Progress, StudyData, count_clusters, silent
from lassolab.metrics.all_pairs import AllPairs, all_pairs

FAMILY_TOLERANCE = 0.08


class Family(NamedTuple):
    """People who gave nearly the same answer. ``typical`` is the one closest to the rest."""

    members: list[str]
    share: float
    typical: Answer


class _SetRow(NamedTuple):
    """A row of `Agreement.table`, less the ceiling. The defaults suit a set without answers."""

    set: str
    people: int = 0
    solutions: int = 0
    mean_ari: float = math.nan
    top_share: float = math.nan
    most_common_k: int | None = None
    tied_k: str = ""
    consensus_k: int | None = None
    contested: float = math.nan
    reason: str = ""


class SetAgreement:
    """How the people who labeled one set agree. Each counts once, by their first showing.

    Parameters
    ----------
    answers
        One or more answers to the set.
    per_condition
        Count a person once under each condition instead, for comparing the levels of a factor.

    Examples
    --------
    >>> from lassolab.analysis import example_study
    >>> found = SetAgreement(example_study().answers_by_set["wide"])
    >>> found.k_counts, [family.share for family in found.families]
    ({2: 6, 4: 6}, [0.5, 0.5])
    """

    def __init__(self, answers: Sequence[Answer], *, per_condition: bool = False) -> None:
        self.answers = first_answers(answers, per_condition=per_condition)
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
        # Ties go by the answers, as a family's number must not betray the order of people's codes.
        sizes = Counter(found[at] for at in content_order(self.consensus.cells.labels))
        number = {family: at for at, (family, _) in enumerate(sizes.most_common())}
        return np.array([number[family] for family in found], dtype=np.int32)

    @cached_property
    def families(self) -> list[Family]:
        """The distinct solutions, the most popular first."""
        families = []
        for family in range(self.family_of.max() + 1):
            members = np.flatnonzero(self.family_of == family)
            likeness = self.pairs.adjusted_rand[np.ix_(members, members)].sum(axis=1)
            codes = [self.participants[member] for member in members]
            # The two of a pair always tie, and the choice must not betray whose code is first.
            tied = members[likeness > likeness.max() - 1e-9]
            typical = self.answers[tied[content_order(self.consensus.cells.labels[tied])[0]]]
            families.append(Family(codes, len(members) / len(self.answers), typical))
        return families


class Agreement:
    """How a study's people agree. ``sets`` has the detail for each set that has answers.

    Parameters
    ----------
    data
        A study, narrowed or not. Timed-out trials are left out unless `narrow` has kept them.
    random_state, progress
        The seed of the ceiling and of permutation tests, and where to report progress.

    Examples
    --------
    >>> from lassolab.analysis import example_study
    >>> Agreement(example_study()).table()[["set", "people", "solutions", "best_ce"]]
        set  people  solutions  best_ce
    0  wide      12          2     0.25
    1  tall      12          2     0.25
    """

    def __init__(
        self, data: StudyData, *, random_state: int = 0, progress: Progress = silent
    ) -> None:
        self.data = data = narrow(data)
        self.random_state = random_state
        self.progress = progress
        found = thread_map(
            SetAgreement, list(data.answers_by_set.values()), "Comparing people", progress
        )
        self.sets: Mapping[str, SetAgreement] = dict(zip(data.answers_by_set, found, strict=True))

    @cached_property
    def per_condition(self) -> Mapping[str, SetAgreement]:
        """Like ``sets``, with each person's first answer under each condition."""

        def find(name: str) -> SetAgreement:
            answers = first_answers(self.data.answers_by_set[name], per_condition=True)
            if len(answers) == len(self.sets[name].answers):
                return self.sets[name]
            return SetAgreement(answers, per_condition=True)

        found = thread_map(find, list(self.sets), "Comparing people", self.progress)
        return dict(zip(self.sets, found, strict=True))

    @cached_property
    def ceiling(self) -> pd.DataFrame:
        """Each person's first answer to each set, scored against both edges of the ceiling."""
        firsts = replace(self.data, answers=tuple(first_answers(self.data.answers)))
        return ceiling_rows(firsts, self.random_state, self.progress)

    def table(self) -> pd.DataFrame:
        """One row for each set, from first showings. ``reason`` says why a value is undefined."""
        table = pd.DataFrame(map(self._describe, self.data.sets), columns=_SetRow._fields)
        for prefix, method, measures in [
            ("ceiling", CEILING, sorted(HEADLINE_MEASURES)),
            ("best", BEST, sorted(HEADLINE_MEASURES)),
            ("ceiling", CEILING, list(OTHER_MEASURES)),
        ]:
            by_set = self.ceiling[self.ceiling["method"] == method].groupby("set")
            for measure in measures:
                values = table["set"].map(by_set[measure].mean()).astype(float)
                table.insert(table.columns.get_loc("top_share"), f"{prefix}_{measure}", values)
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

    def _describe(self, name: str) -> _SetRow:
        if name not in self.sets:
            return _SetRow(name, reason="no one labeled the set")
        found = self.sets[name]
        ks, alone = most_common_ks(found.answers), len(found.answers) == 1
        reasons = {"only one person labeled the set": alone, "no one drew a cluster": not ks}
        return _SetRow(
            name,
            people=len(found.answers),
            solutions=len(found.families),
            mean_ari=found.mean_ari,
            top_share=found.families[0].share,
            most_common_k=ks[0] if ks else None,
            tied_k=", ".join(map(str, ks[1:])),
            consensus_k=count_clusters(found.consensus.labels),
            contested=math.nan if alone else float(found.consensus.contested.mean()),
            reason="; ".join(reason for reason, holds in reasons.items() if holds),
        )


def _stack(frames: list[pd.DataFrame], columns: list[str]) -> pd.DataFrame:
    return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame(columns=columns)
