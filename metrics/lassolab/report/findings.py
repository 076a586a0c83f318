"""Everything that a report shows, as tables. Each analysis runs once."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd
from numpy.typing import ArrayLike

from lassolab import analysis
from lassolab.algorithms.methods import Methods
from lassolab.analysis.ceiling import BEST, CEILING
from lassolab.analysis.groups import Tests, group_tests, level_tests
from lassolab.analysis.narrowing import labels_within, take_narrowing
from lassolab.analysis.people import first_answers
from lassolab.analysis.ranking_text import marks_of
from lassolab.analysis.scoring import Scores
from lassolab.analysis.variables import Variable, values_of, variables
from lassolab.analysis.winner import Verdict, behind_first
from lassolab.core import Progress, StudyData
from lassolab.report.sharing import neutral_numbers, shareable

_MOST_VALUES = 12  # a column with more, such as a file's name, sorts the sets into no kinds
_MOST_FLAGGED_ANSWERS = 1000


@dataclass(frozen=True, eq=False)
class Findings:
    """A narrowed study, and what the analyses make of it. ``codes`` lets people's codes show."""

    data: StudyData
    narrowing: Mapping[str, Any]
    codes: bool
    scores: Scores
    agreement: analysis.Agreement
    groups: Tests
    levels: Tests
    indices: analysis.IndexExperiment

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """The ranking, with ``marks``, and how far each CE is ``behind`` the first-ranked one."""
        ranking = analysis.rank(self.scores)
        ranking["marks"] = list(map(marks_of, ranking.itertuples()))
        return ranking.join(behind_first(self.scores, ranking).set_index("method"), on="method")

    @cached_property
    def verdict(self) -> Verdict:
        """Whether there is a winner."""
        return analysis.verdict(self.scores, self.ranking)

    @cached_property
    def ranked(self) -> pd.DataFrame:
        """The rows of the ranking that have a rank."""
        return self.ranking.dropna(subset="rank")

    @cached_property
    def first(self) -> Any:
        """The first row that has a rank, or None."""
        return next(self.ranked.itertuples(), None)

    @cached_property
    def by_tag(self) -> pd.DataFrame:
        """Each method's means on the sets of each group and feature."""
        return analysis.by_tag(self.scores, self.data.sets)

    @cached_property
    def varying(self) -> list[Variable]:
        """The group, the factors and the sets' columns, where they have several values."""
        counts = {each: len(values_of(each, self.data)) for each in variables(self.data)}
        return [each for each, values in counts.items() if 2 <= values <= _MOST_VALUES]

    @cached_property
    def breakdown(self) -> pd.DataFrame:
        """Each method's means for each value of what is `varying`."""
        parts = [analysis.breakdown(self.scores, each.column) for each in self.varying]
        parts = [part for part in parts if len(part)]
        return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()

    @cached_property
    def sets(self) -> pd.DataFrame:
        """How far people agree on each set that anyone labeled."""
        return self.agreement.table().query("people > 0")

    @cached_property
    def names(self) -> dict[str, str]:
        """What the report calls each person, by their code."""
        if self.codes:
            return {answer.participant: answer.participant for answer in self.data.answers}
        return neutral_numbers(self.data)

    @cached_property
    def people(self) -> pd.DataFrame:
        """Each person's reliability and flags, under their name in the report."""
        return self._about_people(analysis.describe_people(self.agreement))

    @cached_property
    def pictured(self) -> dict[str, str]:
        """The `names` of the flagged people whose answers are drawn, the most flagged first."""
        flagged = self.people[self.people["flags"] != ""]
        flagged = flagged.sort_values(
            "flags", key=lambda flags: -flags.str.count(","), kind="stable"
        )
        before = flagged["trials"].cumsum() - flagged["trials"]
        code_of = {name: code for code, name in self.names.items()}
        return {code_of[name]: name for name in flagged.participant[before < _MOST_FLAGGED_ANSWERS]}

    def errors_on(self, name: str) -> pd.Series:
        """Each method's mean CE on one set."""
        by_set = self.scores.by_set
        return by_set[by_set["set"] == name].set_index("method")["ce"]

    def tables(self) -> dict[str, tuple[pd.DataFrame, str]]:
        """The tables that are written as CSV, by name, each with a few words on it."""
        scores, families = self.scores.with_bounds, self.agreement.families()
        return {
            "ranking": (self.ranking, "every measure with its interval"),
            "differences": (analysis.differences(self.scores), "between all methods, paired"),
            "scores": (self._about_people(scores), "each method against each labeling"),
            "by_set": (self.scores.by_set, "each method’s means on each set"),
            "by_tag": (self.by_tag, "each method’s means on each kind of set"),
            "breakdown": (self.breakdown, "its means by group, level and the sets’ columns"),
            "table1": (self.indices.table1, "the k that each index chooses"),
            "hits": (self.indices.hits, "how often each index hits the k"),
            "indices": (self.indices.curves, "each index’s value at each k"),
            "sets": (self.sets, "people’s agreement on each set"),
            "families": (self._about_people(families), "each person’s family on each set"),
            "k": (self.agreement.k_distribution(), "how many people drew k clusters"),
            "groups": (self.groups.overall, "groups of people compared"),
            "group_sets": (self.groups.by_set, "the same on each set"),
            "levels": (self.levels.overall, "the levels of each factor compared"),
            "level_sets": (self.levels.by_set, "the same on each set"),
            "people": (self.people, "each person’s reliability and flags"),
        }

    def _about_people(self, table: pd.DataFrame) -> pd.DataFrame:
        return table if self.codes else shareable(table, self.names)


def analyse(
    whole: StudyData,
    algorithms: Methods,
    labels: Mapping[str, Mapping[str, ArrayLike]],
    options: Mapping[str, Any],
    codes: bool,
    progress: Progress,
) -> Findings:
    """Do the long work of a report. The options are the keywords of `score` and `narrow`."""
    narrowing, scoring = take_narrowing(options)
    data = analysis.narrow(whole, **narrowing)
    given = labels_within(labels, data, whole)
    scores = analysis.score(data, algorithms, given, progress=progress, **scoring)
    agreement = analysis.Agreement(data, random_state=scores.random_state, progress=progress)
    scored = replace(data, sets={name: data.sets[name] for name in scores.sweeps}, answers=())
    if scores.against == "people":
        scored = replace(scored, answers=data.answers)
        if len(first_answers(data.answers)) == len(data.answers):  # it is the same ceiling
            agreement.ceiling = scores.bounds[scores.bounds["method"].isin([CEILING, BEST])]
    indices = analysis.IndexExperiment(
        scored, against=scores.against, sweeps=scores.sweeps, progress=progress
    )
    tests = group_tests(agreement), level_tests(agreement)
    return Findings(data, narrowing, codes, scores, agreement, *tests, indices)
