"""The index sweep beside the fastest mix of peers, its memory, and the whole command.

Both sides do k-means with ten restarts and average linkage, for k up to 12, on the same reference
sets and cores. ``--full`` adds the rows of 20,000 points, and the gap statistic on 100,000.
"""

import argparse
import multiprocessing
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import indices_peer as peer
from benchmarks.harness import best_seconds, duration, print_markdown, run_python
from lassolab.algorithms.index_table import PAPER_INDICES
from lassolab.algorithms.kmeans import kmeans_partitions
from lassolab.analysis import index_sweep
from lassolab.compute.threads import thread_count
from lassolab.metrics.geometry import standard_frame
from lassolab.study import Study

LARGE = """
import sys, numpy as np
from lassolab.analysis import index_sweep
rng = np.random.default_rng(0)
X = rng.normal(size=(100_000, 2)) + rng.uniform(-10, 10, (5, 2))[rng.integers(5, size=100_000)]
index_sweep(X, indices=sys.argv[1:])
"""


def blobs(rng, n, d=2):
    return rng.normal(size=(n, d)) + rng.uniform(-10, 10, (5, d))[rng.integers(5, size=n)]


def rings(rng, n):
    angle, radius = rng.uniform(0, 2 * np.pi, n), rng.normal(rng.integers(1, 4, n), 0.08)
    return radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])


SHAPES = {
    "blobs": blobs,
    "rings": rings,
    "uniform noise": lambda rng, n: rng.random((n, 2)),
    "many duplicates": lambda rng, n: blobs(rng, 50)[rng.integers(50, size=n)],
    "10 columns": partial(blobs, d=10),
}


def timed(work, budget):
    """The best time and the result, with no second call if one uses up the budget."""
    results = []
    return best_seconds(lambda: results.append(work()), budget), results[0]


def inertia_ratio(X, mix):
    """Our k-means' inertia over the peer's, as a geometric mean over k."""
    found = kmeans_partitions(standard_frame(X), peer.KS)
    ours = [peer.moments(X, labels)[2].sum() for labels in found]
    return np.exp(np.mean(np.log(ours) - peer.cluster((mix, "kmeans", X, False))[1][1:]))


def compare(shape, n, pool):
    X = SHAPES[shape](np.random.default_rng(n), n)
    mix = peer.fastest_mix(X)
    for gap in False, True:
        seconds, ours = timed(partial(index_sweep, X, indices=PAPER_INDICES[: 3 + gap]), 1.0)
        best, theirs = timed(partial(peer.sweep, X, mix, gap, pool.map), 1.0)
        if best < 0.1:
            with peer.one_thread():
                best = min(best, best_seconds(partial(peer.sweep, X, mix, gap), 0.5))
        both = ours.merge(theirs, on=["algorithm", "index", "k"]).query("algorithm == 'average'")
        np.testing.assert_allclose(both["value_x"], both["value_y"], rtol=1e-6, atol=1e-9)
        yield (
            shape, f"{n:,}", "yes" if gap else "no", duration(seconds), duration(best),
            f"{best / seconds:.1f}×", f"{inertia_ratio(X, mix):.3f}", mix,
        )  # fmt: skip


def commands(folder):
    study = folder / "study.db"
    Study.create(study)
    table1 = "-m", "lassolab", "indices", study
    cache = {"NUMBA_CACHE_DIR": str(folder / "cache")}
    for name, arguments in [
        ("Table 1 of the 30 sets, first run", table1),
        ("Table 1 of the 30 sets", table1),
        ("Table 1 and 30 figures", (*table1, "--figures", folder / "figures")),
    ]:
        yield name, run_python(*arguments, **cache)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true")
    full = parser.parse_args().full
    cases = [("blobs", n) for n in (300, 3000, 20_000)[: 2 + full]]
    cases += [(shape, n) for shape in list(SHAPES)[1:] for n in (300, 3000)]
    columns = ["shape", "points", "gap", "lassolab", "peer", "speed-up", "inertia ÷ peer's"]
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(thread_count(), context, peer.one_thread) as pool:
        list(pool.map(time.sleep, [2] * thread_count()))  # starts every worker
        index_sweep(blobs(np.random.default_rng(0), 100))
        rows = (row for case in cases for row in compare(*case, pool))
        print_markdown([*columns, "peer's k-means, linkage, silhouette, Dunn"], rows)

    def runs(folder):
        yield from commands(folder)
        yield "100,000 points, no gap", run_python("-c", LARGE, *PAPER_INDICES[:3])
        if full:
            yield "100,000 points, with gap", run_python("-c", LARGE, *PAPER_INDICES)

    with tempfile.TemporaryDirectory() as folder:
        print_markdown(
            ["whole process", "time", "peak memory"],
            (
                (name, duration(run.seconds), f"{run.peak_megabytes:.0f} MB")
                for name, run in runs(Path(folder))
            ),
        )


if __name__ == "__main__":
    main()
