"""A small simulated study, for examples and for trying the analyses."""

import itertools

import numpy as np

from lassolab.core import Answer, PointSet, StudyData


def example_study() -> StudyData:
    """Simulate six adults and six children, who see two sets at two sizes of dot.

    Each set has four blobs at the corners of a rectangle. Adults circle the left and the right
    pair, and children all four blobs. The size of the dots has no effect. No person gave these
    answers.

    Examples
    --------
    >>> data = example_study()
    >>> list(data.sets), dict(data.factors), len(data.answers)
    (['wide', 'tall'], {'size': 'within'}, 48)
    """
    blob = np.repeat(np.arange(4, dtype=np.int32), 20)
    corners = np.column_stack([blob // 2, blob % 2])
    scatter = np.random.default_rng(0).normal(0, 0.25, corners.shape)
    sets = {
        name: PointSet(name, corners * sides + scatter, blob, attributes={"shape": name})
        for name, sides in [("wide", (8, 2)), ("tall", (5, 3))]
    }
    readings = {"adult": blob // 2, "child": blob}
    answers = tuple(
        Answer(name, f"{group}{number}", showing, readings[group], group, levels={"size": size})
        for group, number, name in itertools.product(readings, range(1, 7), sets)
        for showing, size in enumerate(("small", "large")[:: 1 if number % 2 else -1], start=1)
    )
    return StudyData("example", sets, answers, factors={"size": "within"})
