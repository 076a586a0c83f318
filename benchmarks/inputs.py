"""Studies and files of any size, from scikit-learn's generators, which nothing here is tuned to."""

import numpy as np
import pandas as pd
from sklearn.datasets import make_blobs, make_moons

from lassolab.core import Answer, PointSet, StudyData


def points_and_labels(n, seed=0):
    """Two moons among stretched blobs."""
    moons, moon = make_moons(n // 3, noise=0.07, random_state=seed)
    blobs, blob = make_blobs(n - n // 3, centers=3 + seed % 4, random_state=seed)
    points = np.vstack([4 * moons + [14, 0], blobs @ [[1, 0.4], [0, 0.8]]])
    return points, np.append(moon, blob + 2).astype(np.int32)


def simulated_answer(points, labels, rng):
    """A simulated person joins some of the clusters, and leaves out the points past a line."""
    k = labels.max() + 1
    joined = np.where(rng.random(k) < 0.2, rng.integers(k, size=k), np.arange(k))[labels]
    along = points @ rng.normal(size=2)
    return np.where(along > np.quantile(along, 0.97), -1, joined).astype(np.int32)


def simulated_study(sets, n, people):
    rng = np.random.default_rng(0)
    made = {f"set{i}": PointSet(f"set{i}", *points_and_labels(n, i)) for i in range(sets)}
    answers = tuple(
        Answer(name, f"P{i}", 1, simulated_answer(each.points, each.labels, rng), group="ab"[i % 2])
        for name, each in made.items()
        for i in range(people)
    )
    return StudyData("simulated", made, answers)


def write_tidy(data, folder):
    folder.mkdir()
    pd.concat(
        pd.DataFrame(each.points, columns=["x", "y"]).reset_index(names="point").assign(set=name)
        for name, each in data.sets.items()
    ).to_csv(folder / "points.csv", index=False)
    pd.concat(
        pd.DataFrame({"cluster": pd.arrays.IntegerArray(a.labels + 1, a.labels < 0)})
        .reset_index(names="point")
        .assign(set=a.set, participant=a.participant, showing=1)
        for a in data.answers
    ).to_csv(folder / "labelings.csv", index=False)
    people = dict.fromkeys((a.participant, a.group) for a in data.answers)
    pd.DataFrame(list(people), columns=["participant", "group"]).to_csv(
        folder / "participants.csv", index=False
    )
