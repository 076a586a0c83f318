"""An open study, with a method for each command that takes one."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from numpy.typing import ArrayLike

from lassolab import analysis, datasets
from lassolab.core import InputError, Progress, StudyData, silent
from lassolab.core.files import PathLike, writing_file
from lassolab.core.parameters import check_parameter, one_of
from lassolab.formats.file_names import name_of_file
from lassolab.formats.options import ReadOptions, take_reading
from lassolab.study.file import StudyFile

if TYPE_CHECKING:
    import pandas as pd

    from lassolab.algorithms.methods import MethodLike, Methods

# Files of `set,point,cluster`; or for each method's name, a label array for each set's name.
GivenLabels: TypeAlias = PathLike | Sequence[PathLike] | Mapping[str, Mapping[str, ArrayLike]]


class Study(StudyFile):
    """A study file, and the analyses of what it holds.

    Every analysis takes the keywords of `lassolab.analysis.narrow`, such as ``group="child"``.
    Those that give a table also take ``by``, as `lassolab.analysis.split` does.

    Parameters
    ----------
    path
        The study's file.

    Examples
    --------
    >>> study = Study.create("trial.db", ["rings"])
    >>> study.score("kmeans:k=3", against="designed")["k_found"].tolist()
    [3]
    """

    def station(self, number: int, of: int) -> None:
        """Make this copy one of several stations, which deal different conditions and orders.

        Parameters
        ----------
        number : int
            This station's, from 1.
        of : int
            How many stations there are.

        Examples
        --------
        >>> Study.create("second-laptop.db", ["rings"]).station(2, of=2)
        """
        from lassolab.study.participation.station import deal_station

        deal_station(self, number, of)

    def score(
        self,
        algorithms: "Methods" = None,
        labels: GivenLabels = (),
        *,
        by: str | None = None,
        **options: Any,
    ) -> "pd.DataFrame":
        """One row for each set, method, participant and showing. See `scores` for the options."""
        if by is None:
            return self.scores(algorithms, labels, **options).rows
        return _stack(self.scores_by(by, algorithms, labels, **options), by, lambda each: each.rows)

    def ranking(
        self,
        algorithms: "Methods" = None,
        labels: GivenLabels = (),
        *,
        by: str | None = None,
        **options: Any,
    ) -> "pd.DataFrame":
        """One row for each method, best first, with intervals, the floors and the ceiling."""
        if by is None:
            return analysis.rank(self.scores(algorithms, labels, **options))
        return _stack(self.scores_by(by, algorithms, labels, **options), by, analysis.rank)

    def scores(
        self,
        algorithms: "Methods" = None,
        labels: GivenLabels = (),
        **options: Any,
    ) -> "analysis.Scores":
        """Run methods on every set, and compare their results and any ``labels`` with each answer.

        A method is a SPEC, an estimator or a function from points to labels, and a dict names
        several. With neither, a broad default set of methods runs. The options are the keywords of
        `lassolab.analysis.score`, such as ``against="designed"``, of `narrow`, and of
        `lassolab.datasets.ReadOptions` for the files in ``labels``, such as ``zero="noise"``.
        """
        return self.scores_by(None, algorithms, labels, **options)[""]

    def scores_by(
        self,
        by: str | None,
        algorithms: "Methods" = None,
        labels: GivenLabels = (),
        **options: Any,
    ) -> "dict[str, analysis.Scores]":
        """The `scores` of each part of `lassolab.analysis.split`."""
        from lassolab.analysis.narrowing import labels_within, take_narrowing

        whole = self.load()
        reading, options = take_reading(options)
        specs, given = _methods(algorithms, labels, whole, options, reading)
        narrowing, options = take_narrowing(options)
        data = analysis.narrow(whole, **narrowing)
        parts = {"": data} if by is None else analysis.split(data, by)
        return {
            value: analysis.score(part, specs, labels_within(given, part, whole), **options)
            for value, part in parts.items()
        }

    def agreement(
        self,
        table: str = "sets",
        *,
        by: str | None = None,
        random_state: int = 0,
        progress: Progress = silent,
        **narrowing: Any,
    ) -> "pd.DataFrame":
        """How far people agree: the table "sets", "people", "groups", "group-sets", "levels",
        "level-sets", "families", "k", "pairs" or "points"."""
        from lassolab.analysis.agreement_tables import agreement_table

        data = analysis.narrow(self.load(), random_state=random_state, **narrowing)
        return agreement_table(data, table, by, random_state, progress)

    def indices(
        self, table: str = "curves", *, by: str | None = None, **options: Any
    ) -> "pd.DataFrame":
        """Validity indices on every set: the table "curves", "table1", "hits", "labelings" or
        "preferences"; or "ranking" or "picks", for which they pick from a broad pool of
        partitions. See `index_experiment` for the options."""
        from lassolab.algorithms.index_table import RANKED_INDICES
        from lassolab.analysis.indices_experiment import TABLES
        from lassolab.analysis.narrowing import take_narrowing

        def make(data: StudyData) -> "pd.DataFrame":
            return getattr(analysis.IndexExperiment.of_narrowed(data, **settings), table)

        check_parameter("table", table, one_of(*TABLES))
        narrowing, settings = take_narrowing(options)
        if table in ("ranking", "picks"):
            settings.setdefault("indices", RANKED_INDICES)
        return analysis.for_each(analysis.narrow(self.load(), **narrowing), by, make)

    def index_experiment(self, **options: Any) -> "analysis.IndexExperiment":
        """Sweep every set once, for all tables and figures, with `IndexExperiment`'s options."""
        return analysis.IndexExperiment.of_narrowed(self.load(), **options)

    def index_experiments_by(
        self, by: str | None, **options: Any
    ) -> "dict[str, analysis.IndexExperiment]":
        """The `index_experiment` of each part of `lassolab.analysis.split`."""
        from lassolab.analysis.narrowing import take_narrowing

        narrowing, settings = take_narrowing(options)
        data = analysis.narrow(self.load(), **narrowing)
        parts = {"": data} if by is None else analysis.split(data, by)
        return {value: analysis.IndexExperiment(part, **settings) for value, part in parts.items()}

    def tune(
        self, algorithm: "MethodLike", grid: Mapping[str, Iterable[Any]], **options: Any
    ) -> "pd.DataFrame":
        """Choose a method's parameters from a grid, and give the held-out scores beside the
        defaults'. See `lassolab.analysis.tune` for the options."""
        return self.tuned(algorithm, grid, **options).summary

    def tuned(
        self, algorithm: "MethodLike", grid: Mapping[str, Iterable[Any]], **options: Any
    ) -> "analysis.Tuning":
        """As `tune`, with each set's result, the setting to use and the notes."""
        from lassolab.analysis.narrowing import take_narrowing

        narrowing, settings = take_narrowing(options)
        return analysis.tune(analysis.narrow(self.load(), **narrowing), algorithm, grid, **settings)

    def report(
        self,
        folder: PathLike,
        algorithms: "Methods" = None,
        labels: GivenLabels = (),
        *,
        progress: Progress = silent,
        **options: Any,
    ) -> Path:
        """Write a page with its figures and tables into a folder, and give the page's path.

        The options are those of `scores`, and ``codes`` and ``figures`` of
        `lassolab.report.write_report`.
        """
        from lassolab.report import write_report

        data = self.load(progress)
        reading, options = take_reading(options)
        methods = _methods(algorithms, labels, data, options, reading)
        owner = self.identity
        return write_report(data, folder, *methods, owner=owner, progress=progress, **options)

    def fit(self, model: PathLike, **options: Any) -> "pd.DataFrame":
        """Fit the perceptual model to the people, write it to ``model``, and give the
        cross-validated ranking. See `lassolab.analysis.fit` for the options."""
        return self.fitted(model, **options).ranking

    def fitted(self, model: PathLike, **options: Any) -> "analysis.Fit":
        """As `fit`, with each set's held-out result, the settings chosen and the notes."""
        from lassolab.algorithms.perceptual.model_file import write_model

        with writing_file(model) as scratch:  # refuses a bad path before the long work
            fit = analysis.fit(self.load(), **options)
            write_model(fit.model, scratch)
        return fit


