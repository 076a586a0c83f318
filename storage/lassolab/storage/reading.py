"""Read a study. Rows are fetched in short transactions and unpacked after, so saves go on."""

import json
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from sqlalchemy import Connection, and_, case, func, select

from lassolab.core import (
    Action,
    Answer,
    InputError,
    Points,
    PointSet,
)
from lassolab.core.words import counted
from lassolab.storage import schema
from lassolab.storage.database import Database
from lassolab.storage.errors import ConflictError, DamageError
from lassolab.storage.packing import unpack_action, unpack_answer, unpack_points, unpack_set
from lassolab.storage.records import (
    PRACTICE,
    ActionRow,
    EventRow,
    ParticipantRow,
    ProtocolRow,
    SetRow,
    StudyRow,
    TrialKey,
    TrialRow,
    check_text,
)
from lassolab.storage.rows import damage_message, driver, fetch, fetch_intact, fetch_one, study_row

_sets, _people, _trials = schema.sets.c, schema.participants.c, schema.trials.c
_FINISHED = func.typeof(_trials.labels) != "null"  # unlike IS NOT NULL, never reads the blob
_NOT_PRACTICE = _trials.showing != PRACTICE


class SetEntry(NamedTuple):
    """A set without its points."""

    id: str
    name: str
    n_points: int
    practice: bool
    labelled: bool = False


class TrialLog(NamedTuple):
    """What is needed to replay a trial, in the set's own coordinates."""

    points: Points
    actions: tuple[Action, ...]
    events: list[EventRow]
    trial: TrialRow

    @property
    def pauses(self) -> list[EventRow]:
        """The stops, resumptions and breaks among the events."""
        return [event for event in self.events if event.kind in ("stop", "resume", "break")]


class ParticipantProgress(NamedTuple):
    """How far one person is. Practice is not counted."""

    participant: str
    group: str
    finished: int
    total: int
    last_finished_at: str
    excluded: str  # the reason
    excluded_trials: int
    id: str = ""


class Cell(NamedTuple):
    """How far one person is with one showing of a set."""

    participant: str
    set: str
    showing: int
    state: str  # "waiting", "started" or "finished"
    excluded: str  # the reason, the trial's own before the person's


def set_entries(db: Connection) -> list[SetEntry]:
    """Every set, in the study's order."""
    labelled = func.typeof(_sets.labels) != "null"
    query = select(_sets.id, _sets.name, _sets.n_points, _sets.practice, labelled)
    return list(map(SetEntry._make, db.execute(query.order_by(_sets.position, _sets.name))))


def find_participant(db: Connection, database: Database, typed: str) -> ParticipantRow:
    """The one person with this id, platform id, or present or earlier code.

    A code that two people have had picks neither.
    """
    typed = _as_stored(typed)
    if (person := fetch_one(db, ParticipantRow, id=typed)) is not None:
        return person
    found = fetch(db, ParticipantRow, code=typed)
    found += fetch(db, ParticipantRow, platform_id=typed) if typed else []
    renamed = "SELECT id FROM participants WHERE instr(earlier_codes, ?)"
    for (each,) in driver(db).execute(renamed, (json.dumps(typed, ensure_ascii=False),)).fetchall():
        found += [row for row in fetch(db, ParticipantRow, id=each) if typed in row.codes]
    found = list(dict.fromkeys(found))
    if not found:
        raise InputError(f"{database.path} has no participant {typed!r}.")
    if len(found) > 1:
        lines = [f"{database.path}: {typed!r} could mean {len(found)} people. Give the id of one:"]
        raise InputError(
            "\n".join(lines + [f"  {describe_participant(db, each)}" for each in found])
        )
    return found[0]


def describe_participant(db: Connection, person: ParticipantRow) -> str:
    """What tells a person from another who has had their code."""
    trials = fetch_intact(db, TrialRow, participant=person.id)
    facts = [f"now {person.code!r}"]
    if earlier := sorted(person.codes - {person.code}):
        facts.append(f"earlier {' and '.join(map(repr, earlier))}")
    if person.group:
        facts.append(f"group {person.group!r}")
    if person.enrolled_at:
        facts.append(f"enrolled {person.enrolled_at[:16].replace('T', ' ')} UTC")
    facts.append(counted(sum(trial.answered for trial in trials), "labeling"))
    return f"{person.id} ({', '.join(facts)})"


def code_in_use(db: Connection, code: str) -> str | None:
    """The present code of someone who has had this one, in any letter case."""
    code = _as_stored(code)
    if (person := fetch_one(db, ParticipantRow, code=code)) is not None:
        return person.code
    folded = code.casefold()
    for present, earlier in driver(db).execute("SELECT code, earlier_codes FROM participants"):
        codes = [present] if earlier == "[]" else [present, *json.loads(earlier)]
        if folded in map(str.casefold, codes):
            return str(present)
    return None


def find_set(db: Connection, database: Database, name: str) -> SetRow:
    """The set with a name that the user typed."""
    for row in fetch(db, SetRow, name=_as_stored(name)):
        return row
    raise InputError(f"{database.path} has no set {name!r}.")


