"""What a researcher changes by hand: exclusions, names, the protocol, and withdrawal."""

from collections.abc import Collection, Mapping

from sqlalchemy import Connection, delete, exc

from lassolab.core import InputError, LassolabError, Progress
from lassolab.storage import schema
from lassolab.storage.database import Database
from lassolab.storage.identity import ids_to_block
from lassolab.storage.reading import find_participant, find_set, find_trial
from lassolab.storage.records import (
    ParticipantRow,
    ProtocolRow,
    SetRow,
    TrialRow,
    WithdrawnRow,
    check_name,
    now,
)
from lassolab.storage.rows import fetch, insert, put, study_row, update_study

_people = schema.participants.c


def set_exclusion(
    database: Database, code: str, name: str | None, showing: int | None, reason: str
) -> int:
    """Exclude a person, or their showings of a set; an empty reason includes them again.

    Returns how many of these had another reason before.
    """
    if name is None and showing is not None:
        raise InputError("A showing belongs to a set: name the set too.")
    with database.writing() as db:
        person = find_participant(db, database, code)
        rows: list[ParticipantRow] | list[TrialRow] = [person]
        if name is not None and showing is not None:
            rows = [find_trial(db, database, code, name, showing)]
        elif name is not None:
            shown = fetch(db, TrialRow, participant=person.id, set=find_set(db, database, name).id)
            rows = [trial for trial in shown if not trial.practice]
            if not rows:
                raise InputError(f"{database.path}: {code!r} was not given the set {name!r}.")
        changed = [
            row._replace(excluded=reason, decided_at=now(row.decided_at))
            for row in rows
            if row.excluded != reason
        ]
        insert(db, changed, existing="update")
    return len(changed)


def rename_participant(database: Database, code: str, new_code: str) -> None:
    """Give a person another code. Their id stays, so older copies still merge."""
    new_code = check_name(new_code, "A participant's code")
    with database.writing() as db:
        person = find_participant(db, database, code)
        if fetch(db, ParticipantRow, code=new_code):
            raise InputError(f"The code {new_code!r} is already in use in {database.path}.")
        renamed = person._replace(code=new_code, renamed_at=now(person.renamed_at))
        insert(db, [renamed], existing="update")


def rename_set(database: Database, name: str, new_name: str) -> None:
    """Give a set another name. Its id stays, so older copies still merge."""
    new_name = check_name(new_name, "A set's name")
    with database.writing() as db:
        row = find_set(db, database, name)
        if fetch(db, SetRow, name=new_name):
            raise InputError(f"{database.path} already has a set {new_name!r}.")
        put(db, row._replace(name=new_name, renamed_at=now(row.renamed_at)))
        follow_renaming(db, {row.name: new_name})


def follow_renaming(db: Connection, names: Mapping[str, str]) -> None:
    """Keep the current protocol naming the same sets."""
    for current in fetch(db, ProtocolRow, id=study_row(db).protocol):
        adopt_protocol(db, current.renaming(names))


def adopt_protocol(db: Connection, protocol: ProtocolRow) -> None:
    """Make this the version for new people. Those enrolled keep theirs."""
    insert(db, [protocol], existing="keep")
    update_study(db, protocol=protocol.id)


def withdraw(database: Database, code: str, progress: Progress) -> int:
    """Erase a person from the file's bytes, and return how many answers they had given."""
    progress("Erasing", 0, 2)
    with database.writing() as db:
        person = find_participant(db, database, code)
        trials = fetch(db, TrialRow, participant=person.id)
        sets = {row.id: row for row in fetch(db, SetRow)}
        ids = sorted(ids_to_block(person, trials, sets))
        insert(db, map(WithdrawnRow, ids), existing="keep")
        erase(db, [person.id])
        progress("Rebuilding the file", 1, 2)  # the last chance to cancel
        commit_and_scrub(db, database)
    return sum(trial.answered for trial in trials)


def erase(db: Connection, ids: Collection[str]) -> None:
    """Delete people, with all their trials, strokes and pauses."""
    for each in ids:
        db.execute(delete(schema.participants).where(_people.id == each))
    if study_row(db).last_participant in ids:
        update_study(db, last_participant=None)


def commit_and_scrub(db: Connection, database: Database) -> None:
    """Commit, and rebuild the file: SQLite zeroes a deleted row, but not older copies of it."""
    db.exec_driver_sql("PRAGMA locking_mode = EXCLUSIVE").close()  # no one gets in between
    db.commit()
    try:
        db.exec_driver_sql("VACUUM")
    except exc.DBAPIError as error:
        raise LassolabError(
            f"The withdrawal is saved, but traces may remain in the bytes of {database.path} "
            f"({error.orig}). Free some disk space, and run VACUUM on it with any SQLite tool."
        ) from error
    db.exec_driver_sql("PRAGMA locking_mode = NORMAL").close()
