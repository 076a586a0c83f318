"""The page on which a participant labels a set. `TrialRun` makes it work."""

import math
from functools import partial
from typing import Literal, TypeAlias

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QProgressBar, QWidget

from lassolab.annotator import Labeling
from lassolab.annotator.view import Scatter
from lassolab.desktop import theme
from lassolab.desktop.buttons import Button, HoldButton
from lassolab.desktop.icons import Picture
from lassolab.desktop.participant.drawing_page import PANEL_WIDTH, SMALL_BUTTON, DrawingPage
from lassolab.desktop.participant.group_list import GroupList
from lassolab.desktop.participant.prompt import Prompt
from lassolab.study.participation.trial import Trial
from lassolab.study.protocol import Settings

Stage: TypeAlias = Literal["drawing", "confirming", "rating", "over"]

# What the panels, the strip and the margins take of the window, in child mode too.
ROUND_CANVAS = QSize(2 * PANEL_WIDTH + 12, 132)

_BAR_STEPS = 1000


class TrialPage(DrawingPage):
    """The right panel has the progress, the groups and Finish. Child mode changes only buttons."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings.say, pictures=settings.child_mode)
        self._settings = settings
        self._stage: Stage = "drawing"
        self.prompt = Prompt(settings)
        self.groups = GroupList("" if settings.child_mode else settings.say("no_groups"))
        self.groups.chosen.connect(self._choose_from_list)
        self.progress = theme.label(role="strong")
        self._done, self._time = _bar(), _bar()
        self._seconds = theme.label(role="muted")
        self._timer_row = QWidget()
        self._lay_out(self.prompt, self._panel(self._fill_right))

    @staticmethod
    def plot_room(window: QSize) -> int:
        """The side of the largest plot that a window of this size can show."""
        room = window - ROUND_CANVAS
        return min(room.width(), room.height())

    def show_trial(self, trial: Trial, scatter: Scatter, labeling: Labeling) -> None:
        """Show a set, ready to draw on. ``scatter`` holds its points as they are turned."""
        say = self._settings.say
        count = say("progress", number=trial.number, total=trial.total)
        self.progress.setText(say("practice") if trial.practice else count)
        self._done.setValue(0 if trial.practice else _BAR_STEPS * trial.number // trial.total)
        self._timer_row.setVisible(trial.time_limit is not None)
        self._to_set, self._to_view = trial.to_set, trial.to_view
        tools, zoom = trial.settings.tools, trial.settings.zoom
        self._open(scatter, labeling, trial.appearance, tools, zoom=zoom)
        self.show_stage("drawing")

    def show_time(self, left: float, limit: float) -> None:
        self._time.setValue(round(_BAR_STEPS * left / limit))
        self._seconds.setText("{}:{:02}".format(*divmod(math.ceil(left), 60)))

    def show_stage(self, stage: Stage) -> None:
        """While confirming, unassigned dots stand out. From the rating on, nothing can be drawn."""
        self._stage, self._faded = stage, stage == "confirming"
        self.canvas.locked = stage in ("rating", "over")
        self.canvas.set_labels(self._saved.labels, faded=self._faded)
        self.buttons["finish"].setEnabled(stage == "drawing")
        self._show_controls()

    def _show_clusters(self) -> None:
        self.groups.show_groups(self._saved.clusters, self.tools.chosen)

    def _show_hint(self, wording: str) -> None:
        if self._stage in ("drawing", "over"):
            self.prompt.hint(wording)

    def _choose_from_list(self, cluster: int) -> None:
        self._choose(cluster)
        if self._settings.child_mode:  # to a child, the list is pots of paint
            self._press("add")

    def _fill_right(self, column: QBoxLayout) -> None:
        child = self._settings.child_mode
        top = QHBoxLayout()
        top.addWidget(self.progress, 1)
        if child:
            top.addWidget(self._button("demonstrate", "plain"))
        corner = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignTop
        top.addWidget(self._pause_button(), alignment=corner)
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
            column.addWidget(self.groups, 1)
        else:
            column.addWidget(theme.label(self._settings.say("groups"), "strong"))
            column.addSpacing(4)
            column.addWidget(self.groups, 1)
            column.addWidget(self._button("delete", "flat"))
            column.addSpacing(16)
        column.addWidget(self._button("finish", "go" if child else "primary"))

    def _pause_button(self) -> Button:
        if not self._settings.kiosk:
            return self._button("pause", "flat", SMALL_BUTTON)
        pause = partial(self._press, "pause")
        button = HoldButton(self._settings.say("pause"), pause, "pause", SMALL_BUTTON)
        self.buttons["pause"] = button
        return button


def _bar() -> QProgressBar:
    return QProgressBar(maximum=_BAR_STEPS, textVisible=False)
