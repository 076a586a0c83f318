"""The measures as slow, obvious formulas on Python sets. A cluster is (objects, dimensions)."""

import itertools
import math
from collections import Counter


def retrieval(hidden, found, power=2):
    if not hidden:
        return math.nan, math.nan, math.nan
    unions = [set() for _ in hidden]
    for objects, _ in found:
        fits = [len(objects & h) ** power / len(h) for h, _ in hidden]
        if max(fits) > 0:
            unions[fits.index(max(fits))] |= objects
    rows = [
        (2 * len(m & h) / (len(m) + len(h)), len(m & h) / max(len(m), 1), len(m & h) / len(h))
        for m, (h, _) in zip(unions, hidden, strict=True)
    ]
    return tuple(sum(column) / len(hidden) for column in zip(*rows, strict=True))


def entropy(hidden, found, n):
    classes = [h for h, _ in hidden]
    if rest := set(range(n)).difference(*classes):
        classes.append(rest)
    if not found:
        return math.nan
    if len(classes) == 1:
        return 0.0
    total = 0.0
    for objects, _ in found:
        counts = [len(objects & c) for c in classes if objects & c]
        shares = [count / sum(counts) for count in counts]
        total -= len(objects) * sum(p * math.log(p) for p in shares) / math.log(len(classes))
    return total / sum(len(objects) for objects, _ in found)


def cells(clusters):
    return Counter(cell for cluster in clusters for cell in itertools.product(*cluster))


def rnia(hidden, found):
    union = (cells(hidden) | cells(found)).total()
    return 1 - (cells(hidden) & cells(found)).total() / union if union else 0.0


def clustering_error(hidden, found):
    union = (cells(hidden) | cells(found)).total()
    few, many = sorted([hidden, found], key=len)
    best = max(
        sum(len(a[0] & b[0]) * len(a[1] & b[1]) for a, b in zip(few, chosen, strict=True))
        for chosen in itertools.permutations(many, len(few))
    )
    return 1 - best / union if union else 0.0
