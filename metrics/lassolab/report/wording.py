"""The report's prose: the answer that opens it, and the methods paragraph that ends it."""

import platform
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from importlib.metadata import version

from lassolab.analysis.agreement import FAMILY_TOLERANCE
from lassolab.analysis.indices import ALGORITHM_TITLES, INDEX_TITLES
from lassolab.analysis.people import TINY_SHARE
from lassolab.analysis.ranking import partial_ceiling, small_sample
from lassolab.analysis.uncertainty import RESAMPLES
from lassolab.core import StudyData
from lassolab.core.words import counted
from lassolab.report.charts import GROUP_TITLES
from lassolab.report.findings import FITTED, TOLD_K, Findings
from lassolab.report.numbers import fixed, interval, is_known, percent

_LIBRARIES = ("numpy", "scipy", "pandas", "scikit-learn", "numba")
_MOST_NAMED = 4


def headline(findings: Findings) -> str:
    """The answer, in one sentence."""
    best, ranked = findings.best, findings.ranked
    whom = "people" if findings.scores.against == "people" else "the designed labels"
    if best is None:
        return "No method is ranked, as none but the floors has a result on every set."
    leaders = ranked[ranked["rank"] == 1]
    names = list(leaders["method"] + leaders["marks"])
    if len(ranked) == 1:
        claim = f"{_listed(names)} was scored against {whom}"
    else:
        claim = f"{_listed(names)} {'agrees' if len(names) == 1 else 'agree'} best with {whom}"
    if best.ce >= findings.bounds["floor"]:
        return f"{claim}, but a trivial answer does at least as well."
    if (leaders["fitted_sets"] > 0).all():
        return f"{claim}, but on sets that it was fitted to."
    if not is_known(best.ce_gap_closed):
        return f"{claim}, with a clustering error of {fixed(best.ce)}."
    if best.ce_gap_closed > 1:
        return f"{claim}, and reaches the ceiling that other people set."
    return f"{claim}, and closes {percent(best.ce_gap_closed)} of the gap."


def standfirst(findings: Findings) -> str:
    """How sure the answer is, and what flatters it."""
    warnings = (warn(findings.scores, findings.ranking) for warn in (partial_ceiling, small_sample))
    return " ".join([*_margins(findings), *filter(None, warnings), *_caveats(findings)])


def _margins(findings: Findings) -> Iterator[str]:
    best, bounds = findings.best, findings.bounds
    if best is None:
        return
    ends = f" (95% interval {interval(best.ce_low, best.ce_high)})" * is_known(best.ce_low)
    people = f" and {fixed(bounds['ceiling'])} for other people" if "ceiling" in bounds else ""
    yield (
        f"The clustering error of {_name(best.method)} is {fixed(best.ce)}{ends}, against "
        f"{fixed(bounds['floor'])} for the best trivial answer{people}."
    )
    ranking = findings.ranking
    rivals = ranking[ranking["rank"].notna() | (ranking["role"] == "floor")].drop(best.Index)
    if not is_known(best.ce_low):
        yield "One labeling of one set gives no interval."
    elif (rivals["behind_low"] > 0).all():
        second = rivals.iloc[0]
        yield (
            "Paired differences put it ahead of every other method and floor; the next is "
            f"{fixed(second.behind)} behind ({interval(second.behind_low, second.behind_high)})."
        )
    elif len(close := rivals.query("behind_low <= 0 <= behind_high")):
        names = close["method"].mask(close["role"] == "floor", "a trivial answer")
        yield f"These data do not tell it apart from {_listed(list(names.unique()))}."


def _caveats(findings: Findings) -> Iterator[str]:
    best, scores = findings.best, findings.scores
    if best is not None and best.marks:
        if FITTED in best.marks:
            sets = counted(best.sets, "set")
            yield f"It was fitted to {best.fitted_sets:,} of {sets}, which flatters it."
        if TOLD_K in best.marks:
            yield "It was told how many clusters to find."
        for unaided in findings.ranked.query("marks == ''").head(1).itertuples():
            name = _name(unaided.method)
            yield f"The best method without such help is {name}, at {fixed(unaided.ce)}."
    if scores.against == "designed":
        yield "No person gave these labels, so there is no ceiling."
    elif "ceiling" not in findings.bounds:
        yield "There is no ceiling, as no set was labeled by two people."
    elif findings.bounds["ceiling"] >= findings.bounds["floor"]:
        yield "The ceiling is no better than the floor, so there is no way from one to the other."


