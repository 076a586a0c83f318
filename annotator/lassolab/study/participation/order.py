"""Plan one person's trials: which sets, under which levels, in what order, and how turned."""

import json
import math
import random
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from lassolab.core import InputError
from lassolab.storage.collecting import Place
from lassolab.storage.packing import pack_answers
from lassolab.storage.reading import SetEntry
from lassolab.storage.records import PRACTICE, ParticipantRow, TrialRow
from lassolab.study.participation.assignment import Dealer, StationNumber, latin_row, shuffled
from lassolab.study.protocol import Protocol, Settings

MAX_TRIALS = 100_000  # for one person


class SetsToShow(NamedTuple):
    """The ids of the practice sets, of the check sets, and of the sets that count."""

    practice: list[str]
    checks: list[str]
    scored: list[str]


def plan_trials(
    protocol: Protocol,
    seed: int,
    person: ParticipantRow,
    sets: Sequence[SetEntry],
    taken: Mapping[Place, int],
    station: StationNumber | None = None,
) -> tuple[Place, list[TrialRow]]:
    """Return a person's place and trials.

    They follow from the seed, the person's id, and how many of their group hold each place.
    """
    settings = protocol.settings(person.group)
    practice, checks, pool = sets_to_show(settings, sets)
    within = protocol.conditions("within")
    count = settings.sets_per_person or len(pool)
    if count * len(within) * settings.showings > MAX_TRIALS:
        raise InputError(f"The protocol would give one person over {MAX_TRIALS:,} sets.")
    rng = random.Random(f"{seed} {person.id}")
    place = Dealer(taken, station, rng).place(
        [pack_answers(levels) for levels in protocol.conditions("between")],
        n_blocks=len(within),
        n_sets=len(pool) if settings.order == "balanced" or count < len(pool) else None,
    )
    chosen = pool
    if place.slot is not None:
        columns = shuffled(pool, random.Random(seed))  # the same square for everyone
        chosen = [columns[i] for i in latin_row(len(pool), place.slot)[:count]]
    if settings.order == "fixed":
        chosen = sorted(chosen, key={each: i for i, each in enumerate(pool)}.__getitem__)
    blocks = [
        pack_answers(json.loads(place.levels) | within[i])
        for i in latin_row(len(within), place.level_slot or 0)
    ]
    trials = _with_checks(list(_scored(settings, person.id, chosen, blocks, rng)), checks)
    every = settings.break_every
    trials = [
        trial._replace(position=done + 1, break_before=bool(every and done and done % every == 0))
        for done, trial in enumerate(trials)
    ]
    practising = [
        TrialRow(person.id, each, PRACTICE, position, levels=blocks[0])
        for position, each in enumerate(practice, start=1 - len(practice))
    ]
    return place, practising + trials


def sets_to_show(settings: Settings, sets: Sequence[SetEntry]) -> SetsToShow:
    """Find the sets that these settings show. Refuses what cannot be run."""
    known = {entry.name: entry for entry in sets}
    unscored = {*settings.practice, *settings.checks}
    names = settings.sets or [
        entry.name for entry in sets if not entry.practice and entry.name not in unscored
    ]
    for name in (*settings.practice, *settings.checks, *names):
        if name not in known:
            raise InputError(f"The protocol names the set {name!r}, which the study lacks.")
    for name in names:
        if known[name].practice or name in unscored:
            raise InputError(
                f"The set {name!r} is for practice or a check, so it cannot be under `sets`."
            )
    if not names:
        raise InputError("The study has no sets to show, other than for practice or checks.")
    if (settings.sets_per_person or 0) > len(names):
        raise InputError(
            f"sets_per_person is {settings.sets_per_person}, but there are only {len(names)} sets."
        )
    lists = settings.practice, settings.checks, names
    return SetsToShow(*([known[name].id for name in each] for each in lists))


def _scored(
    settings: Settings, participant: str, sets: list[str], blocks: list[str], rng: random.Random
) -> Iterator[TrialRow]:
    """All the sets under each condition in turn, and all of that again for each repeat."""
    for showing, (repeat, levels) in enumerate(product(range(settings.showings), blocks), start=1):
        if settings.order == "shuffled":
            last, sets = sets[-1], shuffled(sets, rng)
            if showing > 1 and sets[0] == last:  # never the same set twice running
                sets = sets[1:] + sets[:1]
        turned = settings.rotate and repeat > 0
        for each in sets:
            yield TrialRow(
                participant,
                each,
                showing,
                mirrored=settings.mirror and repeat % 2 == 1,
                rotation=90 * (1 + int(3 * rng.random())) if turned else 0,
                levels=levels,
            )


def _with_checks(trials: list[TrialRow], checks: list[str]) -> list[TrialRow]:
    """Spread the checks evenly. Each has the levels of the trial before it."""
    spread = list(trials)
    for number, check in reversed(list(enumerate(checks, start=1))):
        place = math.ceil(len(trials) * number / (len(checks) + 1))
        before = trials[place - 1]
        spread.insert(
            place, TrialRow(before.participant, check, PRACTICE, levels=before.levels, check=True)
        )
    return spread
