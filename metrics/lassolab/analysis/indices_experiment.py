"""The experiment of Santos and Embrechts: does an index find the k that people see?"""

from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from itertools import product
from typing import TYPE_CHECKING, Any

import pandas as pd

from lassolab.algorithms.builtin import was_fitted_to
from lassolab.algorithms.index_table import GAP, PAPER_INDICES, IndexLike
from lassolab.algorithms.own_indices import IndexWorkers
from lassolab.algorithms.sampling import sample_note
from lassolab.algorithms.selection import ALGORITHMS, Choice, KSweep, SharedReferences
from lassolab.algorithms.spec import KNOWN_K
from lassolab.analysis.indices import CurveRow, check_algorithms, check_indices, curve_rows
from lassolab.analysis.indices_of_people import judge_answers, preferences
from lassolab.analysis.narrowing import describe_time_outs, narrow, take_narrowing
from lassolab.analysis.people import most_common_k
from lassolab.compute.slices import map_long_jobs
from lassolab.compute.workers.limits import Limits
from lassolab.core import InputError, Progress, StudyData, count_clusters, silent
from lassolab.core.parameters import check_parameter, one_of
from lassolab.core.words import counted
from lassolab.metrics.index import Index

if TYPE_CHECKING:
    from lassolab.analysis.indices_ranking import IndexRanking

TABLES = ("curves", "table1", "hits", "labelings", "preferences", "ranking", "picks")

_LARGE = 5_000  # a set of this many points keeps all cores busy by itself
_TARGET_NEEDS = {"people": "a person's clusters", "designed": "designed labels or a class column"}