def on_indices(findings: Findings) -> str:
    """How the best index does, beside always choosing two clusters."""
    *tried, always = findings.indices.hits.to_dict("records")
    if not always["sets"]:
        return "No set has two or more clusters to find, so there are no hits to count."
    most = max(row["hits"] for row in tried)
    best = [
        f"{INDEX_TITLES[row['index']]} with {ALGORITHM_TITLES[row['algorithm']]}"
        for row in tried
        if row["hits"] == most
    ]
    whose = "people’s most common" if findings.scores.against == "people" else "designed"
    sets = counted(always["sets"], "set") + " where it is 2 or more" * bool(always["single_sets"])
    verdict = (
        f"At best, an index finds the {whose} k on {most:,} of {sets} ({_listed(best)})."
        if most
        else f"No index finds the {whose} k on any of {sets}."
    )
    return f"{verdict} Always choosing k = 2 finds it on {always['hits'] or 'none'}."


def on_groups(findings: Findings) -> str:
    """Which measures set each two groups apart."""
    told = []
    for names, rows in findings.groups.groupby(["group", "other"], sort=False):
        pair, differing = f"The groups {_listed(names)}", rows["measure"][rows["p"] < 0.05]
        if not rows["sets"].any():
            told.append(f"{pair} labeled no set in common.")
        elif differing.empty:
            told.append(f"{pair} differ in no measure at p < 0.05.")
        else:
            measures = [GROUP_TITLES[measure].lower() for measure in differing]
            told.append(f"{pair} differ at p < 0.05 in {_listed(measures, len(measures))}.")
    return " ".join(told)


def on_people(findings: Findings) -> str:
    """How far people agree, in a sentence or two."""
    shared = findings.sets[findings.sets["people"] > 1]
    if shared.empty:
        return "No set was labeled by two people, so their agreement cannot be measured."
    told = (
        f"Two people agree with a mean ARI of {fixed(shared['mean_ari'].mean(), 2)}. A set has "
        f"{fixed(shared['solutions'].mean(), 1)} distinct solutions on average, and its most "
        f"popular one is given by {percent(shared['top_share'].mean())} of people."
    )
    if shared["mean_ari"].nunique() > 1:
        least, *_, most = shared.sort_values("mean_ari", kind="stable").itertuples()
        told += (
            f" They agree most on {_name(most.set)} ({fixed(most.mean_ari, 2)}) and least on "
            f"{_name(least.set)} ({fixed(least.mean_ari, 2)})."
        )
    return told


def methods_paragraph(findings: Findings) -> str:
    """What was done, for a paper: counts, exclusions, options, seeds and versions."""
    data = findings.data
    order = "" if data.seed is None else f", and that of the study’s order of sets {data.seed}"
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    sentences = [
        *_counts(data),
        _exclusions(data),
        *_options(findings),
        *_procedure(findings),
        f"The seed of the analysis was {findings.scores.random_state}{order}.",
        f"We used lassolab {version('lassolab')} with Python {platform.python_version()}, "
        f"{libraries}.",
    ]
    return " ".join(sentences)


def _counts(data: StudyData) -> Iterator[str]:
    if not data.answers:
        yield f"The study has {counted(len(data.sets), 'set')} and no finished labeling."
        return
    groups = Counter({answer.participant: answer.group for answer in data.answers}.values())
    sizes = [f"{_name(name) or 'no group'}: {people:,}" for name, people in sorted(groups.items())]
    by_group = f" ({', '.join(sizes)})" if any(groups) else ""
    points = [len(data.sets[name].points) for name in data.answers_by_set]
    seen = [len({a.participant for a in answers}) for answers in data.answers_by_set.values()]
    yield (
        f"We analysed {counted(len(data.answers), 'labeling')} by "
        f"{counted(groups.total(), 'person', 'people')}"
        f"{by_group}. They cover {counted(len(seen), 'set')} of {_range(points, 'point')}, with "
        f"{_range(seen, 'person', 'people')} for each set."
    )
    if unseen := len(data.sets) - len(seen):
        yield f"No one labeled the other {counted(unseen, 'set')}."
    if repeats := len(data.answers) - sum(seen):
        yield f"Repeated showings gave {repeats:,} of the labelings."
    if empty := sum(answer.labels.max() < 0 for answer in data.answers):
        yield f"We kept {counted(int(empty), 'labeling')} with no cluster."


