"""The rows of a study as plain values, with fields in the order of their table's columns.

A clock time is ISO 8601 text in UTC, so it sorts, and "" where it is unknown.

The fields that end in ``_history`` are those of `decisions`.
"""

import hashlib
import json
import secrets
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from operator import attrgetter
from typing import NamedTuple, Self, TypeVar

from lassolab.core import InputError

PRACTICE = 0  # the showing of a practice trial
MAX_NAME_LENGTH = 200

# In the order in which they are reached.
PARTICIPANT_STAGES = ("", "drawn", "asked", "debriefed")
TRIAL_STAGES = ("", "told", "rested", "drawing", "rating", "finished")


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
            for key in ("practice", "checks", "sets"):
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
    ids: bytes | None = None
    class_names: str = "[]"  # JSON, by label
    original: bytes | None = None  # the file's coordinates, if the axes were scaled
    attributes: str = "{}"  # JSON, by column
    name_history: str = ""
    attribute_history: str = ""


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
    earlier_codes: str = "[]"  # JSON
    code_history: str = ""
    group_history: str = ""
    exclusion_history: str = ""
    station: str = ""  # where they enrolled; unknown for people of format 1 and imported ones
    levels: str = "{}"  # JSON, by factor, of those that vary between people
    level_slot: int | None = None  # their order of the levels that vary within people
    stage: str = ""  # one of PARTICIPANT_STAGES
    platform_id: str = ""  # given by a recruiting platform
    token_hash: str = ""  # of the token that their browser holds
    link: str = ""  # the key of their personal link
    active_at: str = ""  # when they last did anything
    first_group: str | None = None  # what the group was before it was corrected
    seed: int | None = None  # that their order was drawn with

    @property
    def enrolled_group(self) -> str:
        """The group whose settings they took part under."""
        return self.group if self.first_group is None else self.first_group

    @property
    def is_from_format_1(self) -> bool:
        """Such people have no station. Nor have those of a public export, but they have no time."""
        return bool(self.enrolled_at and not self.station)

    @property
    def codes(self) -> set[str]:
        """Every code that they have had."""
        return {self.code, *json.loads(self.earlier_codes)}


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
    exclusion_history: str = ""
    levels: str = "{}"  # JSON, by factor
    stage: str = ""  # one of TRIAL_STAGES
    check: bool = False  # the set has an obvious answer; the showing is PRACTICE
    device: str = ""  # what most of its strokes were drawn with, once it is finished
    dot_size: float | None = None
    opacity: float | None = None
    plot_size: float | None = None
    screen_width: int | None = None
    screen_height: int | None = None
    screen_scaling: float | None = None
    station: str = ""
    start_labels: bytes | None = None  # what the log starts from, when labelling one's own file
    cluster_names: str = "{}"  # JSON, by the cluster's number in the log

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
    elapsed: float | None  # an imported file may not say
    device: str
    canvas_width: int | None
    canvas_height: int | None
    app_version: str
    vertices: bytes
    times: bytes
    radius: float | None = None
    others: str = ""  # clusters' numbers, with spaces between them

    @property
    def trial(self) -> TrialKey:
        return TrialKey(self.participant, self.set, self.showing)


class EventRow(NamedTuple):
    """Something that happened in a trial, and changed no label.

    Its kind is "stop", "resume" or "break", "blur" or "focus" as the window loses or regains the
    focus, or "view" after zooming or panning.
    """

    participant: str
    set: str
    showing: int
    at: str
    kind: str
    elapsed: float | None  # an imported file may not say
    seconds: float | None = None  # of a break
    zoom: float | None = None
    focus_x: float | None = None  # the middle of the view, in the set's own coordinates
    focus_y: float | None = None

    @property
    def trial(self) -> TrialKey:
        return TrialKey(self.participant, self.set, self.showing)


