"""A trial again, stroke by stroke."""

import math
import time

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QSlider, QWidget

from lassolab.desktop.canvas import Canvas
from lassolab.desktop.researcher.dialogs import Dialog
from lassolab.desktop.researcher.models.overview import TrialName, trial_title
from lassolab.desktop.researcher.models.playback import Playback
from lassolab.desktop.researcher.open_study import OpenStudy
from lassolab.desktop.researcher.parts import CompactButton, card, line, row

_FRAME_MS = 25
_REST = 0.5  # seconds between strokes, however long the person thought


def open_replay(parent: QWidget, opened: OpenStudy, trial: TrialName) -> None:
    opened.jobs.short(
        lambda: Playback.of(opened.study, trial),
        lambda playback: Replay(parent.window(), trial_title(*trial), playback),
        owner=parent,
    )


class Replay(Dialog):
    """It opens on the last step. Playing draws each stroke at the person's own speed."""

    def __init__(self, parent: QWidget, title: str, playback: Playback) -> None:
        super().__init__(parent, title)
        self._playback, self._since = playback, 0.0
        self.canvas = Canvas(zoomable=True)
        self.canvas.set_points(playback.scatter)
        self.canvas.resized.connect(self._fit_plot)
        self._followed = playback.view(0)
        self._caption = line()
        self._slider = QSlider(Qt.Orientation.Horizontal)
        self._slider.setMaximum(playback.steps)
        self._slider.setPageStep(1)
        self._slider.setAccessibleName("Step")
        self._slider.setValue(playback.steps)
        self._slider.valueChanged.connect(self._show_step)
        self._timer = QTimer(self, interval=_FRAME_MS)
        self._timer.timeout.connect(self._draw_on)
        self._play = CompactButton("Play", self._toggle, kind="primary")
        self._play.setFixedWidth(96)
        controls = (
            self._play,
            CompactButton("Back", lambda: self._step_by(-1)),
            CompactButton("Forward", lambda: self._step_by(1)),
            self._slider,
        )
        for control in controls:
            control.setEnabled(playback.steps > 0)
        picture = card(self.canvas, 6)
        self._show_step()
        self.resize(760, min(780, parent.height()))
        facts = line(playback.facts(), "muted")
        self.present(facts, picture, self._caption, row(*controls), grow=picture)
        self._slider.setFocus()

    def _show_step(self) -> None:
        step, self._since = self._slider.value(), time.monotonic()
        self.canvas.set_labels(self._playback.labels(step))
        self._show_stroke(step)
        self._caption.setText(self._playback.describe(step))

    def _show_stroke(self, step: int, seconds: float = math.inf) -> None:
        if (view := self._playback.view(step)) != self._followed:  # else keep the researcher's own
            self._followed = view
            self.canvas.set_view(view)
        self.canvas.set_strokes(self._playback.strokes(step, seconds))

    def _fit_plot(self) -> None:
        room = min(self.canvas.width(), self.canvas.height())
        self.canvas.set_appearance(self._playback.appearance.within(room))

    def _step_by(self, steps: int) -> None:
        self._set_playing(False)
        self._slider.setValue(self._slider.value() + steps)

    def _toggle(self) -> None:
        if not self._timer.isActive() and self._slider.value() == self._playback.steps:
            self._slider.setValue(0)
        self._set_playing(not self._timer.isActive())

    def _set_playing(self, playing: bool) -> None:
        self._play.set_caption("Pause" if playing else "Play")
        self._show_step()
        if playing:
            self._timer.start()
        else:
            self._timer.stop()

    def _draw_on(self) -> None:
        coming, seconds = self._slider.value() + 1, time.monotonic() - self._since - _REST
        if coming > self._playback.steps:
            self._set_playing(False)
        elif seconds > self._playback.duration(coming):
            self._slider.setValue(coming)
        elif seconds >= 0:
            self._show_stroke(coming, seconds)
