"""Deal a newcomer their condition and their rows of the Latin squares, so that all are balanced."""

import random
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from lassolab.storage.collecting import Place

_Item = TypeVar("_Item")


class Share(NamedTuple):
    """Which of several stations this is: ``number`` from 1, of ``total``."""

    number: int
    total: int


class Dealer:
    """Gives each newcomer what has been used least.

    Parameters
    ----------
    taken
        How many people of the newcomer's group hold each place.
    share
        Breaks ties. Stations work in pairs, from the two ends of a list, so what a pair has dealt
        is as even as what one station would have. Without a share, ties fall by ``chance``.
    chance
        The newcomer's own generator.
    """

    def __init__(
        self, taken: Mapping[Place, int], share: Share | None, chance: random.Random
    ) -> None:
        self._taken, self._share, self._chance = taken, share, chance

    def place(self, conditions: Sequence[str], n_blocks: int, n_sets: int | None) -> Place:
        """Choose among the conditions between people, and then the two orders.

        ``n_sets`` is None where the sets need no row of the square.
        """
        people = self._uses(lambda place: place.levels)
        levels = min(self._in_turn(conditions), key=people.__getitem__)
        level_slot = slot = None
        if n_blocks > 1:
            level_slot = self._slot(n_blocks, self._uses(lambda place: place.level_slot, levels))
        if n_sets is not None:
            slot = self._slot(
                n_sets,
                self._uses(lambda place: place.slot),
                self._uses(lambda place: place.slot, levels),
            )
        return Place(levels, level_slot, slot)

    def _uses(self, of: Callable[[Place], _Item | None], levels: str = "") -> Counter[_Item]:
        """How many people have each value, among everyone or in one condition."""
        uses: Counter[_Item] = Counter()
        for place, people in self._taken.items():
            if (value := of(place)) is not None and levels in ("", place.levels):
                uses[value] += people
        return uses

    def _slot(self, n: int, *uses: Counter[int]) -> int:
        """The row that is least used by the first count, and then by the next."""
        by_row = [_by_row(each, n) for each in uses]
        row = min(self._in_turn(range(n)), key=lambda row: [each[row] for each in by_row])
        needs_reversing = n % 2 == 1 and uses[0][row + n] < uses[0][row]
        return row + n if needs_reversing else row

    def _in_turn(self, items: Sequence[_Item]) -> list[_Item]:
        if self._share is None:
            return shuffled(items, self._chance)
        pair, is_second = divmod(self._share.number - 1, 2)
        start = len(items) * pair // ((self._share.total + 1) // 2)
        turn = [*items[start:], *items[:start]]
        return turn[::-1] if is_second else turn


def latin_row(n: int, slot: int) -> list[int]:
    """A row of Williams's square, in which each item also follows each other equally often.

    An odd ``n`` needs the reversed rows too, which are the slots from ``n`` on.
    """
    row = [(slot + ((place + 1) // 2 if place % 2 else -(place // 2))) % n for place in range(n)]
    return row[::-1] if slot >= n else row


def shuffled(items: Sequence[_Item], chance: random.Random) -> list[_Item]:
    """Of a generator's methods, only ``random`` is promised to repeat in every Python."""
    return sorted(items, key=lambda _: chance.random())


def _by_row(slots: Counter[int], n: int) -> Counter[int]:
    rows: Counter[int] = Counter()
    for slot, people in slots.items():
        rows[slot % n] += people
    return rows
