"""Thirty sets after Santos and Embrechts (2014), and one to practise on.

They are reconstructions. The names, the numbers of clusters and the separable flags are the
paper's; the points are drawn anew, and their labels are designed, not any person's answer.
"""

import difflib
import zlib
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from lassolab.core import InputError, PointSet, read_only
from lassolab.datasets.builtin import figures, nature
from lassolab.datasets.builtin.sketch import Sketch

GROUPS = ("well separated", "different densities", "crossing", "nested", "spiral")
FEATURES = ("connectedness", "direction", "density", "morphology")

_APART, _DENSITIES, _CROSSING, _NESTED, _SPIRAL = GROUPS
_CONNECTEDNESS, _DIRECTION, _DENSITY, _MORPHOLOGY = FEATURES


class _Entry(NamedTuple):
    drawing: Callable[[Sketch], None]
    separable: bool | None  # by straight lines
    tags: tuple[str, ...] = ()


# In the order of the paper's Table 1.
_CATALOGUE = [
    _Entry(figures.one, None, (_APART, _CONNECTEDNESS)),
    _Entry(figures.three, False, (_NESTED, _CONNECTEDNESS)),
    _Entry(figures.kites, False, (_APART, _CONNECTEDNESS)),
    _Entry(figures.citroen, False, (_APART, _DIRECTION)),
    _Entry(figures.bermuda, False, (_NESTED, _CONNECTEDNESS)),
    _Entry(figures.clock, True, (_APART, _MORPHOLOGY)),
    _Entry(nature.snake, True, (_APART, _CONNECTEDNESS)),
    _Entry(nature.anthills, True, (_APART, _DENSITY)),
    _Entry(nature.birds, True, (_APART, _CONNECTEDNESS)),
    _Entry(figures.anvils, True, (_APART, _CONNECTEDNESS)),
    _Entry(figures.anchor, False, (_DENSITIES, _CROSSING, _DENSITY, _DIRECTION, _MORPHOLOGY)),
    _Entry(figures.cross, False, (_CROSSING, _DIRECTION)),
    _Entry(nature.starfish, False, (_SPIRAL, _DIRECTION, _MORPHOLOGY)),
    _Entry(nature.swarm, False, (_DENSITIES, _NESTED, _DENSITY)),
    _Entry(figures.helix, True, (_APART, _SPIRAL, _CONNECTEDNESS)),
    _Entry(nature.eye, False, (_NESTED, _CONNECTEDNESS)),
    _Entry(figures.hockey, False, (_CROSSING, _DIRECTION)),
    _Entry(nature.bean, False, (_DENSITIES, _DENSITY, _MORPHOLOGY)),
    _Entry(figures.rings, False, (_NESTED, _CONNECTEDNESS)),
    _Entry(figures.boomerang, False, (_APART, _CONNECTEDNESS, _DIRECTION)),
    _Entry(figures.stamp, True, (_APART, _MORPHOLOGY)),
    _Entry(figures.layers, True, (_DENSITIES, _DENSITY, _DIRECTION)),
    _Entry(figures.sticks, True, (_APART, _DIRECTION)),
    _Entry(nature.lips, True, (_APART, _CONNECTEDNESS)),
    _Entry(nature.duck, False, (_DENSITIES, _NESTED, _DENSITY)),
    _Entry(figures.food, False, (_NESTED, _CONNECTEDNESS)),
    _Entry(nature.epiglottis, False, (_NESTED, _MORPHOLOGY)),
    _Entry(nature.penguin, False, (_DENSITIES, _DENSITY)),
    _Entry(nature.sunset, False, (_NESTED, _DIRECTION, _MORPHOLOGY)),
    _Entry(figures.spiral, False, (_SPIRAL, _CONNECTEDNESS, _DIRECTION)),
]
_ENTRIES = {entry.drawing.__name__: entry for entry in _CATALOGUE}

NAMES = tuple(_ENTRIES)


def load(name: str) -> PointSet:
    """Return a built-in set, with its designed labels. Its arrays are read-only.

    Parameters
    ----------
    name : str
        One of `NAMES`, in any letter case.

    Examples
    --------
    >>> rings = load("rings")
    >>> rings.points.shape[1], sorted(set(rings.labels.tolist()))
    (2, [0, 1])
    """
    key = str(name).strip().lower()
    if key not in _ENTRIES:
        near = difflib.get_close_matches(key, NAMES)
        hint = f"Did you mean {' or '.join(near)}?" if near else f"There are: {', '.join(NAMES)}."
        raise InputError(f"No built-in set is named {name!r}. {hint}")
    return _draw(_ENTRIES[key])


def practice_set() -> PointSet:
    """Return a frame round a diamond, and a long zigzag, on which to learn the tools.

    Examples
    --------
    >>> sorted(set(practice_set().labels.tolist()))
    [0, 1, 2]
    """
    return _draw(_Entry(figures.practice, separable=False))


@cache
def _draw(entry: _Entry) -> PointSet:
    name = entry.drawing.__name__
    sketch = Sketch(seed=zlib.crc32(name.encode()))
    entry.drawing(sketch)
    points, labels = sketch.finish()
    return PointSet(name, read_only(points), read_only(labels), entry.separable, entry.tags)
