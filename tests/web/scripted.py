"""One person's every move. Run as a program, it makes them in the window, on a new study."""

import os
import sys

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


def in_the_window(path):
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    from lassolab.desktop.application import application
    from lassolab.desktop.participant.window import ParticipantWindow
    from tests.window.driver import Driver

    application()
    study = StudyFile.create(path, SETS[:1], Protocol(**SETTINGS))
    driver = Driver(ParticipantWindow(study, "P1"))
    for _ in range(2):
        trial = current_trial(study)
        for move in SCRIPT:
            if isinstance(move, str):
                driver.key({"Enter": "Return", "PageUp": "PgUp"}.get(move, move))
            else:
                driver.lasso(trial.to_view(np.array(move, float)))
    driver.window.close()


if __name__ == "__main__":
    in_the_window(sys.argv[1])
