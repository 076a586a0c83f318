"""A fitted model: its networks, and what it was fitted to."""

from dataclasses import dataclass

import numpy as np

from lassolab.algorithms.perceptual.fingerprint import Fingerprint
from lassolab.algorithms.perceptual.merging import MERGE_FEATURES
from lassolab.algorithms.perceptual.network import Network
from lassolab.algorithms.perceptual.records import Rows
from lassolab.core import Points

MOST_SPARSE_POINTS = 45
_WIDE_GAP, _UNLIKELY_LOGIT = 10, -2  # the gap is in spacings of the sparser region
_GAPS = [MERGE_FEATURES.index(f"log_gap_to_{side}_spacing") for side in ("small", "large")]


class _GuardedNetwork(Network):
    """Never favours a wide gap, as a network may on finer lines than those it learned from."""

    def logits(self, rows: Rows) -> Rows:
        logits = super().logits(rows)
        is_wide = rows[:, _GAPS].min(axis=1) > np.log(_WIDE_GAP)
        return np.asarray(np.minimum(logits, _UNLIKELY_LOGIT, out=logits, where=is_wide))


@dataclass(frozen=True, eq=False)
class Model:
    """What `Perceptual` knows of people.

    Attributes
    ----------
    merge, sparse_merge
        The network that builds the tree, and the one that does so for a few dozen points, which
        people group by other rules.
    cut, assign, keep
        Networks for the probability that a person makes a merge of the tree, puts a dot in a
        cluster beside it, and circles a dot at all. Those for cutting are averaged, as one mistake
        can cost a whole cluster.
    credits, fingerprints
        The studies and the sets that it was fitted to.
    """

    merge: Network
    sparse_merge: Network
    cut: tuple[Network, ...]
    assign: Network
    keep: Network
    credits: tuple[str, ...] = ()
    fingerprints: tuple[Fingerprint, ...] = ()

    def merge_for(self, points: Points) -> Network:
        """The network that builds the tree of this set."""
        network = self.sparse_merge if len(points) <= MOST_SPARSE_POINTS else self.merge
        return _GuardedNetwork(network.centre, network.scale, network.layers)
