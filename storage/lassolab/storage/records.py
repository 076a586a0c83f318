"""The rows of a study as plain values, with fields in the order of their table's columns.

A clock time is ISO 8601 text in UTC, so it sorts, and "" where it is unknown.
"""

import hashlib
import json
import secrets
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import NamedTuple, Self, TypeVar

from lassolab.core import InputError

PRACTICE = 0  # the showing of a practice trial
MAX_NAME_LENGTH = 200


class TrialKey(NamedTuple):
    """The ids of a participant and a set, and the showing."""

    participant: str
    set: str
    showing: int


class ProtocolRow(NamedTuple):
    """One version of the protocol, as JSON."""

    id: str
    definition: str

    @classmethod
    def of(cls, definition: str) -> Self:
        """Name a version after its content."""
        return cls("v" + digest(definition.encode()), definition)

    def renaming(self, names: Mapping[str, str]) -> Self:
        """The version that has other names for some of its sets."""
        values = json.loads(self.definition)
        for table in (values, *values.get("groups", {}).values()):
            for key in ("practice", "sets"):
                if table.get(key):
                    table[key] = [names.get(name, name) for name in table[key]]
        return self.of(json.dumps(values, ensure_ascii=False, separators=(",", ":")))


class SetRow(NamedTuple):
    """A set. Its id comes from its points and its first name, and outlasts a renaming."""

    id: str
    name: str
    digest: str  # of the points
    n_points: int
    position: int
    practice: bool  # it is here for practice only
    separable: bool | None
    tags: str  # joined by ";"
    renamed_at: str
    labels: bytes | None
    points: bytes


class ParticipantRow(NamedTuple):
    """A person. Their id is random, or else derived from imported answers."""

    id: str
    code: str
    group: str = ""
    protocol: str | None = None
    slot: int | None = None  # their row of the Latin square
    enrolled_at: str = ""
    consented: bool | None = None  # False: the protocol did not ask
    assented: bool | None = None
    answers: str = "{}"  # JSON, by question
    excluded: str = ""  # the reason
    decided_at: str = ""  # when they were last excluded or included
    renamed_at: str = ""


class TrialRow(NamedTuple):
    """One showing of a set to a person, planned at enrolment. It is finished once it has labels."""

    participant: str
    set: str
    showing: int
    position: int | None = None  # from 1 in the person's order; practice comes before 1
    mirrored: bool = False
    rotation: int = 0
    break_before: bool = False
    started_at: str = ""
    finished_at: str = ""
    seconds: float | None = None  # on screen so far
    n_actions: int = 0
    confidence: int | None = None
    timed_out: bool = False
    canvas_width: int | None = None
    canvas_height: int | None = None
    app_version: str = ""
    excluded: str = ""
    decided_at: str = ""
    labels: bytes | None = None

    @property
    def key(self) -> TrialKey:
        return TrialKey(self.participant, self.set, self.showing)

    @property
    def practice(self) -> bool:
        return self.showing == PRACTICE

    @property
    def finished(self) -> bool:
        return self.labels is not None

    @property
    def answered(self) -> bool:
        """Whether this is a finished trial that was not practice."""
        return self.labels is not None and self.showing != PRACTICE


class ActionRow(NamedTuple):
    """A `lassolab.core.Action`, numbered from 0 in its trial's log."""

    participant: str
    set: str
    showing: int
    number: int
    kind: str
    cluster: int | None
    elapsed: float
    device: str
    canvas_width: int | None
    canvas_height: int | None
    app_version: str
    vertices: bytes
    times: bytes


class PauseRow(NamedTuple):
    """A stop, a resumption or a break."""

    participant: str
    set: str
    showing: int
    at: str
    kind: str
    elapsed: float
    seconds: float | None


@dataclass
class Contents:
    """Everything that can move from one study to another. ``source`` names it in messages."""

    source: str
    sets: list[SetRow] = field(default_factory=list)
    protocols: list[ProtocolRow] = field(default_factory=list)
    participants: list[ParticipantRow] = field(default_factory=list)
    trials: list[TrialRow] = field(default_factory=list)
    actions: list[ActionRow] = field(default_factory=list)
    pauses: list[PauseRow] = field(default_factory=list)
    withdrawn: list[str] = field(default_factory=list)


_OfTrial = TypeVar("_OfTrial", TrialRow, ActionRow, PauseRow)


def rekeyed(rows: list[_OfTrial], people: dict[str, str], sets: dict[str, str]) -> list[_OfTrial]:
    """Change the participants and sets that rows belong to."""
    if not people and not sets:
        return rows
    return [
        row._replace(
            participant=people.get(row.participant, row.participant), set=sets.get(row.set, row.set)
        )
        for row in rows
    ]


def digest(*parts: bytes) -> str:
    """Hash byte strings to 16 hexadecimal digits."""
    hashed = hashlib.sha256()
    for part in parts:
        hashed.update(len(part).to_bytes(8, "little"))
        hashed.update(part)
    return hashed.hexdigest()[:16]


def new_participant_id() -> str:
    """A random id. The letter keeps a spreadsheet from reading it as a number."""
    return "p" + secrets.token_hex(8)


def now(after: str = "") -> str:
    """The time, but later than ``after`` even if that came from a clock that runs ahead."""
    moment = datetime.now(UTC)
    if after:
        moment = max(moment, datetime.fromisoformat(after) + timedelta(milliseconds=1))
    return stamp(moment)


def stamp(moment: datetime) -> str:
    """Write a clock time as it is stored."""
    return moment.astimezone(UTC).isoformat(timespec="milliseconds")


def check_name(text: str, what: str) -> str:
    """Return a code or a name as it is stored: trimmed, and with accents composed."""
    name = unicodedata.normalize("NFC", text.strip())
    if not name:
        raise InputError(f"{what} cannot be empty.")
    if len(name) > MAX_NAME_LENGTH:
        raise InputError(f"{what} can have at most {MAX_NAME_LENGTH} characters, not {len(name)}.")
    if any(unicodedata.category(char) in ("Cc", "Cs") for char in name):
        raise InputError(f"{what} cannot hold a line break or other control character: {name!r}.")
    return name
