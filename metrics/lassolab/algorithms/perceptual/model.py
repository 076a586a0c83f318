"""A fitted model: its networks, and what it was fitted to."""

from dataclasses import dataclass

from lassolab.algorithms.perceptual.fingerprint import Fingerprint
from lassolab.algorithms.perceptual.network import Network


@dataclass(frozen=True, eq=False)
class Model:
    """What `Perceptual` knows of people.

    Attributes
    ----------
    merge, assign, keep
        Networks for the probability that a person joins two regions, puts a dot in a cluster beside
        it, and circles a dot at all. Those for merging are averaged, as one mistake can cost a
        whole cluster.
    credits, fingerprints
        The studies and the sets that it was fitted to.
    """

    merge: tuple[Network, ...]
    assign: Network
    keep: Network
    credits: tuple[str, ...] = ()
    fingerprints: tuple[Fingerprint, ...] = ()
