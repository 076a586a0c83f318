"""What the participant's window asks of a study. Nothing here knows Qt.

Every call is one short transaction, and may come from any thread. A call that raises `SaveError`
stored nothing, and every call may be repeated with the same arguments: it is stored once.
`ConflictError` means that repeating is of no use.

    station = Station(study)
    session = station.interrupted() or station.find(code)
    if session is None:  # first show consent, assent and questions, from station.protocol()
        session = station.enrol(Enrolment(code, protocol, group, answers))
    trial = session.current_trial()
    session.record(trial, len(trial.actions), action)
    session.finish(trial, labels, n_actions=len(trial.actions) + 1, seconds=12.5)
"""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from lassolab.core import Action, InputError, Labels, Points, check_labels
from lassolab.storage import ConflictError, SaveError, collecting, packing, reading
from lassolab.storage.records import (
    EventRow,
    ParticipantRow,
    ProtocolRow,
    TrialKey,
    TrialRow,
    check_name,
    new_participant_id,
    now,
)
from lassolab.study.file import StudyFile
from lassolab.study.participation.order import plan_trials
from lassolab.study.protocol import Protocol, Settings

__all__ = ["ConflictError", "Enrolment", "Pause", "SaveError", "Session", "Station", "Trial"]

_CODE_LETTERS = "CDFHJKMNPRTVWXY"  # these spell no word, and look like no digit


@dataclass(frozen=True)
class Enrolment:
    """A person who has agreed to take part. Make one, and reuse it if enrolling must be retried.

    Attributes
    ----------
    protocol
        The version whose consent and questions they saw. It stays theirs.
    answers
        By the name of each question.
    """

    code: str
    protocol: Protocol
    group: str = ""
    answers: Mapping[str, str] = field(default_factory=dict)
    id: str = field(default_factory=new_participant_id)


@dataclass(frozen=True)
class Pause:
    """A gap in the work. Make one when it happens, and reuse it if recording must be retried.

    Attributes
    ----------
    kind
        "stop" on leaving an unfinished trial, "resume" on coming back to one, and "break" at the
        end of a rest that the protocol offered before it.
    elapsed
        Seconds that the trial had been on screen. The next window goes on from there.
    seconds
        The length of a break.
    """

    kind: Literal["stop", "resume", "break"]
    elapsed: float = 0.0
    seconds: float | None = None
    at: str = field(default_factory=now)


@dataclass(frozen=True, eq=False)
class Trial:
    """One showing of a set to one person, as it stood when it was read.

    Attributes
    ----------
    index
        Its place among all the person's trials, from 0.
    number, total
        For "4 of 30". Practice trials are counted apart from the others.
    points
        In the set's own coordinates. Draw ``to_view(points)``, and record ``to_set(vertices)``.
    mirrored, rotation
        Left and right are swapped, and then the set is turned anticlockwise by these degrees.
    break_before
        Whether to offer a rest first. False once the rest was taken or the trial begun.
    time_limit
        Seconds, or None.
    actions, elapsed
        The log so far, and the seconds that it has been on screen.
    """

    key: TrialKey
    index: int
    number: int
    total: int
    practice: bool
    points: Points = field(repr=False)
    mirrored: bool = False
    rotation: int = 0
    break_before: bool = False
    time_limit: float | None = None
    actions: tuple[Action, ...] = ()
    elapsed: float = 0.0

    def to_view(self, points: Points) -> Points:
        """Mirror and turn coordinates as this showing does. No digit is lost."""
        return points @ self._matrix() if self.mirrored or self.rotation else points

    def to_set(self, points: Points) -> Points:
        """Undo `to_view`."""
        return points @ self._matrix().T if self.mirrored or self.rotation else points

    def _matrix(self) -> Points:
        cos, sin = {0: (1, 0), 90: (0, 1), 180: (-1, 0), 270: (0, -1)}[self.rotation]
        flip = -1 if self.mirrored else 1
        return np.array([[flip * cos, flip * sin], [-sin, cos]], dtype=np.float64)


