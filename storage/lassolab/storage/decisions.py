"""Which of two decisions is the later, without trusting any clock.

Beside a value that a researcher can change, such as a code, a row keeps its history: a random
name for every decision about it. A decision that stands is written ``name=value``, and one that a
later decision has overruled is its name alone. Merging two histories overrules whatever either has
overruled, so any order gives one result. If decisions with different values still stand, neither
knew of the other: that is a clash.
"""

import secrets
from urllib.parse import quote, unquote

from lassolab.storage.packing import pack_texts
from lassolab.storage.records import Excludable, ParticipantRow, SetRow, now

_RANDOM = "h"  # begins a name. Format 1 knew only a decision's time, which then is its name.


def decided(history: str, value: str, name: str = "") -> str:
    """The history after a decision for this value, which overrules all before it."""
    name = name or _RANDOM + secrets.token_hex(4)
    return _format(dict.fromkeys(_parse(history)) | {name: value})


def merged(first: str, second: str) -> str:
    """The history of a copy that has seen both."""
    if first == second:
        return first
    ours, theirs = _parse(first), _parse(second)
    both = ours | theirs
    for name in ours.keys() & theirs.keys():
        values = ours[name], theirs[name]
        both[name] = None if None in values else max(map(str, values))
    timed = sorted(name for name in both if not name.startswith(_RANDOM))
    return _format(both | dict.fromkeys(timed[:-1]))


def standing(history: str) -> list[str]:
    """The different values of the decisions that stand, sorted. The last one counts."""
    return sorted({value for value in _parse(history).values() if value is not None})


def with_exclusion(row: Excludable, reason: str) -> Excludable:
    """A person or trial that is excluded for a reason, or else included."""
    history = decided(row.exclusion_history, reason)
    return row._replace(excluded=reason, decided_at=now(), exclusion_history=history)


def with_code(person: ParticipantRow, code: str) -> ParticipantRow:
    """A person under another code."""
    return person._replace(
        code=code,
        earlier_codes=pack_texts(sorted(person.codes - {code})),
        renamed_at=now(),
        code_history=decided(person.code_history, code),
    )


def with_group(person: ParticipantRow, group: str) -> ParticipantRow:
    """A person whose group is corrected."""
    history = decided(person.group_history, group)
    return person._replace(group=group, first_group=person.enrolled_group, group_history=history)


def with_name(row: SetRow, name: str) -> SetRow:
    """A set under another name."""
    return row._replace(name=name, renamed_at=now(), name_history=decided(row.name_history, name))


def _parse(history: str) -> dict[str, str | None]:
    words = (word.partition("=") for word in history.split())
    return {name: unquote(value) if stands else None for name, stands, value in words}


def _format(decisions: dict[str, str | None]) -> str:
    return " ".join(
        name if value is None else f"{name}={quote(value, safe='')}"
        for name, value in sorted(decisions.items())
    )
