"""Summaries of scores: methods ranked between the floor and the ceiling, with intervals."""

import itertools
from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from lassolab.algorithms.catalogue import FLOORS
from lassolab.algorithms.spec import KNOWN_K
from lassolab.analysis.ceiling import BEST, CEILING
from lassolab.analysis.narrowing import describe_time_outs
from lassolab.analysis.outcomes import outcome_notes
from lassolab.analysis.scoring import AGREEMENT_MEASURES, Scores
from lassolab.analysis.uncertainty import UNDEFINED, Bootstrap, Estimate, by_set_and_person
from lassolab.analysis.variables import find_variable, values_of
from lassolab.core import Floats, PointSet
from lassolab.core.words import counted

ENOUGH_TO_RESAMPLE = 5

# The measures that can rank, with the sign that makes higher better. Singletons are perfect for F1
# and entropy, and RNIA ignores the clusters.
SIGNS = {"ce": -1, "ari": 1}
_ROLES = dict.fromkeys(FLOORS, "floor") | {CEILING: "ceiling", BEST: "best"}
RANGES = {"ce": (0, 1), "ari": (-1, 1), "f1": (0, 1), "entropy": (0, 1), "rnia": (0, 1)}


def rank(scores: Scores) -> pd.DataFrame:
    """Rank the methods by mean CE, beside the floors and the ceiling.

    Parameters
    ----------
    scores
        From `score`.

    Returns
    -------
    DataFrame
        One row for each method, best first. Means are over people and then over sets. ``role`` is
        "method", "floor", "ceiling" for the ceiling's cautious edge, or "best" for its far edge.
        ``ce_gap_closed`` and ``ari_gap_closed`` are 0 at the best floor and 1 at the far edge.
        These and each measure have a 95% interval in ``_low`` and ``_high``. ``ce_best_person``
        takes each set's best-matching person, which flatters. ``told_k`` and ``fitted_sets`` mark
        a method that had help. A method without a result on some sets has no ``rank``, as its mean
        is of other ``sets``.

    Examples
    --------
    >>> from lassolab.analysis import example_study, score
    >>> ranking = rank(score(example_study(), ["kmeans:k=3"])).set_index("method")
    >>> ranking.loc[["best single answer", "kmeans:k=3", "one"], "ce"].round(3).tolist()
    [0.25, 0.25, 0.625]
    """
    ranking = _summarise(scores)
    is_method = ranking["role"] == "method"
    partial = is_method & (ranking["sets"] < len(scores.outcomes))
    ranks = ranking["ce"][is_method & ~partial].round(12).rank(method="min")
    ranking.insert(0, "rank", ranks.astype("Int64"))
    keys = pd.DataFrame(
        {"partial": partial, "ce": ranking["ce"].round(12), "later": ranking["role"] != "best"}
    )
    return ranking.loc[keys.sort_values(list(keys), kind="stable").index].reset_index(drop=True)


def differences(scores: Scores, measure: str = "ce") -> pd.DataFrame:
    """Paired differences between every two methods: ``method`` less ``other``, with intervals.

    The intervals are not corrected for the number of pairs.

    Parameters
    ----------
    scores
        From `score`.
    measure
        Such as "ce" or "ari".

    Examples
    --------
    >>> from lassolab.analysis import example_study, score
    >>> pairs = differences(score(example_study(), ["kmeans:k=4"]))
    >>> pairs.loc[0, ["method", "other", "difference"]].tolist()
    ['kmeans:k=4', 'one', np.float64(-0.375)]
    """
    tables, bootstrap = method_tables(scores.with_bounds, measure), Bootstrap(scores.random_state)
    rows = [
        (first, second, measure, *bootstrap.mean(tables[first] - tables[second]))
        for first, second in itertools.combinations(tables, 2)
    ]
    return pd.DataFrame(rows, columns=["method", "other", "measure", "difference", "low", "high"])


