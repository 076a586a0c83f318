"""A study as plain values: what storage loads, and all that analysis sees."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, TypeAlias

from numpy.typing import NDArray

from lassolab.core.arrays import Labels, Points

# Whether x and y share one scale on screen, or each was stretched to fill the plot.
Axes: TypeAlias = Literal["shared", "each"]


@dataclass(frozen=True, eq=False)
class PointSet:
    """A named set of points.

    Parameters
    ----------
    name
        By which a study and its tables know the set.
    points
        The picture that people see and that methods are scored on.
    labels
        The designed labels of a built-in set, or a file's class column. Never a person's answer.
    separable
        The first paper's flag, for a built-in set.
    tags
        The groups and features that a built-in set shows, such as "nested" and "density".
    ids
        Each point's own id in its file, such as a barcode: a numpy or pandas array of text.
    class_names
        What the file called each number in ``labels``.
    original
        The file's coordinates, where the axes were scaled to make ``points``.
    attributes
        The researcher's own columns about the set, such as its source or projection.

    Examples
    --------
    >>> import numpy as np
    >>> PointSet("pair", np.array([[0.0, 0.0], [1.0, 2.0]])).points.shape
    (2, 2)
    """

    name: str
    points: Points = field(repr=False)
    labels: Labels | None = field(default=None, repr=False)
    separable: bool | None = None
    tags: tuple[str, ...] = ()
    ids: NDArray[Any] | None = field(default=None, repr=False)
    class_names: tuple[str, ...] = ()
    original: Points | None = field(default=None, repr=False)
    attributes: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Answer:
    """One person's finished labeling of one showing of a set.

    Clusters count from 0 in the order drawn, and −1 is unassigned. Showings count from 1.

    Parameters
    ----------
    set, participant, showing
        The set's name, the person's code, and which showing of the set this was.
    labels
        A cluster for each point.
    group
        The person's group, if any.
    seconds, confidence, timed_out
        The time on screen, the person's rating, and whether the time limit ended the trial.
    position
        The trial's place in the person's order, from 1.
    device
        What most of its strokes were drawn with: "mouse", "touch" or "pen".
    levels
        For each factor of the protocol, the level that this trial was shown under.
    dot_size, opacity, plot_size
        What was really shown, where that was recorded. Sizes are in device-independent pixels.

    Examples
    --------
    >>> import numpy as np
    >>> Answer("pair", "P01", 1, np.array([0, -1], np.int32), group="child").group
    'child'
    """

    set: str
    participant: str
    showing: int
    labels: Labels = field(repr=False)
    group: str = ""
    seconds: float | None = None
    confidence: int | None = None
    position: int | None = None
    device: str = ""
    timed_out: bool = False
    levels: Mapping[str, str] = field(default_factory=dict)
    dot_size: float | None = None
    opacity: float | None = None
    plot_size: float | None = None


@dataclass(frozen=True)
class Exclusion:
    """A person, or one of their trials, that the researcher left out of the analysis.

    Parameters
    ----------
    participant, reason
        The person's code, and the researcher's words.
    set, showing
        The trial, or None for all of the person's.

    Examples
    --------
    >>> Exclusion("P01", "interrupted", set="rings", showing=1).set
    'rings'
    """

    participant: str
    reason: str
    set: str | None = None
    showing: int | None = None


@dataclass(frozen=True)
class Procedure:
    """How lassolab ran one group under one version of the protocol, for a paper's methods.

    Parameters
    ----------
    group
        Its name, or empty for people in no group.
    instructions, order, tools, time_limit, assign_all, child_mode
        The protocol's settings of those names.

    Examples
    --------
    >>> Procedure("children", order="balanced", child_mode=True).order
    'balanced'
    """

    group: str = ""
    instructions: str = ""
    order: str = "fixed"
    tools: tuple[str, ...] = ()
    time_limit: float | None = None
    assign_all: bool = False
    child_mode: bool = False


@dataclass(frozen=True, eq=False)
class StudyData:
    """The sets and answers to analyse. Practice, unfinished and excluded trials are not here.

    Parameters
    ----------
    name
        The study's, for messages and titles.
    sets
        By name, in the study's order.
    answers
        Everyone's finished labelings.
    exclusions
        What the researcher left out, and why.
    procedures
        How the people were run, where lassolab ran them.
    seed
        Of the order of presentation. None where lassolab drew no order, as in an imported study.
    factors
        Whether each factor varies "within" or "between" people.
    checks
        The answers to check sets, which have an obvious answer and are never scored.
    check_sets
        Those sets, whose ``labels`` are the obvious answer. They are not in ``sets``.
    credits
        Whom to cite for answers that came from a published study.
    timed_out
        The trials that `lassolab.analysis.narrow` left out as the time limit ended them. None
        until it has run: they are then among ``answers``.

    Examples
    --------
    >>> import numpy as np
    >>> pair = PointSet("pair", np.array([[0.0, 0.0], [1.0, 2.0]]))
    >>> answer = Answer("pair", "P01", 1, np.array([0, 1], np.int32))
    >>> data = StudyData("mine", {"pair": pair}, (answer,))
    >>> [each.participant for each in data.answers_by_set["pair"]]
    ['P01']
    """

    name: str
    sets: Mapping[str, PointSet]
    answers: tuple[Answer, ...] = ()
    exclusions: tuple[Exclusion, ...] = ()
    seed: int | None = None
    factors: Mapping[str, str] = field(default_factory=dict)
    procedures: tuple[Procedure, ...] = ()
    checks: tuple[Answer, ...] = ()
    check_sets: Mapping[str, PointSet] = field(default_factory=dict)
    credits: tuple[str, ...] = ()
    timed_out: tuple[Answer, ...] | None = None

    @cached_property
    def answers_by_set(self) -> Mapping[str, list[Answer]]:
        """The answers to each set that has any, in the order of ``sets``."""
        grouped: dict[str, list[Answer]] = {name: [] for name in self.sets}
        for answer in self.answers:
            grouped[answer.set].append(answer)
        return {name: answers for name, answers in grouped.items() if answers}
