"""The methods section for a paper: all that a reader needs, and only what the study records."""

import platform
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import version

from markdown_it import MarkdownIt

from lassolab.algorithms import CATALOGUE
from lassolab.algorithms.perceptual.model_file import shipped_model
from lassolab.analysis.agreement import FAMILY_TOLERANCE
from lassolab.analysis.contrasts import within_factors
from lassolab.analysis.narrowing import describe_time_outs
from lassolab.analysis.outcomes import outcome_notes
from lassolab.analysis.people import TINY_SHARE
from lassolab.analysis.ranking_text import FITTED, TOLD_K
from lassolab.analysis.uncertainty import RESAMPLES
from lassolab.analysis.variables import values_of, variables
from lassolab.core import Procedure, StudyData
from lassolab.core.words import counted
from lassolab.report.findings import Findings
from lassolab.report.wording import isolated, listed, perceptual_methods

_LIBRARIES = ("numpy", "scipy", "pandas", "scikit-learn", "numba")
_ORDERS = {
    "fixed": "in one fixed order",
    "random": "in a random order for each person",
    "balanced": "in an order that was balanced across people",
}
_REFERENCES = {
    "Davies and Bouldin, 1979": "A cluster separation measure. IEEE TPAMI 1, 224–227.",
    "Dunn, 1974": "Well separated clusters and optimal fuzzy partitions. Journal of Cybernetics 4, "
    "95–104.",
    "Holm, 1979": "A simple sequentially rejective multiple test procedure. Scandinavian Journal "
    "of Statistics 6, 65–70.",
    "Hubert and Arabie, 1985": "Comparing partitions. Journal of Classification 2, 193–218.",
    "Müller et al., 2009": "Evaluating clustering in subspace projections of high dimensional "
    "data. VLDB.",
    "Rousseeuw, 1987": "Silhouettes: a graphical aid to the interpretation and validation of "
    "cluster analysis. Journal of Computational and Applied Mathematics 20, 53–65.",
    "Tibshirani et al., 2001": "Estimating the number of clusters in a data set via the gap "
    "statistic. JRSS B 63, 411–423.",
}


def methods_section(findings: Findings) -> dict[str, str]:
    """Each paragraph under its heading."""
    data = findings.data
    paragraphs = {
        "Data": [*_counts(data), *_exclusions(findings), *_options(findings)],
        "Procedure": [
            *_procedures(data),
            *_seed_of_order(findings),
            *_display(data),
            *_design(data),
        ],
        "Methods scored": [*_methods(findings)],
        "Measures": [*_measures(findings)],
        "Statistics": [*_statistics(findings)],
        "Software": [*_software(findings)],
    }
    return {heading: " ".join(sentences) for heading, sentences in paragraphs.items() if sentences}


def references(text: str) -> list[str]:
    """The works that a text cites."""
    return [f"{name}. {work}" for name, work in _REFERENCES.items() if name in text]


def _counts(data: StudyData) -> Iterator[str]:
    if not data.answers:
        yield f"The study has {counted(len(data.sets), 'set')} and no finished labeling."
        return
    groups = Counter({answer.participant: answer.group for answer in data.answers}.values())
    sizes = [f"{isolated(name) or 'no group'}: {size:,}" for name, size in sorted(groups.items())]
    by_group = f" ({', '.join(sizes)})" if any(groups) else ""
    points = [len(data.sets[name].points) for name in data.answers_by_set]
    seen = [len({a.participant for a in answers}) for answers in data.answers_by_set.values()]
    yield (
        f"We analysed {counted(len(data.answers), 'labeling')} by "
        f"{counted(groups.total(), 'person', 'people')}{by_group}. They cover "
        f"{counted(len(seen), 'set')} of {_counted_range(points, 'point')}, with "
        f"{_counted_range(seen, 'person', 'people')} for each set."
    )
    for credit in data.credits:
        yield f"Source: {credit.rstrip('.')}."
    if repeats := len(data.answers) - sum(seen):
        yield f"Repeated showings gave {repeats:,} of the labelings."
    if empty := sum(answer.labels.max() < 0 for answer in data.answers):
        yield f"We kept {counted(int(empty), 'labeling')} with no cluster."


def _exclusions(findings: Findings) -> Iterator[str]:
    """What became of an imported study's trials before the import is not known."""
    data, parts = findings.data, []
    if data.procedures:
        yield "Practice and unfinished trials were not analysed."
    yield from (f"We {each[0].lower()}{each[1:]}" for each in describe_time_outs(data))
    for whole, nouns in [(True, ("person", "people")), (False, ("trial", "trials"))]:
        reasons = Counter(each.reason for each in data.exclusions if (each.set is None) == whole)
        why = "; ".join(f"{isolated(text)}: {count:,}" for text, count in reasons.most_common())
        if reasons:
            parts.append(counted(reasons.total(), *nouns) + (f" ({why})" if findings.codes else ""))
    if parts:
        yield f"We excluded {' and '.join(parts)}."
    elif data.answers:
        yield "We made no exclusions of our own."


