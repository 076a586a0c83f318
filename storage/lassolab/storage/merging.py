"""Take other studies, folders or sets into a study: all of them, or nothing."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple, Self

from sqlalchemy import Connection

from lassolab.core import InputError, Progress, silent, track
from lassolab.core.limits import MAX_PARTICIPANTS, MAX_SETS
from lassolab.core.words import counted
from lassolab.storage import reading
from lassolab.storage.combining import Combination
from lassolab.storage.curating import adopt_protocol, commit_and_scrub, erase, follow_renaming
from lassolab.storage.database import Database
from lassolab.storage.errors import ConflictError
from lassolab.storage.integrity import find_damage
from lassolab.storage.reconciling import Remedy
from lassolab.storage.records import (
    ActionRow,
    Contents,
    CreditRow,
    EventRow,
    ParticipantRow,
    ProtocolRow,
    RemovedSetRow,
    SetRow,
    TrialKey,
    TrialRow,
    WithdrawnRow,
    moved,
)
from lassolab.storage.repairing import repaired
from lassolab.storage.rows import driver, fetch, insert

_CONFLICTS_NAMED = 20
# Readers are shut out once SQLite starts to write pages, which it puts off until it holds 120 MB.
# It takes any multiple of 256 pages for "never".
_SPILL_LATE = "cache_spill = 30000"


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
    notes
        Sentences on what was repaired, and on decisions that clashed.
    """

    sets: int = 0
    participants: int = 0
    labelings: int = 0
    updated: int = 0
    erased: int = 0
    blocked: int = 0
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        counts = {"set": self.sets, "participant": self.participants, "labeling": self.labelings}
        added = [counted(n, noun) for noun, n in counts.items() if n]
        said = [f"Added {', '.join(added)}."] if added else []
        if self.updated:
            said.append(f"Updates to unfinished trials, exclusions and the like: {self.updated:,}.")
        if self.erased:
            said.append(f"Participants erased, as withdrawn in another copy: {self.erased:,}.")
        said += self.notes
        said = said or ["Nothing new: the study is unchanged."]
        if self.blocked:
            said.append(f"Withdrawn participants left out: {self.blocked:,}.")
        if self.erased or self.blocked:
            said.append("Older copies still hold their data: delete or replace those.")
        return " ".join(said)


class MergeOptions(NamedTuple):
    """How contents are taken in.

    Attributes
    ----------
    keep_first
        Of two answers to one trial, keep the earlier.
    trust_codes
        Take two records for one person where only a code and easy answers say so.
    append_sets
        New sets come after ours, whatever their places were, and even if they were once removed.
    protocol
        It becomes the current version.
    """

    keep_first: bool = False
    trust_codes: bool = False
    append_sets: bool = False
    protocol: ProtocolRow | None = None


_DEFAULTS = MergeOptions()


def merge_contents(
    database: Database,
    others: Sequence[Contents],
    options: MergeOptions = _DEFAULTS,
    progress: Progress = silent,
) -> MergeSummary:
    """Combine contents with the study's, in one transaction."""
    pragmas = [] if database.is_private else [_SPILL_LATE]
    with database.writing(*pragmas) as db:
        summary = merge_rows(db, str(database.path), others, options, progress)
        if summary.erased:
            commit_and_scrub(db, database)
    return summary


def merge_and_repair(
    database: Database,
    others: Sequence[Contents],
    options: MergeOptions,
    progress: Progress = silent,
) -> MergeSummary:
    """As `merge_contents`, but first let the others make good any damage in the study."""
    summary = MergeSummary()

    def repair(snapshot: Database) -> Database:
        nonlocal summary
        sound, names = repaired(snapshot, others, progress)
        summary = merge_contents(sound, others, options, progress)
        more = len(names) - _CONFLICTS_NAMED
        listed = names if more <= 0 else [*names[:_CONFLICTS_NAMED], f"{more:,} more"]
        note = f"Repaired from the other copy: {'; '.join(listed)}."
        summary = summary._replace(notes=(note, *summary.notes))
        return sound

    if not find_damage(database, progress):
        return merge_contents(database, others, options, progress)
    database.rewrite(repair)
    return summary


