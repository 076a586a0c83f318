"""Takes each request to the rules, and keeps the states of those at work in memory."""

import hashlib
import threading
import time
from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from urllib.parse import parse_qsl

from cachetools import TTLCache

from lassolab.core import InputError
from lassolab.storage import ConflictError, DamageError, reading
from lassolab.storage.records import check_name, now
from lassolab.study.file import StudyFile
from lassolab.study.links import GROUP_PARAMETER, PERSONAL_PARAMETER
from lassolab.study.participation.admission import Admission, AdmissionStep, Enrolled
from lassolab.study.participation.refusal import Refusal
from lassolab.study.participation.state import SessionState
from lassolab.study.participation.station import Station
from lassolab.study.participation.steps import AskGroup, Questions, TooSmall
from lassolab.study.protocol import Protocol, Settings
from lassolab.web.limits import ENROLMENT_RATE, MAX_SERVED_POINTS, TURN_SECONDS, RateLimiter
from lassolab.web.messages import AdmitRequest, PageEvent
from lassolab.web.translating import event_of

_IDLE_SECONDS = 600  # after which a state is read from the file again
_CACHED_BYTES = 300 * 2**20


class UnknownPersonError(Exception):
    """No one in the study has this token."""


@dataclass(frozen=True)
class AdmissionProgress:
    """How far a visitor has got towards enrolling.

    Attributes
    ----------
    step
        None before the first press, or with a ``refusal`` when they cannot start at all.
    identity
        Stands for their platform id or personal link, so that a browser can tell people apart.
    token
        What a personal link is to be used as.
    warning
        What the researcher must be told, and the visitor must not.
    """

    protocol: Protocol
    version: str
    identity: str
    token: str
    settings: Settings
    step: AdmissionStep | None = None
    enrolled: bool = False
    refusal: str = ""
    warning: str = ""


@dataclass(frozen=True)
class AppliedEvents:
    """A person's state after the ``accepted`` events, and any ``problem`` with the next."""

    state: SessionState
    accepted: int
    problem: InputError | ConflictError | None = None