def by_tag(scores: Scores, sets: Mapping[str, PointSet]) -> pd.DataFrame:
    """Each method's means on the sets of each group and feature, such as "nested".

    Parameters
    ----------
    scores
        From `score`.
    sets
        The study's sets, whose ``tags`` are used.

    Examples
    --------
    >>> from lassolab.analysis import score
    >>> from lassolab.core import StudyData
    >>> from lassolab.datasets import load
    >>> data = StudyData("example", {"rings": load("rings")})
    >>> "nested" in set(by_tag(score(data, ["one"], against="designed"), data.sets)["tag"])
    True
    """
    tags = pd.DataFrame(
        [(name, tag) for name, point_set in sets.items() for tag in point_set.tags],
        columns=["set", "tag"],
    )
    tagged = scores.by_set.merge(tags, on="set").groupby(["tag", "method"], sort=False)
    means = tagged[list(AGREEMENT_MEASURES)].mean()
    means.insert(0, "sets", tagged["ce"].count())
    return means.reset_index().sort_values(["tag", "ce"], kind="stable", ignore_index=True)


def breakdown(scores: Scores, by: str) -> pd.DataFrame:
    """Each method's CE and ARI, with intervals, for each group, level or kind of set.

    Nothing is run again, so the people's k is that of the whole study, and a group or a level has
    no ceiling. To have both for each part, score the parts of `split`.

    Parameters
    ----------
    scores
        From `score`.
    by
        "group", or the name of a factor or of a column about the sets.

    Examples
    --------
    >>> from lassolab.analysis import example_study, score
    >>> table = breakdown(score(example_study(), ["kmeans:k=4"]), "group")
    >>> table.query("method == 'kmeans:k=4'")[["value", "ce"]].to_numpy().tolist()
    [['adult', 0.5], ['child', 0.0]]
    """
    variable, bootstrap = find_variable(scores.data, by), Bootstrap(scores.random_state)
    rows, parts = scores.with_bounds, []
    if variable.kind != "set":
        rows = rows[~rows["method"].isin([CEILING, BEST])]
    for value in values_of(variable, scores.data):
        if len(own := rows[rows[variable.column] == value]):
            known = own.dropna(subset="ce").groupby("method")
            part = pd.DataFrame(
                {"by": variable.column, "value": value, "method": own["method"].unique()}
            )
            for column, counting in [("sets", "set"), ("people", "participant")]:
                part[column] = known[counting].nunique().reindex(part["method"], fill_value=0).array
            for measure in SIGNS:
                found = map(bootstrap.mean, method_tables(own, measure).values())
                part = part.assign(**_columns(measure, list(found)))
            parts.append(part)
    intervals = [f"{measure}{end}" for measure in SIGNS for end in ("", "_low", "_high")]
    empty = pd.DataFrame(columns=["by", "value", "method", "sets", "people", *intervals])
    return pd.concat(parts, ignore_index=True) if parts else empty


def method_tables(rows: pd.DataFrame, measure: str) -> dict[str, Floats]:
    """Each method's sets × people table. All have the same rows and columns."""
    stacked = by_set_and_person(rows, measure, "method")
    methods = stacked.index.unique("method")
    tables = dict(zip(methods, np.split(stacked.to_numpy(float), len(methods)), strict=True))
    return {method: tables[method] for method in rows["method"].unique()}


def describe(scores: Scores) -> str:
    """Say in a few words what the methods were scored against."""
    sets = counted(len(scores.outcomes), "set")
    if scores.against == "designed":
        return f"agreement with the designed labels of {sets} (no people)"
    people = counted(scores.people, "person", "people")
    return f"agreement with {people} on {sets} ({counted(len(scores.data.answers), 'labeling')})"


def notes(scores: Scores, ranking: pd.DataFrame) -> list[str]:
    """What a reader of this ranking must be told, wherever it is shown."""
    sentences = [
        "CE and entropy are 0 at best; ARI and F1 are 1 at best. The ranking is by CE, because F1 "
        "and entropy do not penalise splitting: singletons score perfectly."
    ]
    if scores.against == "people":
        sentences.append(
            f"The ceiling is a band, from predicting each person by {CEILING} to the {BEST} for "
            "all of them, which has only a CE and an ARI. Gap closed is how far a method's CE gets "
            "from the best floor to that answer."
        )
    return [*sentences, *caveats(scores, ranking)]


def caveats(scores: Scores, ranking: pd.DataFrame) -> list[str]:
    """The `notes` that concern this study alone."""
    sentences = describe_time_outs(scores.data) if scores.against == "people" else []
    for source, k in KNOWN_K.items():
        if helped := [spec for spec in scores.algorithms if scores.told_k.get(spec) == source]:
            sentences.append(f"† Told {k} for each set: {', '.join(helped)}.")
    sentences += [
        f"* {row.method} was fitted to {row.fitted_sets} of these sets, which flatters it."
        for row in ranking.itertuples()
        if row.fitted_sets
    ]
    if (ranking["rank"].isna() & (ranking["role"] == "method")).any():
        sentences.append("A method without a result on every set is not ranked.")
    sentences += filter(None, [small_sample(scores, ranking), partial_ceiling(scores, ranking)])
    return [*sentences, *outcome_notes(scores.outcomes), *_undefined(scores)]


