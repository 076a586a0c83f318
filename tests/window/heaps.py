"""Small sets whose right answers are plain: four heaps of five points, at a square's corners."""

import numpy as np

from lassolab.core import PointSet
from lassolab.study import Protocol, StudyFile

CORNERS = np.array([(0.0, 0.0), (10.0, 0.0), (0.0, 10.0), (10.0, 10.0)])
HEAPS = (CORNERS[:, None] + [(0, 0), (0.6, 0), (0, 0.6), (-0.6, 0), (0, -0.6)]).reshape(-1, 2)
NAMES = ("first", "second", "third", "fourth")


def circle(centre, radius, turns=1.0, n=24):
    angles = np.linspace(0, 2 * np.pi * turns, round(n * turns))
    return np.asarray(centre) + radius * np.column_stack([np.cos(angles), np.sin(angles)])


def box(left, low, right, high):
    return np.array([(left, low), (right, low), (right, high), (left, high)], dtype=float)


def around(heap):
    return circle(CORNERS[heap], 1.1)


BOTTOM, TOP, EVERYTHING = box(-1, -1, 11, 1), box(-1, 9, 11, 11), box(-1, -1, 11, 11)


def by_heap(*labels):
    return np.repeat(labels, 5).tolist()


BLANK = by_heap(-1, -1, -1, -1)


def make_study(path, sets=None, **settings):
    sets = sets or dict.fromkeys(NAMES, HEAPS)
    made = [PointSet(name, np.asarray(points, dtype=float)) for name, points in sets.items()]
    return StudyFile.create(path, made, Protocol(**settings))


def answers(study):
    """The finished labelings, by participant and set."""
    return {(one.participant, one.set): one.labels.tolist() for one in study.load().answers}


def spiral_arm(arm):
    """The middle line of one arm of the set `spiral`."""
    degrees = np.linspace(0, 560, 200)
    radius, angle = 6 + degrees / 13.5, np.radians(degrees + 180 * arm)
    return 50 + radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
