"""The layout of the page on which a set is labeled. `TrialRun` makes it work."""

import math
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QProgressBar,
    QVBoxLayout,
    QWidget,
)

from lassolab.annotator.view import MAX_ZOOM, ZOOM_STEP
from lassolab.desktop import theme
from lassolab.desktop.buttons import Button, HoldButton, Kind
from lassolab.desktop.icons import Picture
from lassolab.desktop.pages import CHILD_BUTTON, ENTER, Page, key_name
from lassolab.desktop.participant.group_list import GroupList
from lassolab.desktop.participant.lasso_canvas import LassoCanvas
from lassolab.desktop.participant.prompt import Prompt
from lassolab.study.participation.session import Trial
from lassolab.study.protocol import Settings

TOOLS = ("lasso", "add", "remove", "move")

_KEYS = {
    "lasso": ("N",),
    "add": ("A",),
    "remove": ("R",),
    "move": ("M",),
    "undo": ("Ctrl+Z", "Z"),
    "redo": ("Ctrl+Shift+Z", "Ctrl+Y", "Y"),
    "clear": ("Ctrl+Backspace",),
    "delete": ("Del", "Backspace"),
    "zoom_in": ("+", "="),
    "zoom_out": ("-",),
    "zoom_reset": ("0",),
    "demonstrate": ("F1",),
    "finish": (ENTER,),
    "pause": ("P",),
}
_ZOOMS = {"zoom_in": ZOOM_STEP, "zoom_out": 1 / ZOOM_STEP, "zoom_reset": 0.0}
_PANS = {"Left": (60, 0), "Right": (-60, 0), "Up": (0, 60), "Down": (0, -60)}
_GROUP_STEPS = {"PgUp": -1, "PgDown": 1}
_PANEL, _SMALL_BUTTON = 184, 44
_CHILD_DOTS = 1.4
_BAR_STEPS = 1000


