"""Read and write files, beside pandas, scipy and numpy. ``--full`` adds the slowest peers."""

import json
import logging
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
from scipy.io import loadmat, savemat
from scipy.io.arff import loadarff

from benchmarks.harness import best_seconds, duration, print_markdown, reference_folder, run_python
from lassolab.core import PointSet
from lassolab.datasets import fetch, preview_axes, read_wide, write_labelled_table, write_labels
from lassolab.formats.label_columns import read_classes
from lassolab.formats.point_files import read_points, write_points
from lassolab.formats.table_writer import write_table
from lassolab.formats.tables import read_table, read_table_chunks
from lassolab.study import compare_files

FULL = "--full" in sys.argv
BUDGET = 0.3  # seconds for each figure


def timed(job: str, ours: Callable[[], object], name: str, peer: Callable[[], object]) -> list[str]:
    our_time, peer_time = best_seconds(ours, BUDGET), best_seconds(peer, BUDGET)
    return [job, duration(our_time), name, duration(peer_time), f"{peer_time / our_time:.2f}×"]


def read_arff_with_scipy(path: Path) -> np.ndarray:
    rows, meta = loadarff(path)
    return np.column_stack([rows[name] for name in meta.names()])


def read_json_with_numpy(path: Path) -> np.ndarray:
    return np.array(json.loads(path.read_text()))


def read_h5ad_with_h5py(path: Path) -> np.ndarray:
    with h5py.File(path) as file:
        file["obs/_index"].asstr()[()]
        return file["obsm/X_umap"][()]


def cells(n: int) -> pd.DataFrame:
    rng = np.random.default_rng(n)
    barcodes = pd.Index([f"AAACCTG{i:09}-1" for i in rng.permutation(n).tolist()], name="barcode")
    return pd.DataFrame(rng.normal(size=(n, 2)), barcodes, ["x", "y"])


def point_rows(folder: Path, n: int) -> Iterator[list[str]]:
    table = cells(n)
    points = table.to_numpy()
    fewer = points if FULL else points[:100_000]
    write_points(PointSet("a", points), folder / "a.csv")
    write_table(table.reset_index(), folder / "barcodes.csv")
    write_points(PointSet("a", fewer), folder / "a.arff")
    np.savetxt(folder / "a.data.gz", points[:100_000])
    (folder / "a.json").write_text(json.dumps(fewer.tolist()))
    table.to_parquet(folder / "barcodes.parquet")
    np.savez(folder / "a.npz", points=points)
    savemat(folder / "a.mat", {"points": points})
    with h5py.File(folder / "barcodes.h5ad", "w") as file:
        file["obsm/X_umap"], file["obs/_index"] = points, table.index.to_numpy(h5py.string_dtype())
        file["obs"].attrs.update({"_index": "_index", "column-order": []})
    for file_name, name, peer in [
        ("a.csv", "pandas.read_csv", lambda path: pd.read_csv(path).to_numpy()),
        ("barcodes.csv", "pandas.read_csv", lambda p: pd.read_csv(p, index_col=0).to_numpy()),
        ("a.arff", "scipy loadarff", read_arff_with_scipy),
        ("a.data.gz", "numpy.loadtxt", np.loadtxt),
        ("a.json", "json and numpy", read_json_with_numpy),
        ("barcodes.parquet", "pandas.read_parquet", lambda p: pd.read_parquet(p).to_numpy()),
        ("a.npz", "numpy.load", lambda path: np.load(path)["points"]),
        ("a.mat", "scipy loadmat", lambda path: loadmat(path)["points"]),
        ("barcodes.h5ad", "h5py", read_h5ad_with_h5py),
    ]:
        path = folder / file_name
        found = read_points(path).points
        assert np.array_equal(found, peer(path))
        job = f"read {len(found):,} points, {file_name.removeprefix('a')}"
        yield timed(job, partial(read_points, path), name, partial(peer, path))
    frame = pd.DataFrame(fewer, columns=["x", "y"])
    yield writing_row(f"write {len(frame):,} points, .csv", frame, folder)


def job_rows(folder: Path, n: int) -> Iterator[list[str]]:
    table, rng = cells(n), np.random.default_rng(0)
    labels, order = rng.integers(0, 12, n), rng.permutation(n)
    source, first, second, wide = (folder / f"{name}.csv" for name in ("cells", "a", "b", "wide"))
    write_table(table.reset_index(), source)
    write_labels(labels, first, table.index)
    write_labels(labels[order], second, table.index[order])
    write_table(table.assign(**{f"rater{i}": rng.integers(1, 9, n) for i in range(10)}), wide)
    picture = PointSet("a", table.to_numpy())
    for job, work in {
        "compare two files, joined by ids": partial(compare_files, first, second),
        "write the table back with clusters": partial(
            write_labelled_table, source, folder / "labelled.csv", labels
        ),
        "read a wide table of 10 raters": partial(read_wide, wide),
        "read a table in chunks": lambda: [c.numbers("x") for c in read_table_chunks(wide, ["x"])],
        "preview both axes": partial(preview_axes, picture),
    }.items():
        if n <= 1_000:
            work()  # loads its libraries
        yield [job, f"{n:,}", duration(best_seconds(work, BUDGET))]


def command_rows(folder: Path) -> Iterator[list[str]]:
    """These take the large files that `job_rows` left."""
    samples = reference_folder() / "data/sources/clams"
    yield [
        "fetch(), 3 sets of CLAMS from a folder",
        duration(best_seconds(partial(fetch, "clams", samples), BUDGET)),
        "",
    ]
    for job, arguments in {
        "fetch --from, the same sets": ["fetch", "clams", folder / "clams.db", "--from", samples],
        "new --axes each, the large set": [
            "new",
            folder / "new.db",
            "--sets",
            folder / "cells.csv",
            "--axes",
            "each",
        ],
        "import, the large wide table": [
            "import",
            folder / "wide.db",
            folder / "wide.csv",
            "--raters",
            "rater0..rater9",
        ],
    }.items():
        run = run_python("-m", "lassolab", *arguments)
        yield [job, duration(run.seconds), f"{run.peak_megabytes:.0f} MB"]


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
        "cluster": read_classes(table, "cluster").labels,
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
    if FULL:
        yield writing_row(f"write {job}", frame, folder)


def main(folder: Path) -> None:
    logging.disable()
    print(
        f"Each figure is the fastest call within {BUDGET} s, on generated files that the system "
        "has cached. Ours include finding the layout and checking every cell and id, which the "
        "peers do not do. Both sides must give the same values."
    )
    columns = ["job", "lassolab", "peer", "peer's time", "speed-up"]
    print_markdown(columns, (row for n in (1_000, 1_000_000) for row in point_rows(folder, n)))
    print("\nWhole jobs on generated points with barcodes, timed in the same way.")
    sizes = 1_000, 1_000_000 if FULL else 200_000
    print_markdown(["job", "points", "time"], (row for n in sizes for row in job_rows(folder, n)))
    print("\nReal labelings, timed in the same way.")
    print_markdown(columns, labeling_rows(folder))
    print("\nCommands run once, with start-up. Nothing is downloaded.")
    print_markdown(["job", "time", "peak memory"], command_rows(folder))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
