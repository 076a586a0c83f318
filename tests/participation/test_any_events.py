"""Any sequence of events and restarts, right or wrong, leaves work that can be resumed."""

import os
import random
from collections import Counter

import numpy as np
import pytest

from lassolab.annotator.labeling import Labeling
from lassolab.core import Action, ActionKind
from lassolab.storage import ConflictError
from lassolab.storage.rows import driver
from lassolab.study.participation import steps
from lassolab.study.participation.admission import Enrolment
from lassolab.study.participation.events import (
    Act,
    Answers,
    Continue,
    Display,
    Finish,
    Note,
    Rating,
    Show,
)
from lassolab.study.participation.refusal import Refusal
from lassolab.study.participation.station import Station
from tests.storage.simulated import new_study, point_sets

HISTORIES = int(os.environ.get("LASSOLAB_HISTORIES", "12"))
EVERYTHING = np.array([(-99.0, -99), (99, -99), (99, 99), (-99, 99)])
OPTIONS = {
    "instructions": "Loop.",
    "practice": True,
    "checks": True,
    "time_limit": 10,
    "confidence": 3,
    "assign_all": True,
    "break_every": 1,
    "questions_after": [{"name": "effort", "text": "How hard?", "min": 1, "max": 3}],
    "debrief": "Why.",
    "factors": {"task": {"vary": "within", "levels": {"a": {"instructions": "A."}, "b": {}}}},
}


def any_event(chance, state):
    """Mostly for the place where the person is, and otherwise a little beside it."""

    def near(number):
        return number + chance.choice([0] * 10 + [-1, 1])

    current = state.current
    trial, n_actions = near(state.index), near(len(current.actions) if current else 0)
    later = min(10, (current.elapsed if current else 0) + chance.random())
    elapsed = chance.choice([later] * 8 + [0, 10, 9999])
    kind = chance.choice(list(ActionKind))
    vertices = np.array([(chance.gauss(0, 2), chance.gauss(0, 2)) for _ in range(5)])
    action = Action(
        kind,
        chance.choice([None, 0, 0, 1, 7]),
        chance.choice([vertices, vertices, EVERYTHING]),
        elapsed=elapsed,
        radius=0.7 if kind.is_brushed else None,
        others=chance.choice([(), (), (), (0,), (5,)]),
    )
    page = chance.choice([*[state.step.name] * 8, "time_up", "break", "instructions", "debrief"])
    return chance.choice(
        [
            *[Act(trial, n_actions, action)] * 8,
            *[Continue(page, trial, 1.0)] * 3,
            *[Rating(trial, chance.randrange(5))] * 2,
            Finish(trial, n_actions, elapsed),
            Note(trial, chance.choice(["stop", "resume", "blur", "tick"]), elapsed),
            Note(trial, "view", elapsed, (2.0, chance.random(), 0.0)),
            Show(trial, Display(5, 1, chance.choice([500, 600]), (800, 600), (1024, 768))),
            Answers({"effort": str(chance.randrange(5))}),
        ]
    )


def on_screen(session):
    current = session.current
    drawn = current and (current.labeling.labels.tolist(), current.labeling.can_redo)
    return session.step, drawn, current and (current.elapsed, current.view, len(current.actions))


def go_on(session):
    """Do what the step asks."""
    match step := session.step:
        case steps.Draw():
            n_actions, elapsed = len(session.current.actions), session.current.elapsed
            session.send(Act(step.trial, n_actions, Action(ActionKind.LOOP, None, EVERYTHING)))
            session.send(Finish(step.trial, n_actions + 1, elapsed))
        case steps.Rate():
            session.send(Rating(step.trial, 1))
        case steps.Questions():
            session.send(Answers({"effort": "1"}))
        case _:
            session.send(Continue(step.name, getattr(step, "trial", 0)))


@pytest.mark.parametrize("seed", range(HISTORIES))
def test_any_events_and_restarts_leave_work_that_can_be_resumed(seed, tmp_path):
    chance = random.Random(seed)
    settings = {name: value for name, value in OPTIONS.items() if chance.random() < 0.6}
    study = new_study(tmp_path / "s.db", point_sets(2, n=12), **settings)
    outcomes, accepted = Counter(), []
    with study.database.batch() as db:  # one wait for the disk, not hundreds
        session = Station(study).enrol(Enrolment("A", study.protocol()))
        for _ in range(150):
            is_repeat = accepted and chance.random() < 0.2
            event = chance.choice(accepted) if is_repeat else any_event(chance, session.state)
            before = on_screen(session), driver(db).total_changes
            try:
                session.send(event)
            except (Refusal, ConflictError):
                assert not is_repeat
                assert (on_screen(session), driver(db).total_changes) == before
                outcomes["refused"] += 1
                continue
            if is_repeat and not isinstance(event, Show):
                assert (on_screen(session), driver(db).total_changes) == before
            elif driver(db).total_changes > before[1]:
                accepted.append(event)
            restarted = Station(study).find("A")
            assert on_screen(restarted) == on_screen(session)
            session = chance.choice([session, restarted])
        while not isinstance(session.step, steps.Thanks):
            go_on(session)
    assert outcomes["refused"] > 5 < len(accepted)

    stored = study.load().answers
    for answer in stored:
        log = study.trial_log("A", answer.set, answer.showing)
        labels = Labeling.of(log.points, log.actions).labels
        assert np.array_equal(labels[:, None] == labels, answer.labels[:, None] == answer.labels)
        times = [action.elapsed for action in log.actions] + [answer.seconds]
        assert times == sorted(times)
        assert answer.seconds <= settings.get("time_limit", np.inf)
        assert answer.timed_out or answer.labels.min() >= 0 or "assign_all" not in settings
        assert answer.confidence in ((1, 2, 3) if "confidence" in settings else (None,))
    assert len(stored) == (4 if "factors" in settings else 2)
