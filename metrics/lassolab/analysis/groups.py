"""Compare groups of people, or the levels of a factor, with permutation tests."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lassolab.analysis.agreement import Agreement
from lassolab.analysis.contrasts import Contrast, contrasts
from lassolab.analysis.group_measures import GROUP_MEASURES, Block, GroupMeasure
from lassolab.analysis.variables import GROUP, variables
from lassolab.core import Floats, Mask, track

SIGNIFICANCE = 0.05
NO_EVIDENCE, TOO_FEW = "no evidence either way", "too few people to tell"
SLIGHT = "a slight difference, under 0.01 of ARI"

_FEWEST_PERMUTATIONS, _MOST_PERMUTATIONS = 1999, 19_999
_PERMUTATIONS_PER_TEST = 200  # so that a corrected p can reach 0.005
_SLIGHT_ARI = 0.01  # a side that is only less careful leaves about this much, or less
_RESULTS = [
    "value", "other_value", "difference", "p", "p_adjusted", "people", "other_people", "sets",
    "finding", "reason",
]  # fmt: skip


class Tests(NamedTuple):
    """Comparisons ``overall`` and ``by_set``, and the most ``permutations`` that one rests on."""

    overall: pd.DataFrame
    by_set: pd.DataFrame
    permutations: int


def compare_groups(agreement: Agreement, *, by_set: bool = False) -> pd.DataFrame:
    """Ask whether every two named groups draw the same clusters, and how else they differ.

    Parameters
    ----------
    agreement
        The study's.
    by_set
        Test ``same_clusters`` on each set, in place of every measure over all sets.

    Returns
    -------
    DataFrame
        Values are means over the ``sets`` on which both groups have one, each weighted by the
        harmonic mean of the groups' sizes there. For ``same_clusters``, ``value`` is the agreement
        within the groups and ``other_value`` that between them. ``p`` is from reassigning whole
        people, and ``p_adjusted`` has Holm's correction for all the table's tests. ``finding``
        words the result. Without two groups, the table is empty.

    Examples
    --------
    >>> from lassolab.analysis import example_study
    >>> table = compare_groups(Agreement(example_study())).set_index("measure")
    >>> table.loc[["same_clusters", "consistency", "clusters"], "finding"].tolist()
    ['different clusters', 'no evidence either way', 'more clusters in child than in adult']
    """
    tests = group_tests(agreement)
    return tests.by_set if by_set else tests.overall


def compare_levels(agreement: Agreement, *, by_set: bool = False) -> pd.DataFrame:
    """Compare every two levels of each factor, as `compare_groups` does groups.

    A factor that varies within people is ``paired``: a permutation swaps a person's own answers,
    and only those who finished a set at both levels count for it.

    Parameters
    ----------
    agreement, by_set
        As for `compare_groups`.

    Examples
    --------
    >>> from lassolab.analysis import example_study
    >>> table = compare_levels(Agreement(example_study()))
    >>> table.loc[0, ["factor", "level", "other", "measure", "finding"]].tolist()
    ['size', 'large', 'small', 'same_clusters', 'no evidence either way']
    """
    tests = level_tests(agreement)
    return tests.by_set if by_set else tests.overall


def group_tests(agreement: Agreement) -> Tests:
    """Both tables of `compare_groups`, from one pass."""
    overall, by_set, permutations = _run(agreement, contrasts(agreement.data, GROUP))
    overall, by_set = (
        table.drop(columns=["factor", "paired"]).rename(columns={"level": "group"})
        for table in (overall, by_set)
    )
    return Tests(overall, by_set, permutations)


def level_tests(agreement: Agreement) -> Tests:
    """Both tables of `compare_levels`, from one pass."""
    factors = [each for each in variables(agreement.data) if each.kind == "factor"]
    return _run(agreement, [pair for each in factors for pair in contrasts(agreement.data, each)])


def holm(p: Floats) -> Floats:
    """Correct p-values for their number by Holm's step-down rule. NaN is no test."""
    order = np.argsort(p)
    adjusted = np.empty(len(p))
    remaining = np.count_nonzero(~np.isnan(p)) - np.arange(len(p))
    adjusted[order] = np.minimum(np.maximum.accumulate(p[order] * remaining), 1)
    return adjusted


@dataclass
class _Tally:
    """One measure's values under each permutation, in a weighted sum over the blocks."""

    totals: Floats | float = 0.0
    weights: Floats | float = 0.0
    sets: set[str] = field(default_factory=set)
    people: tuple[set[str], set[str]] = field(default_factory=lambda: (set(), set()))

    def add(self, name: str, block: Block, values: Floats) -> None:
        usable = ~np.isnan(values[0] + values[1])
        if usable[0]:  # a block that only permutations could use would narrow their spread
            self.totals += np.where(usable, values * block.weight, 0)
            self.weights += usable * block.weight
            self.sets.add(name)
        for at, first in zip(block.places, block.first[0], strict=True):
            self.people[0 if first else 1].add(block.found.participants[at])