def small_sample(scores: Scores, ranking: pd.DataFrame) -> str:
    """A warning if there are too few sets or people to speak of others."""
    sizes = {("set", "sets"): len(scores.outcomes)}
    if scores.against == "people":
        sizes["person", "people"] = scores.people
    few = [counted(size, *nouns) for nouns, size in sizes.items() if size < ENOUGH_TO_RESAMPLE]
    if few and ranking["ce_low"].notna().any():
        return f"With only {' and '.join(few)}, the intervals say little about others."
    return ""


def partial_ceiling(scores: Scores, ranking: pd.DataFrame) -> str:
    """A warning if the ceiling is a mean over fewer sets than the methods' scores are."""
    shared, sets = ranking["sets"][ranking["role"] == "ceiling"].sum(), len(scores.outcomes)
    if not 0 < shared < sets:
        return ""
    return (
        f"Two or more people labeled only {shared:,} of the {sets:,} sets. The ceiling and every "
        "gap closed rest on those alone."
    )


def _undefined(scores: Scores) -> Iterator[str]:
    """Count the rows with undefined values, by reason."""
    rows = scores.with_bounds[scores.with_bounds["method"] != BEST]
    methods = rows["method"].nunique()
    for reason, own in rows[rows["reason"] != ""].groupby("reason", sort=False):
        counts = own.groupby("method", sort=False).size()
        everywhere = len(counts) == methods and counts.nunique() == 1
        whose = "every method" if everywhere else ", ".join(counts.index)
        number = counted(int(counts.iloc[0]) if everywhere else len(own), "row")
        yield f"Undefined in {number} of {whose}: {str(reason).rstrip('.')}."


def _summarise(scores: Scores) -> pd.DataFrame:
    by_method = scores.by_set.groupby("method", sort=False)
    means = by_method[["coverage", "k_found", "ce_best_person"]].mean()
    columns: dict[str, object] = {"role": [_ROLES.get(method, "method") for method in means.index]}
    gaps: dict[str, object] = {}
    bootstrap = Bootstrap(scores.random_state)
    for measure in AGREEMENT_MEASURES:
        tables = method_tables(scores.with_bounds, measure)
        columns |= _columns(measure, [bootstrap.mean(tables[method]) for method in means.index])
        if measure in SIGNS:
            gains = {method: SIGNS[measure] * table for method, table in tables.items()}
            closed = [_gap_closed(gains, method, bootstrap) for method in means.index]
            gaps |= _columns(f"{measure}_gap_closed", closed)
    columns |= {
        **means,
        "sets": by_method["ce"].count(),
        "fitted_sets": by_method["fitted"].sum(),
        "told_k": means.index.isin(list(scores.told_k)),
    }
    return pd.DataFrame(columns | gaps, means.index).reset_index()


def _columns(name: str, estimates: list[Estimate]) -> dict[str, Floats]:
    means, *ends = np.array(estimates).T
    low, high = np.clip(ends, *RANGES.get(name, (-np.inf, np.inf)))
    return {name: means, f"{name}_low": low, f"{name}_high": high}


def _gap_closed(gains: Mapping[str, Floats], method: str, bootstrap: Bootstrap) -> Estimate:
    """A method's place from the best floor (0) to the far edge (1), on the sets that both have.

    ``gains`` has each method's sets × people table, in which higher is better.
    """
    if BEST not in gains:
        return UNDEFINED
    shared = ~np.isnan(gains[method] + gains[BEST])
    if not shared.any():
        return UNDEFINED
    floors = [np.where(shared, gains[floor], np.nan) for floor in FLOORS]
    complete = [floor for floor in floors if not np.isnan(floor[shared]).any()]
    sets = shared.any(axis=1)
    floor = max(complete, key=lambda table: np.nanmean(table[sets], axis=1).mean())
    closed = bootstrap.ratio(gains[method] - floor, gains[BEST] - floor)
    return closed._replace(high=float(np.minimum(closed.high, max(closed.mean, 1))))
