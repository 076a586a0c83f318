"""What taking part reads and writes, inside the caller's transaction. A repeat is stored once."""

from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import Connection

from lassolab.core import InputError
from lassolab.core.limits import MAX_PARTICIPANTS
from lassolab.storage.errors import ConflictError
from lassolab.storage.reading import actions_of
from lassolab.storage.records import (
    PARTICIPANT_STAGES,
    TRIAL_STAGES,
    ActionRow,
    EventRow,
    ParticipantRow,
    ProtocolRow,
    TrialRow,
)
from lassolab.storage.rows import driver, fetch, fetch_again, insert, put

# Someone who came by a link, has sets left, and has saved nothing since the time given.
_DROPPED_OUT = "(token_hash != '' AND stage = '' AND active_at < ?)"


class WithdrawnError(ConflictError):
    """The person is no longer in the study."""


class Place(NamedTuple):
    """What a person is dealt: their condition, their order of levels, and their order of sets."""

    levels: str  # JSON, of the factors that vary between people
    level_slot: int | None
    slot: int | None


class Work(NamedTuple):
    """A person's rows, with the logs of their unfinished trials."""

    person: ParticipantRow
    trials: list[TrialRow]
    actions: list[ActionRow]
    events: list[EventRow]


class Save(NamedTuple):
    """The rows that one event changes."""

    person: ParticipantRow  # of which only the stage and the answers count
    at: str
    n_actions: int = 0  # that the trial had before
    trial: TrialRow | None = None
    action: ActionRow | None = None
    event: EventRow | None = None


def work_of(db: Connection, person: ParticipantRow) -> Work:
    """All that is needed to go on with a person."""
    work = Work(person, fetch(db, TrialRow, participant=person.id), [], [])
    for trial in work.trials:
        if not trial.finished and (trial.started_at or trial.stage or trial.n_actions):
            work.actions.extend(actions_of(db, trial))
            work.events.extend(fetch(db, EventRow, **trial.key._asdict()))
    return work


def places_taken(db: Connection, group: str, active_since: str) -> dict[Place, int]:
    """How many of a group hold each place. Those who dropped out or were excluded hold none."""
    query = f"""SELECT levels, level_slot, slot, count(*) FROM participants
                WHERE [group] = ? AND excluded = '' AND NOT {_DROPPED_OUT} GROUP BY 1, 2, 3"""
    counted = driver(db).execute(query, (group, active_since))
    return {Place(levels, level_slot, slot): n for levels, level_slot, slot, n in counted}


def count_online(db: Connection, active_since: str) -> int:
    """How many people came by a link, and have finished or are at work."""
    query = f"SELECT count(*) FROM participants WHERE token_hash != '' AND NOT {_DROPPED_OUT}"
    return int(driver(db).execute(query, (active_since,)).fetchone()[0])


def add_person(
    db: Connection, person: ParticipantRow, protocol: ProtocolRow, trials: Iterable[TrialRow]
) -> None:
    """Store a newcomer, the version of the protocol that they saw, and their planned trials."""
    if driver(db).execute("SELECT count(*) FROM participants").fetchone()[0] >= MAX_PARTICIPANTS:
        raise InputError(f"A study can have at most {MAX_PARTICIPANTS:,} participants.")
    insert(db, [protocol], existing="keep")
    insert(db, [person])
    insert(db, trials)


def store(db: Connection, save: Save) -> None:
    """Store an event's rows, unless someone else has gone on with the trial since it was read."""
    person = fetch_again(db, save.person)
    if person is None:
        raise WithdrawnError("This participant is no longer in the study.")
    if save.trial is not None and not _store_trial(db, save, save.trial):
        return
    if PARTICIPANT_STAGES.index(save.person.stage) > PARTICIPANT_STAGES.index(person.stage):
        person = person._replace(stage=save.person.stage, answers=save.person.answers)
    put(db, person._replace(active_at=save.at))


def _store_trial(db: Connection, save: Save, trial: TrialRow) -> bool:
    """Whether it was news."""
    stored = fetch_again(db, trial)
    if stored is None:
        raise WithdrawnError("This participant is no longer in the study.")
    is_ahead = stored.finished or TRIAL_STAGES.index(stored.stage) > TRIAL_STAGES.index(trial.stage)
    if is_ahead or stored.n_actions != save.n_actions:
        if not _is_stored(db, save, trial, stored):
            raise ConflictError("This participant's work has been continued in another window.")
        return False
    if save.action is not None:
        insert(db, [save.action])
    if save.event is not None:
        insert(db, [save.event], existing="keep")
    seconds = [each for each in (stored.seconds, trial.seconds) if each is not None]
    put(
        db,
        trial._replace(
            seconds=max(seconds, default=None),
            # The researcher may have decided on it meanwhile.
            excluded=stored.excluded,
            decided_at=stored.decided_at,
            exclusion_history=stored.exclusion_history,
        ),
    )
    return True


def _is_stored(db: Connection, save: Save, trial: TrialRow, stored: TrialRow) -> bool:
    """Whether a trial that has gone further already holds all the work that this save does."""
    if save.action is not None:
        return fetch_again(db, save.action) == save.action
    if trial.finished:
        outcome = trial.n_actions, trial.labels, trial.confidence
        return outcome == (stored.n_actions, stored.labels, stored.confidence)
    if trial.stage == "rating":
        return stored.n_actions == trial.n_actions
    return stored.n_actions >= trial.n_actions
