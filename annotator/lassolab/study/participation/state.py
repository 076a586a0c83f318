"""One person's way from the instructions to the thanks, worked out from stored rows alone."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import Self

from lassolab.storage import ConflictError
from lassolab.storage.collecting import Save, Work
from lassolab.storage.packing import app_version, pack_answers, unpack_action
from lassolab.storage.records import (
    PARTICIPANT_STAGES,
    TRIAL_STAGES,
    ActionRow,
    EventRow,
    ParticipantRow,
    TrialRow,
    stamp,
)
from lassolab.study.participation.admission import check_answers, return_url
from lassolab.study.participation.events import (
    Act,
    Answers,
    Continue,
    Event,
    Finish,
    Note,
    Rating,
    TrialEvent,
)
from lassolab.study.participation.refusal import Refusal
from lassolab.study.participation.steps import (
    Break,
    Debrief,
    Draw,
    Instructions,
    Questions,
    Rate,
    Step,
    Thanks,
    TimeUp,
)
from lassolab.study.participation.trial import MAX_SECONDS, BlankSet, Trial, TrialState
from lassolab.study.protocol import Protocol, Settings

_FORMAT_1_CHILD_SCALE = 1.4
_STAGE_AFTER = {"time_up": "told", "break": "rested", "instructions": "drawing"}


@dataclass(frozen=True, eq=False)
class Context:
    """What stays the same while a person works: their protocol, the station, and its sets."""

    protocol: Protocol
    station: str
    blank_set: Callable[[str], BlankSet]
    settings_by_levels: dict[str, Settings] = field(default_factory=dict)


@dataclass(frozen=True, eq=False, repr=False)
class SessionState:
    """How far one person is. It is a value: `apply` gives the next, and what to store.

    A `Station` makes these.

    Parameters
    ----------
    person, trials
        Their rows, with the trials in the order of showing.
    """

    person: ParticipantRow
    trials: tuple[TrialRow, ...]
    _context: Context
    _stored_actions: tuple[ActionRow, ...] = ()
    _stored_events: tuple[EventRow, ...] = ()
    _latest: TrialState | None = None

    @classmethod
    def of(cls, work: Work, context: Context) -> Self:
        """The state that a person's rows describe."""
        rested = {event.trial for event in work.events if event.kind == "break"}
        ordered = sorted(work.trials, key=lambda row: row.position or 0)
        return cls(
            work.person,
            tuple(_with_stage(row, row.key in rested) for row in ordered),
            context,
            tuple(work.actions),
            tuple(work.events),
        )

    @property
    def id(self) -> str:
        """By which every copy of the study knows the person."""
        return self.person.id

    @property
    def code(self) -> str:
        """By which the researcher knows the person."""
        return self.person.code

    @property
    def group(self) -> str:
        """The person's group, or ""."""
        return self.person.group

    @property
    def protocol(self) -> Protocol:
        """The version that the person enrolled with."""
        return self._context.protocol

    @property
    def settings(self) -> Settings:
        """Of the person's group and condition. A trial has its own, with the levels within."""
        return self._settings(self.person.levels)

    @property
    def n_trials(self) -> int:
        """Practice included."""
        return len(self.trials)

    @property
    def begun(self) -> bool:
        """Whether the person has been shown any set."""
        return any(row.started_at or row.finished for row in self.trials)

    @property
    def dot_scale(self) -> float:
        """What multiplies the default size of dots. Format 1 enlarged them for a child."""
        if not self.person.is_from_format_1:
            return 1.0
        # Not `settings`: someone who was imported may have levels that no protocol here defines.
        is_child = self.protocol.settings(self.person.enrolled_group).child_mode
        return _FORMAT_1_CHILD_SCALE if is_child else 1.0

    @property
    def largest_plot(self) -> float:
        """The largest ``plot_size`` still to be shown, or 0 if none is set."""
        levels = {row.levels for row in self.trials if not row.finished}
        return max((self._settings(each).plot_size or 0.0 for each in levels), default=0.0)

    @cached_property
    def index(self) -> int:
        """The place of the first unfinished trial, or else the number of trials."""
        return next((i for i, row in enumerate(self.trials) if not row.finished), self.n_trials)

    @cached_property
    def step(self) -> Step:
        """What to show now."""
        return next_step(self)

    @cached_property
    def current(self) -> TrialState | None:
        """The first unfinished trial. The first to ask for a set waits while it is read."""
        if self._latest is not None or self.index == self.n_trials:
            return self._latest
        row = self.trials[self.index]
        blank = self._context.blank_set(row.set)
        alike = [each.key for each in self.trials if _for_practice(each) == _for_practice(row)]
        trial = Trial(
            key=row.key,
            index=self.index,
            number=alike.index(row.key) + 1,
            total=len(alike),
            practice=_for_practice(row),
            points=blank.points,
            mirrored=bool(row.mirrored),
            rotation=row.rotation,
            settings=self.settings_of(self.index),
            levels=json.loads(row.levels),
            dot_scale=self.dot_scale,
        )
        actions = tuple(unpack_action(a) for a in self._stored_actions if a.trial == row.key)
        labeling = blank.labeling
        for action in actions:
            labeling = labeling.after(action)
        events = tuple(event for event in self._stored_events if event.trial == row.key)
        return TrialState(trial, row, blank, labeling, actions, events)

    def settings_of(self, trial: int) -> Settings:
        """The settings of the trial at a place."""
        return self._settings(self.trials[trial].levels)

    def apply(self, event: Event, at: str) -> tuple[Self, Save | None]:
        """The next state, and what to store. That is None for an event that was applied before.

        Parameters
        ----------
        event
            What the front end reports.
        at
            The clock time, as `lassolab.storage.records.now` gives it.

        Raises
        ------
        Refusal
            If the event is impossible.
        ConflictError
            If another window has gone on from where the event was made.
        """
        if isinstance(event, Answers):
            return self._answer(event.answers, at)
        if isinstance(event, Continue):
            return self._continue(event, at)
        if not 0 <= event.trial <= min(self.index, self.n_trials - 1):
            raise Refusal(f"The person is not on trial {event.trial}.")
        if event.trial < self.index:
            self._check_repeat(event)
            return self, None
        if not isinstance(self.step, Draw | Rate):
            if isinstance(event, Note):  # such as a change of focus during the instructions
                return self, None
            raise Refusal(f"The person is on the page {self.step.name!r}, not on a set.")
        assert self.current is not None
        if (change := self.current.apply(event, at)) is None:
            return self, None
        row = change.state.row
        row = row._replace(
            stage=max(row.stage, "drawing", key=TRIAL_STAGES.index),
            started_at=row.started_at or _before(at, row.seconds or 0.0),
            station=self._context.station,
            app_version=app_version(),
        )
        state = self._with_trial(row, None if row.finished else replace(change.state, row=row))
        return state, self._save(state, at, row, change.action, change.event)

    def _continue(self, event: Continue, at: str) -> tuple[Self, Save | None]:
        if event.page == "debrief":
            return self._leave_debrief(at)
        if event.page not in _STAGE_AFTER or not 0 <= event.trial < self.n_trials:
            raise Refusal(f"There is no page {event.page!r} before trial {event.trial}.")
        row, stage = self.trials[event.trial], _STAGE_AFTER[event.page]
        if (self.step.name, self.index) != (event.page, event.trial):
            if row.finished or _reached(row, stage):
                return self, None
            raise Refusal(f"The person is on the page {self.step.name!r}, not {event.page!r}.")
        if not 0 <= (event.seconds or 0) <= MAX_SECONDS:
            raise Refusal(f"No break lasts {event.seconds} s.")
        row = row._replace(stage=stage)
        rest = EventRow(*row.key, at, "break", 0.0, event.seconds) if stage == "rested" else None
        state = self._with_trial(row, None)
        if rest is not None:
            state = replace(state, _stored_events=(*self._stored_events, rest))
        return state, self._save(state, at, row, event=rest)

    def _answer(self, answers: Mapping[str, str], at: str) -> tuple[Self, Save | None]:
        if _is_past(self.person, "asked"):
            return self, None
        if not isinstance(self.step, Questions):
            raise Refusal("The person is not being asked questions.")
        given = check_answers(answers, self.step.questions, self.settings)
        packed = pack_answers(json.loads(self.person.answers) | given)
        state = replace(self, person=self.person._replace(stage="asked", answers=packed))
        return state, self._save(state, at)

    def _leave_debrief(self, at: str) -> tuple[Self, Save | None]:
        if _is_past(self.person, "debriefed"):
            return self, None
        if not isinstance(self.step, Debrief):
            raise Refusal("The person is not being debriefed.")
        state = replace(self, person=self.person._replace(stage="debriefed"))
        return state, self._save(state, at)

    def _check_repeat(self, event: TrialEvent) -> None:
        """An event for a finished trial must be one that led to it."""
        row = self.trials[event.trial]
        if (
            (isinstance(event, Act) and not 0 <= event.number < row.n_actions)
            or (isinstance(event, Finish) and event.n_actions != row.n_actions)
            or (isinstance(event, Rating) and event.confidence != row.confidence)
        ):
            raise ConflictError(self.settings.say("continued_elsewhere"))

    def _with_trial(self, row: TrialRow, latest: TrialState | None) -> Self:
        trials = (*self.trials[: self.index], row, *self.trials[self.index + 1 :])
        drawn = row.finished and all(each.finished for each in trials)
        person = self.person._replace(stage="drawn") if drawn else self.person
        return replace(self, person=person, trials=trials, _latest=latest)

    def _save(
        self,
        after: Self,
        at: str,
        trial: TrialRow | None = None,
        action: ActionRow | None = None,
        event: EventRow | None = None,
    ) -> Save:
        n_actions = 0 if trial is None else self.trials[self.index].n_actions
        return Save(after.person, at, n_actions, trial, action, event)

    def _settings(self, levels: str) -> Settings:
        known = self._context.settings_by_levels
        if levels not in known:
            settings = self.protocol.settings(self.person.enrolled_group, json.loads(levels))
            if self.person.is_from_format_1:  # it had no brush, and named its lasso otherwise
                wording = {"lasso": "New group"} | settings.wording
                settings = settings.model_copy(update={"tools": ("lasso",), "wording": wording})
            known[levels] = settings
        return known[levels]