class WithdrawnRow(NamedTuple):
    """An id that may never come back, and the traces by which `identity` knows its owner."""

    id: str
    traces: str = ""


class RemovedSetRow(NamedTuple):
    """A set that was removed, so that merging an older copy does not bring it back unused."""

    id: str


class LinkRow(NamedTuple):
    """A personal link, with the code and group that its owner gets."""

    key: str
    code: str = ""
    group: str = ""
    created_at: str = ""


class CreditRow(NamedTuple):
    """Whom to cite for answers that came from a published study."""

    text: str


class StudyRow(NamedTuple):
    """What belongs to one copy of a study."""

    seed: int
    protocol: str  # the version for new people
    last_participant: str | None = None
    station: str = ""
    station_number: int | None = None  # from 1, where rows of the square are dealt to stations
    station_count: int | None = None
    link_key: str = ""  # opens the study in a browser
    identity: str = ""  # the same in every copy


@dataclass
class Contents:
    """Everything that can move from one study to another. ``source`` names it in messages.

    Strokes are most of a study, so ``log_of`` reads them only when asked, a trial at a time.
    """

    source: str
    sets: list[SetRow] = field(default_factory=list)
    protocols: list[ProtocolRow] = field(default_factory=list)
    participants: list[ParticipantRow] = field(default_factory=list)
    trials: list[TrialRow] = field(default_factory=list)
    log_of: Callable[[TrialKey], list[ActionRow]] = field(default=lambda key: [])
    events: list[EventRow] = field(default_factory=list)
    withdrawn: list[WithdrawnRow] = field(default_factory=list)
    credits: list[CreditRow] = field(default_factory=list)
    study: StudyRow | None = None  # of the copy that this was read from


Excludable = TypeVar("Excludable", ParticipantRow, TrialRow)
_OfTrial = TypeVar("_OfTrial", TrialRow, ActionRow, EventRow)
_TRIAL_KEY_OF = attrgetter(*TrialKey._fields)


def moved(rows: Iterable[_OfTrial], key: TrialKey) -> list[_OfTrial]:
    """The same rows as part of another trial."""
    fields = key._asdict()
    return [row if _TRIAL_KEY_OF(row) == key else row._replace(**fields) for row in rows]


def new_study_row(protocol: ProtocolRow, seed: int | None = None, identity: str = "") -> StudyRow:
    """The settings of a new file. One that is made from an export keeps its seed and identity."""
    return StudyRow(
        seed=secrets.randbits(32) if seed is None else seed,
        protocol=protocol.id,
        station=new_station_id(),
        link_key=new_link_key(),
        identity=identity or "y" + secrets.token_hex(8),
    )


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


def new_station_id() -> str:
    """A random name for a copy of a study."""
    return "t" + secrets.token_hex(4)


def new_link_key() -> str:
    """A key that cannot be guessed, for a link."""
    return secrets.token_urlsafe(16)


def now() -> str:
    """The time, as it is stored."""
    return stamp(datetime.now(UTC))


def stamp(moment: datetime) -> str:
    """Write a clock time as it is stored."""
    return moment.astimezone(UTC).isoformat(timespec="milliseconds")


def check_text(text: str, what: str) -> str:
    """Refuse what Python makes of an argument whose bytes are not UTF-8."""
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(f"{what} is not UTF-8 text: {text!a}.") from error
    return text


def check_name(text: str, what: str) -> str:
    """Return a code or a name as it is stored: trimmed, and with accents composed."""
    name = unicodedata.normalize("NFC", text.strip())
    if not name:
        raise InputError(f"{what} cannot be empty.")
    if len(name) > MAX_NAME_LENGTH:
        raise InputError(f"{what} can have at most {MAX_NAME_LENGTH} characters, not {len(name)}.")
    if any(unicodedata.category(char) in ("Cc", "Cs") for char in check_text(name, what)):
        raise InputError(f"{what} cannot hold a line break or other control character: {name!r}.")
    return name
