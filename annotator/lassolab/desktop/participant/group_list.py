"""The participant's groups, each as its marker, to choose one from."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGridLayout, QStackedLayout, QWidget

from lassolab.desktop.buttons import Button
from lassolab.desktop.dots import paint_marker
from lassolab.desktop.pages import scrolling
from lassolab.desktop.theme import label

_COLUMNS, _CHIP = 3, 52


class _Chip(Button):
    cluster = 0

    def _paint_face(self, painter: QPainter, area: QRectF, ink: str) -> None:
        paint_marker(painter, self.cluster, area.center(), 9.5)


class GroupList(QWidget):
    """A grid of markers. It shows no counts or names, which could sway the next loop."""

    chosen = Signal(int)

    def __init__(self, when_empty: str) -> None:
        super().__init__()
        self._chips: list[_Chip] = []
        sheet = QWidget()
        self._grid = QGridLayout(sheet)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(6)
        self._grid.setAlignment(Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignLeft)
        self._empty = label(when_empty, "muted")
        self._grid.addWidget(self._empty, 0, 0, 1, _COLUMNS)
        self._scroller = scrolling(sheet)
        # The list grows at its end, where the new group is the chosen one.
        bar = self._scroller.verticalScrollBar()
        bar.rangeChanged.connect(lambda _, end: bar.setValue(end))
        QStackedLayout(self).addWidget(self._scroller)

    def show_groups(self, clusters: Sequence[int], current: int | None) -> None:
        self._empty.setVisible(not clusters)
        for place in range(len(self._chips), len(clusters)):
            chip = _Chip(str(place + 1), partial(self._choose, place), picture=_CHIP)
            chip.setCheckable(True)
            chip.setToolTip("")
            self._chips.append(chip)
            self._grid.addWidget(chip, *divmod(place, _COLUMNS))
        for chip, cluster in zip(self._chips, clusters, strict=False):
            if chip.cluster != cluster:
                chip.cluster = cluster
                chip.update()
            if cluster == current and not chip.isChecked():
                self._scroller.ensureWidgetVisible(chip, 0, 0)
            chip.setChecked(cluster == current)
        for place, chip in enumerate(self._chips):
            chip.setVisible(place < len(clusters))

    def _choose(self, place: int) -> None:
        self.chosen.emit(self._chips[place].cluster)
