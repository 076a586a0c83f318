"""What a researcher changes by hand: exclusions, names, groups, sets, the protocol, and withdrawal.

A person is named as `find_participant` allows.
"""

import json
from collections.abc import Collection, Mapping
from typing import NamedTuple

from sqlalchemy import Connection, exc

from lassolab.core import InputError, LassolabError, Progress
from lassolab.core.words import counted
from lassolab.storage import decisions
from lassolab.storage.database import Database
from lassolab.storage.identity import Answers, Traces
from lassolab.storage.packing import pack_answers
from lassolab.storage.reading import describe_participant, find_participant, find_set
from lassolab.storage.records import (
    ParticipantRow,
    ProtocolRow,
    RemovedSetRow,
    SetRow,
    TrialRow,
    WithdrawnRow,
    check_name,
    check_text,
)
from lassolab.storage.rows import driver, fetch, fetch_intact, insert, put, study_row, update_study


class Withdrawal(NamedTuple):
    """Whom a withdrawal would erase."""

    id: str
    code: str
    description: str


def set_exclusion(
    database: Database, code: str, name: str | None, showing: int | None, reason: str
) -> int:
    """Exclude a person, or their showings of a set; an empty reason includes them again.

    Returns how many of these had another reason before.
    """
    if name is None and showing is not None:
        raise InputError("A showing belongs to a set: name the set too.")
    check_text(reason, "The reason")
    with database.writing() as db:
        person = find_participant(db, database, code)
        if name is None:
            people = [person] if person.excluded != reason else []
            insert(db, [decisions.with_exclusion(row, reason) for row in people], existing="update")
            return len(people)
        shown = fetch(db, TrialRow, participant=person.id, set=find_set(db, database, name).id)
        trials = [row for row in shown if not row.practice and showing in (None, row.showing)]
        if not trials:
            what = "was not given" if showing is None else f"has no showing {showing} of"
            raise InputError(f"{database.path}: {code!r} {what} the set {name!r}.")
        changed = [
            decisions.with_exclusion(row, reason) for row in trials if row.excluded != reason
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
        put(db, decisions.with_code(person, new_code))


def set_group(database: Database, code: str, group: str) -> None:
    """Correct a person's group. They keep the settings that they enrolled with."""
    group = check_name(group, "A group's name") if group.strip() else ""
    with database.writing() as db:
        person = find_participant(db, database, code)
        if person.group != group:
            put(db, decisions.with_group(person, group))


def rename_set(database: Database, name: str, new_name: str) -> None:
    """Give a set another name. Its id stays, so older copies still merge."""
    new_name = check_name(new_name, "A set's name")
    with database.writing() as db:
        row = find_set(db, database, name)
        if fetch(db, SetRow, name=new_name):
            raise InputError(f"{database.path} already has a set {new_name!r}.")
        put(db, decisions.with_name(row, new_name))
        follow_renaming(db, {row.name: new_name})


def set_attributes(database: Database, attributes: Mapping[str, Mapping[str, object]]) -> None:
    """Add to or change the researcher's columns about some sets. An empty value removes one."""
    with database.writing() as db:
        for name, columns in attributes.items():
            row = find_set(db, database, name)
            values = json.loads(row.attributes)
            for column, value in columns.items():
                values[check_name(column, "A column's name")] = check_text(str(value), column)
            packed = pack_answers({column: value for column, value in values.items() if value})
            if packed != row.attributes:
                history = decisions.decided(row.attribute_history, packed)
                put(db, row._replace(attributes=packed, attribute_history=history))


def remove_set(db: Connection, database: Database, row: SetRow) -> None:
    """Remove a set that no one has been given."""
    query = "SELECT count(DISTINCT participant) FROM trials WHERE [set] = ?"
    if given := driver(db).execute(query, (row.id,)).fetchone()[0]:
        raise InputError(
            f"{database.path}: the set {row.name!r} has been given to "
            f"{counted(given, 'participant')}, so it stays. To stop showing it, leave it out of "
            "the protocol's `sets`."
        )
    driver(db).execute("DELETE FROM sets WHERE id = ?", (row.id,))
    put(db, RemovedSetRow(row.id))


def follow_renaming(db: Connection, names: Mapping[str, str]) -> None:
    """Keep the current protocol naming the same sets."""
    for current in fetch(db, ProtocolRow, id=study_row(db).protocol):
        adopt_protocol(db, current.renaming(names))


def adopt_protocol(db: Connection, protocol: ProtocolRow) -> None:
    """Make this the version for new people. Those enrolled keep theirs."""
    insert(db, [protocol], existing="keep")
    update_study(db, protocol=protocol.id)


def plan_withdrawal(database: Database, code: str) -> Withdrawal:
    """Find whom to erase. A code that someone withdrawn has had too picks no one."""
    with database.reading() as db:
        person = find_participant(db, database, code)
        description = describe_participant(db, person)
        withdrawn = fetch(db, WithdrawnRow)
    typed = check_name(code, "A participant's code")
    traces = (Traces(row.id, row.traces) for row in withdrawn)
    if typed in person.codes and any(each.has_code([typed]) for each in traces):
        raise InputError(
            f"{database.path}: someone who had the code {typed!r} has been withdrawn already. "
            f"If this other person is to be erased too, give their id:\n  {description}"
        )
    return Withdrawal(person.id, person.code, description)


def withdraw(database: Database, code: str, progress: Progress) -> int:
    """Erase a person from the file's bytes, and return how many answers they had given."""
    progress("Erasing", 0, 2)
    planned = plan_withdrawal(database, code)
    with database.reading() as db:  # damage must not stand in the way of erasing
        sets = {row.id: row for row in fetch_intact(db, SetRow)}
        everyone = fetch_intact(db, TrialRow)
    # Comparing everyone's answers is slow, so it is done before the lock is taken.
    answers = Answers(everyone, sets)
    for answer in answers.of(planned.id):
        answers.weight(planned.id, answer)
    with database.writing() as db:
        person = find_participant(db, database, planned.id)
        trials = fetch_intact(db, TrialRow, participant=person.id)
        answers.update(person.id, trials)
        traces = Traces(person.id)
        traces.add_person(person, answers, aliases=())
        put(db, WithdrawnRow(person.id, str(traces)))
        erase(db, [person.id])
        progress("Rebuilding the file", 1, 2)  # the last chance to cancel
        commit_and_scrub(db, database)
    return sum(trial.answered for trial in trials)


def erase(db: Connection, ids: Collection[str]) -> None:
    """Delete people, with all their trials, strokes, events and personal links."""
    if not ids:
        return
    listed = (json.dumps(list(ids)),)
    among = "IN (SELECT value FROM json_each(?))"
    run = driver(db).execute
    run(f"DELETE FROM links WHERE key IN (SELECT link FROM participants WHERE id {among})", listed)
    # A damaged index would hide rows, and leave them behind.
    for table in ("events", "actions", "trials"):
        run(f"DELETE FROM {table} NOT INDEXED WHERE participant {among}", listed)
    run(f"DELETE FROM participants WHERE id {among}", listed)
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