def _run(agreement: Agreement, pairs: Sequence[Contrast]) -> Tests:
    tests = len(pairs) * max(len(GROUP_MEASURES), len(agreement.sets))
    wanted = _PERMUTATIONS_PER_TEST * tests - 1
    permutations = min(max(wanted, _FEWEST_PERMUTATIONS), _MOST_PERMUTATIONS)
    overall, by_set = [], []
    for pair in pairs:
        tallies = {measure: _Tally() for measure in GROUP_MEASURES}
        for name, blocks, own_blocks in _blocks(agreement, pair, permutations):
            for block in blocks:
                for measure, tally in tallies.items():
                    tally.add(name, block, GROUP_MEASURES[measure].values(block))
            of_set = _Tally()
            for block in own_blocks:
                of_set.add(name, block, block.same_clusters())
            by_set.append({"set": name} | _test(pair, "same_clusters", of_set))
        overall += [_test(pair, measure, tally) for measure, tally in tallies.items()]
    head = ["factor", "level", "other", "paired"]
    return Tests(
        _conclude(overall, [*head, "measure", *_RESULTS]),
        _conclude(by_set, [*head, "set", *_RESULTS]).drop(columns="sets"),
        permutations,
    )


def _blocks(
    agreement: Agreement, pair: Contrast, permutations: int
) -> Iterator[tuple[str, list[Block], list[Block]]]:
    """Each set's blocks, with everyone permuted, and with only the set's own people permuted.

    A person changes sides in all blocks together, or in none.
    """
    sets = agreement.per_condition
    places = {name: list(pair.blocks(found.answers)) for name, found in sets.items()}
    shared = [name for name in sets if places[name]]

    def flips_among(names: list[str]) -> dict[str, Mask]:
        used = [sets[name].answers[at] for name in names for block in places[name] for at in block]
        side_of = dict(sorted((answer.participant, pair.is_first(answer)) for answer in used))
        flips = pair.flips(np.array([*side_of.values()]), permutations, agreement.random_state)
        return dict(zip(side_of, flips.T, strict=True))

    def permuted(name: str, flips: dict[str, Mask]) -> list[Block]:
        found, blocks = sets[name], []
        for block in places[name]:
            answers = [found.answers[at] for at in block]
            first = [pair.is_first(answer) ^ flips[answer.participant] for answer in answers]
            blocks.append(Block(found, block, np.stack(first, axis=1)))
        return blocks

    everyone = flips_among(shared) if shared else {}
    for name in track(shared, "Testing differences", agreement.progress):
        blocks = permuted(name, everyone)
        people = {sets[name].participants[at] for block in places[name] for at in block}
        seen_by_all = len(people) == len(everyone)
        yield name, blocks, blocks if seen_by_all else permuted(name, flips_among([name]))


def _p_value(tally: _Tally, measure: GroupMeasure) -> float:
    """The share of permutations with as large a difference, in units of its spread by chance.

    Where the sides saw different sets, a permutation changes how many answers each has, and so that
    spread. It falls with the root of the weight for a mean, and with the weight for a contrast of
    pairs within and between.
    """
    totals, weights = np.asarray(tally.totals), np.asarray(tally.weights)
    differences = (totals[0] - totals[1])[weights > 0]
    if not measure.one_sided:
        differences = np.abs(differences) / np.sqrt(weights[weights > 0])
    return float((differences >= differences[0] - 1e-9).mean())


def _test(pair: Contrast, measure: str, tally: _Tally) -> dict[str, Any]:
    people, other_people = map(len, tally.people)
    value = other_value = p = math.nan
    if tally.sets:
        value, other_value = np.asarray(tally.totals)[:, 0] / np.asarray(tally.weights)[0]
        p, reason = _p_value(tally, GROUP_MEASURES[measure]), ""
    elif people:
        reason = "no set has enough answers from both sides"
    else:
        reason = "no set has answers from both sides"
    return {
        "factor": pair.variable.name,
        "level": pair.values[0],
        "other": pair.values[1],
        "paired": pair.paired,
        "measure": measure,
        "value": value,
        "other_value": other_value,
        "difference": value - other_value,
        "p": p,
        "people": people,
        "other_people": other_people,
        "sets": len(tally.sets),
        "reason": reason,
        "smallest_p": pair.smallest_p(people, other_people),
    }


def _conclude(rows: list[dict[str, Any]], columns: list[str]) -> pd.DataFrame:
    """Correct the tests for their number, and say what each shows."""
    p = np.array([row["p"] for row in rows], dtype=float)
    tests = np.count_nonzero(~np.isnan(p))
    for row, adjusted in zip(rows, holm(p), strict=True):
        measure = GROUP_MEASURES[row["measure"]]
        if adjusted < SIGNIFICANCE and measure.one_sided and row["difference"] < _SLIGHT_ARI:
            finding = SLIGHT
        elif adjusted < SIGNIFICANCE:
            sides = row["level"], row["other"]
            higher, lower = sides if row["difference"] > 0 else sides[::-1]
            finding = measure.higher.format(higher=higher, lower=lower)
        elif row["reason"] or row["smallest_p"] * tests >= SIGNIFICANCE:
            finding = TOO_FEW
        else:
            finding = NO_EVIDENCE
        row |= {"p_adjusted": adjusted, "finding": finding}
    return pd.DataFrame(rows, columns=columns)