class Session:
    """One participant's way through their trials.

    Attributes
    ----------
    settings
        Of the protocol version and the group that they enrolled with.
    n_trials
        Practice included.
    begun
        Whether they had done anything in a trial when this session was opened.
    """

    def __init__(self, study: StudyFile, person: ParticipantRow) -> None:
        self._database = study.database
        self._id = person.id
        self.code = person.code
        self.group = person.group
        self.settings: Settings = study.protocol_of(person).settings(person.group)
        trials = self._trials()
        self.n_trials = len(trials)
        self.begun = any(trial.started_at or trial.finished for trial in trials)

    def current_trial(self) -> Trial | None:
        """The first unfinished trial, or None when all are done."""
        return self.next_trial(None)

    def next_trial(self, after: Trial | None) -> Trial | None:
        """The first unfinished trial after this one, whose own finish need not be saved yet."""
        trials = self._trials()
        first = 0 if after is None else after.index + 1
        index = next((i for i in range(first, len(trials)) if not trials[i].finished), None)
        if index is None:
            return None
        row = trials[index]
        alike = [trial.key for trial in trials if trial.practice == row.practice]
        log = reading.trial_log(self._database, row.key)
        rested = any(pause.kind == "break" for pause in log.pauses)
        return Trial(
            key=row.key,
            index=index,
            number=alike.index(row.key) + 1,
            total=len(alike),
            practice=row.practice,
            points=log.points,
            mirrored=bool(row.mirrored),
            rotation=row.rotation,
            break_before=bool(row.break_before) and not (rested or log.actions),
            time_limit=None if row.practice else self.settings.time_limit,
            actions=log.actions,
            elapsed=row.seconds or 0.0,
        )

    def record(self, trial: Trial, number: int, action: Action) -> None:
        """Commit an action. ``number`` is how many the trial's log held before it.

        Raises `ConflictError` if another window has added to the log or finished the trial, or if
        the person has been withdrawn.
        """
        collecting.append_action(self._database, packing.pack_action(trial.key, number, action))

    def finish(
        self,
        trial: Trial,
        labels: Labels,
        *,
        n_actions: int,
        seconds: float,
        confidence: int | None = None,
        timed_out: bool = False,
        canvas: tuple[int, int] | None = None,
    ) -> None:
        """Commit the labels that the ``n_actions`` actions of the log led to.

        Gaps in the clusters' numbers are closed, and their order is kept.
        """
        checked = check_labels(labels, n=len(trial.points))
        collecting.finish_trial(
            self._database, trial.key, checked, n_actions, seconds, confidence, timed_out, canvas
        )

    def record_pause(self, trial: Trial, pause: Pause) -> None:
        """Commit a stop, a resumption or a break."""
        row = EventRow(*trial.key, pause.at, pause.kind, float(pause.elapsed), pause.seconds)
        collecting.add_pause(self._database, row)

    def set_aside(self) -> None:
        """Stop offering this person as `Station.interrupted`. Their code still resumes."""
        collecting.set_aside(self._database, self._id)

    def _trials(self) -> list[TrialRow]:
        return reading.trials_of(self._database, self._id)


class Station:
    """The front desk of a study. Only `enrol` stores anything."""

    def __init__(self, study: StudyFile) -> None:
        self._study = study

    def protocol(self) -> Protocol:
        """The version for the next new person. Its ``settings(group)`` say what to ask them."""
        return self._study.protocol()

    def check_code(self, code: str) -> str:
        """Return a code as it would be stored, or raise `InputError`."""
        return check_name(code, "A participant's code")

    def suggest_code(self) -> str:
        """A free code such as ``KT482``. It is random, so that stations seldom choose alike."""
        while True:
            letters = "".join(secrets.choice(_CODE_LETTERS) for _ in range(2))
            code = f"{letters}{secrets.randbelow(1000):03}"
            if reading.participant(self._study.database, code) is None:
                return code

    def find(self, code: str) -> Session | None:
        """The session of a known code, finished or not."""
        person = reading.participant(self._study.database, self.check_code(code))
        return None if person is None else Session(self._study, person)

    def interrupted(self) -> Session | None:
        """The session of whoever worked on this file last, if they have not finished."""
        person = reading.interrupted(self._study.database)
        return None if person is None else Session(self._study, person)

    def enrol(self, enrolment: Enrolment) -> Session:
        """Store a new person and draw their order. A code in use raises `InputError`."""
        protocol, group = enrolment.protocol, enrolment.group
        group = check_name(group, "A group's name") if group else ""
        settings = protocol.settings(group)
        version = ProtocolRow.of(protocol.to_json())
        person = ParticipantRow(
            id=enrolment.id,
            code=self.check_code(enrolment.code),
            group=group,
            protocol=version.id,
            enrolled_at=now(),
            consented=bool(settings.consent),
            assented=bool(settings.assent),
            answers=_check_answers(enrolment.answers, settings),
        )
        seed = self._study.seed if protocol.seed is None else protocol.seed
        stored = collecting.enrol(
            self._study.database,
            person,
            version,
            lambda sets, slots: plan_trials(settings, seed, person.id, sets, slots),
        )
        return Session(self._study, stored)


def _check_answers(answers: Mapping[str, str], settings: Settings) -> str:
    given = {name: text.strip() for name, text in answers.items() if text.strip()}
    for question in settings.questions:
        answer = given.get(question.name)
        if answer is None and question.required:
            raise InputError(f"The question {question.name!r} needs an answer.")
        if answer is not None and question.choices and answer not in question.choices:
            raise InputError(f"{answer!r} is not a choice of the question {question.name!r}.")
    return packing.pack_answers(given)
