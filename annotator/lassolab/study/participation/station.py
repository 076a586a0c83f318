"""The front desk of a study: it enrols people, opens their sessions and stores their events."""

import platform
from contextlib import AbstractContextManager
from weakref import WeakValueDictionary

from lassolab.core import InputError
from lassolab.storage import Connection, collecting, reading
from lassolab.storage.collecting import Save, WithdrawnError, Work
from lassolab.storage.errors import ConflictError
from lassolab.storage.packing import pack_answers, unpack_points
from lassolab.storage.records import (
    LinkRow,
    ParticipantRow,
    ProtocolRow,
    SetRow,
    StudyRow,
    check_name,
    digest,
    new_station_id,
    now,
)
from lassolab.storage.recovery import SavedWork
from lassolab.storage.rows import fetch_one, study_row, update_study
from lassolab.study.file import StudyFile
from lassolab.study.participation import codes, recruiting
from lassolab.study.participation.admission import Enrolment, check_answers, check_code
from lassolab.study.participation.assignment import StationNumber
from lassolab.study.participation.order import plan_trials
from lassolab.study.participation.refusal import Refusal
from lassolab.study.participation.session import Session
from lassolab.study.participation.state import Context, SessionState
from lassolab.study.participation.steps import Thanks
from lassolab.study.participation.trial import BlankSet
from lassolab.study.protocol import Protocol, Settings

MAX_STATIONS = 100


