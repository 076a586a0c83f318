"""Find, among people from several copies, who is there twice and who has been withdrawn."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import combinations
from typing import Literal, NamedTuple

from lassolab.storage.identity import (
    Answers,
    Fingerprint,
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


class Doubles(NamedTuple):
    """Pairs who are one person, and pairs for whom only a code and easy answers speak."""

    sure: list[Double]
    doubtful: list[Double]


def find_doubles(
    people: Mapping[str, ParticipantRow],
    sources: Mapping[TrialKey, set[int]],
    answers: Answers,
    withdrawals: "Withdrawals",
) -> Doubles:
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
    namesakes = {paired(*two) for ids in holders.values() for two in combinations(ids, 2)}
    pairs, doubtful = _judge_namesakes(namesakes, people, sources, answers, withdrawals)
    kinds = set(map(frozenset, sources.values()))
    if any(one.isdisjoint(other) for one, other in combinations(kinds, 2)):
        for one in sorted(filter(is_derived, people)):
            pairs += [paired(one, other) for other in _look_alikes(one, sources, answers)]
    doubles: dict[str, Double] = {}
    for pair in pairs:
        if pair.copy not in doubles and pair.original not in doubles:
            doubles[pair.copy] = pair
    return Doubles([each for each in doubles.values() if each.original not in doubles], doubtful)


def _judge_namesakes(
    pairs: Iterable[Double],
    people: Mapping[str, ParticipantRow],
    sources: Mapping[TrialKey, set[int]],
    answers: Answers,
    withdrawals: "Withdrawals",
) -> Doubles:
    """Of pairs who have shared a code, those whose answers agree. The best matches come first."""
    ranked, doubtful = [], []
    for pair in sorted(pair for pair in pairs if is_derived(pair.copy)):
        copy, original = people[pair.copy], people[pair.original]
        shared, differing = answers.compare(copy.id, original.id)
        if not shared or differing:
            continue
        if any(answers.weight(copy.id, each, [original.id]) for each in shared):
            is_sure = True
        elif answers.of(copy.id).keys() == answers.of(original.id).keys():
            # Nothing tells this from a folder that is imported into the study that it came from.
            apart = all(_stand_apart(*pair, each, sources, answers) for each in shared)
            is_sure = apart and copy.id not in withdrawals
        elif any(withdrawals.may_be(each, answers) for each in (copy, original)):
            continue  # a withdrawal must not pass from one to the other: each is judged alone
        else:
            is_sure = withdrawals.trust_codes and copy.code == original.code
        if is_sure:
            ranked.append((-len(shared), copy.code != original.code, pair))
        else:
            doubtful.append(pair)
    return Doubles([pair for *_, pair in sorted(ranked)], doubtful)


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
            if _stand_apart(person, other, each, sources, answers)
        ]
        if is_distinctive(weights, differing):
            yield other


def _stand_apart(
    one: str,
    other: str,
    answer: Fingerprint,
    sources: Mapping[TrialKey, set[int]],
    answers: Answers,
) -> bool:
    """Whether no study or folder has this answer from both, and so counts them as two already."""
    first, second = (sources[answers.of(each)[answer].key] for each in (one, other))
    return first.isdisjoint(second)


class Withdrawals:
    """The withdrawn ids of several copies, with their traces.

    Parameters
    ----------
    trust_codes
        Whether the user has said that a code with easy answers is enough to know someone by.

    Attributes
    ----------
    repeats
        People who bring just the code and the easy answers of someone withdrawn, as that one's
        folder would. They are left out, but their ids are not withdrawn, so no copy erases anyone.
    doubts
        By id, people who may be a withdrawn one, and whether the user must settle that first.
        Only a code and easy answers speak for it, which is too little to erase anyone.
    """

    def __init__(self, *, trust_codes: bool) -> None:
        self.trust_codes = trust_codes
        self.repeats: set[str] = set()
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
        self,
        people: Mapping[str, ParticipantRow],
        sets: Mapping[str, SetRow],
        answers: Answers,
        stored: Collection[str],
    ) -> None:
        """Add the ids of those who are withdrawn people, and learn whatever else they answered.

        ``stored`` has the ids of those whom a study holds. The others come from folders alone.
        """
        self._recognise_format_1(people, sets, answers)
        found = {each: self.traces[each] for each in people if each in self}
        while True:
            for each in found:
                self.add(each)
            for each, traces in found.items():
                # An enrolled person's own traces show that they have been found.
                for known in {traces, self.traces[each]} if is_enrolled(each) else {traces}:
                    known.add_person(people[each], answers, aliases=self.traces)
            if not (found := self._newly_recognised(people, answers, stored)):
                return

    def _newly_recognised(
        self, people: Mapping[str, ParticipantRow], answers: Answers, stored: Collection[str]
    ) -> dict[str, Traces]:
        traced = [traces for traces in self.traces.values() if str(traces)]
        without_id = [traces for traces in traced if not is_enrolled(traces.owner)]
        found = {}
        for person in people.values():
            for traces in without_id if is_enrolled(person.id) else traced:
                if person.id in self:
                    continue
                match self._likeness(person, traces, people, answers):
                    case "same":
                        found[person.id] = traces
                    case "easy" if _is_repeat(person, traces, answers) and person.id not in stored:
                        self.repeats.add(person.id)
                    # Giving them another code is how the user says that this is someone else.
                    case "easy" if traces.has_code([person.code]):
                        if self.trust_codes:
                            found[person.id] = traces
                        else:
                            self.doubts[person.id] = True
                    case "easy" | "one of two":
                        self.doubts.setdefault(person.id, False)
        return found

    def _likeness(
        self,
        person: ParticipantRow,
        traces: Traces,
        people: Mapping[str, ParticipantRow],
        answers: Answers,
    ) -> Literal["same", "easy", "one of two", "other"]:
        """How well traces fit a person. "easy" is a code, with only easy answers in common."""
        shared, differing = traces.compare(answers.of(person.id))
        if not shared:
            return "other"
        weights = [
            weight if all(each in self for each in answers.givers(answer) - {person.id}) else 0
            for answer, weight in shared.items()
        ]
        if is_distinctive(weights, differing):
            return "same"
        if differing or not traces.has_code(person.codes):
            return "other"
        if is_enrolled(person.id) and self._has_namesake(person, traces, people, answers):
            return "one of two"
        return "same" if any(weights) else "easy"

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
        if not any(each.startswith(_FORMAT_1_ORIGINAL) for each in self.traces):
            return
        for person in people.values():
            own = answers.of(person.id)
            derived = derived_id(person.code, own.values(), sets)
            if not own or _FORMAT_1_ORIGINAL + derived[1:] not in self:
                continue
            if self.trust_codes or any(answers.weight(person.id, each) for each in own):
                self.add(person.id)
            else:
                self.doubts[person.id] = True


def _is_repeat(person: ParticipantRow, traces: Traces, answers: Answers) -> bool:
    """Whether someone without an id has given just the answers that the traces know of."""
    shared, _ = traces.compare(own := answers.of(person.id))
    return is_derived(person.id) and len(shared) == len(own) == traces.n_answers


def _fits(person: ParticipantRow, traces: Traces, answers: Answers) -> bool:
    """Whether they have had one of these codes, and their answers agree."""
    if not traces.has_code(person.codes):
        return False
    shared, differing = traces.compare(answers.of(person.id))
    return bool(shared) and not differing
