"""Nested cross-validation: a fold has no say in the model that is tested on it, or its setting."""

import re
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import numpy as np

from lassolab.algorithms.perceptual import training
from lassolab.algorithms.perceptual.fingerprint import digest
from lassolab.algorithms.perceptual.hierarchy import Hierarchy
from lassolab.algorithms.perceptual.model import Model
from lassolab.algorithms.perceptual.pair_probabilities import PairProbabilities, Reading
from lassolab.algorithms.perceptual.training_data import combine, from_people
from lassolab.core import Clustering, InputError, Points, Progress, StudyData, silent
from lassolab.core.progress import track
from lassolab.metrics import adjusted_rand

FOLDS = 5
UNCHANGED = "unchanged"
_VIEWS = 3  # of each set


class HeldOut(NamedTuple):
    """What a model that never saw a set makes of it."""

    setting: str
    readings: list[Reading]
    ambiguity: float


def split_sets(sets: Mapping[str, Points], source: str | None, seed: int) -> dict[str, int]:
    """Deal sets into even folds. Copies of a set, and sets of one source, stay together."""
    try:
        pattern = re.compile(source or "")
    except re.error as error:
        raise InputError(f"The source {source!r} is not a regular expression: {error}.") from error
    kin: list[tuple[set[tuple[str, str]], list[str]]] = []
    for name, points in sets.items():
        marks = {("points", digest(points))}
        if (found := pattern.search(name)) and found[0]:
            marks.add(("source", found[0]))
        related = [each for each in kin if each[0] & marks]
        kin = [each for each in kin if not each[0] & marks]
        names = [other for _, others in related for other in others]
        kin.append((marks.union(*(each[0] for each in related)), [*names, name]))
    if source and not any(map(pattern.search, sets)):
        raise InputError(f"The source {source!r} is found in no set's name.")
    shuffled = [kin[at][1] for at in np.random.default_rng(seed).permutation(len(kin))]
    folds: list[list[str]] = [[] for _ in range(FOLDS)]
    for names in sorted(shuffled, key=len, reverse=True):
        min(folds, key=len).extend(names)
    return {name: number for number, fold in enumerate(folds) for name in fold}


class Folds:
    """Models adapted from ``base`` without one or two folds, each made when it is first needed."""

    def __init__(
        self,
        taught: StudyData,
        tested: StudyData,
        fold_of: Mapping[str, int],
        base: Model,
        seed: int,
        progress: Progress,
    ) -> None:
        self._fold_of, self._base, self._seed = fold_of, base, seed
        self._progress = progress
        self._folds = frozenset(fold_of.values())
        self._data = {}
        for name, answers in track(taught.answers_by_set.items(), "Reading sets", progress):
            labelings = [answer.labels for answer in answers]
            points = taught.sets[name].points
            if data := from_people(points, labelings, base.merge_for(points), _VIEWS):
                self._data[name] = data
        if not self._data:
            raise InputError(f"No one in {taught.name} circled anything that a model could learn.")
        shown = {name: tested.sets[name].points for name in tested.answers_by_set}
        self._hierarchies = {name: Hierarchy.of(X, base.merge_for(X)) for name, X in shown.items()}
        self._answers = {
            name: [Clustering.from_labels(answer.labels) for answer in answers]
            for name, answers in tested.answers_by_set.items()
        }
        self._model, self._ari = cache(self._adapt), cache(self._mean_ari)

    def best(self, without: frozenset[int] = frozenset()) -> tuple[str, Model]:
        """The setting that the other folds prefer, and the model that learned from them with it."""
        totals = dict.fromkeys([*training.ADAPTATIONS, UNCHANGED], 0.0)  # the first wins a tie
        progress = silent if without else self._progress
        for name in track(self._hierarchies, "Comparing settings", progress):
            inner = without | {self._fold_of[name]}
            if inner not in (without, self._folds):
                for setting in totals:
                    totals[setting] += self._ari(name, self._model(inner, setting))
        setting = max(totals, key=lambda setting: totals[setting])
        return setting, self._model(without, setting)

    def held_out(self) -> dict[str, HeldOut]:
        """Each set's result without its fold. There are none if all sets are in one fold."""
        if len(self._folds) == 1:
            return {}
        found = {}
        for name, hierarchy in track(self._hierarchies.items(), "Testing", self._progress):
            setting, model = self.best(frozenset([self._fold_of[name]]))
            expected = PairProbabilities(hierarchy, model)
            found[name] = HeldOut(setting, expected.readings(expected.labels()), expected.ambiguity)
        return found

    def _adapt(self, without: frozenset[int], setting: str) -> Model:
        people = [data for name, data in self._data.items() if self._fold_of[name] not in without]
        if setting == UNCHANGED or not people:
            return self._base
        schedule = training.ADAPTATIONS[setting]
        return training.adapt(self._base, combine(people), schedule, self._seed)

    def _mean_ari(self, name: str, model: Model) -> float:
        found = Clustering.from_labels(PairProbabilities(self._hierarchies[name], model).labels())
        return float(np.mean([adjusted_rand(answer, found) for answer in self._answers[name]]))
