"""The plain values that every other layer shares. Importing them costs only numpy."""

from lassolab.core.actions import Action, ActionKind
from lassolab.core.arrays import (
    UNASSIGNED,
    Floats,
    Indices,
    Labels,
    Mask,
    Points,
    check_labels,
    check_points,
    count_clusters,
    read_only,
    renumber,
)
from lassolab.core.clustering import Cluster, Clustering
from lassolab.core.errors import InputError, LassolabError
from lassolab.core.progress import Progress, silent, track
from lassolab.core.study_data import Answer, Axes, Exclusion, PointSet, Procedure, StudyData

__all__ = [
    "UNASSIGNED",
    "Action",
    "ActionKind",
    "Answer",
    "Axes",
    "Cluster",
    "Clustering",
    "Exclusion",
    "Floats",
    "Indices",
    "InputError",
    "Labels",
    "LassolabError",
    "Mask",
    "PointSet",
    "Points",
    "Procedure",
    "Progress",
    "StudyData",
    "check_labels",
    "check_points",
    "count_clusters",
    "read_only",
    "renumber",
    "silent",
    "track",
]
