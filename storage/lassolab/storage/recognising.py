"""Find, among people from several copies, who is there twice and who has been withdrawn."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import NamedTuple

from lassolab.storage.identity import (
    Answers,
    Traces,
    derived_id,
    is_derived,
    is_distinctive,
    is_enrolled,
)
from lassolab.storage.records import ParticipantRow, SetRow, TrialKey

_FORMAT_1_ORIGINAL = "o"  # begins a withdrawn id: whoever that derived id was a copy of


class Double(NamedTuple):
    """A person who came without an id, and the one whom they are a copy of."""

    copy: str
    original: str
    is_guess: bool = False  # only a code and easy answers join them, and one adds to the other


def find_doubles(
    people: Mapping[str, ParticipantRow],
    sources: Mapping[TrialKey, set[int]],
    answers: Answers,
    withdrawals: "Withdrawals",
) -> list[Double]:
    """Pair each copy with one original. ``sources`` has the studies and folders with each answer.

    Two people who stand side by side in one source are the same only if they have shared a code.
    """
    place = {each: number for number, each in enumerate(people)}

    def paired(*two: str) -> Double:
        original, copy = sorted(two, key=lambda each: (is_derived(each), place[each]))
        return Double(copy, original)

    holders = defaultdict(list)
    for person in people.values():
        for code in person.codes:
            holders[code].append(person.id)
    namesakes = []
    for pair in {paired(*two) for ids in holders.values() for two in combinations(ids, 2)}:
        if not is_derived(pair.copy):
            continue
        copy, original = people[pair.copy], people[pair.original]
        shared, differing = answers.compare(copy.id, original.id)
        if not shared or differing:
            continue
        if not any(answers.weight(copy.id, each, [original.id]) for each in shared):
            if not _may_join_on_easy_answers(copy, original, answers, withdrawals):
                continue
            later = max(copy.id, original.id, key=place.__getitem__)
            pair = pair._replace(is_guess=len(answers.of(later)) > len(shared))
        namesakes.append((-len(shared), copy.code != original.code, pair))
    pairs = [pair for *_, pair in sorted(namesakes)]
    kinds = set(map(frozenset, sources.values()))
    if any(one.isdisjoint(other) for one, other in combinations(kinds, 2)):
        for one in sorted(filter(is_derived, people)):
            pairs += [paired(one, other) for other in _look_alikes(one, sources, answers)]
    doubles: dict[str, Double] = {}
    for pair in pairs:
        if pair.copy not in doubles and pair.original not in doubles:
            doubles[pair.copy] = pair
    return [each for each in doubles.values() if each.original not in doubles]


def _may_join_on_easy_answers(
    copy: ParticipantRow, original: ParticipantRow, answers: Answers, withdrawals: "Withdrawals"
) -> bool:
    """One must be an earlier state of the other, and no withdrawal may pass between them."""
    copied, own = answers.of(copy.id).keys(), answers.of(original.id).keys()
    if copied <= own:
        return copy.id not in withdrawals
    return own <= copied and not any(withdrawals.may_be(each, answers) for each in (copy, original))


def _look_alikes(
    person: str, sources: Mapping[TrialKey, set[int]], answers: Answers
) -> Iterator[str]:
    own = answers.of(person)
    pairs = [givers for givers in map(answers.givers, own) if len(givers) == 2]
    for other in sorted({each for givers in pairs for each in givers} - {person}):
        shared, differing = answers.compare(person, other)
        weights = [
            answers.weight(person, each, [other])
            for each in shared
            if sources[own[each].key].isdisjoint(sources[answers.of(other)[each].key])
        ]
        if is_distinctive(weights, differing):
            yield other


class Withdrawals:
    """The withdrawn ids of several copies, with their traces.

    Attributes
    ----------
    doubts
        By id, people who may be a withdrawn one, and whether the user must settle that first.
        Only a code and easy answers speak for it, which is too little to erase anyone.
    """

    def __init__(self) -> None:
        self.traces: dict[str, Traces] = {}
        self.doubts: dict[str, bool] = {}

    def __contains__(self, person: str) -> bool:
        return person in self.traces

    def add(self, person: str, traces: str = "") -> Traces:
        """Note a withdrawn id."""
        known = self.traces.setdefault(person, Traces(person))
        known.add_text(traces)
        return known

    def may_be(self, person: ParticipantRow, answers: Answers) -> bool:
        """Whether they are withdrawn, or have the code and answers of someone who is."""
        return person.id in self or any(
            _fits(person, each, answers) for each in self.traces.values()
        )

    def recognise(
        self, people: Mapping[str, ParticipantRow], sets: Mapping[str, SetRow], answers: Answers
    ) -> None:
        """Add the ids of those who are withdrawn people, and learn whatever else they answered."""
        self._recognise_format_1(people, sets, answers)
        found = {each: self.traces[each] for each in people if each in self}
        while True:
            for each in found:
                self.add(each)
            for each, traces in found.items():
                # An enrolled person's own traces show that they have been found.
                for known in {traces, self.traces[each]} if is_enrolled(each) else {traces}:
                    known.add_person(people[each], answers, aliases=self.traces)
            if not (found := self._newly_recognised(people, answers)):
                return

    def _newly_recognised(
        self, people: Mapping[str, ParticipantRow], answers: Answers
    ) -> dict[str, Traces]:
        traced = [traces for traces in self.traces.values() if str(traces)]
        without_id = [traces for traces in traced if not is_enrolled(traces.owner)]
        found = {}
        for person in people.values():
            for traces in without_id if is_enrolled(person.id) else traced:
                if person.id not in self and self._matches(person, traces, people, answers):
                    found[person.id] = traces
        return found

    def _matches(
        self,
        person: ParticipantRow,
        traces: Traces,
        people: Mapping[str, ParticipantRow],
        answers: Answers,
    ) -> bool:
        shared, differing = traces.compare(answers.of(person.id))
        if not shared:
            return False
        weights = [
            weight if all(each in self for each in answers.givers(answer) - {person.id}) else 0
            for answer, weight in shared.items()
        ]
        if is_distinctive(weights, differing):
            return True
        if differing or not traces.has_code(person.codes):
            return False
        has_namesake = is_enrolled(person.id) and self._has_namesake(
            person, traces, people, answers
        )
        if has_namesake:
            self.doubts.setdefault(person.id, False)
            return False
        if any(weights) or (is_derived(person.id) and len(shared) == len(answers.of(person.id))):
            return True
        # Giving them another code is how the user says that this is someone else.
        self.doubts[person.id] = self.doubts.get(person.id) or traces.has_code([person.code])
        return False

    def _has_namesake(
        self,
        person: ParticipantRow,
        traces: Traces,
        people: Mapping[str, ParticipantRow],
        answers: Answers,
    ) -> bool:
        """Whether the traces fit another enrolled person too, which makes erasing a guess."""
        for other in people.values():
            if other is not person and is_enrolled(other.id) and _fits(other, traces, answers):
                return True
        return any(
            is_enrolled(each.owner) and each.has_code(person.codes) for each in self.traces.values()
        )

    def _recognise_format_1(
        self, people: Mapping[str, ParticipantRow], sets: Mapping[str, SetRow], answers: Answers
    ) -> None:
        """Format 1 kept no traces, but the ids that a person's code and answers would be given."""
        if any(each.startswith(_FORMAT_1_ORIGINAL) for each in self.traces):
            for person in people.values():
                if trials := answers.of(person.id).values():
                    derived = derived_id(person.code, trials, sets)
                    if _FORMAT_1_ORIGINAL + derived[1:] in self:
                        if any(answers.weight(person.id, each) for each in answers.of(person.id)):
                            self.add(person.id)
                        else:
                            self.doubts[person.id] = True


def _fits(person: ParticipantRow, traces: Traces, answers: Answers) -> bool:
    """Whether they have had one of these codes, and their answers agree."""
    if not traces.has_code(person.codes):
        return False
    shared, differing = traces.compare(answers.of(person.id))
    return bool(shared) and not differing
