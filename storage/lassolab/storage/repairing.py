"""Build a sound study from what is whole in a damaged one, and from healthy copies."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from sqlalchemy import Connection

from lassolab.core import Progress, silent
from lassolab.storage.database import Database, create_tables
from lassolab.storage.integrity import Damage, Examination, damage_error
from lassolab.storage.records import (
    ActionRow,
    Contents,
    ParticipantRow,
    ProtocolRow,
    StudyRow,
    TrialKey,
    TrialRow,
    new_study_row,
)
from lassolab.storage.rows import TABLES, AnyRow, driver, fetch, fetch_one, insert, key_of, put

_ROWS_AT_ONCE = 500


def repaired(
    snapshot: Database, copies: Sequence[Contents], progress: Progress = silent
) -> tuple[Database, list[str]]:
    """A private study in which the copies fill every gap, and the names of what was damaged.

    Raises `DamageError` if they cannot.
    """
    result = snapshot.blank()
    with snapshot.connected() as damaged, result.writing("foreign_keys = OFF") as db:
        found = Examination(damaged, progress, snapshot.path.name)
        _copy_whole_rows(found, db)
        healthy = _HealthyRows(copies)
        left = [each for each in found.damage if not _replace(db, damaged, each, healthy)]
        if left:
            advice = (
                "The other copies lack this, or have only an earlier state of it, so nothing was "
                "changed. A backup that skips what is damaged gives a study to go on with."
            )
            raise damage_error(snapshot, found.described(left), advice)
        return result, found.described()


def salvaged(snapshot: Database, progress: Progress = silent) -> tuple[Database, list[str]]:
    """A private study without whatever is damaged or rests on that, and the names of the damage."""
    result = snapshot.blank()
    with snapshot.connected() as damaged, result.writing("foreign_keys = OFF") as db:
        found = Examination(damaged, progress, snapshot.path.name)
        _copy_whole_rows(found, db)
        _drop_orphans(db)
        for each in found.damage:
            if each.kind is ActionRow and each.key is not None:
                _drop_strokes(db, each.trial)
        return result, found.described()


class _HealthyRows:
    """The healthy copies' versions of a row, the furthest on first."""

    def __init__(self, copies: Sequence[Contents]) -> None:
        self._copies = copies
        self._rows: dict[tuple[type, AnyRow], list[Any]] = {}
        for copy in copies:
            tables: list[Sequence[AnyRow]] = [
                *(copy.protocols, copy.sets, copy.participants, copy.trials),
                *(copy.events, copy.withdrawn, copy.credits),
            ]
            for row in (row for table in tables for row in table):
                self._rows.setdefault((type(row), key_of(row)), []).append(row)

    def of(self, damage: Damage) -> Iterator[Any]:
        if damage.kind is StudyRow:
            yield from (copy.study for copy in self._copies if copy.study is not None)
        elif damage.kind is ActionRow and damage.key is not None:
            for copy in self._copies:
                log = copy.log_of(damage.trial)
                yield from (row for row in log if key_of(row) == damage.key)
        elif damage.kind is not None and damage.key is not None:
            rows = self._rows.get((damage.kind, damage.key), [])
            if damage.kind is TrialRow:
                rows = sorted(rows, key=lambda trial: (not trial.finished, -trial.n_actions))
            yield from rows


def _copy_whole_rows(found: Examination, db: Connection) -> None:
    create_tables(db)
    for kind in TABLES:
        rows = found.whole_rows(ActionRow) if kind is ActionRow else iter(found.rows[kind])
        while some := list(islice(rows, _ROWS_AT_ONCE)):
            insert(db, some, existing="keep")


def _replace(db: Connection, damaged: Connection, damage: Damage, healthy: _HealthyRows) -> bool:
    """Store a healthy version of a lost row, and return whether the damage is now made good."""
    if damage.kind is None or (damage.kind is StudyRow and fetch(db, StudyRow)):
        return True
    row = next(healthy.of(damage), None)
    if row is None or (isinstance(row, TrialRow) and _was_further_on(db, damaged, row)):
        return False
    if isinstance(row, StudyRow):
        row = row._replace(last_participant=None)
    put(db, row)
    if isinstance(row, StudyRow | ParticipantRow) and row.protocol is not None:
        insert(db, islice(healthy.of(Damage(ProtocolRow, (row.protocol,))), 1), existing="keep")
    if isinstance(row, TrialRow):  # strokes that were lost with it could not be counted
        for number in range(row.n_actions):
            insert(
                db, islice(healthy.of(Damage(ActionRow, (*row.key, number))), 1), existing="keep"
            )
    return True


def _was_further_on(db: Connection, damaged: Connection, healthy: TrialRow) -> bool:
    """Whether a copy would put a damaged trial back to an earlier state, as if none were lost."""
    if healthy.finished:
        return False
    if len(fetch(db, ActionRow, **healthy.key._asdict())) > healthy.n_actions:
        return True
    query = "SELECT 1 FROM trials WHERE (participant, [set], showing) = (?, ?, ?) AND labels > ''"
    try:
        return bool(driver(damaged).execute(query, healthy.key).fetchall())
    except driver(damaged).Error:
        return False


def _drop_orphans(db: Connection) -> None:
    versions = {row.id for row in fetch(db, ProtocolRow)}
    study = fetch_one(db, StudyRow)
    if study is None or study.protocol not in versions:
        put(db, empty := ProtocolRow.of("{}"))
        put(db, study._replace(protocol=empty.id) if study else new_study_row(empty))
    for person in fetch(db, ParticipantRow):
        if person.protocol is not None and person.protocol not in versions:
            put(db, person._replace(protocol=None))
    driver(db).execute(
        "DELETE FROM trials WHERE participant NOT IN (SELECT id FROM participants) "
        "OR [set] NOT IN (SELECT id FROM sets)"
    )
    for table in ("actions", "events"):
        driver(db).execute(
            f"DELETE FROM {table} WHERE (participant, [set], showing) "
            "NOT IN (SELECT participant, [set], showing FROM trials)"
        )


def _drop_strokes(db: Connection, key: TrialKey) -> None:
    """A log with a gap would replay wrongly. A finished trial keeps its labels without it."""
    for trial in fetch(db, TrialRow, **key._asdict()):
        driver(db).execute(
            "DELETE FROM actions WHERE (participant, [set], showing) = (?, ?, ?)", key
        )
        put(db, trial._replace(n_actions=0))
