"""Each person's reliability and pace, with flags for answers that may be careless."""

import itertools
from collections import Counter, defaultdict

import pandas as pd

from lassolab.analysis.agreement import Agreement
from lassolab.analysis.ceiling import CEILING
from lassolab.analysis.people import condition
from lassolab.core import Answer, StudyData, count_clusters
from lassolab.metrics import adjusted_rand, clustering_error

FLAGS = {
    "failed check": "missed the obvious answer to a check set",
    "hasty": "typically took under a quarter of their group's median time for a set",
    "empty": "drew no cluster in at least half of their trials",
    "lumps": "drew one cluster in at least 80% of their trials, twice their group's median share",
    "unlike others": "agrees with other people far less than their group does",
    "inconsistent": "agrees with their own repeats far less than their group does",
}

_FEWEST_PEERS = 5  # fewer people give no usable spread
_WORST_CHECK_CE, _WORST_CHECK_ARI = 0.25, 0.5


def describe_people(agreement: Agreement) -> pd.DataFrame:
    """One row for each person. A flag is a reason to look at their answers; it excludes no one.

    Parameters
    ----------
    agreement
        The study's.

    Returns
    -------
    DataFrame
        ``others_ari`` is their mean ARI with what other people predict, and ``self_ari`` that
        between their own showings of a set under the same levels (NaN without such repeats).
        ``pace`` is their median time relative to their group's on the same set and levels.
        ``flags`` lists keys of `FLAGS`.

    Examples
    --------
    >>> from lassolab.analysis import example_study
    >>> describe_people(Agreement(example_study())).loc[0, ["participant", "flags"]].tolist()
    ['adult1', '']
    """
    data, trials = agreement.data, _trials(agreement.data)
    usual = trials.groupby(["group", "set", "condition"])["seconds"].transform("median")
    trials = trials.assign(pace=trials["seconds"] / usual, none=trials.k == 0, one=trials.k == 1)
    people = trials.groupby("participant").agg(
        group=("group", "first"),
        trials=("set", "size"),
        mean_k=("k", "mean"),
        median_seconds=("seconds", "median"),
        pace=("pace", "median"),
        empty_share=("none", "mean"),
        one_cluster_share=("one", "mean"),
    )
    predicted = agreement.ceiling[agreement.ceiling["method"] == CEILING]
    people["others_ari"] = predicted.groupby("participant")["ari"].mean()
    people["self_ari"] = _self_agreement(data)
    checks = [answer for answer in data.checks if not answer.timed_out]
    for column, answers in [
        ("checks", checks),
        ("checks_failed", [answer for answer in checks if fails_check(answer, data)]),
        ("timed_out", [*(data.timed_out or ()), *(a for a in data.answers if a.timed_out)]),
    ]:
        counts = Counter(answer.participant for answer in answers)
        people[column] = pd.array([counts[code] for code in people.index], dtype="int64")
    lumping = people.groupby("group")["one_cluster_share"].transform("median")
    raised = {
        "failed check": people["checks_failed"] > 0,
        "hasty": people["pace"] < 0.25,
        "empty": people["empty_share"] >= 0.5,
        "lumps": people["one_cluster_share"] >= (2 * lumping).clip(lower=0.8),
        "unlike others": _far_below_group(people, "others_ari"),
        "inconsistent": _far_below_group(people, "self_ari"),
    }
    flags = [", ".join(flag for flag in FLAGS if raised[flag][code]) for code in people.index]
    people["flags"] = pd.Series(flags, people.index, dtype=str)
    return people.reset_index()


def fails_check(answer: Answer, data: StudyData) -> bool:
    """Whether an answer to a check set is far from the obvious one. Stray points are forgiven.

    CE alone would pass a small cluster lumped with a large one. ARI is no guide for one cluster.
    """
    obvious = data.check_sets[answer.set].labels
    if obvious is None:
        return False
    if clustering_error(obvious, answer.labels) > _WORST_CHECK_CE:
        return True
    return count_clusters(obvious) > 1 and adjusted_rand(obvious, answer.labels) < _WORST_CHECK_ARI


def _trials(data: StudyData) -> pd.DataFrame:
    rows = [
        (a.participant, a.group, a.set, repr(condition(a)), count_clusters(a.labels), a.seconds)
        for a in data.answers
    ]
    frame = pd.DataFrame(rows, columns=["participant", "group", "set", "condition", "k", "seconds"])
    return frame.astype({"k": int, "seconds": float})


def _self_agreement(data: StudyData) -> pd.Series:
    showings: dict[tuple[str, str, object], list[Answer]] = defaultdict(list)
    for answer in data.answers:
        showings[answer.participant, answer.set, condition(answer)].append(answer)
    rows = [
        (code, name, adjusted_rand(first.labels, second.labels))
        for (code, name, _), answers in showings.items()
        for first, second in itertools.combinations(answers, 2)
    ]
    frame = pd.DataFrame(rows, columns=["participant", "set", "ari"]).astype({"ari": float})
    return frame.groupby(["participant", "set"])["ari"].mean().groupby("participant").mean()


def _far_below_group(people: pd.DataFrame, column: str) -> pd.Series:
    """More than three robust standard deviations, and at least 0.2, below the group's median."""
    values = people.groupby("group")[column]
    shortfall = values.transform("median") - people[column]
    spread = 1.4826 * shortfall.abs().groupby(people["group"]).transform("median")
    return (shortfall > (3 * spread).clip(lower=0.2)) & (values.transform("count") >= _FEWEST_PEERS)
