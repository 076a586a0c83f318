"""A person at work: their state, and the station that stores each change to it."""

from collections.abc import Callable

from lassolab.storage.collecting import Save
from lassolab.storage.records import now
from lassolab.study.participation.events import Event
from lassolab.study.participation.state import SessionState
from lassolab.study.participation.steps import Step
from lassolab.study.participation.trial import TrialState
from lassolab.study.protocol import Settings


class Session:
    """One participant's way through the study. A `Station` opens it.

    Parameters
    ----------
    state
        How far they are.
    store
        Commits the rows of one event.
    """

    def __init__(self, state: SessionState, store: Callable[[Save], None]) -> None:
        self.state, self._store = state, store

    @property
    def code(self) -> str:
        """The participant's."""
        return self.state.code

    @property
    def group(self) -> str:
        """The participant's, or ""."""
        return self.state.group

    @property
    def settings(self) -> Settings:
        """Of the protocol version, the group and the condition that they enrolled with."""
        return self.state.settings

    @property
    def step(self) -> Step:
        """What to show now."""
        return self.state.step

    @property
    def current(self) -> TrialState | None:
        """The first unfinished trial, or None when all are done."""
        return self.state.current

    def send(self, event: Event) -> Step:
        """Apply an event, commit it, and return the next step.

        An error leaves everything as it was. After `SaveError` the call may be repeated. After
        `Refusal` or `ConflictError`, repeating is of no use.
        """
        state, save = self.state.apply(event, now())
        if save is not None:
            self._store(save)
        self.state = state
        return state.step

    def send_later(self, event: Event) -> Callable[[], None]:
        """Apply an event at once, and return the call that commits it, for a window's saver.

        Make those calls in order, from any thread. One that raises `SaveError` may be repeated.
        """
        self.state, save = self.state.apply(event, now())
        return lambda: None if save is None else self._store(save)
