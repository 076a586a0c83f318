"""One trial, from its first stroke to its finish. Nothing is shown as done before it is saved."""

import logging
import math
import time
from collections import deque
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from lassolab.annotator.labeling import Labeling
from lassolab.annotator.view import Scatter
from lassolab.core import Action
from lassolab.desktop.participant.observer import Observer
from lassolab.desktop.participant.saver import Saver
from lassolab.desktop.participant.trial_page import Stage, TrialPage
from lassolab.study.participation.events import Act, Event, Finish, Note, NoteKind, Rating
from lassolab.study.participation.refusal import Refusal
from lassolab.study.participation.session import Session
from lassolab.study.participation.steps import Rate
from lassolab.study.participation.trial import TrialState

_log = logging.getLogger(__name__)

_TICK_MS = 100
_BANK_SECONDS = 2.0  # under a time limit, the most that a crash gives back
_WAITING_MS = 150  # a save that takes longer has its stroke drawn as waiting


class TrialRun(QObject):
    """Joins the page, the labeling and the study for one trial, and is thrown away after it.

    It holds two labelings. The latest takes each action at once, so that the participant never
    waits. The saved one follows as the actions are committed, and only it is drawn.
    """

    finished = Signal()  # the finish is queued, and not yet saved
    asked = Signal(str)  # "pause" or "demonstrate"

    def __init__(self, page: TrialPage, session: Session, saver: Saver, scatter: Scatter) -> None:
        super().__init__(page)
        self._page, self._canvas, self._session, self._saver = page, page.canvas, session, saver
        self.trial = self._state.trial
        self._saved = self._state.labeling
        self._waiting: deque[Action] = deque()
        self._stage: Stage = "drawing"
        self._banked = self._state.elapsed
        self._running_since: float | None = None

        self._ticker = QTimer(self, interval=_TICK_MS)
        self._ticker.timeout.connect(self._tick)
        self._waiting_timer = QTimer(self, singleShot=True, interval=_WAITING_MS)
        self._waiting_timer.timeout.connect(self._show_saved)
        self._links = [
            page.acted.connect(self._act),
            page.asked.connect(self._command),
            page.resumed.connect(self._back_to_drawing),
        ]
        page.show_trial(self.trial, scatter, self._saved)
        self._observer = Observer(self, self._canvas, self._state, lambda: self.elapsed)
        self._observer.observed.connect(self._send)
        self._show_step()

    @property
    def _state(self) -> TrialState:
        assert self._session.current is not None
        return self._session.current

    @property
    def elapsed(self) -> float:
        """Seconds on screen, without pauses."""
        since = self._running_since
        used = self._banked + (0.0 if since is None else time.monotonic() - since)
        return min(used, self.trial.time_limit or math.inf)

    def start_clock(self) -> None:
        if self._running_since is None and self._stage in ("drawing", "confirming"):
            self._running_since = time.monotonic()
            self._observer.start()
            if self.trial.time_limit is not None:
                self._ticker.start()
                self._tick()

    def stop_clock(self) -> None:
        self._banked, self._running_since = self.elapsed, None
        self._observer.stop()
        self._ticker.stop()
        self._canvas.cancel_stroke()

    def note(self, kind: NoteKind) -> None:
        """Record a gap in the work."""
        if self._stage != "over":
            self._send(Note(self.trial.index, kind, self.elapsed))

    def abandon(self) -> None:
        """Stop, and report nothing more, as nothing more can be saved."""
        self._observer.blockSignals(True)
        self.stop_clock()

    def _send(self, event: Event) -> None:
        self._saver.run(self._session.send_later(event))

    def _command(self, name: str) -> None:
        if name == "finish":
            self._ask_to_finish()
        else:
            self.asked.emit(name)

    def _act(self, action: Action) -> None:
        self._observer.report()  # the view that it was drawn in comes first
        action = replace(action, elapsed=self.elapsed)
        try:
            save = self._session.send_later(Act(self.trial.index, len(self._state.actions), action))
        except Refusal as refusal:  # it is past a limit, and the person can still finish
            _log.warning("A stroke was left out: %s", refusal)
            self._show_saved()
            return
        self._saver.run(save, partial(self._committed, self._state.labeling))
        self._waiting.append(action)
        if not self._waiting_timer.isActive():
            self._waiting_timer.start()
        self._page.show_latest(self._state.labeling)
        self._back_to_drawing()

    def _committed(self, labeling: Labeling, _: None) -> None:
        self._saved = labeling
        self._waiting.popleft()
        self._waiting_timer.stop()
        self._show_saved()

    def _back_to_drawing(self) -> None:
        if self._stage == "confirming":
            self._enter("drawing")

    def _ask_to_finish(self) -> None:
        if not (unassigned := self._state.labeling.n_unassigned):
            self._end_drawing()
            return
        self._enter("confirming")
        anyway = self._end_drawing if self._state.can_finish else None
        self._page.prompt.confirm(unassigned, self._back_to_drawing, anyway)

    def _tick(self) -> None:
        assert self.trial.time_limit is not None
        left = max(0.0, self.trial.time_limit - self.elapsed)
        self._page.show_time(left, self.trial.time_limit)
        if not left:
            self._end_drawing()
        elif self.elapsed - self._state.elapsed > _BANK_SECONDS:
            self.note("tick")

    def _end_drawing(self) -> None:
        self.stop_clock()
        self._send(Finish(self.trial.index, len(self._state.actions), self.elapsed))
        self._show_step()

    def _rate(self, confidence: int) -> None:
        self._send(Rating(self.trial.index, confidence))
        self._show_step()

    def _show_step(self) -> None:
        if self._session.state.index != self.trial.index:
            self._enter("over")
            for link in self._links:
                QObject.disconnect(link)
            self.finished.emit()
        elif isinstance(step := self._session.step, Rate):
            self._enter("rating")
            self._page.prompt.rate(step.steps, self._rate)

    def _enter(self, stage: Stage) -> None:
        self._stage = stage
        self._page.show_stage(stage)

    def _show_saved(self) -> None:
        self._page.show_saved(self._saved, self._waiting)
