"""Deal a newcomer their condition and their rows of the Latin squares, so that all are balanced."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from lassolab.storage.collecting import Place

_Item = TypeVar("_Item")


class StationNumber(NamedTuple):
    """Which of several stations this is: ``number`` from 1, of ``total``."""

    number: int
    total: int

    @property
    def is_second(self) -> bool:
        """Whether it is the one of its pair that works backwards."""
        return self.number % 2 == 0


class Dealer:
    """Gives each newcomer what has been used least.

    Parameters
    ----------
    taken
        How many people of the newcomer's group hold each place.
    station
        Breaks ties. Stations work in pairs, from the two ends of a list, so what a pair has dealt
        is as even as what one station would have. Without a number, ties fall by chance.
    rng
        The newcomer's own generator.
    """

    def __init__(
        self, taken: Mapping[Place, int], station: StationNumber | None, rng: random.Random
    ) -> None:
        self._taken, self._station, self._rng = taken, station, rng

    def place(self, conditions: Sequence[str], n_blocks: int, n_sets: int | None) -> Place:
        """Choose among the conditions between people, and then the two orders.

        ``n_sets`` is None where the sets need no row of the square.
        """
        people = self._uses("levels")
        levels = min(self._in_turn(conditions), key=people.__getitem__)
        level_slot = slot = None
        if n_blocks > 1:
            uses = [self._uses("level_slot", levels=levels)]
            # Conditions must not all begin with one order. A station cannot see to that by
            # counting, as it has to keep the turn that its partner's is the reverse of.
            if self._station is None:
                uses.append(self._uses("level_slot"))
            level_slot = self._slot(n_blocks, uses, first=conditions.index(levels))
        if n_sets is not None:
            uses = [
                self._uses("slot"),
                self._uses("slot", levels=levels),
                self._uses("slot", levels=levels, level_slot=level_slot),
            ]
            slot = self._slot(n_sets, uses)
        return Place(levels, level_slot, slot)

    def _uses(self, field: str, **among: object) -> Counter[Any]:
        """How many people have each value of a field of `Place`, among those with these others."""
        uses: Counter[Any] = Counter()
        for place, people in self._taken.items():
            is_among = all(getattr(place, name) == value for name, value in among.items())
            if is_among and getattr(place, field) is not None:
                uses[getattr(place, field)] += people
        return uses

    def _slot(self, n: int, uses: Sequence[Counter[int]], first: int = 0) -> int:
        """The row that is least used by the first count, and then by the next."""
        by_row = [_by_row(each, n) for each in uses]
        rows = self._in_turn([(first + row) % n for row in range(n)])
        row = min(rows, key=lambda row: [each[row] for each in by_row])
        directions = [row, row + n] if n % 2 == 1 else [row]
        if self._station is not None and self._station.is_second:
            directions.reverse()
        return min(directions, key=uses[0].__getitem__)

    def _in_turn(self, items: Sequence[_Item]) -> list[_Item]:
        if self._station is None:
            return shuffled(items, self._rng)
        pair, n_pairs = (self._station.number - 1) // 2, (self._station.total + 1) // 2
        start = len(items) * pair // n_pairs
        turn = [*items[start:], *items[:start]]
        return turn[::-1] if self._station.is_second else turn


def latin_row(n: int, slot: int) -> list[int]:
    """A row of Williams's square, in which each item also follows each other equally often.

    An odd ``n`` needs the reversed rows too, which are the slots from ``n`` on.
    """
    row = [(slot + ((place + 1) // 2 if place % 2 else -(place // 2))) % n for place in range(n)]
    return row[::-1] if slot >= n else row


def shuffled(items: Sequence[_Item], rng: random.Random) -> list[_Item]:
    """Of a generator's methods, only ``random`` is promised to repeat in every Python."""
    return sorted(items, key=lambda _: rng.random())


def _by_row(slots: Counter[int], n: int) -> Counter[int]:
    rows: Counter[int] = Counter()
    for slot, people in slots.items():
        rows[slot % n] += people
    return rows
