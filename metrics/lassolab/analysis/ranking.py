"""Summaries of scores: methods ranked between the floor and the ceiling, with intervals."""

import itertools
import math
from collections.abc import Mapping

import pandas as pd

from lassolab.algorithms.methods import source_of_k
from lassolab.analysis.scoring import CEILING, FLOORS, MEASURES, Scores
from lassolab.analysis.uncertainty import by_set_and_person, estimate
from lassolab.core import PointSet
from lassolab.core.words import counted

# Singletons are perfect for F1 and entropy, and RNIA ignores the clusters, so those have no floor.
_BETTER = {"ce": -1, "ari": 1}


def rank(scores: Scores) -> pd.DataFrame:
    """Rank the methods by mean CE, beside the floors and the ceiling.

    Returns
    -------
    DataFrame
        One row for each method, best first. Means are over people and then over sets.
        ``role`` is "method", "floor" or "ceiling". Each measure has a 95% interval in ``_low`` and
        ``_high``. ``ce_share`` and ``ari_share`` are the share of the way from the best floor to
        the ceiling. ``ce_best_person`` takes each set's best-matching person, which flatters.
        A method without a result on some sets has no ``rank``, as its mean is of other ``sets``.
    """
    by_method = dict(iter(scores.with_bounds.groupby("method", sort=False)))
    tables = {
        measure: {method: by_set_and_person(rows, measure) for method, rows in by_method.items()}
        for measure in [*MEASURES, "coverage", "k_found"]
    }
    ranking = pd.DataFrame(
        _summarise(method, rows, tables, scores.random_state) for method, rows in by_method.items()
    )
    for measure, better in _BETTER.items():
        ranking[f"{measure}_share"] = _shares(tables[measure], better)
    is_method = ranking["role"] == "method"
    partial = is_method & (ranking["sets"] < len(scores.outcomes))
    ranks = ranking["ce"][is_method & ~partial].rank(method="min")
    ranking.insert(0, "rank", ranks.astype("Int64"))
    order = ranking.assign(partial=partial).sort_values(["partial", "ce"], kind="stable").index
    return ranking.loc[order].reset_index(drop=True)


def differences(scores: Scores, measure: str = "ce") -> pd.DataFrame:
    """Paired differences between every two methods: ``method`` less ``other``, with intervals.

    The intervals are not corrected for the number of pairs.
    """
    tables = {
        method: by_set_and_person(rows, measure)
        for method, rows in scores.with_bounds.groupby("method", sort=False)
    }
    rows = [
        (
            first,
            second,
            measure,
            *estimate(tables[first] - tables[second], random_state=scores.random_state),
        )
        for first, second in itertools.combinations(tables, 2)
    ]
    return pd.DataFrame(rows, columns=["method", "other", "measure", "difference", "low", "high"])


def by_tag(scores: Scores, sets: Mapping[str, PointSet]) -> pd.DataFrame:
    """Each method's means on the sets of each group and feature, such as "nested"."""
    tags = pd.DataFrame(
        [(name, tag) for name, point_set in sets.items() for tag in point_set.tags],
        columns=["set", "tag"],
    )
    measures = list(MEASURES)
    people = scores.with_bounds.groupby(["method", "set", "participant"], sort=False)[
        measures
    ].mean()
    per_set = people.groupby(["method", "set"], sort=False).mean().reset_index()
    tagged = per_set.merge(tags, on="set").groupby(["tag", "method"], sort=False)
    means = tagged[measures].mean()
    means.insert(0, "sets", tagged["ce"].count())
    return means.reset_index().sort_values(["tag", "ce"], kind="stable", ignore_index=True)


def undefined(scores: Scores) -> pd.DataFrame:
    """Count the rows with undefined values, by method and reason."""
    rows = scores.with_bounds
    counts = rows[rows["reason"] != ""].groupby(["method", "reason"], sort=False).size()
    return counts.reset_index(name="rows")


def describe(scores: Scores) -> str:
    """Say in a few words what the methods were scored against."""
    sets = counted(len(scores.outcomes), "set")
    if scores.against == "designed":
        return f"agreement with the designed labels of {sets} (no people)"
    answers = scores.with_bounds.drop_duplicates(["set", "participant", "showing"])
    people = counted(answers["participant"].nunique(), "person", "people")
    return f"agreement with {people} on {sets} ({counted(len(answers), 'labeling')})"


def notes(scores: Scores, ranking: pd.DataFrame) -> list[str]:
    """What a reader of this ranking must be told, wherever it is shown."""
    told = [
        "CE and entropy are 0 at best; ARI and F1 are 1 at best. The ranking is by CE, because F1 "
        "and entropy do not penalise splitting: singletons score perfectly."
    ]
    if scores.against == "people":
        told.append(
            "The ceiling scores each person against the consensus of the other people. "
            "The way is how far a method's CE gets from the best floor to the ceiling."
        )
    for source, k in [("people", "the people's most common k"), ("designed", "the designed k")]:
        if helped := [spec for spec in scores.algorithms if source_of_k(spec) == source]:
            told.append(f"Told {k} for each set: {', '.join(helped)}.")
    told += [
        f"* {row.method} was fitted to {row.fitted_sets} of these sets, which flatters it."
        for row in ranking.itertuples()
        if row.fitted_sets
    ]
    if (ranking["rank"].isna() & (ranking["role"] == "method")).any():
        told.append("A method without a result on every set is not ranked.")
    for reason, counts in undefined(scores).groupby("reason", sort=False):
        everywhere = len(counts) == len(ranking) and counts["rows"].nunique() == 1
        whose = "every method" if everywhere else ", ".join(counts["method"])
        rows = counted(int(counts["rows"].iloc[0] if everywhere else counts["rows"].sum()), "row")
        told.append(f"Undefined in {rows} of {whose}: {str(reason).rstrip('.')}.")
    return told


def _summarise(
    method: str,
    rows: pd.DataFrame,
    tables: Mapping[str, Mapping[str, pd.DataFrame]],
    random_state: int,
) -> dict[str, object]:
    role = "ceiling" if method == CEILING else "floor" if method in FLOORS else "method"
    summary: dict[str, object] = {"method": method, "role": role}
    for measure in MEASURES:
        found = estimate(tables[measure][method], random_state=random_state)
        summary |= zip([measure, f"{measure}_low", f"{measure}_high"], found, strict=True)
    ce = tables["ce"][method]
    return summary | {
        "coverage": _mean(tables["coverage"][method]),
        "k_found": _mean(tables["k_found"][method]),
        "ce_best_person": ce.min(axis=1).mean(),
        "sets": int(ce.notna().any(axis=1).sum()),
        "fitted_sets": rows.loc[rows["fitted"], "set"].nunique(),
    }


def _mean(table: pd.DataFrame) -> float:
    return float(table.astype(float).mean(axis=1).mean())


def _shares(tables: Mapping[str, pd.DataFrame], better: int) -> list[float]:
    """Each method's place from floor (0) to ceiling (1), on the sets that both it and they have."""
    means = better * pd.DataFrame({method: table.mean(axis=1) for method, table in tables.items()})
    if CEILING not in means:
        return [math.nan] * len(tables)

    def share(method: str) -> float:
        common = means[means[method].notna() & means[CEILING].notna()].mean(skipna=False)
        floor = common[list(FLOORS)].max()
        span = common[CEILING] - floor
        return float((common[method] - floor) / span) if span > 0 else math.nan

    return [share(method) for method in tables]