def trial_key(database: Database, code: str, name: str, showing: int) -> TrialKey:
    """The key of the trial that the user named. Only looking, it takes a code's present holder."""
    with database.reading() as db:
        person = fetch_one(db, ParticipantRow, code=_as_stored(code))
        person = person or find_participant(db, database, code)
        key = TrialKey(person.id, find_set(db, database, name).id, showing)
        if fetch_one(db, TrialRow, **key._asdict()) is None:
            cause = f"{code!r} has no showing {showing} of the set {name!r}"
            raise InputError(f"{database.path}: {cause}.")
    return key


def sets(database: Database) -> list[SetEntry]:
    """Every set, practice included, in the study's order."""
    with database.reading() as db:
        return set_entries(db)


def point_set(database: Database, name: str) -> PointSet:
    """The set that the user named."""
    with database.reading() as db:
        row = find_set(db, database, name)
    with naming(database):
        return unpack_set(row)


def study(database: Database) -> StudyRow:
    """What belongs to this copy of the study: its seed, station and link."""
    with database.reading() as db:
        return study_row(db)


def protocol(database: Database, version: str | None = None) -> ProtocolRow:
    """A version of the protocol, or else the current one."""
    with database.reading() as db:
        row = fetch_one(db, ProtocolRow, id=version or study_row(db).protocol)
    if row is None:
        raise DamageError(f"{database.path} is damaged: a version of the protocol is missing.")
    return row


def participant(database: Database, code: str) -> ParticipantRow | None:
    """The person with this code, if there is one."""
    with database.reading() as db:
        return fetch_one(db, ParticipantRow, code=_as_stored(code))


def participants(database: Database) -> list[ParticipantRow]:
    """Everyone, by id."""
    with database.reading() as db:
        return fetch(db, ParticipantRow)


def actions_of(db: Connection, trial: TrialRow) -> list[ActionRow]:
    """A trial's log. One with a gap raises `DamageError`."""
    actions = fetch(db, ActionRow, **trial.key._asdict())
    if len(actions) != trial.n_actions:
        raise DamageError(damage_message(db, ActionRow, trial.key))
    return actions


def trial_log(database: Database, key: TrialKey) -> TrialLog:
    """A trial, its points and all that was done in it."""
    with database.reading() as db:
        trial = fetch_one(db, TrialRow, **key._asdict())
        row = fetch_one(db, SetRow, id=key.set)
        if trial is None or row is None:
            raise ConflictError("This participant is no longer in the study.")
        actions = actions_of(db, trial)
        events = fetch(db, EventRow, **key._asdict())
    with naming(database):
        return TrialLog(
            unpack_points(row.points), tuple(map(unpack_action, actions)), events, trial
        )


def participant_progress(database: Database) -> list[ParticipantProgress]:
    """Everyone's progress, by code."""
    query = (
        select(
            _people.code,
            _people.group,
            func.count(_trials.showing).filter(_FINISHED),
            func.count(_trials.showing),
            func.coalesce(func.max(_trials.finished_at), ""),
            _people.excluded,
            func.count(_trials.showing).filter(_trials.excluded != ""),
            _people.id,
        )
        .outerjoin(schema.trials, and_(_trials.participant == _people.id, _NOT_PRACTICE))
        .group_by(_people.code)
        .order_by(_people.code)
    )
    with database.reading() as db:
        return list(map(ParticipantProgress._make, db.execute(query)))


def cells(database: Database) -> list[Cell]:
    """The state of every trial but practice, by code and then in the study's order of sets."""
    reason = func.coalesce(func.nullif(_trials.excluded, ""), _people.excluded)
    state = case((_FINISHED, "finished"), (_trials.started_at != "", "started"), else_="waiting")
    query = (
        select(_people.code, _sets.name, _trials.showing, state, reason)
        .select_from(schema.trials.join(schema.participants).join(schema.sets))
        .where(_NOT_PRACTICE)
        .order_by(_people.code, _sets.position, _sets.name, _trials.showing)
    )
    with database.reading() as db:
        return list(map(Cell._make, db.execute(query).all()))


def answers_to(database: Database, name: str) -> list[tuple[Answer, str]]:
    """Every finished answer to a set, with the reason for its exclusion, or ""."""
    with database.reading() as db:
        row = find_set(db, database, name)
        trials = fetch(db, TrialRow, set=row.id)
        people = {person.id: person for person in fetch(db, ParticipantRow)}

    def with_reason(trial: TrialRow, person: ParticipantRow) -> tuple[Answer, str]:
        return unpack_answer(trial, person, row), trial.excluded or person.excluded

    answered = [trial for trial in trials if trial.answered and trial.participant in people]
    answered.sort(key=lambda trial: (people[trial.participant].code, trial.showing))
    with naming(database):
        return [with_reason(trial, people[trial.participant]) for trial in answered]


def all_sets(db: Connection) -> list[SetRow]:
    """Every set with its points, in the study's order."""
    return sorted(fetch(db, SetRow), key=lambda row: (row.position, row.name))


@contextmanager
def naming(database: Database) -> Iterator[None]:
    """Add the file's name to a complaint about its data."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{database.path}: {error}") from error


def _as_stored(name: str) -> str:
    return unicodedata.normalize("NFC", check_text(name, "A code or a name").strip())
