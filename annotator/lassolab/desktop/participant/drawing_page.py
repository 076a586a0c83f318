"""A canvas with its tools. It turns what the person does into actions, and applies none of them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QGridLayout, QHBoxLayout, QVBoxLayout, QWidget

from lassolab.annotator import Appearance, Labeling, Stroke, Tools
from lassolab.annotator.intent import may_change
from lassolab.annotator.tools import EDITS, INSTRUMENTS, KEYS, TOOLS, spared_by, stroke_colour
from lassolab.annotator.view import MAX_ZOOM, ZOOM_STEP, Scatter
from lassolab.core import Action, Points
from lassolab.desktop.buttons import Button, Kind
from lassolab.desktop.keys import key_name
from lassolab.desktop.pages import Page
from lassolab.desktop.participant.join_button import JoinButton
from lassolab.desktop.participant.lasso_canvas import LassoCanvas
from lassolab.desktop.participant.latest_job import LatestJob

PANEL_WIDTH = 216
SMALL_BUTTON = 44

_PICTURE_BUTTON = 88
_ZOOMS = {"zoom_in": ZOOM_STEP, "zoom_out": 1 / ZOOM_STEP, "zoom_reset": 0.0}
_PANS = {"Left": (60, 0), "Right": (-60, 0), "Up": (0, 60), "Down": (0, -60)}
_GROUP_STEPS = {"PgUp": -1, "PgDown": 1}


class _Preview(NamedTuple):
    """What a stroke would do if it ended now, and whether drawing on could change that."""

    action: Action
    may_change: bool


class DrawingPage(Page):
    """Tools on the left, the canvas over a strip in the middle, and a panel on the right.

    A subclass fills the strip and the panel, and shows the clusters and the hint there. Its owner
    answers `acted` at once with `show_latest`, and with `show_saved` when the action is on disk.

    Attributes
    ----------
    buttons
        By the key of their wording.
    """

    acted = Signal(Action)  # in the set's own coordinates
    asked = Signal(str)  # any other button's name
    resumed = Signal()  # a stroke began, or a tool was picked

    def __init__(self, say: Callable[[str], str], *, pictures: bool = False) -> None:
        super().__init__()
        self._say, self._pictures = say, pictures
        self.buttons: dict[str, Button] = {}
        self.tools = Tools()
        self._latest = self._saved = Labeling.of(np.zeros((1, 2)))
        self._to_set: Callable[[Points], Points] = np.asarray
        self._to_view: Callable[[Points], Points] = np.asarray
        self._last_action: Action | None = None
        self._spared: tuple[int, ...] = ()
        self._is_previewed = False  # whether the growing stroke can still change its meaning
        self._faded = False
        self._previews = LatestJob(self)
        self._previews.finished.connect(self._show_preview)

        self.canvas = LassoCanvas()
        self.canvas.zoomed.connect(self._show_zoom)
        self.canvas.began.connect(self._began)
        self.canvas.grew.connect(self._preview)
        self.canvas.stroked.connect(self._stroked)
        self.canvas.tapped.connect(self._tapped)
        self._join = JoinButton(say("join"), partial(self._press, "join"))
        self.buttons["join"] = self._join

    def show_latest(self, labeling: Labeling) -> None:
        """Take the labeling that the next stroke is judged against."""
        self._latest = labeling
        self.tools = self.tools.following(labeling, self._last_action)
        self._last_action = None
        self._show_controls()

    def show_saved(self, labeling: Labeling, waiting: Sequence[Action] = ()) -> None:
        """Colour the dots by what is on disk, and draw the strokes that are not yet in grey."""
        self._saved = labeling
        self.canvas.set_labels(labeling.labels, faded=self._faded)
        self.canvas.set_strokes([replace(a, vertices=self._to_view(a.vertices)) for a in waiting])
        self._show_clusters()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        name = key_name(event)
        if name in _PANS:
            self.canvas.pan_by(*_PANS[name])
        elif name in _GROUP_STEPS:
            if self.tools.chosen is not None:
                clusters = self._latest.clusters
                place = clusters.index(self.tools.chosen) + _GROUP_STEPS[name]
                self._choose(clusters[place % len(clusters)])
        elif name == "Esc" and self.canvas.drawing:
            self.canvas.cancel_stroke()
        else:
            super().keyPressEvent(event)

    def _show_clusters(self) -> None:
        """List the saved clusters, and mark the chosen one."""

    def _show_hint(self, wording: str) -> None:
        """Say what the tool does. While a join is offered there is no room, and no wording."""

    def _lay_out(self, strip: QWidget, right: QWidget) -> None:
        frame = QFrame()
        frame.setProperty("role", "card")
        inside = QVBoxLayout(frame)
        inside.setContentsMargins(5, 5, 5, 5)
        inside.addWidget(self.canvas)
        middle = QGridLayout()
        middle.setSpacing(8)
        middle.setRowStretch(0, 1)
        middle.addWidget(frame, 0, 0)
        middle.addWidget(strip, 1, 0)
        middle.addWidget(self._join, 1, 0, Qt.AlignmentFlag.AlignCenter)
        self._join.hide()

        row = QHBoxLayout(self)
        row.setContentsMargins(0, 16, 0, 8)
        row.setSpacing(0)
        row.addWidget(self._panel(self._fill_tools))
        row.addLayout(middle, 1)
        row.addWidget(right)

    def _open(
        self,
        scatter: Scatter,
        labeling: Labeling,
        appearance: Appearance,
        offered: tuple[str, ...],
        *,
        zoom: bool,
    ) -> None:
        """Show a new set, with the first tool in hand."""
        self.canvas.cancel_stroke()
        self.canvas.zoomable = zoom
        self.tools = Tools.of(offered, labeling)
        self._last_action = None
        for name in INSTRUMENTS:
            self.buttons[name].setVisible(name in offered)
        for name in ("move", *_ZOOMS):
            self.buttons[name].setVisible(zoom)
        self.canvas.set_appearance(appearance)
        self.canvas.set_points(scatter, labeling.labels)
        self.show_latest(labeling)
        self.show_saved(labeling)

    def _panel(self, fill: Callable[[QBoxLayout], None], width: int = PANEL_WIDTH) -> QWidget:
        panel = QWidget()
        panel.setFixedWidth(width)
        column = QVBoxLayout(panel)
        column.setContentsMargins(16, 0, 16, 10)
        column.setSpacing(8 if self._pictures else 4)
        fill(column)
        return panel

    def _fill_tools(self, column: QBoxLayout) -> None:
        for section in (Tools().buttons, ("undo", "redo", "clear")):
            if self._pictures:
                grid = QGridLayout()
                for place, name in enumerate(section):
                    grid.addWidget(self._button(name, "plain"), *divmod(place, 2))
                column.addLayout(grid)
            else:
                for name in section:
                    column.addWidget(self._button(name, "flat"))
            column.addSpacing(16)
        column.addStretch()
        zooms = QHBoxLayout()
        if self._pictures:
            zooms.setSpacing(2)
            zooms.addWidget(self._button("move", "plain", SMALL_BUTTON))
        else:
            column.addWidget(self._button("move", "flat"))
        for name in _ZOOMS:
            zooms.addWidget(self._button(name, "plain", SMALL_BUTTON))
        column.addLayout(zooms)

    def _button(self, name: str, kind: Kind, picture: int = 0) -> Button:
        is_bin = self._pictures and name == "clear"  # a bin is unlike undo's arrow
        button = self.buttons[name] = Button(
            self._say(name),
            partial(self._press, name),
            icon="delete" if is_bin else name,
            kind=kind,
            keys=KEYS[name],
            picture=picture or (_PICTURE_BUTTON if self._pictures else 0),
            moves_on=name == "finish",
        )
        button.setCheckable(name in TOOLS)
        return button

    def _press(self, name: str) -> None:
        if name in _ZOOMS:
            self.canvas.zoom_by(_ZOOMS[name])
        elif self.canvas.drawing or (self.canvas.locked and name in (*TOOLS, *EDITS)):
            self._show_controls()  # in mid-stroke, it is the other hand
        elif name in TOOLS:
            self._take(name)
        elif name not in EDITS:
            self.asked.emit(name)
        elif action := self.tools.action_of_button(name, self._latest, self.buttons[name].device):
            self._act(action)

    def _take(self, tool: str) -> None:
        self.tools = self.tools.with_tool(tool)
        self._show_controls()
        self.resumed.emit()

    def _began(self) -> None:
        self._previews.cancel()
        self._spared, self._is_previewed = (), bool(self._latest.clusters)
        self._release_buttons()
        self.resumed.emit()

    def _preview(self, stroke: Stroke) -> None:
        """Judge the stroke so far. On a large set, doing so here would make the line stutter."""
        tools, labeling, in_set = self.tools, self._latest, self._in_set(stroke)

        def judge() -> _Preview:
            action = tools.action_of(in_set, labeling)
            return _Preview(action, may_change(action, labeling))

        if self._is_previewed:
            self._previews.submit(judge)

    def _show_preview(self, preview: _Preview) -> None:
        """Shade what the stroke would select, in the colour that it would give."""
        if not self.canvas.drawing:
            return
        action, self._is_previewed = preview
        if action.cluster is not None:
            self.canvas.recolour_stroke(stroke_colour(action.cluster))
        if spared_by(action) != self._spared:
            self._spared = spared_by(action)
            self.canvas.spare(self._latest.members(self._spared))

    def _stroked(self, stroke: Stroke) -> None:
        self._previews.cancel()
        self._release_buttons()
        self._act(self.tools.action_of(self._in_set(stroke), self._latest))

    def _in_set(self, stroke: Stroke) -> Stroke:
        return stroke._replace(vertices=self._to_set(stroke.vertices))

    def _act(self, action: Action) -> None:
        self._last_action = action
        self.acted.emit(replace(action, canvas=(self.canvas.width(), self.canvas.height())))

    def _tapped(self, point: int) -> None:
        self._choose(int(self._latest.labels[point]))

    def _choose(self, cluster: int) -> None:
        if not self.canvas.drawing:
            self.tools = self.tools.with_chosen(cluster).following(self._latest)
        self._show_controls()

    def _release_buttons(self) -> None:
        """What holds a button down during a stroke is a resting hand, so lifting it is no click."""
        for button in self.findChildren(Button):
            button.setDown(False)

    def _show_controls(self) -> None:
        controls, is_open = self.tools.controls(self._latest), not self.canvas.locked
        for name in self.buttons.keys() & controls.enabled:
            self.buttons[name].setEnabled(is_open and controls.enabled[name])
        for name in TOOLS:
            self.buttons[name].setChecked(name == self.tools.tool)
        panning = self.tools.tool == "move"
        self.canvas.hold(controls.colour, brushes=controls.brushes, panning=panning)
        offer = controls.offer if is_open and not self._faded else None
        self._join.setVisible(offer is not None)
        if offer:
            self._join.show_clusters(offer.clusters)
        self._show_hint("" if offer else controls.hint)
        self._show_clusters()

    def _show_zoom(self) -> None:
        zoom = self.canvas.view.zoom
        self.buttons["zoom_in"].setEnabled(zoom < MAX_ZOOM)
        for name in ("zoom_out", "zoom_reset", "move"):
            self.buttons[name].setEnabled(zoom > 1)
        if zoom == 1 and self.tools.tool == "move":
            self._take(self.tools.instrument)