class Sessions:
    """Only `peek` may be called outside the writer's thread."""

    def __init__(self, study: StudyFile) -> None:
        self._database, self._station = study.database, Station(study, online=True)
        if reason := self._why_unservable(self._station.protocol()):
            raise InputError(reason)
        self._enrolments = RateLimiter(ENROLMENT_RATE)
        self._states: TTLCache[str, SessionState] = TTLCache(
            _CACHED_BYTES, _IDLE_SECONDS, getsizeof=_bytes_of
        )
        self._lock = threading.Lock()

    def peek(self, token: str) -> SessionState | None:
        """The state of someone who is at work, without reading the file."""
        with self._lock:
            return self._states.get(token)

    def batch(self) -> AbstractContextManager[object]:
        """The transaction in which the writer's thread calls the other methods."""
        return self._station.batch()

    def forget_everyone(self) -> None:
        """Drop the states, as they may be ahead of the file."""
        with self._lock:
            self._states.clear()

    def apply(self, token: str, events: list[PageEvent]) -> AppliedEvents:
        """Store events up to the first that cannot be. With none, read the person's state anew."""
        with self._lock:  # it stays out until it is known to match the file
            cached = self._states.pop(token, None)
        applied = self._store(cached if cached and events else self._load(token), events)
        if cached and applied.problem:  # the file may have changed behind the server
            applied = self._store(self._load(token), events)
        _ = applied.state.current  # the next set can be read only on this thread
        with self._lock:
            self._states[token] = applied.state
        return applied

    def admit(self, token: str, request: AdmitRequest) -> AdmissionProgress:
        """Judge a visitor's replies from the start, and enrol them if nothing is left to ask."""
        protocol, query = self._station.protocol(), dict(parse_qsl(request.query.removeprefix("?")))
        version = reading.study(self._database).protocol or ""
        platform_id = query.get(protocol.online.id_parameter, "").strip()
        link = query.get(PERSONAL_PARAMETER, "")
        identity = _hash(link or platform_id)
        progress = AdmissionProgress(protocol, version, identity, "", protocol.settings())
        known = self._station.find_by_link(link) if link else self._station.find_by_token(token)
        if known:
            return replace(progress, token=link, settings=known.state.settings, enrolled=True)
        if reason := self._why_unservable(protocol):  # a set may have been added while serving
            warning = f"{reason} Until then, no one new can start."
            return replace(progress, refusal=progress.settings.say("not_open"), warning=warning)
        try:
            personal = self._station.check_entry(platform_id, link)
            named = (personal and personal.group) or None, query.get(GROUP_PARAMETER), request.group
            admission = _in_group(
                Admission(protocol, "", platform_id=platform_id, online=True), named
            )
            admission = admission.with_screen(**dict(request.room))
            progress = replace(progress, token=link, settings=admission.settings)
            if request.protocol != version:  # nothing was pressed, or it was for another text
                is_open = not isinstance(admission.step, Enrolled)
                return replace(progress, step=admission.step if is_open else None)
            return self._enter(progress, _agreed(admission, request), request, link or token)
        except Refusal as refusal:
            return replace(progress, refusal=str(refusal))

    def _enter(
        self, progress: AdmissionProgress, admission: Admission, request: AdmitRequest, token: str
    ) -> AdmissionProgress:
        if request.answers is not None and isinstance(admission.step, Questions):
            try:
                admission = admission.answer(request.answers)
            except Refusal as refusal:
                return replace(progress, step=admission.step, refusal=str(refusal))
        if not isinstance(admission.step, Enrolled):
            return replace(progress, step=admission.step)
        self._enrolments.spend()
        code = self._station.suggest_code()
        enrolment = replace(admission.step.enrolment, code=code, token=token, link=progress.token)
        return replace(
            progress, settings=self._station.enrol(enrolment).state.settings, enrolled=True
        )

    def _load(self, token: str) -> SessionState:
        if (session := self._station.find_by_token(token)) is None:
            raise UnknownPersonError
        return session.state

    def _store(self, state: SessionState, events: list[PageEvent]) -> AppliedEvents:
        end_of_turn = time.thread_time() + TURN_SECONDS
        for accepted, message in enumerate(events):
            if accepted and time.thread_time() > end_of_turn:
                return AppliedEvents(state, accepted)
            try:
                following, save = state.apply(event_of(message, state), now())
                if save is not None:
                    self._station.store(save)
            except DamageError:
                raise
            except (InputError, ConflictError) as problem:
                return AppliedEvents(state, accepted, problem)
            state = following
        return AppliedEvents(state, len(events))

    def _why_unservable(self, protocol: Protocol) -> str:
        """Name a set that the protocol shows and that is too large for a browser, or give ""."""
        for entry in reading.sets(self._database):
            if entry.n_points > MAX_SERVED_POINTS and any(
                each.sets is None or entry.name in (*each.sets, *each.practice, *each.checks)
                for each in protocol.all_settings()
            ):
                return (
                    f"The set {entry.name!r} has {entry.n_points:,} points, and a browser is "
                    f"served at most {MAX_SERVED_POINTS:,}. Leave it out of the protocol's sets."
                )
        return ""


def _in_group(admission: Admission, names: Iterable[str | None]) -> Admission:
    """With the first name that can be a group. After a mistyped one, the group is asked for."""
    for name in names:
        with suppress(InputError):
            if name is not None:
                return admission.with_group(name and check_name(name, "A group's name"))
    return admission


def _agreed(admission: Admission, request: AdmitRequest) -> Admission:
    if isinstance(admission.step, AskGroup | TooSmall):
        return admission
    for kind in request.agreed:
        admission = admission.agree(kind)
    return admission.decline() if request.declined else admission


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32] if text else ""


def _bytes_of(state: SessionState) -> int:
    """Roughly what a state holds that no other person's shares."""
    if (current := state.current) is None:
        return 1_000 * (state.n_trials + 10)
    history = len(current.trial.points) * (8 + min(len(current.actions), 40))
    vertices = sum(len(action.vertices) for action in current.actions)
    rows = 1_000 * (state.n_trials + 10 + len(current.actions))
    return min(rows + history + 24 * vertices, _CACHED_BYTES)
