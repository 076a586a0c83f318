"""A simulated study that uses every stored field. It made the fixture of format 2."""

import numpy as np

from lassolab.core import Action, ActionKind, PointSet
from lassolab.study.participation.admission import Enrolment
from lassolab.study.participation.events import Answers, Display, Note, Show
from lassolab.study.participation.station import Station
from tests.storage.simulated import draw, finish, new_study, on_set, record

CELLS = PointSet(
    "cells",
    np.array([[0, 0], [0.1, 0], [1, 0.9], [1, 1]]),
    labels=np.array([0, 0, 2, -1]),
    ids=np.array(["barcode-1", "007", "=NA", 'a,"b"'], dtype=object),
    class_names=("B cell", "unused", "T cell"),
    original=np.array([[5, 0], [6, 0], [15, 900], [15, 1000]]),
    attributes={"projection": "t-SNE"},
)
PLAIN = PointSet("plain", np.array([[0, 0], [0, 1], [5, 5.0]]))
PROTOCOL = {
    "consent": "Simulated consent.",
    "questions": [{"name": "age", "text": "How old?", "min": 4, "max": 99, "bands": [18]}],
    "questions_after": [{"name": "note", "text": "Anything else?"}],
    "checks": True,
    "factors": {
        "size": {"vary": "within", "levels": {"small": {"dot_size": 4}, "large": {"dot_size": 12}}},
        "told": {
            "vary": "between",
            "levels": {"a": {"instructions": "A."}, "b": {"instructions": "B."}},
        },
    },
    "online": {"completion_code": "PAYME"},
}


def run_experiment(path):
    study = new_study(path, [CELLS, PLAIN], **PROTOCOL)
    station = Station(study, online=True)
    for code, age in (("simulated-1", "7"), ("simulated-2", "37")):
        online = {"platform_id": f"platform-{age}", "token": f"token-{age}"}
        session = station.enrol(Enrolment(code, station.protocol(), "", {"age": age}, **online))
        while current := on_set(session):
            trial = current.trial
            display = Display(
                trial.settings.dot_size or 9, 1.0, 500, (800, 600), (1920, 1080), 1.25
            )
            session.send(Show(trial.index, display))
            session.send(Note(trial.index, "blur", 0.25))
            session.send(Note(trial.index, "view", 0.5, (2.0, 0.5, 0.25)))
            draw(session, [0], elapsed=1.0, device="pen")
            brush = Action(
                ActionKind.BRUSH, 1, trial.points[1:2], np.zeros(1), 2.0, "pen", radius=0.01
            )
            record(session, brush)
            record(session, Action(ActionKind.JOIN, 0, elapsed=3.0, device="mouse", others=(1,)))
            finish(session)
        session.send(Answers({"note": "Simulated free text"}))
    return study