def merge_rows(
    db: Connection,
    name: str,
    others: Sequence[Contents],
    options: MergeOptions,
    progress: Progress = silent,
) -> MergeSummary:
    """As `merge_contents`, in the caller's transaction on the study that has this name."""
    progress("Merging", 0, 2)
    ours = Contents(name, reading.all_sets(db), withdrawn=fetch(db, WithdrawnRow))
    ours.participants, ours.credits = fetch(db, ParticipantRow), fetch(db, CreditRow)
    ours.log_of = lambda key: fetch(db, ActionRow, **key._asdict())
    if any(other.participants or other.withdrawn for other in others):
        ours.trials = fetch(db, TrialRow)
    if options.append_sets:
        end = max((row.position + 1 for row in ours.sets), default=0)
        others = [
            replace(other, sets=[row._replace(position=end + row.position) for row in other.sets])
            for other in others
        ]
    else:
        others = [_without_removed_sets(db, other) for other in others]
    combined = Combination(
        ours, others, keep_first=options.keep_first, trust_codes=options.trust_codes
    )
    _check(combined, name)
    summary = _store(db, ours, others, combined, progress)
    if combined.doubles:
        doubles = counted(len(combined.doubles), "participant")
        logging.getLogger(__name__).info(
            "Recognised by their answers, and counted once: %s.", doubles
        )
    progress("Merging", 1, 2)  # the last chance to cancel
    if options.protocol is not None:
        adopt_protocol(db, options.protocol)
    return summary


def _without_removed_sets(db: Connection, other: Contents) -> Contents:
    """A set that was removed here comes back only if someone has been given it since."""
    unwanted = {row.id for row in fetch(db, RemovedSetRow)} - {trial.set for trial in other.trials}
    return replace(other, sets=[row for row in other.sets if row.id not in unwanted])


def _check(combined: Combination, name: str) -> None:
    if conflicts := list(dict.fromkeys(each.text for each in combined.conflicts)):
        lines = conflicts[:_CONFLICTS_NAMED]
        if len(conflicts) > len(lines):
            lines.append(f"There are {len(conflicts) - len(lines):,} more conflicts.")
        lines.append(f"Nothing was changed in {name}.")
        remedies = {each.remedy for each in combined.conflicts if each.remedy}
        raise MergeConflictError("\n".join(lines), remedies)
    for count, most, what in (
        (len(combined.sets), MAX_SETS, "sets"),
        (len(combined.people), MAX_PARTICIPANTS, "participants"),
    ):
        if count > most:
            raise InputError(f"A study can have at most {most:,} {what}, not {count:,}.")


class _Changes(NamedTuple):
    """The rows of a combination that are new to a study or differ, and who leaves it."""

    sets: list[SetRow]
    people: list[ParticipantRow]
    trials: list[TrialRow]
    leaving: list[str]

    @classmethod
    def of(cls, ours: Contents, combined: Combination) -> Self:
        had_sets = {row.id: row for row in ours.sets}
        had_people = {row.id: row for row in ours.participants}
        had_trials = {row.key: row for row in ours.trials}
        return cls(
            sets=[row for key, row in combined.sets.items() if had_sets.get(key) != row],
            people=[row for key, row in combined.people.items() if had_people.get(key) != row],
            trials=[row for key, row in combined.trials.items() if had_trials.get(key) != row],
            leaving=[each for each in had_people if each not in combined.people],
        )