def _options(findings: Findings) -> Iterator[str]:
    narrowing = findings.narrowing
    if narrowing.get("group") is not None:
        yield f"Only the group “{isolated(narrowing['group'])}” was used."
    for name, value in (narrowing.get("levels") or {}).items():
        yield f"Only answers where {isolated(name)} was “{isolated(str(value))}” were used."
    if narrowing.get("first_showing"):
        yield "Only each person’s first showing of a set was used."
    if narrowing.get("tiny_as_outliers"):
        yield (
            f"People’s clusters of one point, or of under {TINY_SHARE:.0%} of a set, were treated "
            "as unassigned."
        )
    if most := narrowing.get("max_points"):
        yield f"Any set of more than {most:,} points was replaced by a seeded sample of that many."


def _procedures(data: StudyData) -> Iterator[str]:
    groups = {answer.group for answer in data.answers}
    procedures = [each for each in data.procedures if each.group in groups]
    if groups and not procedures:
        yield "The labelings were collected elsewhere, and their source describes how."
    groups_by_text: dict[str, list[str]] = {}
    for procedure in procedures:
        groups_by_text.setdefault(_procedure(procedure), []).append(procedure.group or "no group")
    for text, names in groups_by_text.items():
        who = listed([f"“{name}”" for name in dict.fromkeys(names)], len(names))
        yield f"People {text}" if len(groups_by_text) == 1 else f"People in {who} {text}"
    if len(procedures) > len({each.group for each in procedures}) and len(groups_by_text) > 1:
        yield "Where a group is named twice, its people did not all have the same settings."


def _seed_of_order(findings: Findings) -> Iterator[str]:
    """With it, the order of sets in a public export would give each person's row of the square."""
    data = findings.data
    drawn = any(each.order != "fixed" for each in data.procedures)
    if findings.codes and drawn and data.seed is not None:
        yield f"The seed of the order was {data.seed}."


def _procedure(procedure: Procedure) -> str:
    tools = f" with the {listed(procedure.tools, 9)}" if procedure.tools else ""
    order = _ORDERS.get(procedure.order, f"in {procedure.order} order")
    sentences = [f"saw the sets {order}, and drew clusters{tools}."]
    if procedure.child_mode:
        sentences.append("They used the window for children.")
    must = "had to assign every dot" if procedure.assign_all else "could leave dots unassigned"
    limit = procedure.time_limit
    time = "no time limit" if limit is None else f"{limit:g} s for each set"
    sentences.append(f"They {must}, and had {time}.")
    if instructions := _plain(procedure.instructions):
        sentences.append(f"The instructions were: “{isolated(instructions)}”")
    else:
        sentences.append("They saw no page of instructions.")
    return " ".join(sentences)


def _plain(markdown: str) -> str:
    """The words that people read, on one line."""
    parts = []
    for block in MarkdownIt("commonmark", {"html": False}).parse(markdown):
        for token in block.children or [block]:
            if token.type == "image":
                parts.append(f"[picture: {token.content}]" if token.content else "[picture]")
            else:
                parts.append(" " if token.type.endswith("break") else token.content)
        parts.append(" ")
    return " ".join("".join(parts).split())


def _display(data: StudyData) -> Iterator[str]:
    shown = [a for a in data.answers if a.dot_size and a.opacity and a.plot_size]
    if shown:
        some = "" if len(shown) == len(data.answers) else f"In {counted(len(shown), 'trial')}, "
        yield (
            f"{some}{'dots' if some else 'Dots'} were {_range((a.dot_size for a in shown), 1)} "
            f"device-independent pixels wide, with an opacity of "
            f"{_range((a.opacity for a in shown), 2)}, on a plot of "
            f"{_range((a.plot_size for a in shown), 0)} pixels."
        )
    if devices := Counter(answer.device for answer in data.answers if answer.device):
        uses = [f"{device} in {counted(count, 'trial')}" for device, count in devices.most_common()]
        yield f"People drew by {listed(uses)}."


def _design(data: StudyData) -> Iterator[str]:
    within = within_factors(data)
    for factor in variables(data):
        if factor.kind == "factor" and len(levels := values_of(factor, data)) > 1:
            vary = "within" if factor.name in within else "between"
            yield (
                f"The factor {isolated(factor.name)} varied {vary} people, with the levels "
                f"{listed(levels, len(levels))}."
            )
    if data.checks:
        sets = counted(len({answer.set for answer in data.checks}), "check set")
        yield f"Answers to {sets} could raise a flag, and were not scored."


