"""Make one row of two copies' versions of a set, a person or a trial."""

import json
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar

import numpy as np

from lassolab.core import renumber
from lassolab.storage import decisions
from lassolab.storage.packing import pack_answers, pack_texts, unpack_labels
from lassolab.storage.records import (
    PARTICIPANT_STAGES,
    TRIAL_STAGES,
    Excludable,
    ParticipantRow,
    SetRow,
    TrialRow,
)

_Named = TypeVar("_Named", SetRow, ParticipantRow)

# What settles a conflict: renaming a participant or a set, or one of the `MergeOptions`.
Remedy: TypeAlias = Literal["participant", "set", "keep_first", "trust_codes"]

_BLANK = (None, "", "{}", "[]")
_SET_FACTS = "separable", "tags", "ids", "original"
_PERSON_FACTS = (
    *("protocol", "slot", "enrolled_at", "consented", "assented"),
    *("station", "levels", "level_slot", "platform_id", "link", "seed"),
)
_PLAN = "position", "levels", "mirrored", "rotation", "break_before"


class Conflict(NamedTuple):
    """A disagreement, what settles it, and whom it is about."""

    text: str
    remedy: Remedy | None = None
    participant: str | None = None


class Reconciler:
    """Its methods take our version of a row, theirs, and the name of their copy.

    Attributes
    ----------
    conflicts
        Disagreements that stop a merge.
    clashes
        Decisions that were made unaware of each other. One stands, and the user is told which.
    """

    def __init__(
        self,
        sets: Mapping[str, SetRow],
        people: Mapping[str, ParticipantRow],
        origin: Mapping[str, str],
        *,
        keep_first: bool,
    ) -> None:
        self._sets, self._people, self._origin = sets, people, origin
        self._keep_first = keep_first
        self.conflicts: list[Conflict] = []
        self.clashes: list[Conflict] = []

    def set(self, ours: SetRow, theirs: SetRow, source: str) -> SetRow:
        """Two versions of a set with the same points."""
        name, name_history = self._name(ours, theirs, "name", source)
        attribute_history = decisions.merged(ours.attribute_history, theirs.attribute_history)
        versions = decisions.standing(attribute_history) or [ours.attributes, theirs.attributes]
        labelled = min(
            ours,
            theirs,
            key=lambda row: (row.labels is None, row.class_names == "[]", row.labels or b""),
        )
        if ours.labels and theirs.labels and not self._alike(ours.labels, theirs.labels, ours.id):
            self._disagree(ours, "labels", source)
        return ours._replace(
            name=name,
            name_history=name_history,
            renamed_at=max(ours.renamed_at, theirs.renamed_at),
            position=min(ours.position, theirs.position),
            practice=ours.practice and theirs.practice,
            labels=labelled.labels,
            class_names=labelled.class_names,
            attributes=self._united(ours, versions, "column", source),
            attribute_history=attribute_history,
            **self._agreed(ours, theirs, _SET_FACTS, source),
        )

    def person(self, ours: ParticipantRow, theirs: ParticipantRow, source: str) -> ParticipantRow:
        """Two versions of a person. Under another id, theirs is a copy, which yields to ours."""
        if theirs.id != ours.id:
            theirs = _as_copy_of(ours, theirs)
        code, code_history = self._name(ours, theirs, "code", source)
        group_history = decisions.merged(ours.group_history, theirs.group_history)
        if group_history:
            group = self._decided(ours, "group", group_history, ours.group_history)
            first_group = max(ours.enrolled_group, theirs.enrolled_group)
        else:
            group, first_group = self._agreed(ours, theirs, ["group"], source)["group"], None
        latest = max(
            ours, theirs, key=lambda row: (bool(row.token_hash), row.active_at, row.token_hash)
        )
        return self._with_exclusion(ours, ours, theirs, repr(code))._replace(
            code=code,
            code_history=code_history,
            earlier_codes=pack_texts(sorted((ours.codes | theirs.codes) - {code})),
            renamed_at=max(ours.renamed_at, theirs.renamed_at),
            group=group,
            first_group=first_group,
            group_history=group_history,
            answers=self._united(ours, [ours.answers, theirs.answers], "answer to", source),
            stage=max(ours.stage, theirs.stage, key=PARTICIPANT_STAGES.index),
            active_at=max(ours.active_at, theirs.active_at),
            token_hash=latest.token_hash,
            **self._agreed(ours, theirs, _PERSON_FACTS, source),
        )

    def trial(self, ours: TrialRow, theirs: TrialRow, source: str) -> tuple[TrialRow, bool]:
        """Two states of a trial, and whether the strokes that go with the result are theirs."""
        code, name = self._people[ours.participant].code, self._sets[ours.set].name
        is_theirs = _rank(theirs) < _rank(ours)
        if ours.labels is not None and theirs.labels is not None:
            alike = self._alike(ours.labels, theirs.labels, ours.set)
            same_end = (ours.finished_at, ours.n_actions) == (theirs.finished_at, theirs.n_actions)
            if alike and same_end and ours.finished_at:
                is_theirs = False  # our own trial, perhaps with numbers that a spreadsheet rounded
            elif not (alike or self._keep_first or ours.practice):
                text = (
                    f"{code!r} has two different answers to the set {name!r} (showing "
                    f"{ours.showing}), one of them in {source}. You can choose to keep the "
                    "earlier one."
                )
                self.conflicts.append(Conflict(text, "keep_first", ours.participant))
        best, other = (theirs, ours) if is_theirs else (ours, theirs)
        if best.position is None and other.position is not None:
            best = best._replace(**{field: getattr(other, field) for field in _PLAN})
        what = f"{code!r} on the set {name!r} (showing {ours.showing})"
        return self._with_exclusion(best, ours, theirs, what), is_theirs

    def _with_exclusion(
        self, row: Excludable, ours: Excludable, theirs: Excludable, what: str
    ) -> Excludable:
        """In a clash the exclusion stands: leaving data out is the safer mistake."""
        history = decisions.merged(ours.exclusion_history, theirs.exclusion_history)
        reasons = decisions.standing(history) or [max(ours.excluded, theirs.excluded)]
        if len(reasons) > 1 and not reasons[0] and history != ours.exclusion_history:
            text = (
                f"Clash: one copy excluded {what} and another included them, neither knowing of "
                "the other. They are now excluded; include them again if that is wrong."
            )
            person = ours.id if isinstance(ours, ParticipantRow) else ours.participant
            self.clashes.append(Conflict(text, participant=person))
        decided_at = max(ours.decided_at, theirs.decided_at)
        return row._replace(excluded=reasons[-1], exclusion_history=history, decided_at=decided_at)

    def _name(self, ours: _Named, theirs: _Named, field: str, source: str) -> tuple[str, str]:
        """A code or a set's name, and its history. One that changed by itself is a conflict."""
        mine, other = getattr(ours, field), getattr(theirs, field)
        before, theirs_before = (getattr(row, f"{field}_history") for row in (ours, theirs))
        history = decisions.merged(before, theirs_before)
        if before != theirs_before:
            return self._decided(ours, field, history, before), history
        if mine != other:
            text = (
                f"{mine!r} in {self._origin[ours.id]} is {other!r} in {source}, and was not "
                "renamed. A spreadsheet may have changed it: spell it as before."
            )
            self.conflicts.append(Conflict(text, participant=_person_id(ours)))
        return mine, history

    def _decided(self, ours: _Named, field: str, history: str, before: str) -> str:
        values = decisions.standing(history) or [getattr(ours, field)]
        if len(values) > 1 and history != before:
            text = (
                f"Clash: copies changed the {field} of {_name_of(ours)!r} to "
                f"{' and to '.join(map(repr, values))}, neither knowing of the other. "
                f"It is now {values[-1]!r}."
            )
            self.clashes.append(Conflict(text, participant=_person_id(ours)))
        return values[-1]

    def _agreed(
        self, ours: _Named, theirs: _Named, fields: Iterable[str], source: str
    ) -> dict[str, Any]:
        """For each field, the value of whichever copy has one. Two values are a conflict."""
        values = {}
        for field in fields:
            mine, other = getattr(ours, field), getattr(theirs, field)
            values[field] = other if mine in _BLANK else mine
            if mine not in _BLANK and other not in _BLANK and mine != other:
                self._disagree(ours, field.replace("_", " "), source)
        return values

    def _united(self, ours: _Named, versions: Iterable[str], what: str, source: str) -> str:
        """Every entry of some JSON tables. Two values for one are a conflict."""
        united: dict[str, str] = {}
        for version in versions:
            for key, value in json.loads(version).items():
                if united.setdefault(key, value) != value and not self._keep_first:
                    self._disagree(ours, f"{what} {key!r}", source, "keep_first")
        return pack_answers(united)

    def _disagree(self, ours: _Named, what: str, source: str, remedy: Remedy | None = None) -> None:
        text = f"{source} and {self._origin[ours.id]} disagree on the {what} of {_name_of(ours)!r}."
        self.conflicts.append(Conflict(text, remedy, _person_id(ours)))

    def _alike(self, first: bytes, second: bytes, set_id: str) -> bool:
        n = self._sets[set_id].n_points
        return first == second or np.array_equal(
            renumber(unpack_labels(first, n)), renumber(unpack_labels(second, n))
        )


