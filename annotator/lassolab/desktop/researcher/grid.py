"""The grid of participants × sets. Only the cells in view are ever looked at."""

from functools import cache
from typing import TypeAlias

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QRectF,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QPainter, QPen, QPixmap
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from lassolab.desktop import theme
from lassolab.desktop.icons import paint_icon
from lassolab.desktop.researcher.models.overview import Overview, TrialName
from lassolab.desktop.researcher.parts import draw_text
from lassolab.storage.reading import Cell, ParticipantProgress

Index: TypeAlias = QModelIndex | QPersistentModelIndex

STATES = {
    "finished": "finished",
    "started": "started",
    "waiting": "not begun",
    "excluded": "excluded",
}

_SIDE = 26
_NAMES_HEIGHT, _PEOPLE_WIDTH = 132, 254
_AMBER = "#d98a00"


def state_of(cell: Cell) -> str:
    return "excluded" if cell.excluded else cell.state


@cache
def mark(state: str, ratio: float) -> QPixmap:
    """A cell's picture. The states differ in shape as well as in colour."""
    pixmap = QPixmap(QSize(_SIDE, _SIDE) * ratio)
    pixmap.setDevicePixelRatio(ratio)
    pixmap.fill(Qt.GlobalColor.transparent)
    box = QRectF(3.5, 3.5, _SIDE - 7, _SIDE - 7)
    fill, edge = {
        "finished": (theme.GO_TINT, "#9fd3b6"),
        "started": (theme.ASK_TINT, _AMBER),
        "waiting": (theme.PAPER, theme.FAINT),
        "excluded": (theme.DANGER_TINT, "#eab0ac"),
    }[state]
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QColor(edge))
        painter.setBrush(QColor(fill))
        painter.drawRoundedRect(box, 5, 5)
        inner = box.adjusted(5.5, 5.5, -5.5, -5.5)
        if state == "finished":
            paint_icon(painter, "finish", box.adjusted(2, 2, -2, -2), theme.GO)
        elif state == "started":
            painter.setBrush(QColor(_AMBER))
            painter.drawEllipse(inner)
        elif state == "excluded":
            painter.setPen(QPen(QColor(theme.DANGER), 1.5))
            painter.drawLine(inner.topLeft(), inner.bottomRight())
            painter.drawLine(inner.topRight(), inner.bottomLeft())
    return pixmap


class GridModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.overview = Overview()
        self.people: list[ParticipantProgress] = []

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.people)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.overview.columns)

    def cell(self, index: Index) -> Cell | None:
        code = self.people[index.row()].participant
        return self.overview.cells.get(TrialName(code, *self.overview.columns[index.column()]))

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role == Qt.ItemDataRole.AccessibleTextRole and (cell := self.cell(index)):
            return f"{cell.participant}, {cell.set}: {STATES[state_of(cell)]}"
        return None


