"""Who is who, where a person comes without an id: from a folder of labelings alone.

They are known by their answers. Many people give the same easy answer, and stations reuse codes,
so an answer is weighed by how unlikely someone else is to give it.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from itertools import islice
from typing import NamedTuple, TypeAlias

import numpy as np

from lassolab.core import Labels, renumber
from lassolab.storage.packing import unpack_labels, unpack_points
from lassolab.storage.records import ParticipantRow, SetRow, TrialRow, digest

# The weight of agreeing answers that makes two people one. Of the 2,948 labelings in the two public
# studies, none that two people share splits more than 3 near neighbours.
DISTINCTIVE = 5

_DERIVED = re.compile(r"d[0-9a-f]{16}")  # from a person's code and answers
_ENROLLED = re.compile(r"p[0-9a-f]{16}")  # random
_NEAR = 1.5  # times the distance from a point's nearest neighbour to that one's own
_MOST_POINTS_WEIGHED = 20_000
_SHORT_HASH, _LONG_HASH = 5, 12  # hexadecimal digits in a trace: of what can be guessed, and not

_Showing: TypeAlias = tuple[str, int]  # the digest of a set's points, and which showing of it


class Fingerprint(NamedTuple):
    """Hashes of an answer: of the set and showing, and of those with the labels."""

    trial: str
    labels: str


class Answers:
    """Everyone's answers as fingerprints, which are worked out when they are first needed.

    Parameters
    ----------
    trials, sets
        Everyone's trials, and the sets by id.
    """

    def __init__(self, trials: Iterable[TrialRow], sets: Mapping[str, SetRow]) -> None:
        self._sets = sets
        self._by_person: dict[str, list[TrialRow]] = defaultdict(list)
        self._by_showing: dict[_Showing, list[TrialRow]] = defaultdict(list)
        for trial in self._answered(trials):
            self._by_person[trial.participant].append(trial)
            self._by_showing[self._showing(trial)].append(trial)
        self._fingerprints: dict[str, dict[Fingerprint, TrialRow]] = {}
        self._examples: dict[Fingerprint, TrialRow] = {}
        self._givers: dict[Fingerprint, set[str]] = {}
        self._by_outline: dict[_Showing, dict[int, list[TrialRow]]] = {}
        self._neighbours: dict[str, tuple[np.ndarray, np.ndarray]] = {}

    def of(self, person: str) -> Mapping[Fingerprint, TrialRow]:
        """A person's answers."""
        if person not in self._fingerprints:
            own = {self._fingerprint(each): each for each in self._by_person.get(person, ())}
            self._fingerprints[person] = own
            self._examples |= own
        return self._fingerprints[person]

    def update(self, person: str, trials: Iterable[TrialRow]) -> None:
        """Take in what a person has answered since."""
        self._by_person[person] = self._answered(trials)
        self._fingerprints.pop(person, None)

    def givers(self, answer: Fingerprint) -> set[str]:
        """Everyone who gave an answer that `of` has returned."""
        if answer not in self._givers:
            alike = self._with_outline_of(self._examples[answer])
            distinct = {trial.labels: trial for trial in alike}.values()
            same = {trial.labels for trial in distinct if self._fingerprint(trial) == answer}
            self._givers[answer] = {trial.participant for trial in alike if trial.labels in same}
        return self._givers[answer]

    def weight(self, person: str, answer: Fingerprint, aliases: Collection[str] = ()) -> int:
        """How unlikely someone else is to give this answer. ``aliases`` may be the same person.

        It counts the near neighbours that the answer splits, and one more if others who saw the
        set all answered differently. The designed answer, or one that another gave, weighs nothing.
        """
        same = {person, *aliases}
        trial = self.of(person)[answer]
        row = self._sets[trial.set]
        designed = self._fingerprint(trial._replace(labels=row.labels))
        if answer == designed or not self.givers(answer) <= same:
            return 0
        labels = self._labels(trial)
        points, neighbours = self._near_pairs(row)
        split = int((labels[points] != labels[neighbours]).sum())
        takers = (each.participant for each in self._by_showing[self._showing(trial)])
        two_others = list(islice((each for each in takers if each not in same), 2))
        unlike_others = len(two_others) == 2 and labels.max() > 0
        return min(DISTINCTIVE, split + int(unlike_others))

    def compare(self, one: str, other: str) -> tuple[set[Fingerprint], int]:
        """The answers that two people share, and on how many trials they differ."""
        first, second = self.of(one).keys(), self.of(other).keys()
        shared = first & second
        both = {each.trial for each in first} & {each.trial for each in second}
        return shared, len(both - {each.trial for each in shared})

    def _answered(self, trials: Iterable[TrialRow]) -> list[TrialRow]:
        return [trial for trial in trials if trial.answered and trial.set in self._sets]

    def _showing(self, trial: TrialRow) -> _Showing:
        return self._sets[trial.set].digest, trial.showing

    def _labels(self, trial: TrialRow) -> Labels:
        return unpack_labels(trial.labels or b"", self._sets[trial.set].n_points)

    def _fingerprint(self, trial: TrialRow) -> Fingerprint:
        shown = "{} {}".format(*self._showing(trial)).encode()
        labels = b""
        if trial.labels is not None:
            labels = renumber(self._labels(trial)).astype("<i4").tobytes()
        return Fingerprint(digest(shown)[:10], digest(shown, labels))

    def _with_outline_of(self, trial: TrialRow) -> list[TrialRow]:
        """The answers that may equal this one. An outline is far quicker than a fingerprint."""
        showing = self._showing(trial)
        if showing not in self._by_outline:
            self._by_outline[showing] = defaultdict(list)
            for each in self._by_showing[showing]:
                self._by_outline[showing][_outline(self._labels(each))].append(each)
        return self._by_outline[showing][_outline(self._labels(trial))]

    def _near_pairs(self, row: SetRow) -> tuple[np.ndarray, np.ndarray]:
        if row.id not in self._neighbours:
            from scipy.spatial import KDTree

            points = unpack_points(row.points)[:_MOST_POINTS_WEIGHED]
            distances, nearest = KDTree(points).query(points, k=[min(2, len(points))])
            distances, nearest = distances[:, 0], np.minimum(nearest[:, 0], len(points) - 1)
            near = np.flatnonzero(distances <= _NEAR * distances[nearest])
            self._neighbours[row.id] = near, nearest[near]
        return self._neighbours[row.id]


