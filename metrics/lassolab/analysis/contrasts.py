"""The design of a permutation test between two groups, or between two levels of a factor."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from lassolab.analysis.variables import Variable, values_of
from lassolab.core import Answer, Mask, StudyData


@dataclass(frozen=True)
class Contrast:
    """Two values of a variable.

    Attributes
    ----------
    paired
        Whether each person has both. A permutation then swaps a person's own answers. Otherwise it
        moves whole people from one side to the other.
    held
        The factors that vary within people, apart from this one. Only answers under the same levels
        of those are compared.
    """

    variable: Variable
    values: tuple[str, str]
    paired: bool
    held: tuple[str, ...]

    def is_first(self, answer: Answer) -> bool:
        """Whether an answer has the first of the two values."""
        return self.variable.value_of(answer) == self.values[0]

    def blocks(self, answers: Sequence[Answer]) -> Iterator[list[int]]:
        """Among one set's answers, the places of those that compare the two sides."""
        found: dict[object, dict[object, int]] = defaultdict(dict)
        for at, answer in enumerate(answers):
            if (value := self.variable.value_of(answer)) in self.values:
                block = found[tuple(answer.levels.get(factor) for factor in self.held)]
                block.setdefault((answer.participant, value if self.paired else None), at)
        for block in found.values():
            places = list(block.values())
            if self.paired:
                counts = Counter(answers[at].participant for at in places)
                places = [at for at in places if counts[answers[at].participant] == 2]
            if len({self.is_first(answers[at]) for at in places}) == 2:
                yield places

    def flips(self, first: Mask, permutations: int, random_state: int) -> Mask:
        """For each permutation, whose answers change sides. The first row changes nothing.

        ``first`` is each person's side, unless the contrast is paired. If there are no more
        arrangements than permutations, each is made once, and the test is exact.
        """
        people, rng = len(first), np.random.default_rng(random_state)
        exact = self._arrangements(int(first.sum()), people) <= permutations + 1
        if self.paired and exact:
            return (np.arange(2**people)[:, None] >> np.arange(people) & 1).astype(bool)
        if self.paired:
            flips = rng.random((permutations, people)) < 0.5
        elif exact:
            chosen = np.array([*itertools.combinations(range(people), first.sum())], dtype=int)
            sides = np.zeros((len(chosen), people), bool)
            np.put_along_axis(sides, chosen, True, axis=1)
            flips = sides[(sides != first).any(axis=1)] ^ first
        else:
            flips = rng.permuted(np.tile(first, (permutations, 1)), axis=1) ^ first
        return np.vstack([np.zeros(people, bool), flips])

    def smallest_p(self, people: int, other_people: int) -> float:
        """The p of the starkest difference that so many people could show."""
        everyone = people if self.paired else people + other_people
        mirrored = 2 if people == other_people else 1
        return min(1.0, mirrored / self._arrangements(people, everyone))

    def _arrangements(self, first: int, people: int) -> int:
        return 1 << people if self.paired else math.comb(people, first)


def contrasts(data: StudyData, variable: Variable) -> list[Contrast]:
    """Every two values of the group or of a factor."""
    within = within_factors(data)
    paired = variable.kind == "factor" and variable.name in within
    held = tuple(name for name in within if not paired or name != variable.name)
    pairs = itertools.combinations(values_of(variable, data), 2)
    return [Contrast(variable, values, paired, held) for values in pairs]


def within_factors(data: StudyData) -> list[str]:
    """The factors that vary within people. Where no protocol says, the answers show it."""
    seen = {(name, a.participant, level) for a in data.answers for name, level in a.levels.items()}
    levels_each = Counter((name, code) for name, code, _ in seen)
    shown = {name: "within" for (name, _), levels in levels_each.items() if levels > 1}
    return sorted(name for name, vary in {**shown, **data.factors}.items() if vary == "within")
