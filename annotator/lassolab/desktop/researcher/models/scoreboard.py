"""Scores as plain values, so that the window can show them without loading pandas."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from lassolab.analysis.ranking_text import ranking_cells
from lassolab.core import Floats, Labels, Progress, silent
from lassolab.study import Study

_BETWEEN_SPECS = re.compile(r"\s*;\s*|(?<![,:=\s])\s+(?![,:=\s])")


@dataclass(frozen=True, eq=False)
class Result:
    """One method on one set.

    Attributes
    ----------
    labels
        None if there is no result, for the ``reason`` given.
    errors
        Its CE against each of the set's `Scoreboard.answers`, and ``mean_error`` over people.
    """

    labels: Labels | None
    reason: str
    errors: Floats
    mean_error: float


@dataclass(frozen=True, eq=False)
class Scoreboard:
    """A ranking, and what each method found.

    Attributes
    ----------
    methods, rows
        Best first. A row has the text under each of `ranking_text.HEADINGS`.
    answers
        By set, the code and showing of each answer that was scored.
    results
        By set and method. The ceiling has none, as it differs from person to person.
    """

    title: str
    against: str
    methods: list[str]
    rows: list[tuple[str, ...]]
    verdict: str
    notes: list[str]
    answers: dict[str, list[tuple[str, int]]]
    results: dict[tuple[str, str], Result]


def split_specs(text: str) -> list[str]:
    """Split SPECs at spaces or semicolons. A space beside a SPEC's own punctuation stays."""
    return [spec for spec in _BETWEEN_SPECS.split(text.strip()) if spec]


def levels_of(study: Study) -> dict[str, dict[str, str]]:
    """By its caption, each level of a factor that a score can be narrowed to."""
    return {
        f"{name}: {level}": {name: level}
        for name, factor in study.protocol().factors.items()
        for level in factor.levels
    }


def score(
    study: Study, algorithms: Sequence[str] | None, *, progress: Progress = silent, **options: Any
) -> Scoreboard:
    """Do what `lassolab score` does."""
    progress("Loading the algorithms and the answers", 0, 0)
    from lassolab.analysis import ranking, verdict

    scores = study.scores(algorithms, progress=progress, **options)
    progress("Ranking", 0, 0)
    ranked = ranking.rank(scores)
    answers, results = {}, {}
    for (name, method), rows in scores.with_bounds.groupby(["set", "method"], sort=False):
        if outcome := scores.outcomes[name].get(method):
            if name not in answers:
                answers[name] = list(
                    zip(rows["participant"], rows["showing"].tolist(), strict=True)
                )
            labels = None if outcome.clustering is None else outcome.clustering.to_labels()
            mean = float(rows.groupby("participant")["ce"].mean().mean())
            results[name, method] = Result(labels, outcome.reason, rows["ce"].to_numpy(), mean)
    return Scoreboard(
        ranking.describe(scores),
        scores.against,
        ranked["method"].tolist(),
        ranking_cells(ranked),
        verdict(scores, ranked).sentence,
        ranking.notes(scores, ranked),
        {name: answers[name] for name in scores.outcomes},
        results,
    )
