"""Nested cross-validation: a fold has no say in the model that is tested on it, or its setting."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lassolab.algorithms.perceptual import training
from lassolab.algorithms.perceptual.belief import Reading
from lassolab.algorithms.perceptual.features import Cues
from lassolab.algorithms.perceptual.fingerprint import digest
from lassolab.algorithms.perceptual.lessons import combine, people_lesson
from lassolab.algorithms.perceptual.model import Model
from lassolab.core import InputError, Points, Progress, StudyData
from lassolab.core.progress import track
from lassolab.metrics import adjusted_rand

FOLDS = 5
UNCHANGED = "unchanged"
_VIEWS = 12  # of each set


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
    """Models that learned without one or two folds, and their ARIs on the sets of those folds.

    They start from ``base``, or from scratch if that is None.
    """

    def __init__(
        self,
        taught: StudyData,
        tested: StudyData,
        fold_of: Mapping[str, int],
        base: Model | None,
        seed: int,
        progress: Progress,
    ) -> None:
        self._tested, self._fold_of, self._base, self._seed = tested, fold_of, base, seed
        self._progress = progress
        self._lessons = {
            name: lesson
            for name, answers in track(taught.answers_by_set.items(), "Reading sets", progress)
            if (
                lesson := people_lesson(
                    taught.sets[name].points, [a.labels for a in answers], _VIEWS
                )
            )
        }
        if not self._lessons:
            raise InputError(f"No one in {taught.name} circled anything that a model could learn.")
        self._generated = [training.generated_lesson(progress)] if base is None else []

        folds = sorted(set(fold_of.values()))
        left_out = {frozenset((one, other)) for one in folds for other in folds} - {
            frozenset(folds)
        }
        self._models = {
            without: self._candidates(without)
            for without in track([frozenset[int](), *left_out], "Training", progress)
        }
        self._aris: dict[frozenset[int], dict[str, dict[str, float]]] = defaultdict(dict)
        for name in track(tested.answers_by_set, "Comparing settings", progress):
            cues = Cues.of(tested.sets[name].points)
            for without in left_out:
                if fold_of[name] in without:
                    self._aris[without][name] = {
                        setting: self._ari(name, model, cues)
                        for setting, model in self._models[without].items()
                    }

    def best(self, without: frozenset[int] = frozenset()) -> tuple[str, Model]:
        """The setting that the other folds prefer, and the model that learned from them with it."""
        aris = [
            self._aris[without | {fold}][name]
            for name, fold in self._fold_of.items()
            if fold not in without and without | {fold} in self._models
        ]
        models = self._models[without]
        setting = max(models, key=lambda setting: sum(ari[setting] for ari in aris))
        return setting, models[setting]

    def held_out(self) -> dict[str, HeldOut]:
        """Each set's result without its fold. There are none if all sets are in one fold."""
        found = {}
        for name in track(self._tested.answers_by_set, "Testing", self._progress):
            if (without := frozenset([self._fold_of[name]])) in self._models:
                setting, model = self.best(without)
                belief = model.believe(Cues.of(self._tested.sets[name].points))
                found[name] = HeldOut(setting, belief.readings(), belief.ambiguity)
        return found

    def _candidates(self, without: frozenset[int]) -> dict[str, Model]:
        """A model for each setting. The first is used where nothing speaks for another."""
        people = [
            each for name, each in self._lessons.items() if self._fold_of[name] not in without
        ]
        if self._base is None:
            members = training.MEMBERS if len(without) < 2 else 1  # one is enough to pick a lean
            model = training.train(combine(people + self._generated), members, self._seed)
            return {f"lean {lean}": replace(model, lean=lean) for lean in training.LEANS}
        adapted = {
            name: training.adapt(self._base, combine(people), schedule, self._seed)
            if people
            else self._base
            for name, schedule in training.ADAPTATIONS.items()
        }
        return adapted | {UNCHANGED: self._base}

    def _ari(self, name: str, model: Model, cues: Cues) -> float:
        labels = model.believe(cues).labels
        answers = self._tested.answers_by_set[name]
        return float(np.mean([adjusted_rand(answer.labels, labels) for answer in answers]))
