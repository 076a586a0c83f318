"""Slow, obvious versions of CLIQUE, SCHISM, SUBCLU, INSCY and FIRES.

Each returns a sorted list of (dimensions, objects).
"""

import math
from collections import defaultdict
from itertools import combinations

import numpy as np


def as_list(clusters):
    return sorted((tuple(dims), tuple(sorted(map(int, objects)))) for dims, objects in clusters)


def subspaces(dims):
    return [s for size in range(1, len(dims) + 1) for s in combinations(dims, size)]


def components(nodes, linked):
    left, found = list(nodes), []
    while left:
        component = [left.pop(0)]
        for node in component:
            reached = [other for other in left if linked(node, other)]
            component += reached
            left = [other for other in left if other not in reached]
        found.append(component)
    return found


def intervals(X, n_bins):
    return {
        j: np.floor((x - x.min()) / (np.ptp(x) / n_bins)).astype(int)
        for j, x in enumerate(X.T)
        if np.ptp(x) > 0
    }


def clique(X, n_bins, density):
    grid, found = intervals(X, n_bins), []
    for dims in subspaces(list(grid)):
        cells = defaultdict(list)
        for i in range(len(X)):
            cells[tuple(min(grid[j][i], n_bins - 1) for j in dims)].append(i)
        dense = [cell for cell in cells if len(cells[cell]) >= math.ceil(density * len(X))]
        for component in components(dense, lambda a, b: math.dist(a, b) == 1):
            found.append((dims, [i for cell in component for i in cells[cell]]))
    return as_list(found)


def schism(X, n_bins, significance, max_threshold):
    n, d = X.shape
    L = math.log(1 / significance)

    def threshold(p):
        if p >= math.ceil(math.log(n) / math.log(n_bins)):
            return n * math.sqrt(L / (2 * n))
        floor = 2 * n * p // d
        return n * min(max_threshold, n_bins**-p + math.sqrt(L / floor) if floor else math.inf)

    holds = {
        (j, b): set(np.flatnonzero(column == b))
        for j, column in intervals(X, n_bins).items()
        for b in range(n_bins + 1)
    }
    reported = {}

    def visit(node, objects, siblings):
        children = [s for s in siblings if len(objects & holds[s]) >= threshold(max(len(node), 1))]
        if node and not children and not any(node <= other for other in reported):
            reported[node] = objects
        for place, item in enumerate(children):
            visit(node | {item}, objects & holds[item], children[place + 1 :])

    visit(frozenset(), set(range(n)), sorted(holds))
    return as_list((sorted(j for j, _ in node), objects) for node, objects in reported.items())


def distances(X):
    return np.sqrt(sum((x[:, None] - x) ** 2 for x in X.T))


def dense_components(X, eps, min_points, kernel=1):
    near = np.all([(x[:, None] - eps <= x) & (x <= x[:, None] + eps) for x in X.T], axis=0)
    if X.shape[1] > 1:
        near &= distances(X) <= eps
    density = (near * (1 - (distances(X) / eps) ** 2) ** (kernel - 1)).sum(axis=1)
    cores = np.flatnonzero(density >= min_points).tolist()
    return components(cores, lambda a, b: near[a, b] or near[b, a]), density


def subclu(X, eps, min_points):
    return as_list(
        (dims, component)
        for dims in subspaces(range(X.shape[1]))
        for component in dense_components(X[:, dims], eps, min_points)[0]
    )


def inscy(X, eps, min_points, min_size, density_factor, redundancy, kernel):
    n, d = X.shape
    kept = []
    for dims in reversed(subspaces(range(d))[d:]):
        s = len(dims)
        ball = math.pi ** (s / 2) / math.gamma(s / 2 + 1) * eps**s
        c = {1: 1, 2: 2 / (s + 2), 3: 8 / ((s + 2) * (s + 4))}[kernel]
        least = density_factor * n * c * ball / np.ptp(X) ** s if np.ptp(X) else math.inf
        found, density = dense_components(X[:, dims], eps, min_points, kernel)
        for component in found:
            objects = {i for i in component if density[i] >= least}
            if len(objects) >= min_size and not any(
                set(wider) > set(dims)
                and inner <= objects
                and len(inner) >= redundancy * len(objects)
                for wider, inner in kept
            ):
                kept.append((dims, objects))
    return as_list(kept)


def dbscan(X, eps, min_points):
    near = distances(X) <= eps
    core = near.sum(axis=1) - 1 >= min_points
    clusters = components(np.flatnonzero(core).tolist(), lambda a, b: near[a, b])
    for i in np.flatnonzero(~core & (near & core).any(axis=1)):
        leader = np.flatnonzero(near[i] & core)[0]
        next(cluster for cluster in clusters if leader in cluster).append(i)
    return sorted(map(set, clusters), key=min)


def most_similar(bases, i):
    peers = [j for j in range(len(bases)) if j != i]
    return sorted(peers, key=lambda j: (len(bases[i][1] & bases[j][1]), j), reverse=True)


def base_clusters(X, eps, min_points, min_size_percent, split_factor):
    bases = [(j, c) for j in range(X.shape[1]) for c in dbscan(X[:, [j]], eps, min_points)]
    mean = np.mean([len(c) for _, c in bases]) if bases else 0
    bases = [(j, c) for j, c in bases if len(c) >= mean * min_size_percent / 100]
    while len(bases) > 1:
        after = []
        for i, (j, c) in enumerate(bases):
            peer = bases[most_similar(bases, i)[0]][1]
            splits = min(len(c & peer), len(c - peer)) >= mean * split_factor
            after += [(j, c & peer), (j, c - peer)] if splits else [(j, c)]
        if after == bases:
            break
        bases = after
    return bases


def fires(
    X,
    *,
    base_eps,
    base_min_points,
    min_size_percent,
    split_factor,
    n_neighbors,
    min_shared,
    min_links,
    post_eps,
    post_min_points,
):
    bases = base_clusters(X, base_eps, base_min_points, min_size_percent, split_factor)
    every = range(len(bases))
    lists = [most_similar(bases, i)[:n_neighbors] for i in every]

    def linked(a, b):
        mutual = a in lists[b] and b in lists[a]
        return a != b and len(set(lists[a]) & set(lists[b])) + mutual >= min_shared

    def quality(group):
        common = set.intersection(*(bases[i][1] for i in group))
        return round(len(group) ** 2 * math.sqrt(len(common)))

    cores = [a for a in every if sum(linked(a, b) for b in every) >= min_links]
    found = []
    for component in components(cores, linked):
        listed = {i for core in component for i in lists[core][:min_shared]}
        group = sorted({*component, *(listed - set(cores))})
        while len(group) > 1:
            best = max(([i for i in group if i != out] for out in group), key=quality)
            if quality(best) < quality(group):
                break
            group = best
        dims = sorted({bases[i][0] for i in group})
        union = sorted(set.union(*(bases[i][1] for i in group)))
        eps = post_eps * len(X) ** (1 - 1 / len(dims))
        if cleaned := dbscan(X[union][:, dims], eps, post_min_points):
            found.append((dims, [union[i] for i in max(cleaned, key=len)]))
    return as_list(found)