def _outline(labels: Labels) -> int:
    """A hash of where the label changes from one point to the next, whatever the numbers are."""
    return hash((labels[1:] != labels[:-1]).tobytes())


class Traces:
    """What is kept of a withdrawn person: short hashes, with which only a guess can be checked.

    An easy answer could be guessed, so its hash is too short to tell it from many others.

    Parameters
    ----------
    owner, text
        The id and the traces of a `WithdrawnRow`.
    """

    def __init__(self, owner: str, text: str = "") -> None:
        self.owner = owner
        self._codes: set[str] = set()
        self._answers: dict[str, dict[str, int]] = defaultdict(dict)  # trial, labels: weight
        self.add_text(text)

    def __str__(self) -> str:
        answers = (
            f"{trial}:{labels}:{weight}"
            for trial, versions in self._answers.items()
            for labels, weight in versions.items()
        )
        return " ".join(sorted([*self._codes, *answers]))

    @property
    def n_answers(self) -> int:
        """How many trials they are known to have answered."""
        return len(self._answers)

    def add_text(self, text: str) -> None:
        """Take in another copy's traces of this person."""
        for word in text.split():
            if found := re.fullmatch(r"(\w+):(\w+):(\d)", word):
                self._add(Fingerprint(found[1], found[2]), int(found[3]))
            else:
                self._codes.add(word)

    def add_person(
        self, person: ParticipantRow, answers: Answers, aliases: Collection[str]
    ) -> None:
        """Take in their codes and answers."""
        self._codes |= set(map(self._hash_of, person.codes))
        for answer in answers.of(person.id):
            self._add(answer, answers.weight(person.id, answer, aliases))

    def has_code(self, codes: Iterable[str]) -> bool:
        """Whether they had one of these codes."""
        return not self._codes.isdisjoint(map(self._hash_of, codes))

    def compare(self, answers: Iterable[Fingerprint]) -> tuple[dict[Fingerprint, int], int]:
        """The answers that they gave too, with weights, and on how many trials they differ."""
        shared, differing = {}, set()
        for answer in answers:
            for labels, weight in self._answers.get(answer.trial, {}).items():
                if answer.labels.startswith(labels):
                    shared[answer] = weight
                else:
                    differing.add(answer.trial)
        return shared, len(differing - {answer.trial for answer in shared})

    def _add(self, answer: Fingerprint, weight: int) -> None:
        """An answer that someone else turns out to give too weighs nothing from then on."""
        versions = self._answers[answer.trial]
        short = answer.labels[:_SHORT_HASH]
        for known in [labels for labels in versions if labels.startswith(short)]:
            weight = min(weight, versions.pop(known))
        versions[answer.labels[:_LONG_HASH] if weight else short] = weight

    def _hash_of(self, code: str) -> str:
        return digest(self.owner.encode(), code.encode())[:_SHORT_HASH]


def is_distinctive(weights: Collection[int], differing: int) -> bool:
    """Whether shared answers of these weights make two people one, under any codes.

    One person hardly ever has two answers to a trial, so a difference undoes a distinctive match.
    """
    return sum(weights) >= DISTINCTIVE * (1 + differing)


def is_derived(person: str) -> bool:
    """Whether an id was made up on import."""
    return _DERIVED.fullmatch(person) is not None


def is_enrolled(person: str) -> bool:
    """Whether an id was made at enrolment. Two such ids are always two people."""
    return _ENROLLED.fullmatch(person) is not None


def derived_id(code: str, trials: Iterable[TrialRow], sets: Mapping[str, SetRow]) -> str:
    """The id of someone who came without one: the same code and answers give the same id."""
    answers = []
    for trial in trials:
        if trial.answered:
            row = sets[trial.set]
            labels = unpack_labels(trial.labels or b"", row.n_points).astype("<i4").tobytes()
            answers.append(digest(f"{row.digest} {trial.showing}".encode(), labels))
    return "d" + digest(code.encode(), "".join(sorted(answers)).encode())
