"""Rebuild the probes that migrate a model of version 1. Needed only when the features change.

python -m benchmarks.perceptual_probes OLD_PYTHON

OLD_PYTHON is an interpreter with lassolab 0.1.0, which measures the old features.
"""

import pickle
import subprocess
import sys

import numpy as np

from lassolab.algorithms.perceptual.generated.families import generate
from lassolab.algorithms.perceptual.members import Memberships
from lassolab.algorithms.perceptual.merging import MERGE_FEATURES, merge_all
from lassolab.algorithms.perceptual.migration import PROBES
from lassolab.algorithms.perceptual.model_file import shipped_model
from lassolab.algorithms.perceptual.patches import Patches
from lassolab.algorithms.perceptual.scene import Scene
from lassolab.algorithms.perceptual.tree import MergeTree

FAMILIES = (
    "bells",
    "scatter",
    "scatter",
    "scatter",
    "clouds",
    "archipelago",
    "scattered",
    "nested",
)
SCENES, MOST_POINTS, MERGES, DOTS = 120, 400, 20, 5
GROUPINGS = 130
OLD_SIDE = """
import pickle, sys
import numpy as np
from lassolab.algorithms.perceptual.features import Features
from lassolab.algorithms.perceptual.model_file import shipped_model
from lassolab.algorithms.perceptual.network import mean_chance
from lassolab.algorithms.perceptual.scene import Scene

model, answers = shipped_model(), []
for points, pairs, dots in pickle.load(sys.stdin.buffer):
    scene = Scene(points)
    features, group_of = Features(scene), scene.group_of[scene.dot_of]
    one, other = group_of[np.array(pairs)]
    anywhere = np.random.default_rng(0).choice(group_of, (2, 200))
    pair_rows = features.of_pairs(one, other).astype(np.float16)
    dot_rows = features.of_dots()[scene.dot_of[dots]].astype(np.float16)
    mean = mean_chance(model.pairs, features.of_pairs(*anywhere)).mean()
    answers.append({
        "is_usable": one != other,
        "mean_in_scene": np.full(len(one), mean),
        "old_pair_rows": pair_rows,
        "old_pair_answers": mean_chance(model.pairs, pair_rows.astype(np.float32)),
        "old_dot_rows": dot_rows,
        "old_dot_answers": mean_chance(model.dots, dot_rows.astype(np.float32)),
    })
pickle.dump(answers, sys.stdout.buffer)
"""


def ask(points, rng):
    """Some merges and dots of a scene: the points that stand for them, and their features."""
    scene, network, choices = Scene(points), shipped_model().merge[0], []
    patches = Patches.of(scene)

    def judge(candidates):
        logits = network.logits(candidates.rows)
        region_of = candidates.region_of[patches.patch_of[scene.dot_of]]
        for at in np.argsort(-logits)[: 1 + len(logits) // 2]:
            sides = (region_of == side[at] for side in (candidates.small, candidates.large))
            choices.append((*map(np.flatnonzero, sides), candidates.rows[at]))
        # Past the model's own clusters, go on by nearness, as people who see fewer would.
        gaps = np.exp(candidates.rows[:, MERGE_FEATURES.index("log_gap")])
        return np.where(logits > 0, logits, -5 * gaps)

    clusters = MergeTree(patches, merge_all(scene, patches, judge)).cut(0.5)
    sizes = np.array([len(small) ** 1.3 for small, _, _ in choices])
    chosen = [choices[at] for at in rng.choice(len(choices), MERGES, p=sizes / sizes.sum())]
    pairs = np.array([(rng.choice(small), rng.choice(large)) for small, large, _ in chosen]).T
    spacing = scene.texture["spacing"][scene.dot_of].astype(float)
    dots = rng.choice(len(points), DOTS, p=spacing / spacing.sum())
    rows = {
        "merge_rows": np.array([row for _, _, row in chosen]),
        "keep_rows": Memberships.present(scene, clusters).rows[scene.dot_of[dots]],
    }
    return (points, pairs, dots), rows


def tight_groups(rng):
    """A few plain groups, which people may take singly or join in many ways."""
    count, dots = rng.integers(3, 9), rng.integers(4, 20)
    centres = rng.random((count, 2)) * (1, rng.uniform(0.5, 1))
    return rng.normal(np.repeat(centres, dots, axis=0), rng.uniform(0.015, 0.05))


def main():
    rng = np.random.default_rng(0)
    scenes = [rng.permutation(each.points) for _, each in generate(SCENES, 2000, FAMILIES)]
    scenes += [tight_groups(rng) for _ in range(GROUPINGS)]
    questions, new = zip(*(ask(points[:MOST_POINTS], rng) for points in scenes), strict=True)
    command = [sys.argv[1], "-I", "-c", OLD_SIDE]
    old = pickle.loads(subprocess.check_output(command, input=pickle.dumps(questions)))
    probes = {
        name: np.concatenate([each[name] for each in side])
        for side in (new, old)
        for name in side[0]
    }
    is_usable = probes.pop("is_usable")  # version 1 has no answer for two points of one group
    for name in ("merge_rows", "mean_in_scene", "old_pair_rows", "old_pair_answers"):
        probes[name] = probes[name][is_usable]
    np.savez_compressed(PROBES, **{name: rows.astype(np.float16) for name, rows in probes.items()})


if __name__ == "__main__":
    main()
