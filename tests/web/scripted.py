"""One person's every move, to be made in the browser and in the window."""

import numpy as np

from lassolab.study.file import StudyFile
from lassolab.study.participation.station import Station
from lassolab.study.protocol import Protocol
from tests.web.driver import circle
from tests.web.studies import MIDDLES, SETS, heap_labels, people

SETTINGS = {"confidence": 5, "showings": 2, "mirror": True, "rotate": True}
# A key, or a path in the set's own coordinates.
SCRIPT = [
    circle(*MIDDLES[0], 1.6),
    [(-1.6, -1.6), (11.6, -1.6), (11.6, 1.6), (-1.6, 1.6)],  # it spares the first heap
    "j",
    "z",
    "b",
    [(4, 8), (6, 8)],
    "a",
    [(5, 7), (5, 9)],
    "n",
    "r",
    circle(1, 0, 0.5),
    "PageUp",
    "Delete",
    "z",
    "y",
    "Enter",
    "Enter",
    "4",
]
ANSWER = [0, -1, 0, 0, 0, *heap_labels(-1, 1)]


def current_trial(study):
    """To know how the set is turned, which differs from one person to the next."""
    return Station(study).find(people(study)[0].code).state.current.trial


def in_the_window(sit, path):
    study = StudyFile.create(path, SETS[:1], Protocol(**SETTINGS))
    person = sit(study)
    for _ in range(2):
        trial = current_trial(study)
        for move in SCRIPT:
            if isinstance(move, str):
                person.key({"Enter": "Return", "PageUp": "PgUp"}.get(move, move))
            else:
                person.lasso(trial.to_view(np.array(move, float)))
    return study