class Station:
    """Where people take part. Any thread may call it, also inside `batch`.

    Each call is one short transaction. One that raises `SaveError` stored nothing, and may be
    repeated.

    Parameters
    ----------
    study
        The open study.
    online
        Whether people come by a link. The protocol's ``[online]`` table then applies, each person
        needs a token, and no one is offered as `interrupted`.
    preview
        Whether to store nothing, and know no one.

    Examples
    --------
    >>> from lassolab.study.participation.events import Finish
    >>> station = Station(StudyFile.create("demo.db", ["rings"], Protocol(confidence=5)))
    >>> session = station.enrol(Enrolment("P01", station.protocol()))
    >>> session.step
    Draw(trial=0)
    >>> session.send(Finish(trial=0, n_actions=0, elapsed=4.5))
    Rate(trial=0, steps=5)
    >>> station.find("P01").step
    Rate(trial=0, steps=5)
    """

    def __init__(self, study: StudyFile, *, online: bool = False, preview: bool = False) -> None:
        self._database, self.online, self.preview = study.database, online, preview
        self._saved = SavedWork(study.database)
        self._protocols: dict[str, Protocol] = {}
        self._sets: WeakValueDictionary[str, BlankSet] = WeakValueDictionary()

    def protocol(self) -> Protocol:
        """The version for the next new person."""
        return self._protocol(reading.study(self._database).protocol)

    def suggest_code(self) -> str:
        """A free code, which no other station will suggest."""
        with self._database.reading() as db:
            return codes.suggest_code(db)

    def find(self, code: str) -> Session | None:
        """The session of a known code, finished or not."""
        return self._session(self._state_where(code=check_name(code, "A participant's code")))

    def find_alike(self, code: str) -> Session | None:
        """The session of someone who has this code in another letter case, or once had it."""
        with self._database.reading() as db:
            alike = reading.code_in_use(db, code)
        return self._session(self._state_where(code=alike or ""))

    def interrupted(self) -> Session | None:
        """The session of whoever worked at this station last, if they have not finished."""
        last = None if self.online else reading.study(self._database).last_participant
        state = self._state_where(id=last or "")
        if state is None or state.person.excluded or isinstance(state.step, Thanks):
            return None
        return self._session(state)

    def set_aside(self, session: Session) -> None:
        """Stop offering a person as `interrupted`. Their code still resumes."""
        if not self.preview:
            with self._saved.writing() as db:
                if study_row(db).last_participant == session.state.id:
                    update_study(db, last_participant=None)

    def find_by_token(self, token: str) -> Session | None:
        """The session of the person whose browser holds a token."""
        return self._session(self._state_where(token_hash=recruiting.hash_token(token)))

    def find_by_link(self, link: str) -> Session | None:
        """The session of the person who came by a personal link, which is a secret like a token."""
        return self._session(self._state_where(link=link))

    def check_entry(self, platform_id: str = "", link: str = "") -> LinkRow | None:
        """Refuse a newcomer who could not enrol online, and return their personal link if any."""
        protocol = self.protocol()
        with self._database.reading() as db:
            return recruiting.check_entry(db, protocol, platform_id, link)

    def enrol(self, enrolment: Enrolment) -> Session:
        """Store a new person, and deal them their condition and their order.

        The same enrolment, token or personal link again gives the same person. A code in use, or
        someone who may not start, raises `Refusal`.
        """
        if self.online and not enrolment.token:
            raise InputError("Someone who enrols online needs a token.")
        # Dealing under the lock keeps two windows in balance.
        with self._database.reading() if self.preview else self._saved.writing() as db:
            known = _enrolled_before(db, enrolment)
            work = collecting.work_of(db, known) if known else self._admit(db, enrolment)
            station = self._name(study_row(db))
        return Session(self._state(work, station), self.store)

    def store(self, save: Save) -> None:
        """Commit the rows of an event, as `SessionState.apply` gave them."""
        if self.preview:
            return
        try:
            with self._saved.writing() as db:
                collecting.store(db, save)
                if not self.online:
                    update_study(db, last_participant=save.person.id)
        except ConflictError as error:
            key = "withdrawn" if isinstance(error, WithdrawnError) else "continued_elsewhere"
            raise type(error)(self._settings_of(save.person).say(key)) from error

    def restore(self) -> None:
        """Save this station's work again, if the file has been replaced by an older copy.

        Every save does this first. Call it where no save follows: before thanking, and on closing.
        """
        self._saved.restore()

    def batch(self) -> AbstractContextManager[Connection]:
        """Make one transaction of this thread's calls in the block, as `Database.batch` does."""
        return self._saved.batch()

    def _admit(self, db: Connection, enrolment: Enrolment) -> Work:
        protocol, study = enrolment.protocol, study_row(db)
        version = ProtocolRow.of(protocol.to_json())
        self._protocols.setdefault(version.id, protocol)
        seed = study.seed if protocol.seed is None else protocol.seed
        person = self._newcomer(db, enrolment)._replace(
            protocol=version.id, station=self._name(study), seed=seed
        )
        number, count = study.station_number, study.station_count
        place, trials = plan_trials(
            protocol,
            seed,
            person,
            reading.set_entries(db),
            collecting.places_taken(db, person.group, recruiting.active_since(protocol)),
            StationNumber(number, count) if number and count else None,
        )
        person = person._replace(**place._asdict())
        if not self.preview:
            collecting.add_person(db, person, version, trials)
        if not (self.preview or self.online):
            update_study(db, last_participant=person.id)
        return Work(person, trials, [], [])

    def _newcomer(self, db: Connection, enrolment: Enrolment) -> ParticipantRow:
        """Check that someone may start, and make their row."""
        protocol, code, platform_id = enrolment.protocol, enrolment.code, enrolment.platform_id
        group = check_name(enrolment.group, "A group's name") if enrolment.group else ""
        settings = protocol.settings(group)
        if self.online and (
            link := recruiting.check_entry(db, protocol, platform_id, enrolment.link, group)
        ):
            if link.group not in ("", group):
                raise Refusal.worded(settings, "choose_group")
            code = link.code or code
        code = check_code(code, settings)
        if not self.preview and fetch_one(db, ParticipantRow, code=code):
            raise Refusal.worded(settings, "code_in_use", code=code)
        return ParticipantRow(
            id=enrolment.id,
            code=code,
            group=group,
            enrolled_at=now(),
            consented=bool(settings.consent),
            assented=bool(settings.assent),
            answers=pack_answers(check_answers(enrolment.answers, settings.questions, settings)),
            platform_id=platform_id and check_name(platform_id, "A platform's id"),
            token_hash=recruiting.hash_token(enrolment.token),
            link=enrolment.link,
            active_at=now(),
        )

    def _state_where(self, **column: str) -> SessionState | None:
        """The state of the person who has a value in a column. No one is found by ""."""
        if self.preview or not all(column.values()):
            return None
        self.restore()
        with self._database.reading() as db:
            if (person := fetch_one(db, ParticipantRow, **column)) is None:
                return None
            work, station = collecting.work_of(db, person), self._name(study_row(db))
        return self._state(work, station)

    def _state(self, work: Work, station: str) -> SessionState:
        context = Context(self._protocol(work.person.protocol), station, self._blank_set)
        return SessionState.of(work, context)

    def _session(self, state: SessionState | None) -> Session | None:
        return None if state is None else Session(state, self.store)

    def _settings_of(self, person: ParticipantRow) -> Settings:
        return self._protocol(person.protocol).settings(person.enrolled_group)

    def _protocol(self, version: str | None) -> Protocol:
        if version is None:  # someone who was imported
            return Protocol()
        if version not in self._protocols:
            definition = reading.protocol(self._database, version).definition
            with reading.naming(self._database):
                self._protocols[version] = Protocol.from_json(definition)
        return self._protocols[version]

    def _blank_set(self, set_id: str) -> BlankSet:
        if (blank := self._sets.get(set_id)) is None:
            with self._database.reading() as db:
                row = fetch_one(db, SetRow, id=set_id)
            if row is None:
                raise WithdrawnError(Settings().say("withdrawn"))
            blank = self._sets[set_id] = BlankSet(unpack_points(row.points))
        return blank

    def _name(self, study: StudyRow) -> str:
        """A copied file keeps its id, so the computer's name, hashed, tells copies apart."""
        if self.online:
            return "web"
        if study.station_number:
            return f"station-{study.station_number}"
        return "t" + digest(study.station.encode(), platform.node().encode(errors="replace"))[:8]


def deal_station(study: StudyFile, number: int, count: int) -> None:
    """Make this copy of a study one of several stations, which then do not repeat each other.

    Each deals conditions and orders from its own part of the list, and suggests its own codes.

    Parameters
    ----------
    study
        This station's own file.
    number
        From 1.
    count
        How many stations there are.

    Examples
    --------
    >>> deal_station(StudyFile.create("second-laptop.db", ["rings"]), 2, 2)
    """
    if not 1 <= count <= MAX_STATIONS:
        raise InputError(f"There can be from 1 to {MAX_STATIONS} stations, not {count}.")
    if not 1 <= number <= count:
        raise InputError(f"A station's number must be from 1 to {count}, not {number}.")
    with study.database.writing() as db:
        update_study(db, station=new_station_id(), station_number=number, station_count=count)


def _enrolled_before(db: Connection, enrolment: Enrolment) -> ParticipantRow | None:
    token_hash = recruiting.hash_token(enrolment.token)
    for column, value in (
        ("id", enrolment.id),
        ("token_hash", token_hash),
        ("link", enrolment.link),
    ):
        if value and (person := fetch_one(db, ParticipantRow, **{column: value})):
            return person
    return None
