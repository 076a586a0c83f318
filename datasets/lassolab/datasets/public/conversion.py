"""Turn each public study's files into sets and answers. Their checksums vouch for their form."""

from collections import Counter, defaultdict
from typing import Any, NamedTuple

import numpy as np
from pydantic_core import from_json

from lassolab.core import UNASSIGNED, Answer, InputError, PointSet, Progress, track
from lassolab.core.arrays import close_gaps
from lassolab.datasets.axes import with_axes
from lassolab.datasets.public.downloads import PublishedFile

_MARUPUDI_WIDTH, _MARUPUDI_HEIGHT = 800, 500


def convert_clams(
    files: list[PublishedFile], progress: Progress
) -> tuple[list[PointSet], list[Answer]]:
    """Each set has a file of points, and one with a list of labels for each person."""
    points = {file.path.name: file.path for file in files if file.path.parent.name == "splots"}
    labels = {file.path.name: file.path for file in files if file.path.parent.name != "splots"}
    if alone := sorted(points.keys() ^ labels.keys()):
        raise InputError(
            f"The copy of clams needs {alone[0]} in both data/splots and data/preprocessed."
        )
    sets, answers = [], []
    for file in track(sorted(points), "Reading sets", progress):
        name = file.removesuffix(".npy.json")
        source, projection, _ = name.rsplit("_", 2)
        given = np.array(from_json(points[file].read_bytes()), np.float64)
        attributes = {"source": source, "projection": projection}
        sets.append(with_axes(PointSet(name, given, attributes=attributes), "each"))  # as shown
        for person, cells in enumerate(from_json(labels[file].read_bytes()), 1):
            # A point inside two loops is "2_1", and the first counts.
            number = {cell: int(cell.partition("_")[0]) for cell in set(cells)}
            drawn = np.array([number[cell] for cell in cells], np.int32)
            answers.append(Answer(name, f"c{person:02}", 1, close_gaps(drawn)))
    return sets, answers


class _Trial(NamedTuple):
    set: str
    participant: str
    position: int
    seconds: float
    cluster_of: dict[tuple[float, float], int]


def convert_marupudi(
    files: list[PublishedFile], progress: Progress
) -> tuple[list[PointSet], list[Answer]]:
    """Each file is one person's trials. A set's points are known only from people's clusters."""
    trials = []
    for file in track(files, "Reading people", progress):
        records = sorted(from_json(file.path.read_bytes()), key=lambda each: each["trial_number"])
        trials += [_trial(each, f"m{file.number:02}", i) for i, each in enumerate(records, 1)]
    seen: dict[str, set[tuple[float, float]]] = defaultdict(set)
    for trial in trials:
        seen[trial.set].update(trial.cluster_of)
    points = {name: sorted(seen[name]) for name in sorted(seen)}
    showings: Counter[tuple[str, str]] = Counter()
    answers = []
    for trial in trials:
        showings[trial.set, trial.participant] += 1
        drawn = [trial.cluster_of.get(point, UNASSIGNED) for point in points[trial.set]]
        answers.append(
            Answer(
                trial.set,
                trial.participant,
                showings[trial.set, trial.participant],
                close_gaps(np.array(drawn, np.int32)),
                seconds=trial.seconds,
                position=trial.position,
            )
        )
    return [PointSet(name, np.array(each, np.float64)) for name, each in points.items()], answers


def _trial(record: dict[str, Any], participant: str, position: int) -> _Trial:
    cluster_of: dict[tuple[float, float], int] = {}
    for number, cluster in enumerate(record["clusters"]):
        for point in cluster["points"]:
            x, y = point["x"], point["y"]
            if record["flipped"]:
                x, y = _MARUPUDI_WIDTH - x, _MARUPUDI_HEIGHT - y
            cluster_of.setdefault((x, y), number)  # a point in two clusters belongs to the earlier
    seconds = (record["endTimestamp"] - record["startTimestamp"]) / 1000
    return _Trial(record["base_uuid"][:8], participant, position, seconds, cluster_of)