class TrialPage(Page):
    """Tools on the left, the canvas in the middle, and progress and Finish on the right.

    Attributes
    ----------
    buttons
        By the key of their wording. Which there are depends on the settings.
    """

    commanded = Signal(str, str)  # a key of `buttons`, and the device
    stepped = Signal(int)  # to the group before or after

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._settings = settings
        child = settings.child_mode
        self.buttons: dict[str, Button] = {}
        self.canvas = LassoCanvas(zoomable=settings.zoom, dot_scale=_CHILD_DOTS if child else 1.0)
        self.canvas.zoomed.connect(self._show_zoom)
        self.canvas.began.connect(self._release_buttons)
        self.canvas.stroked.connect(self._release_buttons)
        self.prompt = Prompt(settings)
        self.groups = GroupList(settings.say("no_groups"))
        self.progress = theme.label(role="strong")
        self._done, self._time = _bar(), _bar()
        self._seconds = theme.label(role="muted")
        self._timer_row = QWidget()

        frame = QFrame()
        frame.setProperty("role", "card")
        inside = QVBoxLayout(frame)
        inside.setContentsMargins(5, 5, 5, 5)
        inside.addWidget(self.canvas)
        middle = QVBoxLayout()
        middle.setSpacing(8)
        middle.addWidget(frame, 1)
        middle.addWidget(self.prompt)

        row = QHBoxLayout(self)
        row.setContentsMargins(0, 16, 0, 8)
        row.setSpacing(0)
        row.addWidget(self._panel(self._fill_left))
        row.addLayout(middle, 1)
        row.addWidget(self._panel(self._fill_right))

    def show_trial(self, trial: Trial) -> None:
        say = self._settings.say
        count = say("progress", number=trial.number, total=trial.total)
        self.progress.setText(say("practice") if trial.practice else count)
        self._done.setValue(0 if trial.practice else _BAR_STEPS * trial.number // trial.total)
        self._timer_row.setVisible(trial.time_limit is not None)

    def show_time(self, left: float, limit: float) -> None:
        self._time.setValue(round(_BAR_STEPS * left / limit))
        self._seconds.setText("{}:{:02}".format(*divmod(math.ceil(left), 60)))

    def show_tool(self, tool: str) -> None:
        for name in self.buttons.keys() & TOOLS:
            self.buttons[name].setChecked(name == tool)
        self.canvas.panning = tool == "move"
        shape = Qt.CursorShape.OpenHandCursor if tool == "move" else Qt.CursorShape.CrossCursor
        self.canvas.viewport().setCursor(shape)

    def enable(self, **states: bool) -> None:
        for name in self.buttons.keys() & states:
            self.buttons[name].setEnabled(states[name])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        name = key_name(event)
        if name in _PANS:
            self.canvas.pan_by(*_PANS[name])
        elif name in _GROUP_STEPS:
            self.stepped.emit(_GROUP_STEPS[name])
        elif name == "Esc" and self.canvas.drawing:
            self.canvas.cancel_stroke()
        else:
            super().keyPressEvent(event)

    def _panel(self, fill: Callable[[QBoxLayout], None]) -> QWidget:
        panel = QWidget()
        panel.setFixedWidth((CHILD_BUTTON if self._settings.child_mode else _PANEL) + 32)
        column = QVBoxLayout(panel)
        column.setContentsMargins(16, 0, 16, 10)
        column.setSpacing(10 if self._settings.child_mode else 4)
        fill(column)
        return panel

    def _fill_left(self, column: QBoxLayout) -> None:
        child = self._settings.child_mode
        tools = ("lasso", "remove") if child else ("lasso", "add", "remove")
        for section in (tools, ("undo", "redo", "clear")):
            for name in section:
                column.addWidget(self._button(name, "plain" if child else "flat"))
            column.addSpacing(16)
        column.addStretch()
        if self._settings.zoom and not child:
            column.addWidget(self._button("move", "flat"))
            zooms = QHBoxLayout()
            for name in _ZOOMS:
                zooms.addWidget(self._button(name, "plain", _SMALL_BUTTON))
            column.addLayout(zooms)

    def _fill_right(self, column: QBoxLayout) -> None:
        child = self._settings.child_mode
        top = QHBoxLayout()
        top.addWidget(self.progress, 1)
        top.addWidget(self._pause_button(), alignment=Qt.AlignmentFlag.AlignRight)
        column.addLayout(top)
        column.addWidget(self._done)
        timer = QHBoxLayout(self._timer_row)
        timer.setContentsMargins(0, 8, 0, 0)
        timer.addWidget(Picture("time_up", 30, theme.MUTED, theme.SURFACE))
        timer.addWidget(self._time, 1)
        timer.addWidget(self._seconds)
        column.addWidget(self._timer_row)
        column.addSpacing(20)
        if child:
            self.progress.hide()
            self._seconds.hide()
            column.addWidget(self._button("demonstrate", "plain"))
            if self._settings.zoom:
                zooms = QGridLayout()
                for place, name in enumerate([*_ZOOMS, "move"]):
                    zooms.addWidget(self._button(name, "plain", _SMALL_BUTTON), *divmod(place, 2))
                column.addLayout(zooms)
            column.addStretch()
        else:
            column.addWidget(theme.label(self._settings.say("groups"), "strong"))
            column.addSpacing(4)
            column.addWidget(self.groups, 1)
            column.addWidget(self._button("delete", "flat"))
            column.addSpacing(16)
        column.addWidget(self._button("finish", "go" if child else "primary"))

    def _pause_button(self) -> Button:
        if not self._settings.kiosk:
            return self._button("pause", "flat", _SMALL_BUTTON)
        pause = partial(self._press, "pause")
        button = HoldButton(self._settings.say("pause"), pause, "pause", _SMALL_BUTTON)
        self.buttons["pause"] = button
        return button

    def _button(self, name: str, kind: Kind, picture: int = 0) -> Button:
        child = self._settings.child_mode
        button = self.buttons[name] = Button(
            self._settings.say(name),
            partial(self._press, name),
            icon="delete" if child and name == "clear" else name,  # a bin is unlike undo's arrow
            kind=kind,
            keys=_KEYS[name],
            picture=picture or (CHILD_BUTTON if child else 0),
            moves_on=name == "finish",
        )
        button.setCheckable(name in TOOLS)
        return button

    def _press(self, name: str) -> None:
        if name in _ZOOMS:
            self.canvas.zoom_by(_ZOOMS[name])
        else:
            self.commanded.emit(name, self.buttons[name].device)

    def _release_buttons(self) -> None:
        """What holds a button down during a stroke is a resting hand, so lifting it is no click."""
        for button in self.findChildren(Button):
            button.setDown(False)

    def _show_zoom(self) -> None:
        zoom = self.canvas.view.zoom
        self.enable(zoom_in=zoom < MAX_ZOOM, zoom_out=zoom > 1, zoom_reset=zoom > 1, move=zoom > 1)
        if zoom == 1 and self.canvas.panning:
            self.commanded.emit("lasso", "")


def _bar() -> QProgressBar:
    return QProgressBar(maximum=_BAR_STEPS, textVisible=False)
