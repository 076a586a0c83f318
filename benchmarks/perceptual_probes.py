"""How the probes that migrate a model of version 1 were made. They need no rebuilding.

python -m benchmarks.perceptual_probes OLD_PYTHON

OLD_PYTHON is an interpreter with lassolab 0.1.0, which measures the old features.
"""

import pickle
import subprocess
import sys

import numpy as np
from scipy.cluster.hierarchy import to_tree, ward

from lassolab.algorithms.perceptual.generated.families import generate
from lassolab.algorithms.perceptual.migration import PROBES

FAMILIES = ("bells", "scatter", "clouds", "archipelago", "scattered", "nested")
SCENES, GROUPINGS, MOST_POINTS, PAIRS, DOTS = 116, 110, 300, 16, 6
OLD_SIDE = """
import pickle, sys
import numpy as np
from lassolab.algorithms.perceptual.features import Features
from lassolab.algorithms.perceptual.model_file import shipped_model
from lassolab.algorithms.perceptual.network import mean_chance
from lassolab.algorithms.perceptual.scene import Scene

model, found = shipped_model(), []
for points, pairs, dots in pickle.load(sys.stdin.buffer):
    scene = Scene(points)
    features, group_of = Features(scene), scene.group_of[scene.dot_of]
    anywhere = np.random.default_rng(0).choice(group_of, (2, 200))
    mean = mean_chance(model.pairs, features.of_pairs(*anywhere)).mean()
    pair_rows = features.of_pairs(*group_of[pairs.T])
    found.append((pair_rows, features.of_dots()[scene.dot_of[dots]], np.full(len(pairs), mean)))
pair_rows, dot_rows, means = map(np.concatenate, zip(*found))
probes = {"mean_in_scene": means.astype("f")}
for name, rows, networks in [("pair", pair_rows, model.pairs), ("dot", dot_rows, model.dots)]:
    lows, steps = rows.min(axis=0), np.ptp(rows, axis=0) / 255
    levels = np.rint((rows - lows) / steps).astype(np.uint8)
    answers = mean_chance(networks, lows + steps * levels).astype("f")
    parts = {"lows": lows, "steps": steps, "levels": levels, "answers": answers}
    probes |= {f"{name}_{part}": values for part, values in parts.items()}
pickle.dump(probes, sys.stdout.buffer)
"""


def ask(points, rng):
    """Pairs of points from the two sides of large merges, and single points, often outlying."""
    merges = [node for node in to_tree(ward(points), rd=True)[1] if not node.is_leaf()]
    heights = np.array([node.dist for node in merges])
    chosen = [merges[at] for at in rng.choice(len(merges), PAIRS, p=heights / heights.sum())]
    pairs = [[rng.choice(side.pre_order()) for side in (node.left, node.right)] for node in chosen]
    spacing = np.sort(np.linalg.norm(points[:, None] - points, axis=2))[:, 4]
    return points, np.array(pairs), rng.choice(len(points), DOTS, p=spacing / spacing.sum())


def tight_groups(rng):
    """A few plain groups, which people may take singly or join in many ways."""
    count, dots = rng.integers(3, 9), rng.integers(4, 20)
    centres = rng.random((count, 2)) * (1, rng.uniform(0.5, 1))
    return rng.normal(np.repeat(centres, dots, axis=0), rng.uniform(0.015, 0.05))


def on_lattice(points):
    """Distinct points in whole numbers of two bytes, as they are stored."""
    unit = (points - points.min(axis=0)) / np.ptp(points, axis=0).max()
    return np.unique(np.rint(4095 * unit), axis=0)


def main():
    rng = np.random.default_rng(0)
    scenes = [rng.permutation(each.points) for _, each in generate(SCENES, 2000, FAMILIES)]
    scenes += [tight_groups(rng) for _ in range(GROUPINGS)]
    questions = [ask(on_lattice(points[:MOST_POINTS]), rng) for points in scenes]
    command = [sys.argv[1], "-I", "-c", OLD_SIDE]
    old = pickle.loads(subprocess.check_output(command, input=pickle.dumps(questions)))
    points, pairs, dots = zip(*questions, strict=True)
    np.savez_compressed(
        PROBES,
        points=np.concatenate(points).astype(np.int16),
        scene_ends=np.cumsum(list(map(len, points))),
        pairs=np.array(pairs, np.int16),
        dots=np.array(dots, np.int16),
        **old,
    )


if __name__ == "__main__":
    main()
