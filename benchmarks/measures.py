"""The measures and all-pairs agreement, beside loops over scikit-learn, scipy and genieclust.

The labelings are simulated: each person cuts a line of points near the same few places, and leaves
some out. Both sides start from label arrays, and their values are checked to be equal.
"""

import itertools
from functools import partial

import genieclust
import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import entr
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.cluster import contingency_matrix

from benchmarks.harness import best_seconds, duration, print_markdown, run_python
from lassolab.core import Clustering, renumber
from lassolab.metrics import Comparison, all_pairs

CONSENSUS = """
from benchmarks.measures import simulated
from lassolab.analysis import Consensus
found = Consensus(simulated(40, 100_000, 0, slips=0.001))
found.labels, found.contested
"""
OVERLAPPING = """
import numpy as np
from lassolab.core import Clustering
from lassolab.metrics import Comparison
rng = np.random.default_rng(0)
def random(k):
    members = rng.integers(0, 50, (k, 100)) + 50 * np.arange(100)
    dims = rng.random((k, 50)) < 0.3
    return Clustering.from_arrays(100 * np.arange(k + 1), members.ravel(), dims, 5000)
both = Comparison(random(10), random(100_000))
both.f1, both.entropy, both.rnia, both.clustering_error
"""


def simulated(count, n, seed, slips=0.0):
    rng = np.random.default_rng(seed)
    place = np.random.default_rng(n).random(n)
    labelings = []
    for _ in range(count):
        cuts = rng.normal(np.linspace(0.1, 0.9, 8), 0.02)[rng.random(8) < 0.6]
        labels = np.searchsorted(np.sort([0.5, *cuts]), place).astype(np.int32)
        labels[rng.random(n) < slips] = 0
        labelings.append(renumber(labels))
    return labelings


def our_measures(people, methods):
    hidden, found = (list(map(Clustering.from_labels, side)) for side in (people, methods))
    pairs = itertools.starmap(Comparison, itertools.product(hidden, found))
    return [(x.f1, x.entropy, x.clustering_error, x.adjusted_rand) for x in pairs]


def peer_measures(people, methods):
    rows = []
    for hidden, found in itertools.product(people, methods):
        table = contingency_matrix(hidden, found)
        sizes, found_sizes = table.sum(axis=1), table.sum(axis=0)
        mapped = (table**2 / sizes[:, None]).argmax(axis=0) == np.arange(len(table))[:, None]
        f1 = np.mean(2 * (table * mapped).sum(axis=1) / (mapped @ found_sizes + sizes))
        entropy = entr(table / found_sizes).sum(axis=0) @ found_sizes / np.log(len(table))
        matched = table[linear_sum_assignment(table, maximize=True)].sum()
        n = len(hidden)
        rows.append((f1, entropy / n, 1 - matched / n, adjusted_rand_score(hidden, found)))
    return rows


def measure_rows():
    for n in (300, 3000, 100_000):
        people, methods = simulated(20, n, 1), simulated(15 if n < 10_000 else 5, n, 2)
        np.testing.assert_allclose(
            our_measures(people, methods), peer_measures(people, methods), atol=1e-9
        )
        ours = best_seconds(partial(our_measures, people, methods))
        peer = best_seconds(partial(peer_measures, people, methods))
        pairs = len(people) * len(methods)
        yield f"{n:,}", pairs, duration(ours), duration(peer), f"{peer / ours:.0f}×"


def agreement_row(count, n, slips):
    people = simulated(count, n, 3, slips)

    def loop(rand):
        return [rand(a, b) for a, b in itertools.combinations(people, 2)]

    genie_rand = genieclust.compare_partitions.adjusted_rand_score
    found = all_pairs(people).adjusted_rand[np.triu_indices(count, 1)]
    np.testing.assert_allclose(found, loop(genie_rand), atol=1e-9)
    ours = best_seconds(lambda: all_pairs(people), 0.3)
    peers = [best_seconds(lambda f=f: loop(f), 0.3) for f in (adjusted_rand_score, genie_rand)]
    return count, f"{n:,}", f"{slips:.0%}", duration(ours), *(f"{t / ours:,.1f}×" for t in peers)


def main():
    print("F1, entropy, CE and ARI")
    print_markdown(
        ["points", "pairs", "lassolab", "scikit-learn and scipy", "ratio"], measure_rows()
    )
    print("\nARI between all pairs of people")
    cases = [(43, 30, 0), (18, 3000, 0), (18, 3000, 0.2), (100, 300, 0.02), (18, 100_000, 0.02)]
    print_markdown(
        [
            "people",
            "points",
            "stray points",
            "lassolab",
            "against scikit-learn",
            "against genieclust",
        ],
        itertools.starmap(agreement_row, cases),
    )
    jobs = {
        "consensus of 40 people on 100,000 points": CONSENSUS,
        "100,000 overlapping clusters of 100 objects in 50 dimensions": OVERLAPPING,
    }
    runs = {name: min(run_python("-c", code) for _ in range(2)) for name, code in jobs.items()}
    print_markdown(
        ["whole process", "time", "peak memory"],
        [(name, duration(run[0]), f"{run[1]:.0f} MB") for name, run in runs.items()],
    )


if __name__ == "__main__":
    main()
