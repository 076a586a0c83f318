"""One trial, from its first stroke to its finish. Nothing is shown as done before it is saved."""

import math
import time
from collections import deque
from dataclasses import replace
from functools import partial
from typing import Literal

from PySide6.QtCore import QObject, QTimer, Signal

from lassolab.annotator.labeling import Labeling
from lassolab.annotator.view import Scatter
from lassolab.core import UNASSIGNED, Action, ActionKind
from lassolab.core.palette import look
from lassolab.desktop import theme
from lassolab.desktop.participant.lasso_canvas import Stroke
from lassolab.desktop.participant.saver import Saver
from lassolab.desktop.participant.trial_page import TOOLS, TrialPage
from lassolab.study.participation.events import Act, Event, Finish, Note, NoteKind, Rating
from lassolab.study.participation.session import Session
from lassolab.study.participation.steps import Rate
from lassolab.study.participation.trial import TrialState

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
        self._latest = self._saved = self._state.labeling
        self._waiting: deque[Action] = deque()
        self._stage: Literal["drawing", "confirming", "rating", "over"] = "drawing"
        self._tool = "lasso"
        self._chosen: int | None = None
        self._banked = self._state.elapsed
        self._running_since: float | None = None

        self._ticker = QTimer(self, interval=_TICK_MS)
        self._ticker.timeout.connect(self._tick)
        self._waiting_timer = QTimer(self, singleShot=True, interval=_WAITING_MS)
        self._waiting_timer.timeout.connect(self._show_picture)
        self._links = [
            page.commanded.connect(self._command),
            page.stepped.connect(self._step_group),
            page.groups.chosen.connect(self._choose),
            self._canvas.began.connect(self._back_to_drawing),
            self._canvas.stroked.connect(self._stroked),
            self._canvas.tapped.connect(self._tapped),
        ]
        self._canvas.cancel_stroke()
        self._canvas.set_points(scatter, self._saved.labels)
        page.show_trial(self.trial)
        self._show_controls()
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
            if self.trial.time_limit is not None:
                self._ticker.start()
                self._tick()

    def stop_clock(self) -> None:
        self._banked, self._running_since = self.elapsed, None
        self._ticker.stop()
        self._canvas.cancel_stroke()

    def note(self, kind: NoteKind) -> None:
        """Record a gap in the work."""
        if self._stage != "over":
            self._send(Note(self.trial.index, kind, self.elapsed))

    def _send(self, event: Event) -> None:
        self._saver.run(self._session.send_later(event))

    def _command(self, name: str, device: str) -> None:
        if name in ("pause", "demonstrate") and self._stage != "over" and not self._canvas.drawing:
            self.asked.emit(name)
        elif self._canvas.locked or self._canvas.drawing:  # in mid-stroke, it is the other hand
            self._page.show_tool(self._tool)
        elif name == "finish":
            self._ask_to_finish()
        elif name in TOOLS:
            self._tool = name
            self._back_to_drawing()
        else:
            self._act(Action(ActionKind(name), device=device))

    def _stroked(self, stroke: Stroke) -> None:
        vertices = self.trial.to_set(stroke.vertices)
        kind = ActionKind.REMOVE if stroke.erases else ActionKind(self._tool)
        self._act(Action(kind, vertices=vertices, times=stroke.times, device=stroke.device))

    def _act(self, action: Action) -> None:
        if action.kind in (ActionKind.ADD, ActionKind.DELETE):
            action = replace(action, cluster=self._chosen)
        if self._latest.after(action).next_cluster > self._latest.next_cluster:
            self._chosen = self._latest.next_cluster
            action = replace(action, cluster=self._chosen)
        action = replace(action, elapsed=self.elapsed, canvas=self._canvas_size())
        save = self._session.send_later(Act(self.trial.index, len(self._state.actions), action))
        self._latest = self._state.labeling
        self._saver.run(save, partial(self._committed, self._latest))
        self._waiting.append(action)
        if not self._waiting_timer.isActive():
            self._waiting_timer.start()
        self._back_to_drawing()

    def _committed(self, labeling: Labeling, _: None) -> None:
        self._saved = labeling
        self._waiting.popleft()
        self._waiting_timer.stop()
        self._show_picture()

    def _tapped(self, point: int) -> None:
        if (cluster := int(self._latest.labels[point])) != UNASSIGNED:
            self._choose(cluster)

    def _step_group(self, step: int) -> None:
        clusters = self._latest.clusters
        if self._chosen is not None:
            self._choose(clusters[(clusters.index(self._chosen) + step) % len(clusters)])

    def _choose(self, cluster: int) -> None:
        if not self._canvas.drawing:
            self._chosen = cluster
        self._show_controls()

    def _back_to_drawing(self) -> None:
        if self._stage == "confirming":
            self._stage = "drawing"
            self._show_picture()
        self._show_controls()

    def _ask_to_finish(self) -> None:
        if not (unassigned := self._latest.n_unassigned):
            self._end_drawing()
            return
        self._stage = "confirming"
        anyway = self._end_drawing if self._state.can_finish else None
        self._page.prompt.confirm(unassigned, self._back_to_drawing, anyway)
        self._show_picture()
        self._show_controls()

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
            self._stage = "over"
            self._show_controls()
            for link in self._links:
                QObject.disconnect(link)
            self.finished.emit()
        elif isinstance(step := self._session.step, Rate):
            self._stage = "rating"
            self._page.prompt.rate(step.steps, self._rate)
            self._show_picture()
            self._show_controls()

    def _show_picture(self) -> None:
        self._canvas.set_labels(self._saved.labels, faded=self._stage == "confirming")
        loops = [action.vertices for action in self._waiting if len(action.vertices)]
        self._canvas.set_loops([self.trial.to_view(loop) for loop in loops])
        self._show_groups()

    def _show_groups(self) -> None:
        if not self._session.settings.child_mode:
            self._page.groups.show_groups(self._saved.clusters, self._chosen)

    def _show_controls(self) -> None:
        latest, clusters = self._latest, self._latest.clusters
        if self._chosen not in clusters:
            self._chosen = clusters[-1] if clusters else None
        if not clusters and self._tool in ("add", "remove"):
            self._tool = "lasso"
        is_open = self._stage in ("drawing", "confirming")
        editable = is_open and bool(clusters)
        self._page.enable(
            **dict.fromkeys(("add", "remove", "delete", "clear"), editable),
            lasso=is_open,
            undo=is_open and latest.can_undo,
            redo=is_open and latest.can_redo,
            finish=self._stage == "drawing",
        )
        self._page.show_tool(self._tool)
        self._show_groups()
        if self._stage in ("drawing", "over"):
            self._page.prompt.hint(f"{self._tool}_hint")
        self._canvas.locked = not is_open
        target = {"lasso": latest.next_cluster, "add": self._chosen}.get(self._tool)
        self._canvas.colour = theme.MUTED if target is None else look(target).colour

    def _canvas_size(self) -> tuple[int, int]:
        return self._canvas.width(), self._canvas.height()