def _stack(
    parts: "Mapping[str, analysis.Scores]",
    by: str,
    table_of: "Callable[[analysis.Scores], pd.DataFrame]",
) -> "pd.DataFrame":
    tables = {value: table_of(scores) for value, scores in parts.items()}
    return analysis.stack(tables, next(iter(parts.values())).data, by)


def _methods(
    algorithms: "Methods",
    labels: GivenLabels,
    data: StudyData,
    options: Mapping[str, Any],
    reading: ReadOptions,
) -> tuple["Methods", Mapping[str, Mapping[str, ArrayLike]]]:
    """The methods and the labels as `lassolab.analysis.score` takes them."""
    if labels and options.get("max_points"):
        raise InputError("Labels made elsewhere are for whole sets, so points cannot be sampled.")
    return (
        algorithms,
        labels if isinstance(labels, Mapping) else _read_label_files(labels, data, reading),
    )


def _read_label_files(
    paths: PathLike | Sequence[PathLike], data: StudyData, reading: ReadOptions
) -> dict[str, Mapping[str, ArrayLike]]:
    labels: dict[str, Mapping[str, ArrayLike]] = {}
    for path in [paths] if isinstance(paths, str | os.PathLike) else paths:
        if (name := name_of_file(path)) in labels:
            raise InputError(f"{path}: another labels file is named {name!r} too. Rename one.")
        labels[name] = datasets.read_set_labels(path, data.sets, **reading)
    return labels