class Grid(QTableView):
    chosen = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.rows = GridModel()
        self.chosen_row = self.chosen_column = -1
        self.setAccessibleName("Progress")
        self.setHorizontalHeader(_Names(self))
        self.setVerticalHeader(_People(self))
        self.setModel(self.rows)
        self.setItemDelegate(_Marks(self))
        self.setShowGrid(False)
        self.setCornerButtonEnabled(False)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.selectionModel().currentChanged.connect(self._moved)
        self.verticalHeader().sectionPressed.connect(
            lambda row: self.setCurrentIndex(self.rows.index(row, max(0, self.chosen_column)))
        )

    @property
    def person(self) -> ParticipantProgress | None:
        return self.rows.people[self.chosen_row] if self.chosen_row >= 0 else None

    @property
    def cell(self) -> Cell | None:
        index = self.rows.index(self.chosen_row, self.chosen_column)
        return self.rows.cell(index) if index.isValid() else None

    def show_overview(self, overview: Overview, wanted: str = "") -> None:
        """Show those whose code or group holds ``wanted``, and keep the choice and the place."""
        person, model = self.person, self.rows
        column = model.overview.columns[self.chosen_column] if person else None
        bars = self.horizontalScrollBar(), self.verticalScrollBar()
        places = [bar.value() for bar in bars]
        wanted = wanted.strip().casefold()
        model.beginResetModel()
        model.overview = overview
        self.chosen_row = self.chosen_column = -1
        model.people = [
            p for p in overview.people if wanted in f"{p.participant}\n{p.group}".casefold()
        ]
        model.endResetModel()
        names = (_heading(*column) for column in overview.columns)
        longest = self.fontMetrics().horizontalAdvance(max(names, key=len, default=""))
        self.horizontalHeader().setFixedHeight(min(_NAMES_HEIGHT, longest + 20))
        codes = [each.participant for each in model.people]
        if person and person.participant in codes and column in overview.columns:
            at = codes.index(person.participant), overview.columns.index(column)
            self.setCurrentIndex(model.index(*at))
        for bar, place in zip(bars, places, strict=True):
            bar.setValue(place)
        self.chosen.emit()

    def _moved(self, index: QModelIndex) -> None:
        self.chosen_row, self.chosen_column = index.row(), index.column()
        for part in (self, self.horizontalHeader(), self.verticalHeader()):
            part.viewport().update()
        self.chosen.emit()


def _heading(name: str, showing: int) -> str:
    return name if showing == 1 else f"showing {showing}"


class _Marks(QStyledItemDelegate):
    def __init__(self, grid: Grid) -> None:
        super().__init__(grid)
        self._grid = grid

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        grid, area = self._grid, option.rect
        if index.row() == grid.chosen_row:
            here = index.column() == grid.chosen_column
            painter.fillRect(area, QColor(theme.ACCENT if here else theme.ACCENT_TINT))
        if cell := grid.rows.cell(index):
            painter.drawPixmap(area.topLeft(), mark(state_of(cell), grid.devicePixelRatioF()))


class _Header(QHeaderView):
    def __init__(self, orientation: Qt.Orientation, grid: Grid) -> None:
        super().__init__(orientation, grid)
        self._grid = grid
        self.setMinimumSectionSize(_SIDE)
        self.setDefaultSectionSize(_SIDE)
        self.setSectionResizeMode(self.ResizeMode.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(_PEOPLE_WIDTH, _NAMES_HEIGHT)


class _Names(_Header):
    def __init__(self, grid: Grid) -> None:
        super().__init__(Qt.Orientation.Horizontal, grid)

    def paintSection(self, painter: QPainter, area: QRect, section: int) -> None:
        name, showing = self._grid.rows.overview.columns[section]
        here = section == self._grid.chosen_column
        painter.translate(area.bottomLeft())
        painter.rotate(-90)
        colour = theme.ACCENT if here else theme.INK if showing == 1 else theme.MUTED
        text = _heading(name, showing)
        draw_text(painter, QRect(4, 0, area.height() - 6, area.width()), text, colour, size=12)


class _People(_Header):
    def __init__(self, grid: Grid) -> None:
        super().__init__(Qt.Orientation.Vertical, grid)
        self.setSectionsClickable(True)

    def paintSection(self, painter: QPainter, area: QRect, section: int) -> None:
        person = self._grid.rows.people[section]
        if section == self._grid.chosen_row:
            painter.fillRect(area, QColor(theme.ACCENT_TINT))
        ink = theme.DANGER if person.excluded else theme.INK
        code_area = area.adjusted(6, 0, -130 if person.group else -56, 0)
        draw_text(painter, code_area, person.participant, ink)
        draw_text(painter, area.adjusted(128, 0, -50, 0), person.group, theme.MUTED, size=12)
        count, right = f"{person.finished}/{person.total}", Qt.AlignmentFlag.AlignRight
        draw_text(painter, area.adjusted(0, 0, -6, 0), count, theme.MUTED, size=12, side=right)
