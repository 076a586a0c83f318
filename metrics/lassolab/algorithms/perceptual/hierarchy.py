"""A scene with its tree of merges, and what the cutting networks are told about each merge."""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit

from lassolab.algorithms.perceptual.merging import MERGE_FEATURES, merge_all
from lassolab.algorithms.perceptual.network import Network
from lassolab.algorithms.perceptual.patches import Patches
from lassolab.algorithms.perceptual.records import Rows, as_rows, column_names, columns
from lassolab.algorithms.perceptual.scene import Scene
from lassolab.algorithms.perceptual.tree import MergeTree
from lassolab.core import Floats, Points

# Merges are compared by these: the merging network's verdict, and how far apart the regions are.
_COMPARED = ("verdict", "log_gap", "log_distance", "valley_3")
_COMPARED_COLUMNS = [MERGE_FEATURES.index(name) for name in _COMPARED[1:]]

# A merge's place in the tree. It is compared with the last main merge within each of its regions,
# with the next one that their union takes part in, and with the scene's doubtful and refused ones.
# The `rank` values describe the partition in which it is the likeliest merge not yet made.
CONTEXT = columns(
    "verdict", "log_next_share", "rank_log_clusters", "rank_pairs_apart",
    "scene_log_clusters", "scene_pairs_apart", "scene_log_doubt",
    above_small=len(_COMPARED), above_large=len(_COMPARED), above_next=len(_COMPARED),
    above_doubtful=len(_COMPARED), above_refused=len(_COMPARED),
)  # fmt: skip

CUT_FEATURES = (*MERGE_FEATURES, *column_names(CONTEXT))

_CRUMB = 0.15  # a merge is a main one if its small region has this share of the large one's dots
_LEAST_CLUSTER = 0.02  # of the dots; a smaller region counts as a part of a cluster


class Hierarchy(NamedTuple):
    """A scene, its tree, and a row of `CUT_FEATURES` for each merge.

    Fitting a model to other people does not change it.
    """

    scene: Scene
    tree: MergeTree
    rows: Rows

    @classmethod
    def of(cls, points: Points, merge: Network, leaves: int = 1) -> Self:
        """Build a tree with at least so many leaves, if there are that many dots."""
        scene = Scene(points)
        patches = Patches.of(scene, at_least=leaves)
        merges, rows = merge_all(scene, patches, lambda candidates: merge.logits(candidates.rows))
        tree = MergeTree(patches, merges)
        context = _describe_context(tree, merges["logit"], rows, len(scene.dots))
        return cls(scene, tree, np.concatenate([rows, context], axis=1))


def _describe_context(tree: MergeTree, logits: Floats, rows: Rows, dots: int) -> Rows:
    context = np.zeros(len(logits), CONTEXT)
    small, large = tree.sides(np.full(dots, 1 / dots))
    verdicts = np.arcsinh(logits)
    compared = np.column_stack([verdicts, rows[:, _COMPARED_COLUMNS]])
    relatives = tree.relatives(is_main=small >= _CRUMB * large)
    context["verdict"] = verdicts
    context["log_next_share"] = np.log((small + large) / (small + large)[relatives.next])
    context["above_small"] = compared - compared[relatives.in_small]
    context["above_large"] = compared - compared[relatives.in_large]
    context["above_next"] = compared - compared[relatives.next]

    pairs, clusters = 2 * small * large, np.minimum(small / _LEAST_CLUSTER, 1)
    rising = np.argsort(logits, kind="stable")
    context["rank_log_clusters"][rising] = np.log1p(np.cumsum(clusters[rising]))
    context["rank_pairs_apart"][rising] = np.cumsum(pairs[rising])

    refusal = expit(-logits)
    doubtful, refused = small * refusal * (1 - refusal), small * refusal**2
    context["scene_log_clusters"] = np.log1p(clusters @ refusal**2)
    context["scene_pairs_apart"] = pairs @ refusal
    context["scene_log_doubt"] = np.log(doubtful.sum() + 0.01)
    context["above_doubtful"] = compared - doubtful @ compared / (doubtful.sum() + 1e-12)
    context["above_refused"] = compared - refused @ compared / (refused.sum() + 1e-12)
    return as_rows(context)