def _exclusions(data: StudyData) -> str:
    told = "Practice and unfinished trials were not analysed"
    if not data.exclusions:
        return f"{told}, and no person or trial was excluded."
    parts = []
    for whole, nouns in [(True, ("person", "people")), (False, ("trial", "trials"))]:
        reasons = Counter(each.reason for each in data.exclusions if (each.set is None) == whole)
        if reasons:
            why = "; ".join(
                f"{_name(reason)}: {count:,}" for reason, count in reasons.most_common()
            )
            parts.append(f"{counted(reasons.total(), *nouns)} ({why})")
    return f"{told}, and we excluded {' and '.join(parts)}."


def _options(findings: Findings) -> Iterator[str]:
    narrowing = findings.narrowing
    if narrowing.get("group") is not None:
        yield f"Only the group “{_name(narrowing['group'])}” was used."
    if narrowing.get("first_showing"):
        yield "Only each person’s first showing of a set was used."
    if narrowing.get("tiny_as_outliers"):
        yield (
            f"People’s clusters of one point, or of under {TINY_SHARE:.0%} of a set, were treated "
            "as unassigned."
        )
    if most := narrowing.get("max_points"):
        yield f"Any set of more than {most:,} points was replaced by a seeded sample of that many."


def _procedure(findings: Findings) -> Iterator[str]:
    scores = findings.scores
    methods = findings.ranking[findings.ranking["role"] == "method"]
    scored = f"We scored {counted(len(methods), 'method')} by clustering error (CE) against"
    if scores.against == "people":
        yield f"{scored} each labeling, and averaged over showings, then people, then sets."
        yield "The ceiling scores each person against the consensus of the others."
    else:
        yield f"{scored} the designed labels of {counted(len(scores.outcomes), 'set')}."
    for mark, helped in [
        (TOLD_K, "The number of clusters was given to"),
        (FITTED, "Sets of this study were among the training data of"),
    ]:
        if names := [row.method for row in methods.itertuples() if mark in row.marks]:
            yield f"{helped} {_listed(names, len(names))}."
    yield "The floor is the best of one cluster, singletons, and k-means with k = 2."
    units = "both people and sets" if scores.against == "people" else "sets"
    yield (
        f"Intervals are 95% percentile intervals from {RESAMPLES:,} bootstrap resamples of "
        f"{units}, widened for the sample’s size by Student’s t with Satterthwaite’s degrees of "
        "freedom. They are not corrected for multiple comparisons."
    )
    sweep = next(iter(scores.sweeps.values()))
    yield (
        f"Validity indices chose k up to {sweep.k_max}, the gap statistic with "
        f"{sweep.n_references} reference sets."
    )
    if findings.data.answers:
        yield (
            "The consensus is average linkage on the share of people who joined each pair of "
            f"points, cut at one half. Answers form a family while at most {FAMILY_TOLERANCE:.0%} "
            "of their assigned points lie in clusters without a counterpart. Both use each "
            "person’s first showing."
        )
    if len(findings.groups):
        yield "Groups were compared by permutations of whole people."


def _range(values: Sequence[int], *nouns: str) -> str:
    return f"{min(values):,} to " * (min(values) < max(values)) + counted(max(values), *nouns)


def _listed(names: Sequence[str], most: int = _MOST_NAMED) -> str:
    names = [*map(_name, names)]
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} others"]
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]


def _name(text: str) -> str:
    """Isolate right-to-left text, which would otherwise swap places with the numbers after it."""
    directions = set(map(unicodedata.bidirectional, text))
    return f"\u2068{text}\u2069" if directions & {"R", "AL", "RLE", "RLO", "RLI"} else text