def next_step(state: SessionState) -> Step:
    """What to show a person now. A restart or a reload gives the same answer."""
    index = state.index
    if index == state.n_trials:
        return _closing_step(state)
    row, settings = state.trials[index], state.settings_of(index)
    if row.stage == "rating":
        return Rate(index, settings.confidence or 0)
    if index and state.trials[index - 1].timed_out and not _reached(row, "told"):
        return TimeUp(index)
    if row.break_before and not _reached(row, "rested"):
        return Break(index)
    if not _reached(row, "drawing") and _needs_instructions(state):
        return Instructions(index, settings.instructions)
    return Draw(index)


def _closing_step(state: SessionState) -> Step:
    settings, person, online = state.settings, state.person, state.protocol.online
    if settings.questions_after and not _is_past(person, "asked"):
        return Questions(settings.questions_after)
    if settings.debrief and not _is_past(person, "debriefed"):
        return Debrief(settings.debrief)
    if not person.token_hash:
        return Thanks()
    return Thanks(online.completion_code, return_url(online.completion_url, person.platform_id))


def _needs_instructions(state: SessionState) -> bool:
    """They come first, and again where a level changes them or a child's tools."""
    settings = state.settings_of(state.index)
    if state.index == 0:
        return bool(settings.instructions or settings.child_mode)
    before = state.settings_of(state.index - 1)
    is_new_text = settings.instructions not in ("", before.instructions)
    return is_new_text or (settings.child_mode and settings.tools != before.tools)


def _with_stage(row: TrialRow, rested: bool) -> TrialRow:
    """Format 1 stored no stage, so there it follows from what was done."""
    if row.stage or row.finished:
        return row
    if row.n_actions or rested or (row.started_at and not row.break_before):
        return row._replace(stage="drawing")
    return row


def _for_practice(row: TrialRow) -> bool:
    return row.practice and not row.check


def _reached(row: TrialRow, stage: str) -> bool:
    return TRIAL_STAGES.index(row.stage) >= TRIAL_STAGES.index(stage)


def _is_past(person: ParticipantRow, stage: str) -> bool:
    return PARTICIPANT_STAGES.index(person.stage) >= PARTICIPANT_STAGES.index(stage)


def _before(at: str, seconds: float) -> str:
    return stamp(datetime.fromisoformat(at) - timedelta(seconds=seconds))
