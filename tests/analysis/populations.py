"""Whether the ceiling holds the best possible score: python -m tests.analysis.populations

A population is a few readings of one set, each with its share of simulated people. The readings
treat five blobs as wholes, so trying every labeling of the blobs finds the best possible answer.
"""

from functools import cache

import numpy as np

from lassolab.analysis.ceiling import find_ceiling
from lassolab.metrics import adjusted_rand, clustering_error
from tests.analysis.studies import answer

BLOB = np.repeat(np.arange(5), [30, 25, 20, 15, 10])
APART, PAIRS, SIDES = (0, 1, 2, 3, 4), (0, 0, 1, 1, 2), (0, 0, 1, 1, 1)
POPULATIONS = {
    "one main reading": {PAIRS: 0.7, APART: 0.2, SIDES: 0.1},
    "an even split": {SIDES: 0.5, (0, 1, 0, 1, 0): 0.5},
    "nothing or everything": {(-1,) * 5: 0.5, (0,) * 5: 0.5},
    "the best answer is no one's": {
        (0, 0, 1, 2, 3): 0.25,
        (0, 1, 1, 2, 3): 0.25,
        (0, 1, 2, 2, -1): 0.25,
        (0, 1, 2, 3, 3): 0.25,
    },
}


def points_of(reading):
    return np.array(reading, dtype=np.int32)[BLOB]


def every_labeling(size, start=()):
    if len(start) == size:
        yield start
        return
    for label in range(-1, max(start, default=-1) + 2):
        yield from every_labeling(size, (*start, label))


@cache
def _scores_of_every_labeling(reading):
    hidden, candidates = points_of(reading), map(points_of, every_labeling(len(reading)))
    return np.array([(clustering_error(hidden, x), adjusted_rand(hidden, x)) for x in candidates])


def best_possible(shares):
    """The lowest mean CE and the highest mean ARI of any answer."""
    means = sum(share * _scores_of_every_labeling(reading) for reading, share in shares.items())
    return means[:, 0].min(), means[:, 1].max()


def simulated_edges(shares, people, sets, seed=0):
    """For each simulated set: the cautious edge's CE and ARI, and then the far edge's."""
    rng, edges = np.random.default_rng(seed), []
    for at in range(sets):
        readings = rng.choice(list(shares), people, p=list(shares.values()))
        found = find_ceiling([answer(str(i), points_of(x)) for i, x in enumerate(readings)], at)
        edges.append([values.mean() for values in (*found.cautious, *found.far)])
    return np.array(edges)


if __name__ == "__main__":
    print("Mean CE over 400 simulated sets: far edge, best possible, cautious edge")
    for name, shares in POPULATIONS.items():
        ce, ari = best_possible(shares)
        for people in (5, 10, 20, 60):
            edges = simulated_edges(shares, people, 400)
            means, error = edges.mean(axis=0), edges[:, 0].std() / 20
            print(
                f"{name:28} {people:2} people  CE {means[2]:.3f} {ce:.3f} {means[0]:.3f} "
                f"(± {error:.3f})  ARI {means[3]:.3f} {ari:.3f} {means[1]:.3f}"
            )