def _methods(findings: Findings) -> Iterator[str]:
    scores, titles = findings.scores, {offer.spec: offer.title for offer in CATALOGUE}
    methods = findings.ranking[findings.ranking["role"] == "method"]
    named = []
    for method in methods["method"]:
        title = titles.get(method.replace("k=designed", "k=people"))
        title = title if method in scores.algorithms else "labels made elsewhere"
        named.append(isolated(method) + (f" ({title})" if title else ""))
    if named:
        yield f"We scored {counted(len(named), 'method')}: {'; '.join(named)}."
    for mark, helped in [
        (TOLD_K, "The number of clusters was given to"),
        (FITTED, "Sets of this study were among the training data of"),
    ]:
        if names := [row.method for row in methods.itertuples() if mark in row.marks]:
            yield f"{helped} {listed(names, len(names))}."
    if any("model=" not in name for name in perceptual_methods(findings)):
        sources = "; ".join(each[0].lower() + each[1:] for each in shipped_model().credits)
        yield (
            "The perceptual model that comes with lassolab was trained on simulated scenes, and "
            f"on the answers of {sources.rstrip('.')}."
        )
    yield from outcome_notes(scores.outcomes)
    sweep = next(iter(scores.sweeps.values()))
    yield (
        "The validity indices were Davies-Bouldin (Davies and Bouldin, 1979), Dunn’s (Dunn, 1974), "
        "the silhouette (Rousseeuw, 1987) and the gap statistic (Tibshirani et al., 2001), with "
        f"{sweep.n_references} reference sets. They chose k up to {sweep.k_max}."
    )
    yield findings.verdict.sentence


def _measures(findings: Findings) -> Iterator[str]:
    yield (
        "Methods were ranked by clustering error (CE; Müller et al., 2009): among the "
        "points that either side assigned, the share that the best one-to-one matching of clusters "
        "leaves over. The adjusted Rand index (ARI; Hubert and Arabie, 1985) is agreement on pairs "
        "of points, corrected for chance, with each unassigned point a cluster of its own. F1 is "
        "how well each reference cluster is recovered, and entropy how mixed the found clusters "
        "are (Müller et al., 2009). The floor is the best of one cluster, singletons, and k-means "
        "with k = 2."
    )
    if findings.scores.against == "designed":
        sets = counted(len(findings.scores.outcomes), "set")
        yield f"The references were the designed labels of {sets}."
    else:
        yield (
            "Each method was scored against each labeling, and averaged over showings, then "
            "people, then sets. The ceiling is a band. Its far edge is the score of the best "
            "single answer that a local search found for all of a set’s people. For its cautious "
            "edge, the people were halved at random several times, and the answer found for each "
            "half was scored on the other. Gap closed is a method’s share of the distance from the "
            "floor to the far edge."
        )
    if findings.data.answers:
        yield (
            "The consensus is the answer with the lowest mean CE, less any slivers that few drew. "
            "Answers form a family while at "
            f"most {FAMILY_TOLERANCE:.0%} of their assigned points lie in clusters without a "
            "counterpart. The people’s k is the most common among those who drew a cluster, and "
            "the smaller on a tie. All three use each person’s first showing."
        )


def _statistics(findings: Findings) -> Iterator[str]:
    people = findings.scores.against == "people"
    yield (
        f"Intervals are 95% intervals from {RESAMPLES:,} bootstrap resamples of "
        f"{'both people and sets' if people else 'sets'}, widened for the sample’s "
        "size by Student’s t with Satterthwaite’s degrees of freedom, and not corrected for "
        "multiple comparisons. A winner is named only if its paired interval against every other "
        "method and floor excludes 0."
    )
    if people:
        yield "The interval of gap closed is by the delta method."
    for subject, tests in [("Groups", findings.groups), ("Levels", findings.levels)]:
        if len(tests.overall):
            paired = "paired" in tests.overall and tests.overall["paired"].any()
            count = counted(tests.overall["p"].count(), "test")
            swapped = " (or of each person’s own answers, within people)" if paired else ""
            yield (
                f"{subject} were compared by up to {tests.permutations:,} permutations of whole "
                f"people{swapped}, with p corrected for {count} (Holm, 1979). "
                "Sets were weighted by the harmonic mean of the two sides’ sizes. The tests on "
                "single sets were corrected among themselves."
            )


def _software(findings: Findings) -> Iterator[str]:
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    python = platform.python_version()
    yield f"We used lassolab {version('lassolab')} with Python {python}, {libraries}."
    yield f"The seed of the analysis was {findings.scores.random_state}."


def _counted_range(values: Sequence[int], *nouns: str) -> str:
    least = f"{min(values):,} to " if min(values) < max(values) else ""
    return least + counted(max(values), *nouns)


def _range(values: Iterable[float | None], digits: int) -> str:
    known = sorted({round(value, digits) for value in values if value is not None})
    return f"{known[0]:g} to {known[-1]:g}" if len(known) > 1 else f"{known[0]:g}"
