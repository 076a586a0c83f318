"""The rules by which copies of a study combine. They give one result in any order.

Nothing here touches a file: `merging` reads the study, and writes what has changed.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, Literal, TypeAlias, TypeVar

import numpy as np

from lassolab.core import renumber
from lassolab.storage.identity import DERIVED, derived_id, withdrawn_originals
from lassolab.storage.packing import unpack_labels
from lassolab.storage.records import (
    ActionRow,
    Contents,
    EventRow,
    ParticipantRow,
    SetRow,
    TrialRow,
    rekeyed,
)

_Named = TypeVar("_Named", SetRow, ParticipantRow)
_Excludable = TypeVar("_Excludable", ParticipantRow, TrialRow)

# What settles a conflict: renaming a participant or a set, or keeping the first answer.
Remedy: TypeAlias = Literal["participant", "set", "keep_first"]

_BLANK = (None, "", "{}")


class Combination:
    """A study's rows, with those of other copies folded in.

    Attributes
    ----------
    logs
        The actions of each trial whose log is now another copy's.
    new_ids
        People of the study who came without an id, and whose real one has now arrived.
    conflicts, remedies
        What must be settled before any of this is stored, and by which means.
    """

    def __init__(self, ours: Contents, others: Sequence[Contents], *, keep_first: bool) -> None:
        self.withdrawn = {row.id for copy in (ours, *others) for row in copy.withdrawn}
        for copy in (ours, *others):
            self.withdrawn |= withdrawn_originals(copy, self.withdrawn)
        self.sets = {row.id: row for row in ours.sets}
        self.people = {row.id: row for row in ours.participants if row.id not in self.withdrawn}
        self.trials = {row[:3]: row for row in ours.trials if row.participant in self.people}
        self.logs: dict[tuple[str, str, int], list[ActionRow]] = {}
        self.events: list[EventRow] = []
        self.new_ids: dict[str, str] = {}
        self.conflicts: list[str] = []
        self.remedies: set[Remedy] = set()
        self._keep_first = keep_first
        self._origin = dict.fromkeys((*self.sets, *self.people), ours.source)
        for other in others:
            self._fold(other)
        self._check_names()

    def _fold(self, other: Contents) -> None:
        set_ids = self._fold_sets(other)
        trials = rekeyed(other.trials, {}, set_ids)
        person_ids = self._fold_people(other, trials)
        logs = defaultdict(list)
        for action in rekeyed(other.actions, person_ids, set_ids):
            logs[action[:3]].append(action)
        for theirs in rekeyed(trials, person_ids, {}):
            if theirs.participant not in self.people or theirs.set not in self.sets:
                continue
            key = theirs[:3]
            ours = self.trials.get(key)
            if ours == theirs:
                continue
            if ours is None or self._prefer(theirs, ours, other.source):
                self.logs[key] = logs[key]
                best = theirs
            else:
                best = ours
            self.trials[key] = best if ours is None else _last_decision(best, ours, theirs)
        pauses = rekeyed(other.events, person_ids, set_ids)
        self.events += [pause for pause in pauses if pause[:3] in self.trials]

    def _fold_sets(self, other: Contents) -> dict[str, str]:
        """Take in the sets, and return our ids for those that we know by another."""
        by_points = defaultdict(list)
        for row in self.sets.values():
            by_points[row.digest].append(row.id)
        ids = {}
        for theirs in other.sets:
            ours = self.sets.get(theirs.id)
            if ours is not None and ours.digest != theirs.digest:
                self.conflicts.append(
                    f"The points of the set {theirs.name!r} in {other.source} are not those that "
                    f"it has in {self._origin[ours.id]}."
                )
                ids[theirs.id] = ""  # its trials belong to no set of ours
                continue
            if ours is None and theirs.digest in by_points:
                ours = self._same_set(theirs, by_points[theirs.digest], other.trials)
                ids[theirs.id] = (ours or theirs).id
            if ours is None:
                self.sets[theirs.id] = theirs
                self._origin[theirs.id] = other.source
                continue
            named = self._last_named(ours, theirs, other.source)
            self.sets[ours.id] = ours._replace(
                name=named.name,
                renamed_at=named.renamed_at,
                position=min(ours.position, theirs.position),
                practice=ours.practice and theirs.practice,
                **self._agreed(ours, theirs, ("separable", "tags", "labels"), other.source),
            )
        return ids

    def _same_set(self, theirs: SetRow, ids: list[str], trials: list[TrialRow]) -> SetRow | None:
        """Of our sets with the same points, the one with its name, or else with its trials.

        The second is a copy from before a renaming, whose answers would otherwise count twice.
        """
        alike = [self.sets[each] for each in ids]
        for ours in alike:
            if ours.name == theirs.name:
                return ours
        for trial in trials:
            if trial.set == theirs.id and trial.position is not None:
                for ours in alike:
                    own = self.trials.get((trial.participant, ours.id, trial.showing))
                    if own is not None and own.position == trial.position:
                        return ours
        return None

    def _fold_people(self, other: Contents, trials: list[TrialRow]) -> dict[str, str]:
        """Take in the people, and return our ids for those that we know by another."""
        by_code = {row.code: row for row in self.people.values()}
        ids = {}
        for theirs in other.participants:
            if theirs.id in self.withdrawn:
                continue
            namesake = by_code.get(theirs.code)
            if namesake is not None and theirs.id not in self.people:
                if self._is_copy(theirs, namesake, self.trials.values()):
                    ids[theirs.id] = namesake.id
                elif self._is_copy(namesake, theirs, trials):
                    self._change_id(namesake.id, theirs.id)
            ours = self.people.get(ids.get(theirs.id, theirs.id))
            if ours is None:
                self.people[theirs.id] = theirs
                self._origin[theirs.id] = other.source
            elif ours != theirs:
                named = self._last_named(ours, theirs, other.source)
                facts = "group", "protocol", "slot", "enrolled_at", "consented", "assented"
                self.people[ours.id] = _last_decision(ours, ours, theirs)._replace(
                    code=named.code,
                    renamed_at=named.renamed_at,
                    **self._agreed(ours, theirs, (*facts, "answers"), other.source),
                )
        return ids

    def _is_copy(
        self, copy: ParticipantRow, original: ParticipantRow, trials: Iterable[TrialRow]
    ) -> bool:
        """Whether someone who came without an id has exactly the original's code and answers."""
        if not copy.id.startswith(DERIVED):
            return False
        own = [row for row in trials if row.participant == original.id and row.set in self.sets]
        return copy.id == derived_id(original.code, own, self.sets)

    def _change_id(self, old: str, new: str) -> None:
        self.new_ids[old] = new
        self.people[new] = self.people.pop(old)._replace(id=new)
        self._origin[new] = self._origin[old]
        self.events = rekeyed(self.events, {old: new}, {})
        for key in [key for key in self.trials if key[0] == old]:
            moved = self.trials.pop(key)._replace(participant=new)
            self.trials[moved[:3]] = moved
            if key in self.logs:
                self.logs[moved[:3]] = rekeyed(self.logs.pop(key), {old: new}, {})

    def _last_named(self, ours: _Named, theirs: _Named, source: str) -> _Named:
        """The copy that was renamed last. A name that changed in any other way is a conflict."""
        if ours[1] != theirs[1] and ours.renamed_at == theirs.renamed_at:
            self.conflicts.append(
                f"{ours[1]!r} in {self._origin[ours.id]} is {theirs[1]!r} in {source}, and was "
                "not renamed. A spreadsheet may have changed it: spell it as before."
            )
        return theirs if theirs.renamed_at > ours.renamed_at else ours

    def _agreed(
        self, ours: _Named, theirs: _Named, fields: Iterable[str], source: str
    ) -> dict[str, Any]:
        """For each field, the value of whichever copy has one. Two values are a conflict."""
        values = {}
        for name in fields:
            mine, other = getattr(ours, name), getattr(theirs, name)
            values[name] = other if mine in _BLANK else mine
            if mine in _BLANK or other in _BLANK or mine == other:
                continue
            if name == "labels" and self._same_clusters(mine, other, ours.id):
                values[name] = min(mine, other)
            else:
                self.conflicts.append(
                    f"{source} and {self._origin[ours.id]} disagree on the {name} of {ours[1]!r}."
                )
        return values

    def _prefer(self, theirs: TrialRow, ours: TrialRow, source: str) -> bool:
        """Whether their state of a trial replaces ours."""
        if ours.labels is None or theirs.labels is None:
            return _rank(theirs) < _rank(ours)
        alike = self._same_clusters(ours.labels, theirs.labels, ours.set)
        same_end = (ours.finished_at, ours.n_actions) == (theirs.finished_at, theirs.n_actions)
        if alike and same_end and ours.finished_at:
            return False  # it is our own trial, perhaps with numbers that a spreadsheet rounded
        if not (alike or self._keep_first or ours.practice):
            self.conflicts.append(
                f"{self.people[ours.participant].code!r} has two different answers to the set "
                f"{self.sets[ours.set].name!r} (showing {ours.showing}), one of them in {source}. "
                "You can choose to keep the earlier one."
            )
            self.remedies.add("keep_first")
        return _rank(theirs) < _rank(ours)

    def _same_clusters(self, first: bytes, second: bytes, set_id: str) -> bool:
        n = self.sets[set_id].n_points
        return first == second or np.array_equal(
            renumber(unpack_labels(first, n)), renumber(unpack_labels(second, n))
        )

    def _check_names(self) -> None:
        people = {row.id: row.code for row in self.people.values()}
        sets = {row.id: row.name for row in self.sets.values()}
        kinds: dict[Remedy, tuple[dict[str, str], str]] = {
            "participant": (people, "people have the code"),
            "set": (sets, "sets have the name"),
        }
        for remedy, (names, clash) in kinds.items():
            holders: dict[str, str] = {}
            for each, name in names.items():
                first = holders.setdefault(name, each)
                if first != each:
                    self.conflicts.append(
                        f"Two different {clash} {name!r}, in {self._origin[first]} and in "
                        f"{self._origin[each]}. Rename one of them."
                    )
                    self.remedies.add(remedy)


def _rank(trial: TrialRow) -> tuple[object, ...]:
    """Lowest for the state to keep: the first to be finished, or else the furthest on."""
    return (
        not trial.finished,
        not trial.finished_at,
        trial.finished_at,
        -trial.n_actions,
        -(trial.seconds or 0.0),
        trial.position is None,
        repr(trial._replace(excluded="", decided_at="")),  # any fixed rule will do for a tie
    )


def _last_decision(row: _Excludable, ours: _Excludable, theirs: _Excludable) -> _Excludable:
    last = max(ours, theirs, key=lambda copy: (copy.decided_at, copy.excluded))
    return row._replace(excluded=last.excluded, decided_at=last.decided_at)
