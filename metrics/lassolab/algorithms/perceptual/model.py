"""A fitted model: its networks, and what it was fitted to."""

from dataclasses import dataclass

import numpy as np

from lassolab.algorithms.perceptual.belief import Belief
from lassolab.algorithms.perceptual.features import Cues
from lassolab.algorithms.perceptual.fingerprint import Fingerprint
from lassolab.algorithms.perceptual.network import Network, mean_chance


@dataclass(frozen=True, eq=False)
class Model:
    """What `Perceptual` knows of people.

    Attributes
    ----------
    pairs, dots
        Networks for the chance that a person joins two groups, and that they circle a dot.
    lean
        As in `Belief`.
    credits, fingerprints
        The studies and the sets that it was fitted to.
    """

    pairs: tuple[Network, ...]
    dots: tuple[Network, ...]
    lean: float
    credits: tuple[str, ...] = ()
    fingerprints: tuple[Fingerprint, ...] = ()

    def believe(self, cues: Cues) -> Belief:
        """Predict what people do with a scene."""
        groups = len(cues.scene.mass)
        joined, kept = np.ones((groups, groups)), np.ones(1)
        if groups > 1:
            i, j = np.triu_indices(groups, 1)
            joined[i, j] = joined[j, i] = mean_chance(self.pairs, cues.pairs)
            kept = mean_chance(self.dots, cues.dots)
        return Belief(cues.scene, joined, kept, self.lean)
