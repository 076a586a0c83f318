"""Summaries of scores: methods ranked between the floor and the ceiling, with intervals."""

import itertools
import math
from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from lassolab.analysis.outcomes import FLOORS
from lassolab.analysis.scoring import CEILING, MEASURES, Scores
from lassolab.analysis.uncertainty import by_set_and_person, estimator
from lassolab.core import Floats, PointSet
from lassolab.core.words import counted

# Singletons are perfect for F1 and entropy, and RNIA ignores the clusters, so those have no floor.
_BETTER = {"ce": -1, "ari": 1}
_ENOUGH_TO_RESAMPLE = 5


def rank(scores: Scores) -> pd.DataFrame:
    """Rank the methods by mean CE, beside the floors and the ceiling.

    Returns
    -------
    DataFrame
        One row for each method, best first. Means are over people and then over sets.
        ``role`` is "method", "floor" or "ceiling". Each measure has a 95% interval in ``_low`` and
        ``_high``. ``ce_share`` and ``ari_share`` are the share of the way from the best floor to
        the ceiling. ``ce_best_person`` takes each set's best-matching person, which flatters.
        ``told_k`` and ``fitted_sets`` mark a method that had help.
        A method without a result on some sets has no ``rank``, as its mean is of other ``sets``.
    """
    ranking = _summarise(scores)
    for measure, better in _BETTER.items():
        means = scores.by_set.pivot(index="set", columns="method", values=measure)
        ranking[f"{measure}_share"] = _shares(better * means[ranking["method"]])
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
    tables, estimate = _tables(scores, measure), estimator(scores.random_state)
    rows = [
        (first, second, measure, *estimate(tables[first] - tables[second]))
        for first, second in itertools.combinations(tables, 2)
    ]
    return pd.DataFrame(rows, columns=["method", "other", "measure", "difference", "low", "high"])


def by_tag(scores: Scores, sets: Mapping[str, PointSet]) -> pd.DataFrame:
    """Each method's means on the sets of each group and feature, such as "nested"."""
    tags = pd.DataFrame(
        [(name, tag) for name, point_set in sets.items() for tag in point_set.tags],
        columns=["set", "tag"],
    )
    tagged = scores.by_set.merge(tags, on="set").groupby(["tag", "method"], sort=False)
    means = tagged[list(MEASURES)].mean()
    means.insert(0, "sets", tagged["ce"].count())
    return means.reset_index().sort_values(["tag", "ce"], kind="stable", ignore_index=True)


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
        if helped := [spec for spec in scores.algorithms if scores.told_k.get(spec) == source]:
            told.append(f"Told {k} for each set: {', '.join(helped)}.")
    told += [
        f"* {row.method} was fitted to {row.fitted_sets} of these sets, which flatters it."
        for row in ranking.itertuples()
        if row.fitted_sets
    ]
    if (ranking["rank"].isna() & (ranking["role"] == "method")).any():
        told.append("A method without a result on every set is not ranked.")
    told += filter(None, [small_sample(scores, ranking), partial_ceiling(scores, ranking)])
    return [*told, *_undefined(scores, len(ranking))]


def small_sample(scores: Scores, ranking: pd.DataFrame) -> str:
    """A warning if there are too few sets or people for the bootstrap to cover as it claims."""
    sizes = {("set", "sets"): len(scores.outcomes)}
    if scores.against == "people":
        sizes["person", "people"] = scores.with_bounds["participant"].nunique()
    few = [counted(size, *nouns) for nouns, size in sizes.items() if size < _ENOUGH_TO_RESAMPLE]
    if few and ranking["ce_low"].notna().any():
        return f"With only {' and '.join(few)}, the intervals may be too narrow."
    return ""


def partial_ceiling(scores: Scores, ranking: pd.DataFrame) -> str:
    """A warning if the ceiling is a mean over fewer sets than the methods' scores are."""
    shared, sets = ranking["sets"][ranking["role"] == "ceiling"].sum(), len(scores.outcomes)
    if not 0 < shared < sets:
        return ""
    return (
        f"Two or more people labeled only {shared:,} of the {sets:,} sets. The ceiling and the way "
        "rest on those alone, so do not hold the ceiling's scores against the others."
    )


def _undefined(scores: Scores, methods: int) -> Iterator[str]:
    """Count the rows with undefined values, by reason."""
    rows = scores.with_bounds
    for reason, own in rows[rows["reason"] != ""].groupby("reason", sort=False):
        counts = own.groupby("method", sort=False).size()
        everywhere = len(counts) == methods and counts.nunique() == 1
        whose = "every method" if everywhere else ", ".join(counts.index)
        number = counted(int(counts.iloc[0]) if everywhere else len(own), "row")
        yield f"Undefined in {number} of {whose}: {str(reason).rstrip('.')}."


def _tables(scores: Scores, measure: str) -> dict[str, Floats]:
    """Each method's sets × people table. All have the same rows and columns."""
    stacked = by_set_and_person(scores.with_bounds, measure, "method")
    methods = stacked.index.unique("method")
    tables = dict(zip(methods, np.split(stacked.to_numpy(float), len(methods)), strict=True))
    return {method: tables[method] for method in scores.by_set["method"].unique()}


def _summarise(scores: Scores) -> pd.DataFrame:
    by_method = scores.by_set.groupby("method", sort=False)
    means = by_method[["coverage", "k_found", "ce_best_person"]].mean()
    roles = dict.fromkeys(FLOORS, "floor") | {CEILING: "ceiling"}
    columns: dict[str, object] = {"role": [roles.get(method, "method") for method in means.index]}
    estimate = estimator(scores.random_state)
    for measure in MEASURES:
        found = np.array([estimate(table) for table in _tables(scores, measure).values()])
        columns |= zip([measure, f"{measure}_low", f"{measure}_high"], found.T, strict=True)
    columns |= {
        **means,
        "sets": by_method["ce"].count(),
        "fitted_sets": by_method["fitted"].sum(),
        "told_k": means.index.isin(list(scores.told_k)),
    }
    return pd.DataFrame(columns, means.index).reset_index()


def _shares(means: pd.DataFrame) -> list[float]:
    """Each method's place from floor (0) to ceiling (1), on the sets that both it and they have.

    ``means`` has a row for each set and a column for each method, and higher is better.
    """
    if CEILING not in means:
        return [math.nan] * means.shape[1]
    values, ceiling = means.to_numpy(), means.columns.get_loc(CEILING)
    floors = means.columns.get_indexer(FLOORS)

    def share(method: int) -> float:
        totals = values[~np.isnan(values[:, [method, ceiling]]).any(axis=1)].sum(axis=0)
        floor = np.fmax.reduce(totals[floors])
        span = totals[ceiling] - floor
        return float((totals[method] - floor) / span) if span > 0 else math.nan

    return list(map(share, range(values.shape[1])))
