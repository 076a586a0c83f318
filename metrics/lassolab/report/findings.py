"""Everything that a report shows, as tables. Each analysis runs once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd
from numpy.typing import ArrayLike

from lassolab import analysis
from lassolab.analysis.scoring import Scores
from lassolab.core import Progress, StudyData

FITTED, TOLD_K = "*", "†"
MARKS = {FITTED: "fitted to sets of this study", TOLD_K: "told the number of clusters"}


@dataclass(frozen=True, eq=False)
class Findings:
    """A narrowed study, and what the analyses make of it."""

    data: StudyData
    narrowing: Mapping[str, Any]
    scores: Scores
    agreement: analysis.Agreement
    groups: pd.DataFrame
    indices: analysis.IndexExperiment

    @cached_property
    def differences(self) -> pd.DataFrame:
        """The paired differences in CE between every two methods."""
        return analysis.differences(self.scores)

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """The ranking, with `MARKS`, and how far each CE is ``behind`` the first-ranked one."""
        ranking = analysis.rank(self.scores)
        ranking["marks"] = [
            FITTED * bool(row.fitted_sets) + TOLD_K * row.told_k for row in ranking.itertuples()
        ]
        best = ranking["method"][ranking["rank"] == 1].head(1)
        pairs, ends = self.differences, ["difference", "low", "high"]
        as_listed = pairs[pairs["other"].isin(best)].set_index("method")[ends]
        turned = -pairs[pairs["method"].isin(best)].set_index("other")[ends]
        behind = pd.concat([as_listed, turned.rename(columns={"low": "high", "high": "low"})])
        return ranking.join(
            behind.set_axis(["behind", "behind_low", "behind_high"], axis=1), on="method"
        )

    @cached_property
    def ranked(self) -> pd.DataFrame:
        """The rows of the ranking that have a rank."""
        return self.ranking.dropna(subset="rank")

    @cached_property
    def best(self) -> Any:
        """The first row that has a rank, or None."""
        return next(self.ranked.itertuples(), None)

    @cached_property
    def bounds(self) -> dict[str, float]:
        """The CE of the best "floor", and of the "ceiling" if there is one."""
        lowest = self.ranking.groupby("role")["ce"].min().dropna()
        return {role: float(lowest[role]) for role in ("ceiling", "floor") if role in lowest}

    @cached_property
    def by_tag(self) -> pd.DataFrame:
        """Each method's means on the sets of each group and feature."""
        return analysis.by_tag(self.scores, self.data.sets)

    @cached_property
    def sets(self) -> pd.DataFrame:
        """How far people agree on each set."""
        return self.agreement.table()

    @cached_property
    def people(self) -> pd.DataFrame:
        """Each person's reliability and flags."""
        return analysis.describe_people(self.agreement)

    def errors_on(self, name: str) -> pd.Series:
        """Each method's mean CE on one set."""
        by_set = self.scores.by_set
        return by_set[by_set["set"] == name].set_index("method")["ce"]

    def tables(self) -> dict[str, tuple[pd.DataFrame, str]]:
        """The tables that are written as CSV, by name, each with a few words on it."""
        return {
            "ranking": (self.ranking, "every measure with its interval"),
            "differences": (self.differences, "paired differences between all methods"),
            "scores": (self.scores.with_bounds, "each method against each labeling"),
            "by_set": (self.scores.by_set, "each method’s means on each set"),
            "by_tag": (self.by_tag, "each method’s means on each kind of set"),
            "table1": (self.indices.table1, "the k that each index chooses"),
            "hits": (self.indices.hits, "how often each index hits the k"),
            "indices": (self.indices.curves, "each index’s value at each k"),
            "sets": (self.sets, "people’s agreement on each set"),
            "families": (self.agreement.families(), "each person’s family on each set"),
            "k": (self.agreement.k_distribution(), "how many people drew k clusters"),
            "groups": (self.groups, "groups of people compared"),
            "people": (self.people, "each person’s reliability and flags"),
        }


def analyse(
    whole: StudyData,
    algorithms: Sequence[str] | None,
    labels: Mapping[str, Mapping[str, ArrayLike]] | None,
    against: str,
    narrowing: Mapping[str, Any],
    random_state: int,
    progress: Progress,
) -> Findings:
    """Do the long work of a report."""
    data = analysis.narrow(whole, random_state=random_state, **narrowing)
    scores = analysis.score(
        data, algorithms, labels, against=against, random_state=random_state, progress=progress
    )
    agreement = analysis.Agreement(data, random_state=random_state, progress=progress)
    groups = analysis.compare_groups(agreement)
    scored = replace(data, sets={name: data.sets[name] for name in scores.sweeps}, answers=())
    if against == "people":
        scored = replace(scored, answers=data.answers)
    indices = analysis.IndexExperiment(
        scored, against=against, sweeps=scores.sweeps, progress=progress
    )
    return Findings(data, narrowing, scores, agreement, groups, indices)
