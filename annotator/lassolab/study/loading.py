"""Turn a study's rows into the plain values that the analysis takes."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from operator import attrgetter

from lassolab.core import Answer, Exclusion, StudyData
from lassolab.core.study_data import Procedure
from lassolab.storage.packing import unpack_answer, unpack_set
from lassolab.storage.records import Contents, ParticipantRow
from lassolab.study.protocol import Protocol


def study_data(contents: Contents, name: str) -> StudyData:
    """The sets and answers to analyse: in the order of the sets, and then by code and showing."""
    sets = {row.id: row for row in contents.sets}
    people = {row.id: row for row in contents.participants}
    exclusions = [Exclusion(row.code, row.excluded) for row in people.values() if row.excluded]
    answers: dict[str, list[Answer]] = {each: [] for each in sets}
    checks: dict[str, list[Answer]] = {each: [] for each in sets}
    for trial in contents.trials:
        person, row = people[trial.participant], sets[trial.set]
        if person.excluded:
            continue
        if trial.excluded:
            exclusions.append(Exclusion(person.code, trial.excluded, row.name, trial.showing))
        elif trial.labels is not None and (trial.check or not trial.practice):
            (checks if trial.check else answers)[row.id].append(unpack_answer(trial, person, row))
    in_order = _in_order(answers.values())
    codes = {answer.participant for answer in in_order}
    counted = [person for person in people.values() if person.code in codes]
    used = {person.protocol for person in counted}
    protocols = {r.id: Protocol.from_json(r.definition) for r in contents.protocols if r.id in used}
    is_scored = {
        each: bool(answers[each]) or not (row.practice or checks[each])
        for each, row in sets.items()
    }
    return StudyData(
        name=name,
        sets={row.name: unpack_set(row) for row in sets.values() if is_scored[row.id]},
        answers=in_order,
        exclusions=tuple(
            sorted(exclusions, key=lambda e: (e.participant, e.set or "", e.showing or 0))
        ),
        seed=_seed(counted),
        factors=_factors(in_order, protocols.values()),
        procedures=_procedures(counted, protocols),
        checks=_in_order(checks.values()),
        check_sets={row.name: unpack_set(row) for row in sets.values() if checks[row.id]},
        credits=tuple(sorted(row.text for row in contents.credits)),
    )


def _in_order(by_set: Iterable[list[Answer]]) -> tuple[Answer, ...]:
    by_person = attrgetter("participant", "showing")
    return tuple(answer for some in by_set for answer in sorted(some, key=by_person))


def _seed(people: Sequence[ParticipantRow]) -> int | None:
    """The seed behind the order of everyone who enrolled, if there is just one."""
    seeds = {person.seed for person in people if person.protocol}
    return seeds.pop() if len(seeds) == 1 else None


def _factors(answers: Sequence[Answer], protocols: Iterable[Protocol]) -> dict[str, str]:
    """Without a protocol, a factor varies within people if anyone met two of its levels."""
    factors = {name: each.vary for protocol in protocols for name, each in protocol.factors.items()}
    met: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for answer in answers:
        for name, level in answer.levels.items():
            if name not in factors:
                met[name][answer.participant].add(level)
    return factors | {
        name: "within" if any(len(levels) > 1 for levels in by_person.values()) else "between"
        for name, by_person in met.items()
    }


def _procedures(
    people: Sequence[ParticipantRow], protocols: Mapping[str, Protocol]
) -> tuple[Procedure, ...]:
    """How each group was run, under each version and each level that varies between people."""
    kinds = {
        (row.enrolled_group, row.protocol, row.levels, row.is_from_format_1)
        for row in people
        if row.protocol
    }
    procedures = []
    for group, version, levels, is_format_1 in sorted(kinds):
        protocol = protocols[version]
        known = {
            name: level
            for name, level in json.loads(levels).items()
            if name in protocol.factors and level in protocol.factors[name].levels
        }
        settings = protocol.settings(group if group in protocol.groups else "", known)
        procedures.append(
            Procedure(
                group=group,
                instructions=settings.instructions,
                order=settings.order,
                tools=("lasso",) if is_format_1 else settings.tools,
                time_limit=settings.time_limit,
                assign_all=settings.assign_all,
                child_mode=settings.child_mode,
            )
        )
    return tuple(dict.fromkeys(procedures))