def _store(
    db: Connection,
    ours: Contents,
    others: Sequence[Contents],
    combined: Combination,
    progress: Progress,
) -> MergeSummary:
    changes = _Changes.of(ours, combined)
    withdrawn = {WithdrawnRow(each, str(t)) for each, t in combined.withdrawals.traces.items()}
    insert(db, sorted(withdrawn.difference(ours.withdrawn)), existing="update")
    insert(db, sorted({row for other in others for row in other.credits}.difference(ours.credits)))
    used = {row.protocol for row in changes.people}
    protocols = [row for other in others for row in other.protocols if row.id in used]
    insert(db, protocols, existing="keep")
    _store_sets(db, ours, changes.sets)
    # Someone who turned out to be a copy leaves, and their events go to the original.
    events = [row for each in changes.leaving for row in fetch(db, EventRow, participant=each)]
    _free_names(db, "participants", "code", [*changes.leaving, *(row.id for row in changes.people)])
    insert(db, changes.people, existing="update")
    insert(db, changes.trials, existing="update")
    had_trials = {row.key for row in ours.trials}
    _store_logs(db, combined, [*events, *combined.events], had_trials, progress)
    erase(db, changes.leaving)
    return _summary(ours, others, combined, changes)


def _store_sets(db: Connection, ours: Contents, sets: list[SetRow]) -> None:
    before = {row.id: row.name for row in ours.sets}
    renamed = {before[row.id]: row.name for row in sets if before.get(row.id, row.name) != row.name}
    if renamed:
        follow_renaming(db, renamed)
    _free_names(db, "sets", "name", [row.id for row in sets])
    driver(db).executemany("DELETE FROM removed_sets WHERE id = ?", [(row.id,) for row in sets])
    insert(db, sets, existing="update")


def _free_names(db: Connection, table: str, column: str, ids: list[str]) -> None:
    """Two rows may swap names, which must stay unique at every step. No name has a line break."""
    statement = f"UPDATE {table} SET {column} = char(10) || id WHERE id = ?"
    driver(db).executemany(statement, [(each,) for each in ids])


def _summary(
    ours: Contents, others: Sequence[Contents], combined: Combination, changes: _Changes
) -> MergeSummary:
    def original(person: str) -> str:
        return combined.doubles.get(person, person)

    sets, people, trials = changes.sets, changes.people, changes.trials
    was_here = {original(row.id) for row in ours.participants}
    arrived = {original(row.id) for other in others for row in other.participants}
    finished = (row.key for row in ours.trials if row.finished)
    was_answered = {key._replace(participant=original(key.participant)) for key in finished}
    was_scored = {row.id for row in ours.sets if not row.practice}
    new_sets = [row for row in sets if row.id not in was_scored]
    new_people = sum(row.id not in was_here for row in people)
    new_answers = {row.key for row in trials if row.answered and row.key not in was_answered}
    updated = sum(row.participant in was_here and row.key not in new_answers for row in trials)
    return MergeSummary(
        sets=sum(not row.practice for row in new_sets),
        participants=new_people,
        labelings=len(new_answers),
        updated=len(sets) - len(new_sets) + len(people) - new_people + updated,
        erased=len(was_here - combined.people.keys()),
        blocked=len(arrived - combined.people.keys()),
        notes=tuple(combined.notes),
    )


def _store_logs(
    db: Connection,
    combined: Combination,
    events: list[EventRow],
    had_trials: Collection[TrialKey],
    progress: Progress,
) -> None:
    replaced = [key for key in combined.logs if key in had_trials]
    driver(db).executemany(
        "DELETE FROM actions WHERE (participant, [set], showing) = (?, ?, ?)", replaced
    )
    for key, source in track(combined.logs.items(), "Storing strokes", progress):
        if combined.trials[key].n_actions:
            insert(db, moved(source.contents.log_of(source.key), key))
    events = [
        row._replace(participant=combined.doubles[row.participant])
        if row.participant in combined.doubles
        else row
        for row in events
    ]
    insert(db, [row for row in events if row.trial in combined.trials], existing="keep")
