"""Compare groups of people, such as adults and children, with a permutation test."""

import itertools
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import gammaln

from lassolab.analysis.agreement import Agreement, SetAgreement
from lassolab.analysis.people import tiny_clusters
from lassolab.core import Floats, Labels, Mask, track

PERMUTATIONS = 1999

GROUP_MEASURES = {
    "consistency": "mean ARI between two people of the group",
    "solutions": "solution families for a set, among equally many people from each group",
    "clusters": "clusters in an answer",
    "cluster_size": "an answer's median cluster, as a share of the set's points",
    "tiny_share": "share of an answer's clusters that are tiny",
}

_COLUMNS = [
    "group", "other", "measure", "value", "other_value", "difference", "p", "people",
    "other_people", "sets", "reason",
]  # fmt: skip


def compare_groups(agreement: Agreement) -> pd.DataFrame:
    """Compare every two named groups on each of `GROUP_MEASURES`.

    Values are means over the ``sets`` on which both groups have one. ``p`` is two-sided, from
    1,999 reassignments of whole people to the two groups, and is not corrected for multiple tests.
    Without two groups, the table is empty.
    """
    group_of = {answer.participant: answer.group for answer in agreement.data.answers}
    rows = []
    for names in itertools.combinations(sorted(set(group_of.values()) - {""}), 2):
        codes = sorted(code for code, group in group_of.items() if group in names)
        observed = np.array([group_of[code] == names[0] for code in codes])
        shuffled = np.random.default_rng(agreement.random_state).permuted(
            np.tile(observed, (PERMUTATIONS, 1)), axis=1
        )
        splits = np.vstack([observed, shuffled])
        sets = track(agreement.sets.values(), "Comparing groups", agreement.progress)
        values = np.array([_measure_set(found, codes, splits) for found in sets])
        sizes = int(observed.sum()), int((~observed).sum())
        for at, measure in enumerate(GROUP_MEASURES):
            first, second, p, n_sets = _test(values[:, at])
            reason = "" if n_sets else "no set has enough answers from both groups"
            rows.append((*names, measure, first, second, first - second, p, *sizes, n_sets, reason))
    return pd.DataFrame(rows, columns=_COLUMNS)


def _measure_set(found: SetAgreement, codes: Sequence[str], splits: Mask) -> Floats:
    """Every measure for both sides of every split: shape (measures, 2, splits)."""
    column = {code: at for at, code in enumerate(codes)}
    here = [at for at, code in enumerate(found.participants) if code in column]
    first = splits[:, [column[found.participants[at]] for at in here]]
    sides = np.array([first, ~first], dtype=np.float64)
    people = sides.sum(axis=2)
    ari = found.pairs.adjusted_rand[np.ix_(here, here)]
    traits = np.array([_traits(found.answers[at].labels) for at in here]).reshape(len(here), 3)
    with np.errstate(invalid="ignore", divide="ignore"):
        within = ((sides @ ari) * sides).sum(axis=2) - people
        consistency = np.where(people > 1, within / (people * (people - 1)), np.nan)
        means = (sides @ np.nan_to_num(traits)) / (sides @ ~np.isnan(traits))
    solutions = _rarefied_families(found.family_of[here], sides)
    return np.array([consistency, solutions, *np.moveaxis(means, 2, 0)])


def _traits(labels: Labels) -> tuple[float, float, float]:
    sizes = np.bincount(labels + 1)[1:]
    sizes = sizes[sizes > 0]
    if len(sizes) == 0:
        return 0, np.nan, np.nan
    return (
        len(sizes),
        float(np.median(sizes)) / len(labels),
        tiny_clusters(labels).sum() / len(sizes),
    )


def _rarefied_families(family_of: Labels, sides: Floats) -> Floats:
    """The families expected among as many people as the smaller side has (Hurlbert's formula).

    A plain count would make the larger group seem more varied.
    """
    members = (sides @ (family_of[:, None] == np.unique(family_of))).astype(np.int64)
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


def _test(values: Floats) -> tuple[float, float, float, int]:
    """From values of shape (sets, 2, splits): both observed means, p, and the sets used."""
    usable = ~np.isnan(values).any(axis=1, keepdims=True)
    n_sets = usable.sum(axis=0)[0]
    if n_sets[0] == 0:
        return np.nan, np.nan, np.nan, 0
    means = np.where(usable, values, 0).sum(axis=0)[:, n_sets > 0] / n_sets[n_sets > 0]
    gaps = np.abs(means[0] - means[1])
    return means[0, 0], means[1, 0], float((gaps >= gaps[0] - 1e-12).mean()), int(n_sets[0])
