"""Simulated participants, who go through the same calls as the window's."""

import shutil
import sqlite3
from contextlib import closing

import numpy as np

from lassolab.core import Action, ActionKind, PointSet
from lassolab.study.file import StudyFile
from lassolab.study.participation.session import Enrolment, Station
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


def answer(session, trials=10**6, seed=0):
    """Finish trials, with two strokes and random labels in each."""
    rng = np.random.default_rng(seed)
    while trials and (trial := session.current_trial()):
        for number in range(len(trial.actions), 2):
            session.record(trial, number, stroke(number, seed))
        labels = rng.integers(-1, 3, len(trial.points))
        session.finish(trial, labels, n_actions=2, seconds=4.25)
        trials -= 1
    return session


def answers(study):
    return {(a.set, a.participant, a.showing): a.labels.tolist() for a in study.load().answers}


def sql(path, statement):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(statement).fetchall()


def rows(study):
    """Every row that a merge can carry, read without the code under test."""
    tables = "sets", "participants", "trials", "actions", "events", "withdrawn"
    return {name: sorted(sql(study.path, f"SELECT * FROM {name}"), key=repr) for name in tables}


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}
