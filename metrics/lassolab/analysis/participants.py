"""Each person's reliability and pace, with flags for answers that may be careless."""

import itertools
from collections import defaultdict

import pandas as pd

from lassolab.analysis.agreement import Agreement
from lassolab.core import Answer, StudyData, count_clusters
from lassolab.metrics import adjusted_rand

FLAGS = {
    "hasty": "typically took under a quarter of their group's median time for a set",
    "empty": "drew no cluster in at least half of their trials",
    "lumps": "drew one cluster in at least 80% of their trials, twice their group's median share",
    "unlike others": "agrees with the consensus far less than their group does",
    "inconsistent": "agrees with their own repeats far less than their group does",
}

_FEWEST_PEERS = 5  # fewer people give no usable spread


def describe_people(agreement: Agreement) -> pd.DataFrame:
    """One row for each person. A flag is a reason to look at their answers; it excludes no one.

    Returns
    -------
    DataFrame
        ``others_ari`` is their mean ARI with the consensus of the others, and ``self_ari`` that
        between their own showings of a set (NaN without repeats). ``pace`` is their median time
        relative to their group's on the same set. ``flags`` lists keys of `FLAGS`.
    """
    trials = _trials(agreement.data)
    usual = trials.groupby(["group", "set"])["seconds"].transform("median")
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
    people["others_ari"] = agreement.ceiling.groupby("participant")["ari"].mean()
    people["self_ari"] = _self_agreement(agreement.data)
    lumping = people.groupby("group")["one_cluster_share"].transform("median")
    raised = {
        "hasty": people["pace"] < 0.25,
        "empty": people["empty_share"] >= 0.5,
        "lumps": people["one_cluster_share"] >= (2 * lumping).clip(lower=0.8),
        "unlike others": _far_below_group(people, "others_ari"),
        "inconsistent": _far_below_group(people, "self_ari"),
    }
    people["flags"] = [
        ", ".join(flag for flag in FLAGS if raised[flag][code]) for code in people.index
    ]
    return people.reset_index()


def _trials(data: StudyData) -> pd.DataFrame:
    rows = [
        (a.participant, a.group, a.set, count_clusters(a.labels), a.seconds) for a in data.answers
    ]
    frame = pd.DataFrame(rows, columns=["participant", "group", "set", "k", "seconds"])
    return frame.astype({"k": int, "seconds": float})


def _self_agreement(data: StudyData) -> pd.Series:
    showings: dict[tuple[str, str], list[Answer]] = defaultdict(list)
    for answer in data.answers:
        showings[answer.participant, answer.set].append(answer)
    rows = [
        (code, name, adjusted_rand(first.labels, second.labels))
        for (code, name), answers in showings.items()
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
