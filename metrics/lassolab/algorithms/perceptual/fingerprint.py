"""Recognise a set that a model was fitted to, or a sample of it, without keeping its points."""

import hashlib
from collections.abc import Iterable
from typing import Annotated, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field
from scipy.special import bdtrc

from lassolab.algorithms.perceptual.scene import snap
from lassolab.core import Points

_PROBES = 300  # points of a set that are looked up
_LEAST_HITS = 0.97  # not all, as a last digit may have changed on the way through a file
_FALSE_ALARM = 1e-7


class Fingerprint(BaseModel):
    """Hashes of a set.

    Attributes
    ----------
    digest
        Of the whole set, whatever its origin, unit and order.
    sieve
        A Bloom filter in which each point sets one bit. Up to a fifth of all places pass it, so it
        gives no point away, but many points pass together only if they come from the set.
    """

    model_config = ConfigDict(
        frozen=True, strict=True, extra="forbid", ser_json_bytes="base64", val_json_bytes="base64"
    )

    digest: str
    sieve: Annotated[bytes, Field(min_length=1)]

    @classmethod
    def of(cls, points: Points) -> Self:
        """Take a set's fingerprint."""
        hashes = _hashes(points)
        bits = np.zeros(8 * max(len(hashes) // 2, 64), dtype=np.bool_)
        bits[hashes % len(bits)] = True
        return cls(digest=digest(points), sieve=np.packbits(bits).tobytes())

    def passes(self, hashes: NDArray[np.uint64]) -> bool:
        """Whether nearly all of these points pass the sieve, and not by chance."""
        bits = np.unpackbits(np.frombuffer(self.sieve, dtype=np.uint8))
        hits = int(bits[hashes % len(bits)].sum())
        chance = bdtrc(hits - 1, len(hashes), bits.mean())
        return bool(hits >= _LEAST_HITS * len(hashes) and chance < _FALSE_ALARM)


def is_among(points: Points, fingerprints: Iterable[Fingerprint]) -> bool:
    """Whether the points are one of these sets, or a sample of one."""
    whole, probes = digest(points), _hashes(points)[:_PROBES]
    return any(known.digest == whole or known.passes(probes) for known in fingerprints)


def digest(points: Points) -> str:
    """A hash of a set that does not depend on its origin, unit or order."""
    places, _, counts = snap(points)
    return hashlib.sha256(np.append(places, counts).astype("<i8").tobytes()).hexdigest()[:32]


def _hashes(points: Points) -> NDArray[np.uint64]:
    """The sorted hashes of the distinct points."""
    mixed = np.zeros(len(points), dtype=np.uint64)
    for bits in (points + 0.0).view(np.uint64).T:  # adding 0 makes −0 into 0
        # The last bits go, as programs that read decimals differ in them.
        mixed ^= (bits + np.uint64(2**15)) >> np.uint64(16)
        for factor in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9):
            mixed *= np.uint64(factor)
            mixed ^= mixed >> np.uint64(29)
    mixed.sort()
    return np.compress(np.append(True, mixed[1:] != mixed[:-1]), mixed)
