"""Read or generate a plan's data sets."""

import glob
import hashlib
import math
import pickle
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

import numpy as np

from lassolab.core import Clustering, InputError, Labels, Points, Progress, track
from lassolab.core.limits import MAX_SETS
from lassolab.datasets import read_points, read_true
from lassolab.datasets.generating import true_path
from lassolab.datasets.synthetic import make_subspace_data
from lassolab.formats.file_bytes import file_format
from lassolab.formats.options import NO_COLUMN, UnclearFileError, listed
from lassolab.study.sweep.plan import DataTable, Generated, Plan


@dataclass(eq=False)
class DataSet:
    """A data set, packed for the workers. ``fingerprint`` stands for its numbers alone."""

    name: str
    n_objects: int
    n_dims: int
    noise: float  # the share of the objects that are in no hidden cluster
    fingerprint: str
    packed: bytes = field(repr=False)
    series: set[str] = field(default_factory=set)
    tags: set[str] = field(default_factory=set)

    @property
    def aliases(self) -> set[str]:
        """The words that choose it in an algorithm's ``on``."""
        return {self.name, *self.series, *self.tags}


def load_data_sets(plan: Plan, folder: Path, source: Path, progress: Progress) -> list[DataSet]:
    """Load each data set once, even if several tables list it. Messages name ``source``."""
    sets: dict[str, DataSet] = {}
    for number, table in enumerate(track(plan.data, "Reading the data", progress), 1):
        try:
            for loaded in _generate(table.generate) if table.generate else _read(table, folder):
                data = sets.setdefault(loaded.name, loaded)
                if data.fingerprint != loaded.fingerprint:
                    raise InputError(f"two different data sets are named {data.name}. Rename one.")
                data.series.update([table.series] if table.series else [])
                data.tags.update(table.tags)
        except InputError as error:
            raise InputError(f"{source}: data[{number}]: {error}") from error
    return list(sets.values())


def _generate(options: Generated) -> Iterator[DataSet]:
    defaults = Generated()
    lists = options.points, options.dimensions, options.noise, options.overlap, options.seed
    if math.prod(len(values) for values in lists) > MAX_SETS:
        raise InputError(f"its lists combine to more than the limit of {MAX_SETS:,} data sets.")
    for n, d, noise, overlap, seed in product(*lists):
        name = f"n{n}-d{d}-noise{noise:g}"
        name += "" if overlap in defaults.overlap else f"-overlap{overlap:g}"
        name += "" if seed in defaults.seed else f"-seed{seed}"
        yield _pack(
            name, *make_subspace_data(n, d, overlap=overlap, noise=noise, random_state=seed)
        )


def _read(table: DataTable, folder: Path) -> Iterator[DataSet]:
    for path in (path for pattern in table.files for path in _find(pattern, folder)):
        try:
            data = read_points(
                path,
                table.columns,
                zero=table.zero,
                class_column=table.class_column,
                part=table.part,
                id_column=NO_COLUMN,
            )
        except UnclearFileError as question:
            if question.option not in DataTable.model_fields:
                raise InputError(question.cause) from question
            choices = listed(question.choices)
            raise InputError(
                f"{question.cause} Set {question.option}, from: {choices}."
            ) from question
        n, d = data.points.shape
        if table.hidden == "classes":
            if data.labels is None:
                raise InputError(f"{path} has no column named class, cluster or label.")
            classes = Clustering.from_labels(data.labels)
            hidden = Clustering.from_arrays(classes.offsets, classes.members, None, n, d)
        elif true_path(path).exists():
            hidden = read_true(true_path(path), n_objects=n, n_dims=d)
        else:
            raise InputError(
                f"{path} has no {true_path(path).name} beside it. To take its classes as hidden "
                'clusters in all dimensions, set hidden = "classes".'
            )
        yield _pack(data.name, data.points, data.labels, hidden)


def _find(pattern: str, folder: Path) -> list[Path]:
    if (named := folder / Path(pattern).expanduser()).is_file():
        return [named]
    matches = glob.glob(str(Path(pattern).expanduser()), root_dir=folder, recursive=True)  # noqa: PTH207 - Path.glob refuses absolute patterns
    paths = sorted(folder / match for match in matches if file_format(match) != ".true")
    if files := [path for path in paths if path.is_file()]:
        return files
    raise InputError(
        f"no file of points matches {pattern} in {folder.absolute()}. "
        "If the data is in another folder, name that with --data."
    )


def _pack(name: str, points: Points, classes: Labels | None, hidden: Clustering) -> DataSet:
    # Protocol 5 keeps read-only arrays so, which spares the kernels a second signature.
    packed = pickle.dumps((points, classes, hidden), protocol=5)
    digest = hashlib.sha256()
    for array in (points, classes, hidden.offsets, hidden.members, hidden.subspaces):
        digest.update(b"None" if array is None else f"{array.shape}".encode() + array.tobytes())
    noise = float(np.mean(hidden.depth == 0))
    return DataSet(name, len(points), points.shape[1], noise, digest.hexdigest(), packed)
