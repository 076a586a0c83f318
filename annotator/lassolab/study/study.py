"""An open study, with a method for each command that takes one."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from numpy.typing import ArrayLike

from lassolab import analysis, datasets
from lassolab.core import InputError, Progress, StudyData, silent
from lassolab.core.files import PathLike, writing_file
from lassolab.core.parameters import check_parameter, one_of
from lassolab.formats.file_names import name_of_file
from lassolab.study.file import StudyFile

if TYPE_CHECKING:
    import pandas as pd

# Files of `set,point,cluster`; or for each method's name, a label array for each set's name.
GivenLabels: TypeAlias = PathLike | Sequence[PathLike] | Mapping[str, Mapping[str, ArrayLike]]


class Study(StudyFile):
    """A study file, and the analyses of what it holds.

    Every analysis takes the keywords of `lassolab.analysis.narrow`, such as ``group="child"``.
    """

    def score(
        self,
        algorithms: str | Sequence[str] | None = None,
        labels: GivenLabels = (),
        **options: Any,
    ) -> "pd.DataFrame":
        """One row for each set, method, participant and showing. See `scores` for the options."""
        return self.scores(algorithms, labels, **options).rows

    def ranking(
        self,
        algorithms: str | Sequence[str] | None = None,
        labels: GivenLabels = (),
        **options: Any,
    ) -> "pd.DataFrame":
        """One row for each method, best first, with intervals, the floors and the ceiling."""
        return analysis.rank(self.scores(algorithms, labels, **options))

    def scores(
        self,
        algorithms: str | Sequence[str] | None = None,
        labels: GivenLabels = (),
        *,
        against: str = "people",
        random_state: int = 0,
        progress: Progress = silent,
        **narrowing: Any,
    ) -> "analysis.Scores":
        """Run SPECs on every set, and compare their results and any ``labels`` with each answer.

        With neither, a broad default set of methods runs. ``against="designed"`` uses the built-in
        sets' designed labels in place of people.
        """
        data = self._narrowed(random_state, narrowing)
        return analysis.score(
            data,
            *_methods(algorithms, labels, data, narrowing),
            against=against,
            random_state=random_state,
            progress=progress,
        )

    def agreement(
        self,
        table: str = "sets",
        *,
        random_state: int = 0,
        progress: Progress = silent,
        **narrowing: Any,
    ) -> "pd.DataFrame":
        """How far people agree: the table "sets", "people", "groups", "families", "k", "pairs"
        or "points"."""
        from lassolab.analysis.agreement_tables import TABLES

        check_parameter("table", table, one_of(*TABLES))
        data = self._narrowed(random_state, narrowing)
        found = analysis.Agreement(data, random_state=random_state, progress=progress)
        return TABLES[table].make(found)

    def indices(self, table: str = "curves", **options: Any) -> "pd.DataFrame":
        """Validity indices on every set: the table "curves", "table1", "hits", "labelings" or
        "preferences". See `index_experiment` for the options."""
        from lassolab.analysis.indices_experiment import TABLES

        check_parameter("table", table, one_of(*TABLES))
        return getattr(self.index_experiment(**options), table)

    def index_experiment(self, **options: Any) -> "analysis.IndexExperiment":
        """Sweep every set once, for all tables and figures, with `IndexExperiment`'s options."""
        return analysis.IndexExperiment.of_narrowed(self.load(), **options)

    def report(
        self,
        folder: PathLike,
        algorithms: str | Sequence[str] | None = None,
        labels: GivenLabels = (),
        *,
        progress: Progress = silent,
        **options: Any,
    ) -> Path:
        """Write a page with its figures and tables into a folder, and give the page's path.

        The options are those of `scores`, and ``figures="pdf"``, which adds PDF figures.
        """
        from lassolab.report import write_report

        data = self.load(progress)
        methods = _methods(algorithms, labels, data, options)
        return write_report(data, folder, *methods, progress=progress, **options)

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

    def _narrowed(self, random_state: int, narrowing: Mapping[str, Any]) -> StudyData:
        return analysis.narrow(self.load(), random_state=random_state, **narrowing)


def _methods(
    algorithms: str | Sequence[str] | None,
    labels: GivenLabels,
    data: StudyData,
    options: Mapping[str, Any],
) -> tuple[Sequence[str] | None, Mapping[str, Mapping[str, ArrayLike]]]:
    """The SPECs and the labels as `lassolab.analysis.score` takes them."""
    if labels and options.get("max_points"):
        raise InputError("Labels made elsewhere are for whole sets, so points cannot be sampled.")
    return (
        [algorithms] if isinstance(algorithms, str) else algorithms,
        labels if isinstance(labels, Mapping) else _read_label_files(labels, data),
    )


def _read_label_files(
    paths: PathLike | Sequence[PathLike], data: StudyData
) -> dict[str, Mapping[str, ArrayLike]]:
    labels: dict[str, Mapping[str, ArrayLike]] = {}
    for path in [paths] if isinstance(paths, str | os.PathLike) else paths:
        if (name := name_of_file(path)) in labels:
            raise InputError(f"{path}: another labels file is named {name!r} too. Rename one.")
        labels[name] = datasets.read_set_labels(path, data.sets)
    return labels
