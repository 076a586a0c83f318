"""The page for one's own file. Unlike a participant's, it shows names, sizes and ids."""

from PySide6.QtCore import QPointF, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QBoxLayout, QLineEdit, QVBoxLayout, QWidget

from lassolab.annotator import Appearance
from lassolab.annotator.contacts import CHOOSING_REACH
from lassolab.annotator.tools import INSTRUMENTS
from lassolab.annotator.view import Scatter
from lassolab.core import UNASSIGNED
from lassolab.core.words import counted
from lassolab.desktop import theme
from lassolab.desktop.buttons import Button
from lassolab.desktop.labeling.cluster_table import ClusterTable
from lassolab.desktop.participant.drawing_page import DrawingPage
from lassolab.study.labeling import OwnLabeling
from lassolab.study.protocol import Settings

_PANEL_WIDTH = 290
_STRIP_HEIGHT = 72
_HOVER_MS = 40
_BESIDE_DOT = 10


class LabelPage(DrawingPage):
    """``asked`` gives "save" and "finish"."""

    def __init__(self, work: OwnLabeling, settings: Settings, scatter: Scatter) -> None:
        super().__init__(settings.say)
        self._work = work
        self._hovered = QPointF()
        self._hover_timer = QTimer(self, singleShot=True, interval=_HOVER_MS)
        self._hover_timer.timeout.connect(self._show_hovered)
        self.canvas.hovered.connect(self._hover)

        self.table = ClusterTable()
        self.table.chosen.connect(self._choose)
        self.table.itemDelegate().closeEditor.connect(self.setFocus)
        self.news = theme.label(role="muted")
        self._hint = theme.label(role="muted", centred=True)
        self._point = theme.label(role="banner")
        self._point.setParent(self.canvas)
        self._point.setWordWrap(False)
        self._point.setMargin(6)
        self._point.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._point.hide()
        self.canvas.zoomed.connect(self._point.hide)
        self._left = theme.label(role="muted")
        strip = QWidget()
        strip.setFixedHeight(_STRIP_HEIGHT)
        QVBoxLayout(strip).addWidget(self._hint)
        self._lay_out(strip, self._panel(self._fill_right, _PANEL_WIDTH))
        self._open(scatter, work.labeling, Appearance(), INSTRUMENTS, zoom=True)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not isinstance(self.focusWidget(), QLineEdit):  # Enter there ends the name, and no more
            super().keyPressEvent(event)

    def _fill_right(self, column: QBoxLayout) -> None:
        column.addWidget(self.table, 1)
        column.addWidget(self._left)
        name = Button("Name cluster", self.table.edit_name, icon="name", kind="flat", keys=["F2"])
        self.buttons["name"] = name
        column.addWidget(name)
        column.addWidget(self._button("delete", "flat"))
        column.addSpacing(8)
        column.addWidget(self.news)
        column.addWidget(Button("Write table", lambda: self.asked.emit("save"), keys=["Ctrl+S"]))
        column.addWidget(self._button("finish", "primary"))

    def _show_clusters(self) -> None:
        saved = self._saved
        self.table.show_clusters(self._work.names(saved), saved.sizes, self.tools.chosen)
        self.buttons["name"].setEnabled(bool(saved.clusters))
        self._left.setText(f"{counted(saved.n_unassigned, 'point')} unassigned")

    def _show_hint(self, wording: str) -> None:
        self._hint.setText(self._say(wording) if wording else "")

    def _began(self) -> None:
        self.setFocus()  # which keeps a name that was being typed
        self._point.hide()
        super()._began()

    def _hover(self, place: QPointF) -> None:
        self._hovered = place
        if not self._hover_timer.isActive():
            self._hover_timer.start()

    def _show_hovered(self) -> None:
        """Show the id and the cluster of the dot that is pointed at, beside it."""
        view = self.canvas.view
        point = view.nearest(self._hovered.x(), self._hovered.y(), CHOOSING_REACH)
        if point is None or self.canvas.drawing:
            self._point.hide()
        else:
            self._show_point(point)

    def _tapped(self, point: int) -> None:
        super()._tapped(point)
        self._show_point(point)

    def _show_point(self, point: int) -> None:
        ids, cluster = self._work.point_set.ids, int(self._saved.labels[point])
        name = f"Row {point + 1:,}" if ids is None else ids[point]
        names = self._work.names(self._saved)
        place = "unassigned" if cluster == UNASSIGNED else f"in cluster {names[cluster]}"
        self._point.setText(f"{name}\n{place}")
        self._point.adjustSize()
        x, y = self.canvas.view.to_pixels(self._saved.points[[point]])[0].round() + _BESIDE_DOT
        room = self.canvas.size() - self._point.size()
        self._point.move(max(0, min(int(x), room.width())), min(int(y), room.height()))
        self._point.show()
