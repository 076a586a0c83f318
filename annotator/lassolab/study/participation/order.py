"""Plan one person's trials: which sets, in what order, and how each is turned."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TypeVar

from lassolab.core import InputError
from lassolab.storage.reading import SetEntry
from lassolab.storage.records import PRACTICE, TrialRow
from lassolab.study.protocol import Settings

_Item = TypeVar("_Item")


def plan_trials(
    settings: Settings, seed: int, participant: str, sets: list[SetEntry], slots: Mapping[int, int]
) -> tuple[int | None, list[TrialRow]]:
    """Return a person's slot and trials.

    They follow from the seed, the person's id, and how many of their group hold each slot.
    """
    practice, pool = sets_to_show(settings, sets)
    chance = random.Random(f"{seed} {participant}")
    count = settings.sets_per_person or len(pool)
    slot, chosen = None, pool
    if settings.order == "balanced" or count < len(pool):
        slot = _least_used_slot(len(pool), slots, chance)
        columns = _shuffled(pool, random.Random(seed))  # the same square for everyone
        chosen = [columns[i] for i in latin_row(len(pool), slot)[:count]]
    if settings.order == "fixed":
        chosen = sorted(chosen, key={each: i for i, each in enumerate(pool)}.__getitem__)

    trials: list[TrialRow] = []
    for showing in range(1, settings.showings + 1):
        if settings.order == "shuffled":
            chosen = _shuffled(chosen, chance)
            if trials and chosen[0] == trials[-1].set:  # never the same set twice running
                chosen = chosen[1:] + chosen[:1]
        for each in chosen:
            done, every = len(trials), settings.break_every
            turned = settings.rotate and showing > 1
            trials.append(
                TrialRow(
                    participant,
                    each,
                    showing,
                    position=done + 1,
                    mirrored=settings.mirror and showing % 2 == 0,
                    rotation=90 * (1 + int(3 * chance.random())) if turned else 0,
                    break_before=bool(every and done and done % every == 0),
                )
            )
    places = enumerate(practice, start=1 - len(practice))
    return slot, [TrialRow(participant, each, PRACTICE, place) for place, each in places] + trials


def sets_to_show(settings: Settings, sets: list[SetEntry]) -> tuple[list[str], list[str]]:
    """The ids of the practice sets, and of the sets that count. Refuses what cannot be run."""
    known = {entry.name: entry for entry in sets}
    names = settings.sets or [
        entry.name for entry in sets if not entry.practice and entry.name not in settings.practice
    ]
    for name in (*settings.practice, *names):
        if name not in known:
            raise InputError(f"The protocol names the set {name!r}, which the study lacks.")
    for name in names:
        if known[name].practice or name in settings.practice:
            raise InputError(f"The set {name!r} is for practice, so it cannot be under `sets`.")
    if not names:
        raise InputError("The study has no sets to show, other than for practice.")
    if (settings.sets_per_person or 0) > len(names):
        raise InputError(
            f"sets_per_person is {settings.sets_per_person}, but there are only {len(names)} sets."
        )
    return [known[name].id for name in settings.practice], [known[name].id for name in names]


def latin_row(n: int, slot: int) -> list[int]:
    """A row of Williams's square, in which each set also follows each other set equally often.

    An odd ``n`` needs the reversed rows too, which are the slots from ``n`` on.
    """
    row = [(slot + ((place + 1) // 2 if place % 2 else -(place // 2))) % n for place in range(n)]
    return row[::-1] if slot >= n else row


def _least_used_slot(n: int, slots: Mapping[int, int], chance: random.Random) -> int:
    """Ties fall by chance, so that stations do not start alike."""
    uses: Counter[int] = Counter()
    for slot, people in slots.items():
        uses[slot % n] += people
    row = min(_shuffled(range(n), chance), key=uses.__getitem__)
    return row + n * (n % 2 and uses[row] % 2)


def _shuffled(items: Sequence[_Item], chance: random.Random) -> list[_Item]:
    # Of a generator's methods, only random() is promised to repeat in every version of Python.
    return sorted(items, key=lambda _: chance.random())
