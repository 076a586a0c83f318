"""The clusters of one's own file, each with its marker, its name and its size."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple, TypeAlias

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    QPointF,
    Qt,
    Signal,
)
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QHeaderView, QTableView

from lassolab.core import Indices
from lassolab.desktop import theme
from lassolab.desktop.dots import paint_marker

_Index: TypeAlias = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole
_NAME, _SIZE = range(2)
_STYLE = f"""
QTableView {{ background: {theme.PAPER}; border: 1px solid {theme.LINE}; border-radius: 8px; }}
QTableView::item {{ padding: 0 6px; }}
QTableView::item:selected {{ background: {theme.ACCENT_TINT}; color: {theme.INK}; }}
QLineEdit {{
    padding: 0 2px; font-size: 15px; border: 1px solid {theme.ACCENT}; border-radius: 4px;
}}
"""


class _Row(NamedTuple):
    cluster: int
    name: str
    size: int


class _Rows(QAbstractTableModel):
    renamed = Signal(int, str)

    def __init__(self) -> None:
        super().__init__()
        self.rows: Sequence[_Row] = ()

    def show(self, rows: Sequence[_Row]) -> None:
        if [row.cluster for row in rows] != [row.cluster for row in self.rows]:
            self.beginResetModel()
            self.rows = rows
            self.endResetModel()
        elif rows != self.rows:  # a reset would close a name that is being typed
            self.rows = rows
            self.dataChanged.emit(self.index(0, _NAME), self.index(len(rows) - 1, _SIZE))

    def rowCount(self, parent: _Index | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: _Index | None = None) -> int:
        return 2

    def flags(self, index: _Index) -> Qt.ItemFlag:
        editable = (
            Qt.ItemFlag.ItemIsEditable if index.column() == _NAME else Qt.ItemFlag.NoItemFlags
        )
        return super().flags(index) | editable

    def data(self, index: _Index, role: int = _Role.DisplayRole) -> Any:
        row, is_name = self.rows[index.row()], index.column() == _NAME
        if role in (_Role.DisplayRole, _Role.EditRole):
            return row.name if is_name else f"{row.size:,}"
        if role == _Role.DecorationRole and is_name:
            return _marker(row.cluster)
        if role == _Role.TextAlignmentRole and not is_name:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        return None

    def setData(self, index: _Index, value: Any, role: int = _Role.EditRole) -> bool:
        row = self.rows[index.row()]
        if value != row.name:
            self.renamed.emit(row.cluster, value)
        return True


class ClusterTable(QTableView):
    """A click chooses a cluster, and a double click lets its name be typed."""

    chosen = Signal(int)
    renamed = Signal(int, str)

    def __init__(self) -> None:
        super().__init__()
        self._rows = _Rows()
        self._rows.renamed.connect(self.renamed)
        self.setModel(self._rows)
        self.setStyleSheet(_STYLE)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the keys stay with the tools
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(34)
        self.horizontalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(_NAME, QHeaderView.ResizeMode.Stretch)
        self.setColumnWidth(_SIZE, 92)
        self.clicked.connect(lambda index: self.chosen.emit(self._rows.rows[index.row()].cluster))
        self.doubleClicked.connect(self.edit_name)

    def show_clusters(self, names: Mapping[int, str], sizes: Indices, chosen: int | None) -> None:
        self._rows.show(
            [_Row(cluster, name, int(sizes[cluster])) for cluster, name in names.items()]
        )
        if chosen is not None and chosen in names:
            self.setCurrentIndex(self._rows.index(list(names).index(chosen), _NAME))

    def edit_name(self) -> None:
        """Let the chosen cluster's name be typed."""
        if self.currentIndex().isValid() and self.state() != self.State.EditingState:
            self.edit(self.currentIndex().siblingAtColumn(_NAME))

    def finish_editing(self) -> None:
        """Keep a name that is still being typed."""
        if editor := self.indexWidget(self.currentIndex()):
            self.commitData(editor)


@cache
def _marker(cluster: int) -> QIcon:
    pixmap = QPixmap(64, 64)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        paint_marker(painter, cluster, QPointF(32, 32), 21)
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)  # or else Qt tints it
    return icon
