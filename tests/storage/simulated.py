"""Simulated participants, who go through the same calls as the window's."""

import shutil
import sqlite3
from contextlib import closing

import numpy as np

from lassolab.core import Action, ActionKind, PointSet
from lassolab.study.file import StudyFile
from lassolab.study.participation.admission import Enrolment
from lassolab.study.participation.events import Act, Continue, Finish, Note, Rating
from lassolab.study.participation.station import Station
from lassolab.study.participation.steps import Break, Instructions, Rate, TimeUp
from lassolab.study.protocol import Protocol


def point_sets(count=3, n=6):
    return [PointSet(f"set{i}", np.random.default_rng(i).normal(size=(n, 2))) for i in range(count)]


def new_study(path, sets=None, **protocol):
    return StudyFile.create(path, point_sets() if sets is None else sets, Protocol(**protocol))


def copy_of(study, path):
    shutil.copy(study.path, path)
    return StudyFile(path)


def stroke(cluster=0, seed=0):
    vertices = np.random.default_rng([seed, cluster]).normal(size=(4, 2))
    times = np.arange(4) / 60
    return Action(ActionKind.LASSO, cluster, vertices, times, 1.5 + cluster, "mouse", (800, 600))


def enrol(study, code, group="", **answers):
    station = Station(study)
    return station.enrol(Enrolment(code, station.protocol(), group, answers))


def on_set(session):
    """Go past any page that comes before the next set, and return that trial's state."""
    while isinstance(step := session.step, TimeUp | Break | Instructions):
        session.send(Continue(step.name, step.trial))
    return session.current


def record(session, action):
    current = on_set(session)
    session.send(Act(current.trial.index, len(current.actions), action))


def record_note(session, kind="resume", elapsed=0.0):
    session.send(Note(on_set(session).trial.index, kind, elapsed))


def loop_round(points, members):
    """One stroke round just these points: a speck round each, reached there and back."""
    speck = 1e-6 * np.ptp(points) * np.array([(-1, -1), (2, -1), (-1, 2), (-1, -1)])
    home = points.min(axis=0) - np.ptp(points) * np.array([0.1234, 0.0567])
    return np.vstack([home, *(np.vstack([each + speck, home]) for each in points[members])])


def draw(session, members, **fields):
    """Make a cluster of the points with these numbers."""
    current = on_set(session)
    vertices, cluster = loop_round(current.trial.points, members), current.labeling.next_cluster
    fields = {"elapsed": 1.5 + cluster, "device": "mouse", "canvas": (800, 600), **fields}
    times = np.arange(len(vertices)) / 60
    record(session, Action(ActionKind.LASSO, cluster, vertices, times, **fields))


def finish(session, labels=(), seconds=4.25, confidence=1):
    """Draw the clusters of any labels, and finish the trial."""
    for cluster in sorted(set(labels) - {-1}):
        draw(session, np.flatnonzero(np.equal(labels, cluster)), elapsed=0.0)
    current = on_set(session)
    if isinstance(session.send(Finish(current.trial.index, len(current.actions), seconds)), Rate):
        session.send(Rating(current.trial.index, confidence))


def answer(session, trials=10**6, seed=0):
    """Finish trials, with two strokes round random points in each."""
    rng = np.random.default_rng(seed)
    while trials and (current := on_set(session)):
        n = len(current.trial.points)
        for _ in range(len(current.actions), 2):
            draw(session, rng.permutation(n)[: rng.integers(1, min(n, 8) + 1)])
        finish(session)
        trials -= 1
    return session


def answers(study):
    return {(a.set, a.participant, a.showing): a.labels.tolist() for a in study.load().answers}


def bare_labelings(study, folder):
    """An export without the files that hold ids."""
    study.export(folder)
    for path in folder.iterdir():
        if path.name not in ("points.csv", "labelings.csv"):
            path.unlink()
    return folder


def sql(path, statement):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(statement).fetchall()


def rows(study):
    """Every row that a merge can carry, read without the code under test."""
    tables = "sets", "participants", "trials", "actions", "events", "withdrawn"
    found = {name: sorted(sql(study.path, f"SELECT * FROM {name}"), key=repr) for name in tables}
    # A withdrawn person's traces cover whichever of their answers this copy has met.
    return found | {"withdrawn": [row[:1] for row in found["withdrawn"]]}


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}
