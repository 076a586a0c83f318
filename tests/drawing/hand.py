"""A scripted person, who draws a set's designed clusters with the tools that people have."""

import numpy as np
from contourpy import contour_generator
from scipy.spatial import ConvexHull, KDTree

from lassolab.annotator import Labeling, Stroke, Tools, points_in_lasso

LOOP, BRUSH = Tools(), Tools().with_tool("brush")


def draw(labeling, vertices, tools=LOOP, radius=None):
    stroke = Stroke(np.asarray(vertices, dtype=float), radius=radius)
    return labeling.after(tools.action_of(stroke, labeling))


def drawn(points, *loops):
    labeling = Labeling.of(points)
    for loop in loops:
        labeling = draw(labeling, loop)
    return labeling


def loops_round(points, labels, cluster):
    """A loop round a cluster and all within it, or one for each piece of a crossed one."""
    own = labels == cluster
    hull = points[own][ConvexHull(points[own]).vertices]
    middle = hull.mean(axis=0)
    hull = middle + 1.01 * (hull - middle)
    inside = points_in_lasso(points, hull)
    if all(inside[labels == other].all() for other in set(labels[inside])):
        return [hull]
    return _outlines(points[own], points[~own])


def _outlines(own, others):
    """The lines half-way to the other dots, or 7 units out, less those round holes."""
    x, y = np.meshgrid(*[np.arange(-20, 125, 0.5)] * 2)
    grid = np.column_stack([x.ravel(), y.ravel()])
    near = KDTree(own).query(grid, distance_upper_bound=9)[0].clip(max=9)
    far = KDTree(others).query(grid, distance_upper_bound=7)[0].clip(max=7)
    lines = contour_generator(x, y, (near - far).reshape(x.shape)).lines(0)
    return [
        line
        for line in lines
        if not any(points_in_lasso(line[:1], other)[0] for other in lines if other is not line)
    ]
