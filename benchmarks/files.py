"""Read and write files, beside the readers and writers of pandas, scipy and numpy.

Each figure is the fastest call within a second, on files that the system has cached. Our times
include finding the layout, checking every cell and giving each column its type. Before timing,
both sides must give the same values. All the files are generated, but for the CLAMS labelings.
"""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io.arff import loadarff

from benchmarks.harness import best_seconds, duration, print_markdown, reference_folder
from lassolab.core import PointSet
from lassolab.formats.label_columns import cluster_numbers
from lassolab.formats.point_files import read_points, write_points
from lassolab.formats.table_writer import write_table
from lassolab.formats.tables import read_table


def timed(job: str, ours: Callable[[], object], name: str, peer: Callable[[], object]) -> list[str]:
    our_time, peer_time = best_seconds(ours), best_seconds(peer)
    return [job, duration(our_time), name, duration(peer_time), f"{peer_time / our_time:.2f}×"]


def read_arff_with_scipy(path: Path) -> np.ndarray:
    rows, meta = loadarff(path)
    return np.column_stack([rows[name] for name in meta.names()])


def point_rows(folder: Path, n: int) -> Iterator[list[str]]:
    points = np.random.default_rng(n).normal(size=(n, 2))
    csv, arff, data = folder / "a.csv", folder / "a.arff", folder / "a.data.gz"
    write_points(PointSet("a", points), csv)
    write_points(PointSet("a", points), arff)
    np.savetxt(data, points[:100_000])
    for kind, path, name, peer in [
        ("CSV", csv, "pandas.read_csv", lambda path: pd.read_csv(path).to_numpy()),
        ("ARFF", arff, "scipy loadarff", read_arff_with_scipy),
        ("clustbench", data, "numpy.loadtxt", np.loadtxt),
    ]:
        found = read_points(path).points
        assert np.array_equal(found, peer(path))
        job = f"read {len(found):,} points, {kind}"
        yield timed(job, partial(read_points, path), name, partial(peer, path))
    yield writing_row(f"write {n:,} points, CSV", pd.DataFrame(points, columns=["x", "y"]), folder)


def writing_row(job: str, frame: pd.DataFrame, folder: Path) -> list[str]:
    ours, theirs = folder / "ours.csv", folder / "theirs.csv"
    peer = partial(frame.to_csv, theirs, index=False, lineterminator="\n")
    row = timed(job, partial(write_table, frame, ours), "pandas to_csv", peer)
    assert pd.read_csv(ours).equals(pd.read_csv(theirs))
    return row


def read_labelings(path: Path) -> dict[str, object]:
    table = read_table(path, ("set", "participant", "showing", "point", "cluster"))
    return {
        **{name: table.text(name) for name in ("set", "participant")},
        **{name: table.integers(name) for name in ("showing", "point")},
        "cluster": cluster_numbers(table, "cluster"),
    }


def labeling_rows(folder: Path) -> Iterator[list[str]]:
    path = reference_folder() / "data/people/clams/labelings.csv.gz"
    frame = pd.read_csv(path, dtype={"cluster": "Int64"})
    expected = frame.assign(cluster=pd.factorize(frame["cluster"], sort=True)[0])
    for name, column in read_labelings(path).items():
        assert np.array_equal(column, expected[name])
    job = f"{len(frame):,} rows of CLAMS labelings"
    ours, peer = partial(read_labelings, path), partial(pd.read_csv, path)
    yield timed(f"read {job}", ours, "pandas.read_csv", peer)
    yield writing_row(f"write {job}", frame, folder)


def rows(folder: Path) -> Iterator[list[str]]:
    for n in 1_000, 1_000_000:
        yield from point_rows(folder, n)
    yield from labeling_rows(folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_markdown(["job", "lassolab", "peer", "peer's time", "speed-up"], rows(Path(scratch)))