class IndexExperiment:
    """Sweep every set of a study, and hold the chosen k against the k to hit.

    Parameters
    ----------
    data
        A study, narrowed or not.
    against : {"people", "designed"}
        Whose k is to be hit: the people's most common k, on the sets that they labeled, or the
        designed k. A study without answers is held against the designed k. The two are never mixed.
    sweeps
        Sweeps to reuse, such as `Scores.sweeps`. They keep their own settings.
    algorithms, indices, random_state, time_limit, memory_limit, progress, **settings
        As in `index_sweep`.

    Attributes
    ----------
    curves : DataFrame
        The rows of `index_sweep` for each ``set``.
    indices : dict
        Each index's record, by its name.

    Examples
    --------
    >>> from lassolab.analysis import IndexExperiment, example_study
    >>> found = IndexExperiment(example_study(), algorithms="kmeans", indices="dunn")
    >>> found.hits["index"].tolist()
    ['dunn', 'k = 2']
    """

    def __init__(
        self,
        data: StudyData,
        *,
        algorithms: str | Sequence[str] = ALGORITHMS,
        indices: IndexLike | Sequence[IndexLike] = PAPER_INDICES,
        against: str = "people",
        sweeps: Mapping[str, KSweep] | None = None,
        random_state: int = 0,
        time_limit: float | None = None,
        memory_limit: float | None = None,
        progress: Progress = silent,
        **settings: Any,
    ) -> None:
        check_parameter("against", against, one_of("people", "designed"))
        if not data.sets:
            raise InputError(f"{data.name} has no sets.")
        self.data, self.algorithms = narrow(data), check_algorithms(algorithms)
        self.against = against if self.data.answers else "designed"
        self.sweeps = dict(sweeps or {})
        self._seed, self._progress, self._settings = random_state, progress, settings
        self._workers = IndexWorkers(Limits(time_limit, memory_limit), random_state)
        with self._workers.working():
            self.indices = {index.name: index for index in check_indices(indices, self._workers)}
            self.curves = self._sweep_sets()

    @classmethod
    def of_narrowed(cls, data: StudyData, **options: Any) -> "IndexExperiment":
        """Run on what `narrow` leaves of a study. The options may include its keywords."""
        narrowing, settings = take_narrowing(options)
        return cls(narrow(data, **narrowing), **settings)

    def target(self, name: str) -> tuple[str, int | None]:
        """Whose k is to be hit on a set, "people" or "designed", and that k if there is one."""
        if self.against == "people":
            answers = self.data.answers_by_set.get(name)
            return ("people", most_common_k(answers)) if answers else ("", None)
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
        with self._workers.working():
            return judge_answers(
                self.data, self.sweeps, self.algorithms, self._of_partitions, self._progress
            )

    @cached_property
    def preferences(self) -> pd.DataFrame:
        """How often each index prefers an algorithm's partition to a person's."""
        return preferences(self.labelings)

    @cached_property
    def pooled(self) -> "IndexRanking":
        """Each index's pick from a broad pool of partitions, scored against the answers."""
        from lassolab.analysis.indices_ranking import rank_indices  # imports scikit-learn

        sweep = next(iter(self.sweeps.values()))
        with self._workers.working():
            found = rank_indices(
                self.data, self._of_partitions, against=self.against, k_max=sweep.k_max,
                variants=sweep.variants, random_state=self._seed, progress=self._progress,
            )  # fmt: skip
        return found._replace(notes=found.notes + self._fitted_notes())

    @property
    def ranking(self) -> pd.DataFrame:
        """The indices, by how near their picks from the pool are to people, as `rank` gives it."""
        return self.pooled.table

    @property
    def picks(self) -> pd.DataFrame:
        """For each ``set`` and ``index``, the ``algorithm`` and ``k`` of its pick from the pool."""
        return self.pooled.picks

    def notes(self) -> list[str]:
        """What a reader of Table 1 must be told."""
        table = self.table1.dropna(subset="k")
        whose, needs = KNOWN_K[self.against], _TARGET_NEEDS[self.against]
        notes = [f"The k to hit is {whose} on {counted(len(table), 'set')}."] if len(table) else []
        if count := len(self.table1) - len(table):
            notes.append(f"There is no k to hit on {counted(count, 'set')}: that takes {needs}.")
        if self.against == "people":
            notes += describe_time_outs(self.data)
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
        sweeps = [self.sweeps[name] for name in self.data.sets]
        if sampled := [sweep for sweep in sweeps if sweep.uses_sample("average")]:
            notes.append(
                f"On {counted(len(sampled), 'set')}, average linkage and the indices that look at "
                f"all pairs {sample_note(sampled[0].sample_size or 0)}."
            )
        notes += self._fitted_notes()
        for name in self.data.sets:
            reasons = (reason for _, reason in self._choices(name))
            notes += [f"No choice on {name}: {why}." for why in dict.fromkeys(reasons) if why]
        return notes

    def _fitted_notes(self) -> list[str]:
        fitted = sum(
            any(was_fitted_to(index, each.points) for index in self.indices.values())
            for each in self.data.sets.values()
        )
        sets = counted(fitted, "set")
        note = f"The perceptual model was fitted to {sets} here, so this is no fair test of it."
        return [note] if fitted else []

    def _sweep_sets(self) -> pd.DataFrame:
        sets, progress = self.data.sets, self._progress
        shared: SharedReferences = {}

        def sweep_set(name: str, report: Progress) -> list[CurveRow]:
            if name not in self.sweeps:
                self.sweeps[name] = KSweep(
                    sets[name].points,
                    random_state=self._seed,
                    shared_references=shared,
                    progress=report,
                    **self._settings,
                )
            return curve_rows(self.sweeps[name], self.algorithms, list(self.indices.values()))

        small = [name for name, each in sets.items() if len(each.points) < _LARGE]
        rows = dict(zip(small, map_long_jobs(sweep_set, small, "Sweeping", progress), strict=True))
        for name in sets:
            if name not in rows:
                rows[name] = sweep_set(name, partial(_report_on, name, progress))
        listed = [(name, *row) for name in sets for row in rows[name]]
        return pd.DataFrame(listed, columns=["set", *CurveRow._fields])

    def _choices(self, name: str) -> list[Choice]:
        sweep = self.sweeps[name]
        return [sweep.choose(algorithm, self.indices[index]) for algorithm, index in self._pairs]

    @property
    def _of_partitions(self) -> list[Index]:
        return [index for index in self.indices.values() if index is not GAP]

    @property
    def _pairs(self) -> list[tuple[str, str]]:
        return list(product(self.algorithms, self.indices))


def _report_on(name: str, progress: Progress, task: str, done: int, total: int) -> None:
    progress(f"{name}: {task}", done, total)
