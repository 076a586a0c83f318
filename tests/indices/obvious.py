"""Slow, obvious formulas, and the sets on which they are compared."""

import math
from statistics import fmean

import numpy as np


def blobs(n, d=2, k=4, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, d)) + rng.uniform(-12, 12, (k, d))[rng.integers(k, size=n)]


def clusters(X, labels):
    return [np.asarray(X, float)[np.equal(labels, c)] for c in sorted(set(labels) - {-1})]


def inertia(X, labels):
    return sum(((c - c.mean(axis=0)) ** 2).sum() for c in clusters(X, labels))


def davies_bouldin(X, labels):
    parts = clusters(X, labels)
    centres = [c.mean(axis=0) for c in parts]
    scatter = [math.sqrt(((c - c.mean(axis=0)) ** 2).sum() / len(c)) for c in parts]
    each = range(len(parts))
    return fmean(
        max((scatter[a] + scatter[b]) / math.dist(centres[a], centres[b]) for b in each if b != a)
        for a in each
    )


def dunn(X, labels):
    parts = [c.tolist() for c in clusters(X, labels)]
    gap = min(math.dist(p, q) for a in parts for b in parts if a is not b for p in a for q in b)
    return gap / max(math.dist(p, q) for c in parts for p in c for q in c)


def silhouette(X, labels):
    parts = [c.tolist() for c in clusters(X, labels)]

    def width(p, own):
        if len(own) == 1:
            return 0
        a = sum(math.dist(p, q) for q in own) / (len(own) - 1)
        b = min(fmean(math.dist(p, q) for q in other) for other in parts if other is not own)
        return (b - a) / max(a, b)

    return fmean(fmean(width(p, own) for p in own) for own in parts)


def log_dispersion(X, labels):
    """The paper's equation 11, with squared distances."""
    return math.log(sum(((c - c[:, None]) ** 2).sum() / (2 * len(c)) for c in clusters(X, labels)))


INDICES = {"davies_bouldin": davies_bouldin, "dunn": dunn, "silhouette": silhouette}
