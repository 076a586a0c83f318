"""Take other studies, folders or sets into a study: all of them, or nothing."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import Connection, Table, update

from lassolab.core import InputError, Progress, silent, track
from lassolab.core.limits import MAX_PARTICIPANTS, MAX_SETS
from lassolab.core.words import counted
from lassolab.storage import reading, schema
from lassolab.storage.combining import Combination, Remedy
from lassolab.storage.curating import adopt_protocol, commit_and_scrub, erase, follow_renaming
from lassolab.storage.database import Database
from lassolab.storage.errors import ConflictError
from lassolab.storage.packing import unpack_action, unpack_labels, unpack_set
from lassolab.storage.records import (
    ActionRow,
    Contents,
    EventRow,
    ParticipantRow,
    ProtocolRow,
    TrialRow,
    WithdrawnRow,
    rekeyed,
)
from lassolab.storage.rows import fetch, insert

_CONFLICTS_NAMED = 20


class MergeConflictError(ConflictError):
    """Copies disagree. The message suits any front end, and ``remedies`` let it say more."""

    def __init__(self, message: str, remedies: Collection[Remedy] = ()) -> None:
        super().__init__(message)
        self.remedies = remedies


class MergeSummary(NamedTuple):
    """What a merge or an import did.

    Attributes
    ----------
    sets, participants, labelings
        How many are new. Practice is not counted.
    updated
        Other changes: unfinished trials, exclusions, names and the like.
    erased
        People who were here, and had been withdrawn in another copy.
    blocked
        People in another copy who were left out, because they have been withdrawn.
    """

    sets: int = 0
    participants: int = 0
    labelings: int = 0
    updated: int = 0
    erased: int = 0
    blocked: int = 0

    def __str__(self) -> str:
        counts = {"set": self.sets, "participant": self.participants, "labeling": self.labelings}
        added = [counted(n, noun) for noun, n in counts.items() if n]
        said = [f"Added {', '.join(added)}."] if added else []
        if self.updated:
            said.append(f"Updates to unfinished trials, exclusions and the like: {self.updated:,}.")
        if self.erased:
            said.append(f"Participants erased, as withdrawn in another copy: {self.erased:,}.")
        said = said or ["Nothing new: the study is unchanged."]
        if self.blocked:
            said.append(f"Withdrawn participants left out: {self.blocked:,}.")
        if self.erased or self.blocked:
            said.append("Older copies still hold their data: delete or replace those.")
        return " ".join(said)


def read_other(database: Database, progress: Progress = silent) -> Contents:
    """Read a study that is to be merged, and check it, so that its damage cannot spread."""
    other = reading.contents(database, progress)
    sizes = {row.id: row.n_points for row in other.sets}
    with reading.naming(database):
        for row in other.sets:
            unpack_set(row)
        for trial in track(other.trials, "Checking labelings", progress):
            if trial.set not in sizes:
                raise InputError("A trial belongs to a set that is missing.")
            if trial.labels is not None:
                unpack_labels(trial.labels, sizes[trial.set])
        for action in track(other.actions, "Checking strokes", progress):
            unpack_action(action)
    return other


def merge_contents(
    database: Database,
    others: Sequence[Contents],
    *,
    keep_first: bool = False,
    append_sets: bool = False,
    protocol: ProtocolRow | None = None,
    progress: Progress = silent,
) -> MergeSummary:
    """Combine contents with the study's, in one transaction.

    With ``append_sets``, new sets come after ours, whatever their places were. ``protocol`` becomes
    the current version.
    """
    progress("Merging", 0, 3)
    # Without spilling, readers are shut out only while the commit is written.
    with database.writing("cache_spill = OFF") as db:
        ours = Contents(str(database.path), reading.all_sets(db), withdrawn=fetch(db, WithdrawnRow))
        ours.participants = fetch(db, ParticipantRow)
        if any(other.participants or other.withdrawn for other in others):
            ours.trials = fetch(db, TrialRow)
        if append_sets:
            end = max((row.position + 1 for row in ours.sets), default=0)
            others = [
                replace(other, sets=[s._replace(position=end + s.position) for s in other.sets])
                for other in others
            ]
        combined = Combination(ours, others, keep_first=keep_first)
        _check(combined, database)
        progress("Merging", 1, 3)
        summary = _store(db, ours, others, combined)
        progress("Merging", 2, 3)  # the last chance to cancel
        if protocol is not None:
            adopt_protocol(db, protocol)
        if summary.erased:
            commit_and_scrub(db, database)
    return summary


def merge_rows(db: Connection, database: Database, other: Contents) -> None:
    """Combine contents with the study's, in the caller's transaction."""
    ours = Contents(str(database.path), reading.all_sets(db), withdrawn=fetch(db, WithdrawnRow))
    ours.participants, ours.trials = fetch(db, ParticipantRow), fetch(db, TrialRow)
    combined = Combination(ours, [other], keep_first=True)
    _check(combined, database)
    _store(db, ours, [other], combined)


def _check(combined: Combination, database: Database) -> None:
    if conflicts := list(dict.fromkeys(combined.conflicts)):
        lines = conflicts[:_CONFLICTS_NAMED]
        if len(conflicts) > len(lines):
            lines.append(f"There are {len(conflicts) - len(lines):,} more conflicts.")
        lines.append(f"Nothing was changed in {database.path}.")
        raise MergeConflictError("\n".join(lines), combined.remedies)
    for count, most, what in (
        (len(combined.sets), MAX_SETS, "sets"),
        (len(combined.people), MAX_PARTICIPANTS, "participants"),
    ):
        if count > most:
            raise InputError(f"A study can have at most {most:,} {what}, not {count:,}.")


def _store(
    db: Connection, ours: Contents, others: Sequence[Contents], combined: Combination
) -> MergeSummary:
    gone = [row.id for row in ours.participants if row.id in combined.withdrawn]
    erase(db, gone)
    for old, new in combined.new_ids.items():
        _change_id(db, old, new)

    def same(each: str) -> str:
        return combined.new_ids.get(each, each)

    had_sets = {row.id: row for row in ours.sets}
    had_people = {same(row.id): row for row in ours.participants}
    had_trials = {(same(row.participant), row.set, row.showing): row for row in ours.trials}
    sets = [row for key, row in combined.sets.items() if had_sets.get(key) != row]
    people = [row for key, row in combined.people.items() if had_people.get(key) != row]
    trials = [row for key, row in combined.trials.items() if had_trials.get(key) != row]
    withdrawn = combined.withdrawn.difference(row.id for row in ours.withdrawn)
    used = {row.protocol for row in people}

    insert(db, map(WithdrawnRow, sorted(withdrawn)))
    protocols = [row for other in others for row in other.protocols if row.id in used]
    insert(db, protocols, existing="keep")
    known = [row for row in sets if row.id in had_sets]
    if names := {had_sets[r.id].name: r.name for r in known if had_sets[r.id].name != r.name}:
        follow_renaming(db, names)
    _free_names(db, schema.sets, "name", [row.id for row in known])
    insert(db, sets, existing="update")
    _free_names(db, schema.participants, "code", [r.id for r in people if r.id in had_people])
    insert(db, people, existing="update")
    insert(db, trials, existing="update")
    if replaced := [key for key in combined.logs if key in had_trials]:
        db.exec_driver_sql(
            'DELETE FROM actions WHERE participant = ? AND "set" = ? AND showing = ?', replaced
        )
    insert(db, (row for log in combined.logs.values() for row in log))
    insert(db, combined.events, existing="keep")

    def is_new_answer(row: TrialRow) -> bool:
        before = had_trials.get(row[:3])
        return row.answered and (before is None or not before.finished)

    new_sets = [row for row in sets if row.id not in had_sets or had_sets[row.id].practice]
    new_people = sum(row.id not in had_people for row in people)
    known_trials = sum(row.participant in had_people and not is_new_answer(row) for row in trials)
    arrived = {row.id for other in others for row in other.participants}
    return MergeSummary(
        sets=sum(not row.practice for row in new_sets),
        participants=new_people,
        labelings=sum(map(is_new_answer, trials)),
        updated=len(sets) - len(new_sets) + len(people) - new_people + known_trials,
        erased=len(gone),
        blocked=len(arrived & combined.withdrawn),
    )


def _change_id(db: Connection, old: str, new: str) -> None:
    """Write a person's rows again, as the id is part of each checksum."""
    (person,) = fetch(db, ParticipantRow, id=old)
    trials = rekeyed(fetch(db, TrialRow, participant=old), {old: new}, {})
    actions = rekeyed(fetch(db, ActionRow, participant=old), {old: new}, {})
    events = rekeyed(fetch(db, EventRow, participant=old), {old: new}, {})
    erase(db, [old])
    for rows in ([person._replace(id=new)], trials, actions, events):
        insert(db, rows)


def _free_names(db: Connection, table: Table, column: str, ids: list[str]) -> None:
    """Two rows may have swapped names, which must stay unique at every step."""
    for each in ids:
        db.execute(update(table).filter_by(id=each).values({column: f"\n{each}"}))
