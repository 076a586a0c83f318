"""The way in and the way out for algorithms that give each cluster one subspace."""

from typing import NamedTuple

import numpy as np

from lassolab.core import Clustering, Floats, Labels, Mask, Points


class UnitCube(NamedTuple):
    """The columns that are not constant, each scaled to [0, 1]."""

    points: Points
    spans: Floats  # their ranges before scaling
    varying: Mask  # which of the data's columns they are

    def in_all_columns(self, subspaces: Mask) -> Mask:
        """Put the constant columns, unflagged, back into rows of dimension flags."""
        flags = np.zeros((len(subspaces), len(self.varying)), dtype=np.bool_)
        flags[:, self.varying] = subspaces
        return flags


def unit_cube(points: Points) -> UnitCube:
    """Drop the constant columns and scale the others."""
    least = points.min(axis=0)
    spans = points.max(axis=0) - least
    varying = spans > 0
    scaled = (points - least).compress(varying, axis=1)
    scaled /= spans[varying]
    return UnitCube(scaled, spans[varying], varying)


def disjoint_clusters(labels: Labels, subspaces: Mask) -> Clustering:
    """Make a cluster of each label in use (−1 is noise), in that row of ``subspaces``."""
    counts = np.bincount(labels + 1, minlength=len(subspaces) + 1)
    used = counts[1:] > 0
    offsets = np.concatenate([[0], np.cumsum(counts[1:][used])])
    members = np.argsort(labels, kind="stable")[counts[0] :]
    return Clustering.from_arrays(offsets, members, subspaces[used], len(labels))