def _as_copy_of(original: ParticipantRow, copy: ParticipantRow) -> ParticipantRow:
    """What a copy adds: decisions made about it, and facts that the original lacks.

    A public export's random code is not remembered, as that would undo its purpose.
    """
    facts = {
        field: getattr(original, field)
        for field in ("group", "answers", *_PERSON_FACTS)
        if original.enrolled_at or getattr(original, field) not in _BLANK
    }
    if not copy.code_history:
        facts |= {"code": original.code, "code_history": original.code_history}
    return copy._replace(id=original.id, **facts)


def _name_of(row: SetRow | ParticipantRow) -> str:
    return row.name if isinstance(row, SetRow) else row.code


def _person_id(row: SetRow | ParticipantRow) -> str | None:
    return None if isinstance(row, SetRow) else row.id


def _rank(trial: TrialRow) -> tuple[object, ...]:
    """Lowest for the state to keep: the first to be finished, or else the furthest on."""
    return (
        not trial.finished,
        not trial.finished_at,
        trial.finished_at,
        -trial.n_actions,
        -TRIAL_STAGES.index(trial.stage),
        -(trial.seconds or 0.0),
        trial.position is None,
        # Any fixed rule will do for a tie.
        repr(trial._replace(excluded="", decided_at="", exclusion_history="")),
    )
