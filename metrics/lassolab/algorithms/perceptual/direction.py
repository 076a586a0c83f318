"""Good continuation: which way the points run at each group, and which groups line up."""

import numpy as np

from lassolab.algorithms.perceptual.scene import Scene
from lassolab.core import Floats

_ANGLES = np.linspace(0, np.pi, 24, endpoint=False)


class Flow:
    """The direction in which a thin bar of the given length covers most points, at each group.

    Unlike a principal axis, at a crossing this follows one of the lines and not their average.

    Attributes
    ----------
    strength
        From 0, where all directions are alike, to 1 on a thin line.
    costs
        For each two groups, how badly the one continues the other.
    """

    def __init__(self, scene: Scene, length: float) -> None:
        x, y = scene.centres.T
        across = (np.cos(_ANGLES)[:, None] * y - np.sin(_ANGLES)[:, None] * x).astype(np.float32)
        aside = np.abs(across[:, :, None] - across[:, None, :])
        near = np.exp(-0.5 * (scene.distances / length) ** 2) * np.sqrt(scene.mass) + 1e-6
        np.fill_diagonal(near, 1e-6)
        on_bar = np.maximum(1 - aside * (3 / length), 0)
        support = np.einsum("aij,ij->ai", on_bar, near.astype(np.float32)).astype(np.float64)
        best = support.argmax(axis=0)
        self.strength: Floats = 1 - support.mean(axis=0) / support.max(axis=0)

        turn = np.abs(_ANGLES[best, None] - _ANGLES[best])
        offset = aside[best, np.arange(len(best))]
        parts = [
            np.minimum(turn, np.pi - turn) / 0.4,
            (offset + offset.T) / (0.5 * scene.distances + 0.15 * length),
            scene.gaps / (0.5 * length + np.minimum.outer(scene.spacing, scene.spacing)),
        ]
        self.costs: Floats = np.sqrt(0.01 + sum(part**2 for part in parts))
