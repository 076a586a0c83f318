"""The report's prose: what opens the page, and what opens each of its sections."""

import unicodedata
from collections.abc import Iterator, Sequence

import pandas as pd

from lassolab.analysis.group_measures import GROUP_MEASURES
from lassolab.analysis.groups import NO_EVIDENCE, SLIGHT, TOO_FEW
from lassolab.analysis.indices import ALGORITHM_TITLES, INDEX_TITLES
from lassolab.analysis.ranking import partial_ceiling, small_sample
from lassolab.analysis.ranking_text import FITTED, TOLD_K
from lassolab.core import words
from lassolab.core.words import counted
from lassolab.report.charts import bounds_of
from lassolab.report.findings import Findings
from lassolab.report.numbers import fixed, interval, is_known, p_equals, percent, percent_interval


def glossary(findings: Findings) -> dict[str, str]:
    """The words that a newcomer needs for the first screen."""
    people = findings.scores.against == "people"
    whose = "a person’s" if people else "the designed"
    terms = {
        "CE, clustering error": f"The share of dots that a method groups differently from {whose} "
        "answer. Lower is better: 0 is a perfect match.",
        "ARI, adjusted Rand index": "Whether two answers put the same pairs of dots together. "
        "Higher is better: 1 is a perfect match, and 0 is chance.",
        "Floor": "The best of three trivial answers, such as two clusters on every set. "
        "A useful method has a lower CE.",
    }
    if people:
        terms["Ceiling"] = (
            "The lowest CE within reach, as people disagree. It is a band: from predicting each "
            "person by others, to the best single answer for all."
        )
        terms["Gap closed"] = (
            "How far a method gets from the floor (0%) to that best single answer (100%). "
            "Higher is better."
        )
    if perceptual_methods(findings):
        terms["perceptual"] = (
            "lassolab’s own method: a model that was trained on how people group dots."
        )
    return terms


def perceptual_methods(findings: Findings) -> list[str]:
    """The methods that use the perceptual model."""
    names = findings.scores.algorithms
    return [
        name for name in names if name.partition(":")[0] == "perceptual" or "=perceptual" in name
    ]


def summary(findings: Findings) -> str:
    """The figures behind the verdict, and what flatters them."""
    warnings = (warn(findings.scores, findings.ranking) for warn in (partial_ceiling, small_sample))
    return " ".join([*_margins(findings), *filter(None, warnings), *_caveats(findings)])


def _margins(findings: Findings) -> Iterator[str]:
    first, (floor, ceiling) = findings.first, bounds_of(findings.ranking)
    if first is None:
        return
    ends = interval(first.ce_low, first.ce_high)
    ends = f" (95% interval {ends})" if is_known(first.ce_low) else ""
    band = "" if ceiling is None else f" and {interval(*ceiling)} for the ceiling"
    yield (
        f"The clustering error of {isolated(first.method)} is {fixed(first.ce)}{ends}, against "
        f"{fixed(floor)} for the floor{band}."
    )
    if findings.verdict.beats_floor and is_known(first.ce_gap_closed_low):
        ends = percent_interval(first.ce_gap_closed_low, first.ce_gap_closed_high)
        yield f"It closes {percent(first.ce_gap_closed)} of the gap ({ends})."
    if findings.verdict.winner is not None and len(findings.ranked) > 1:
        second = findings.ranked.iloc[1]
        ends = interval(second.behind_low, second.behind_high)
        yield f"The next method is {fixed(second.behind)} behind ({ends})."


def _caveats(findings: Findings) -> Iterator[str]:
    first, ranking = findings.first, findings.ranking
    if first is not None and first.marks:
        if FITTED in first.marks:
            sets = counted(first.sets, "set")
            yield f"It was fitted to {first.fitted_sets:,} of {sets}, which flatters it."
        if TOLD_K in first.marks:
            yield "It was told how many clusters to find."
        if len(unaided := findings.ranked.query("marks == ''")):
            name, ce = isolated(unaided["method"].iloc[0]), unaided["ce"].iloc[0]
            yield f"The lowest error without such help is that of {name}, {fixed(ce)}."
    floor, ceiling = bounds_of(ranking)
    if findings.scores.against == "designed":
        yield "No person gave these labels, so there is no ceiling."
    elif ranking["ce"][ranking["role"] == "ceiling"].isna().all():
        yield "There is no ceiling, as no set was labeled by two people."
    elif ceiling is not None and ceiling.far >= floor - 1e-9:
        yield "No answer was found that beats the floor, so there is no gap to close."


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
    sets = counted(always["sets"], "set")
    sets += " where it is 2 or more" if always["single_sets"] else ""
    verdict = (
        f"At best, an index finds the {whose} k on {most:,} of {sets} ({listed(best)})."
        if most
        else f"No index finds the {whose} k on any of {sets}."
    )
    return f"{verdict} Always choosing k = 2 finds it on {always['hits'] or 'none'}."


def on_comparison(subject: str, tests: pd.DataFrame) -> str:
    """What the tests between two groups, or two levels, show. ``subject`` names both."""
    if (tests["reason"] == "no set has answers from both sides").all():
        return f"{subject} have no set in common, so they cannot be compared."
    if (tests["finding"] == TOO_FEW).all():
        return f"{subject}: too few people to tell whether they differ."
    same, *others = tests.itertuples()
    agreement = f"a mean ARI of {fixed(same.value, 2)} within them and {fixed(same.other_value, 2)}"
    evidence = f"{agreement} between them; corrected {p_equals(same.p_adjusted)}"
    text = {
        TOO_FEW: f"{subject}: too few people to tell whether they draw the same clusters.",
        NO_EVIDENCE: f"{subject}: no evidence either way on their clusters ({evidence}).",
        SLIGHT: f"{subject} draw nearly the same clusters ({evidence}).",
        GROUP_MEASURES["same_clusters"].higher: f"{subject} draw different clusters ({evidence}).",
    }[same.finding]
    found = [row.finding for row in others if row.finding not in (NO_EVIDENCE, TOO_FEW)]
    if found:
        return f"{text} The tests find {listed(found, len(found))}."
    return f"{text} The other measures give no evidence either way."


def on_people(findings: Findings) -> str:
    """How far people agree, in a sentence or two."""
    shared = findings.sets[findings.sets["people"] > 1]
    if shared.empty:
        return "No set was labeled by two people, so their agreement cannot be measured."
    text = (
        f"Two people agree with a mean ARI of {fixed(shared['mean_ari'].mean(), 2)}. A set has "
        f"{fixed(shared['solutions'].mean(), 1)} distinct solutions on average, and its most "
        f"popular one is given by {percent(shared['top_share'].mean())} of people."
    )
    if shared["mean_ari"].nunique() > 1:
        least, *_, most = shared.sort_values("mean_ari", kind="stable").itertuples()
        text += (
            f" They agree most on {isolated(most.set)} ({fixed(most.mean_ari, 2)}) and least on "
            f"{isolated(least.set)} ({fixed(least.mean_ari, 2)})."
        )
    return text


def listed(names: Sequence[str], most: int = 4) -> str:
    """List users' names, each of them `isolated`."""
    return words.listed([*map(isolated, names)], most)


def isolated(text: str) -> str:
    """Isolate right-to-left text, which would otherwise swap places with the numbers after it."""
    directions = set(map(unicodedata.bidirectional, text))
    return f"\u2068{text}\u2069" if directions & {"R", "AL", "RLE", "RLO", "RLI"} else text
