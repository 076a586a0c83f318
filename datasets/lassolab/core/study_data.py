"""A study as plain values: what storage loads, and all that analysis sees."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from lassolab.core.arrays import Labels, Points


@dataclass(frozen=True, eq=False)
class PointSet:
    """A named set of points.

    Attributes
    ----------
    labels
        The designed labels of a built-in set, or a file's class column. Never a person's answer.
    separable
        The first paper's flag, for a built-in set.
    tags
        The groups and features that a built-in set shows, such as "nested" and "density".
    """

    name: str
    points: Points = field(repr=False)
    labels: Labels | None = field(default=None, repr=False)
    separable: bool | None = None
    tags: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Answer:
    """One person's finished labeling of one showing of a set.

    Clusters count from 0 in the order drawn, and −1 is unassigned. Showings count from 1.
    """

    set: str
    participant: str
    showing: int
    labels: Labels = field(repr=False)
    group: str = ""
    seconds: float | None = None
    confidence: int | None = None


@dataclass(frozen=True)
class Exclusion:
    """A person, or one of their trials, that the researcher left out of the analysis."""

    participant: str
    reason: str
    set: str | None = None
    showing: int | None = None


@dataclass(frozen=True, eq=False)
class StudyData:
    """The sets and answers to analyse. Practice, unfinished and excluded trials are not here."""

    name: str
    sets: Mapping[str, PointSet]
    answers: tuple[Answer, ...] = ()
    exclusions: tuple[Exclusion, ...] = ()
    seed: int | None = None  # of the order of presentation

    @cached_property
    def answers_by_set(self) -> Mapping[str, list[Answer]]:
        """The answers to each set that has any, in the order of ``sets``."""
        grouped: dict[str, list[Answer]] = {name: [] for name in self.sets}
        for answer in self.answers:
            grouped[answer.set].append(answer)
        return {name: answers for name, answers in grouped.items() if answers}
