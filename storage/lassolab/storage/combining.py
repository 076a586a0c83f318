"""The rules by which copies of a study combine. They give one result in any order.

Nothing here touches a file: `merging` reads the study, and writes what has changed.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from lassolab.storage.identity import Answers, is_derived
from lassolab.storage.recognising import Double, Withdrawals, find_doubles
from lassolab.storage.reconciling import Conflict, Reconciler
from lassolab.storage.records import Contents, EventRow, SetRow, TrialKey, TrialRow, moved


class LogSource(NamedTuple):
    """Where a trial's strokes are to be read."""

    contents: Contents
    key: TrialKey


class Combination:
    """A study's rows, with those of other copies folded in.

    Attributes
    ----------
    logs
        For each trial whose strokes are now another's, where they are.
    doubles
        For each person who turned out to be a copy of another, that one's id.
    conflicts
        What must be settled before any of this is stored.
    notes
        What the user should know of the result.
    """

    def __init__(
        self, ours: Contents, others: Sequence[Contents], *, keep_first: bool, trust_codes: bool
    ) -> None:
        self.sets = {row.id: row for row in ours.sets}
        self.people = {row.id: row for row in ours.participants}
        self.trials = {row.key: row for row in ours.trials}
        self.logs: dict[TrialKey, LogSource] = {}
        self.events: list[EventRow] = []
        self.doubles: dict[str, str] = {}
        self.withdrawals = Withdrawals(trust_codes=trust_codes)
        self._ours = ours
        self._doubtful: list[Double] = []
        self._origin = dict.fromkeys((*self.sets, *self.people), ours.source)
        self._sources = {key: {0} for key, row in self.trials.items() if row.finished}
        self._rules = Reconciler(self.sets, self.people, self._origin, keep_first=keep_first)
        for row in (row for copy in (ours, *others) for row in copy.withdrawn):
            self.withdrawals.add(row.id, row.traces)
        for number, other in enumerate(others, start=1):
            self._fold(other, number)
        if any(other.participants or other.withdrawn for other in others):
            self._drop_withdrawn([ours, *(other for other in others if other.study)])
        self._ask_about_namesakes()
        self._check_names()
        self.conflicts = [c for c in self._rules.conflicts if self._is_kept(c.participant)]
        notes = [note.text for note in self._rules.clashes if self._is_kept(note.participant)]
        self.notes = list(dict.fromkeys(notes))

    def _fold(self, other: Contents, number: int) -> None:
        set_ids = self._fold_sets(other)
        for theirs in other.participants:
            ours = self.people.get(self.doubles.get(theirs.id, theirs.id))
            if ours is None:
                self.people[theirs.id], self._origin[theirs.id] = theirs, other.source
            elif ours != theirs:
                self.people[ours.id] = self._rules.person(ours, theirs, other.source)

        def our_key(key: TrialKey) -> TrialKey:
            person = self.doubles.get(key.participant, key.participant)
            return TrialKey(person, set_ids.get(key.set, key.set), key.showing)

        for trial in other.trials:
            key = our_key(their_key := trial.key)
            if key.participant in self.people and key.set in self.sets:
                self._fold_trial(moved([trial], key)[0], LogSource(other, their_key))
                if trial.finished:
                    self._sources.setdefault(key, set()).add(number)
        for event in other.events:
            self.events += moved([event], our_key(event.trial))
        while other.participants and (doubles := self._doubles()):
            self._join(doubles)

    def _doubles(self) -> list[Double]:
        if not any(map(is_derived, self.people)):
            self._doubtful = []
            return []
        answers = Answers(self.trials.values(), self.sets)
        sure, self._doubtful = find_doubles(self.people, self._sources, answers, self.withdrawals)
        return sure

    def _fold_trial(self, theirs: TrialRow, log: LogSource) -> None:
        key = theirs.key
        ours = self.trials.get(key)
        if ours is None:
            self.trials[key], self.logs[key] = theirs, log
        elif ours != theirs:
            self.trials[key], is_theirs = self._rules.trial(ours, theirs, log.contents.source)
            if is_theirs:
                self.logs[key] = log

    def _fold_sets(self, other: Contents) -> dict[str, str]:
        """Take in the sets, and return our ids for those that we know by another."""
        by_points = defaultdict(list)
        for row in self.sets.values():
            by_points[row.digest].append(row.id)
        ids = {}
        for theirs in other.sets:
            ours = self.sets.get(theirs.id)
            if ours is not None and ours.digest != theirs.digest:
                text = (
                    f"The points of the set {theirs.name!r} in {other.source} are not those that "
                    f"it has in {self._origin[ours.id]}."
                )
                self._rules.conflicts.append(Conflict(text))
                ids[theirs.id] = ""  # its trials belong to no set of ours
                continue
            if ours is None and theirs.digest in by_points:
                ours = self._same_set(theirs, by_points[theirs.digest], other.trials)
                ids[theirs.id] = (ours or theirs).id
            if ours is None:
                self.sets[theirs.id], self._origin[theirs.id] = theirs, other.source
            elif ours != theirs:
                self.sets[ours.id] = self._rules.set(ours, theirs, other.source)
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
                    own = self.trials.get(trial.key._replace(set=ours.id))
                    if own is not None and own.position == trial.position:
                        return ours
        return None

    def _join(self, doubles: list[Double]) -> None:
        """Make each copy one person with its original."""
        originals = {each.copy: each.original for each in doubles}
        self.doubles = {old: originals.get(new, new) for old, new in self.doubles.items()}
        self.doubles |= originals
        for copy, original in doubles:
            person, origin = self.people.pop(copy), self._origin[copy]
            self.people[original] = self._rules.person(self.people[original], person, origin)
            if copy in self.withdrawals:
                self.withdrawals.add(original)
        for old in [key for key in self.trials if key.participant in originals]:
            log = self.logs.pop(old, LogSource(self._ours, old))
            new = old._replace(participant=originals[old.participant])
            self._fold_trial(moved([self.trials.pop(old)], new)[0], log)
            if old in self._sources:
                self._sources.setdefault(new, set()).update(self._sources.pop(old))

    def _drop_withdrawn(self, studies: list[Contents]) -> None:
        stored = {row.id for study in studies for row in study.participants}
        answers = Answers(self.trials.values(), self.sets)
        self.withdrawals.recognise(self.people, self.sets, answers, stored)
        for each in self.people.keys() & {*self.withdrawals.traces, *self.withdrawals.repeats}:
            del self.people[each]
        for key in [key for key in self.trials if key.participant not in self.people]:
            del self.trials[key]
            self.logs.pop(key, None)
        for each, must_settle in self.withdrawals.doubts.items():
            if each in self.people:
                self._doubt(each, must_settle=must_settle)

    def _doubt(self, person: str, *, must_settle: bool) -> None:
        who = f"{self.people[person].code!r} ({person}) in {self._origin[person]}"
        if must_settle:
            self._ask(f"{who} has the code of someone who was withdrawn")
        else:
            text = (
                f"{who} was kept, but shares a code and answers with someone who was withdrawn. "
                "Check which of them asked."
            )
            self._rules.clashes.append(Conflict(text))

    def _ask_about_namesakes(self) -> None:
        """Two who have had one code stay two, once the user has given either another."""
        self._doubtful = [pair for pair in self._doubtful if self.people.keys() >= set(pair)]
        for copy, original in self._doubtful:
            who = f"{self.people[copy].code!r} in {self._origin[copy]}"
            other = f"{self.people[original].code!r} in {self._origin[original]}"
            if self.people[copy].code == self.people[original].code:
                self._ask(f"{who} may be {other}")
            elif self._origin[copy] != self._origin[original]:
                text = f"{who} and {other} have had one code and agree, but count as two people."
                self._rules.clashes.append(Conflict(text))

    def _ask(self, doubt: str) -> None:
        text = (
            f"{doubt}, but they have only easy answers in common. If they are two people, give "
            "them another code. If they are one, you can choose to trust the codes."
        )
        self._rules.conflicts += [Conflict(text, "participant"), Conflict(text, "trust_codes")]

    def _is_kept(self, person: str | None) -> bool:
        return person is None or self.doubles.get(person, person) in self.people

    def _check_names(self) -> None:
        holders: dict[str, str] = {}
        asked_about = set(map(frozenset, self._doubtful))
        for person in self.people.values():
            first = holders.setdefault(person.code, person.id)
            if first != person.id and {first, person.id} not in asked_about:
                text = self._clash(f"people have the code {person.code!r}", first, person.id)
                self._rules.conflicts.append(Conflict(text, "participant"))
        holders = {}
        for row in self.sets.values():
            if (first := holders.setdefault(row.name, row.id)) != row.id:
                text = self._clash(f"sets have the name {row.name!r}", first, row.id)
                self._rules.conflicts.append(Conflict(text, "set"))

    def _clash(self, what: str, first: str, second: str) -> str:
        places = f"in {self._origin[first]} and in {self._origin[second]}"
        return f"Two different {what}, {places}. Rename one of them."
