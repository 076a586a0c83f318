"""The experiment of Santos and Embrechts: does an index find the k that people see?"""

import inspect
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from itertools import product
from typing import Any

import pandas as pd

from lassolab.algorithms.selection import ALGORITHMS, PAPER_INDICES, Choice, KSweep
from lassolab.analysis.indices import check_names, curve_frame, curve_rows
from lassolab.analysis.indices_of_people import judge_answers, preferences
from lassolab.analysis.narrowing import narrow
from lassolab.analysis.people import most_common_k
from lassolab.compute.slices import map_long_jobs
from lassolab.core import InputError, Progress, StudyData, count_clusters, silent
from lassolab.core.parameters import SEED, check_parameter, one_of
from lassolab.core.words import counted
from lassolab.datasets.enlarge import Source, find_set

TABLES = ("curves", "table1", "hits", "labelings", "preferences")

_LARGE = 5_000  # a set of this many points keeps all cores busy by itself


class IndexExperiment:
    """Sweep every set of a study, and hold the chosen k against the k to hit.

    Parameters
    ----------
    against : {"people", "designed"}
        With "people", the k to hit is their most common k on a set that has labelings, and the
        designed k on any other. With "designed", it is always the designed k.
    sweeps
        Sweeps to reuse, such as `Scores.sweeps`. They keep their own settings.
    algorithms, indices, **settings
        As in `index_sweep`.

    Attributes
    ----------
    curves : DataFrame
        The rows of `index_sweep` for each ``set``.
    """

    def __init__(
        self,
        data: StudyData,
        *,
        algorithms: str | Sequence[str] = ALGORITHMS,
        indices: str | Sequence[str] = PAPER_INDICES,
        against: str = "people",
        sweeps: Mapping[str, KSweep] | None = None,
        progress: Progress = silent,
        **settings: Any,
    ) -> None:
        check_parameter("against", against, one_of("people", "designed"))
        self.algorithms, self.indices = check_names(algorithms, indices)
        if not data.sets:
            raise InputError(f"{data.name} has no sets.")
        self.data, self.against, self._progress = narrow(data), against, progress
        self.sweeps = dict(sweeps or {})

        def sweep_set(name: str, report: Progress) -> list[tuple[Any, ...]]:
            if name not in self.sweeps:
                self.sweeps[name] = KSweep(data.sets[name].points, progress=report, **settings)
            return curve_rows(self.sweeps[name], self.algorithms, self.indices)

        small = [name for name, each in data.sets.items() if len(each.points) < _LARGE]
        rows = dict(zip(small, map_long_jobs(sweep_set, small, "Sweeping", progress), strict=True))
        for name in data.sets:
            if name not in rows:
                rows[name] = sweep_set(name, partial(_report_on, name, progress))
        self.curves = curve_frame(((name, *row) for name in data.sets for row in rows[name]), "set")

    @classmethod
    def of_points(cls, points: Source, **options: Any) -> "IndexExperiment":
        """Run on one file of points or one built-in set. Its class column is the k to hit."""
        found = find_set(points)
        return cls.of_narrowed(StudyData(found.name, {found.name: found}), **options)

    @classmethod
    def of_narrowed(cls, data: StudyData, **options: Any) -> "IndexExperiment":
        """Run on what `narrow` leaves of a study. The options may include its keywords."""
        names = options.keys() & inspect.signature(narrow).parameters.keys()
        narrowing = {name: options.pop(name) for name in names}
        seed = narrowing.get("random_state", 0)
        check_parameter("random_state", seed, SEED)
        return cls(narrow(data, **narrowing), random_state=seed, **options)

    def target(self, name: str) -> tuple[str, int | None]:
        """Whose k is to be hit on a set, "people" or "designed", and that k if there is one."""
        if self.against == "people" and name in self.data.answers_by_set:
            return "people", most_common_k(self.data.answers_by_set[name])
        labels = self.data.sets[name].labels
        k = 0 if labels is None else count_clusters(labels)
        return ("designed", k) if k else ("", None)

    @cached_property
    def table1(self) -> pd.DataFrame:
        """A row a set: ``separable``, the ``target`` and its ``k``, each choice, and ``hits``."""
        choices = [f"{algorithm}_{index}" for algorithm, index in self._pairs]
        rows = [
            (name, each.separable, *self.target(name), *(k for k, _ in self._choices(name)))
            for name, each in self.data.sets.items()
        ]
        table = pd.DataFrame(rows, columns=["set", "separable", "target", "k", *choices])
        table = table.astype({"separable": "boolean"} | dict.fromkeys(["k", *choices], "Int64"))
        hits = table[choices].eq(table["k"], axis=0).sum(axis=1).astype("Int64")
        return table.assign(hits=hits.where(table["k"].notna()))

    @cached_property
    def hits(self) -> pd.DataFrame:
        """A row for each algorithm and index, and last for "always", "k = 2".

        As in the paper, ``hits`` and ``sets`` count where the k to hit is 2 or more. Those are
        split by ``separable`` and ``inseparable``; ``single`` counts where it is 1. An index that
        makes no choice misses, and ``undefined`` counts how often.
        """
        table = self.table1.dropna(subset="k")
        several = table["k"] > 1
        kinds = {
            "": several,
            "separable_": several & table["separable"].fillna(False),
            "inseparable_": several & ~table["separable"].fillna(True),
            "single_": ~several,
        }
        choices = {pair: table["_".join(pair)] for pair in self._pairs}
        choices["always", "k = 2"] = pd.Series(2, table.index)
        rows = []
        for (algorithm, index), chosen in choices.items():
            row: dict[str, object] = {"algorithm": algorithm, "index": index}
            for kind, among in kinds.items():
                row[f"{kind}hits"] = int((chosen == table["k"])[among].sum())
                row[f"{kind}sets"] = int(among.sum())
            rows.append(row | {"undefined": int(chosen.isna().sum())})
        return pd.DataFrame(rows)

    @cached_property
    def labelings(self) -> pd.DataFrame:
        """Each index's value for each person's own labeling. See `judge_answers`."""
        return judge_answers(self.data, self.sweeps, self.algorithms, self.indices, self._progress)

    @cached_property
    def preferences(self) -> pd.DataFrame:
        """How often each index prefers an algorithm's partition to a person's."""
        return preferences(self.labelings)

    def notes(self) -> list[str]:
        """What a reader of Table 1 must be told."""
        table, whose = self.table1.dropna(subset="k"), []
        for target, words in _TARGETS.items():
            if count := int((table["target"] == target).sum()):
                whose.append(f"{words} on {counted(count, 'set')}")
        notes = [f"The k to hit is {', and '.join(whose)}."] if whose else []
        if count := len(self.table1) - len(table):
            notes.append(
                f"There is no k to hit on {counted(count, 'set')}: that takes a person's clusters, "
                "or a class column."
            )
        if count := int((table["k"] == 1).sum()):
            notes.append(
                f"As in the paper, the hits leave out {counted(count, 'set')} with k = 1, which "
                "Davies-Bouldin, Dunn and the silhouette cannot choose."
            )
        if count := sum(row.k > self.sweeps[row.set].k_max for row in table.itertuples()):
            notes.append(
                f"On {counted(count, 'set')} the k to hit is above the largest k tried, so every "
                "index misses."
            )
        fitted = sum(self.sweeps[name].judged_by_a_fitted_model for name in self.data.sets)
        if fitted and "perceptual" in self.indices:
            notes.append(
                f"The perceptual model was fitted to {counted(fitted, 'set')} here, so its hits "
                "are no fair test."
            )
        for name in self.data.sets:
            reasons = (reason for _, reason in self._choices(name))
            notes += [f"No choice on {name}: {why}." for why in dict.fromkeys(reasons) if why]
        return notes

    def _choices(self, name: str) -> list[Choice]:
        return [self.sweeps[name].choose(*pair) for pair in self._pairs]

    @property
    def _pairs(self) -> list[tuple[str, str]]:
        return list(product(self.algorithms, self.indices))


_TARGETS = {"people": "the people's most common k", "designed": "the designed k"}


def _report_on(name: str, progress: Progress, task: str, done: int, total: int) -> None:
    progress(f"{name}: {task}", done, total)
