"""Many answers to one set. Only those in view are drawn, a few at a time."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QAbstractListModel, QRect, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QPainter, QPen, QPixmap, QResizeEvent
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from lassolab.annotator.appearance import Appearance
from lassolab.annotator.view import Scatter, View
from lassolab.core import Answer, Labels, count_clusters, renumber
from lassolab.core.words import counted
from lassolab.desktop import theme
from lassolab.desktop.dots import Dots
from lassolab.desktop.researcher.grid import Index
from lassolab.desktop.researcher.models.overview import TrialName
from lassolab.desktop.researcher.parts import draw_text

_PICTURE, _CAPTIONS, _MARGIN = 172, 56, 8
_SPARSE_POINTS = 100  # points
_DRAWING_SECONDS = 0.015  # seconds of drawing between two turns of the event loop
_MOST_KEPT = 400


class Tile(NamedTuple):
    """An answer, and the three lines below its picture."""

    trial: TrialName | None
    labels: Labels
    title: str
    detail: str
    whose: str = ""  # the group and the conditions
    excluded: bool = False

    @classmethod
    def of(cls, answer: Answer, detail: str = "", excluded: str = "") -> "Tile":
        """Colours follow each cluster's first point, so that like answers look alike."""
        title = answer.participant
        if answer.showing > 1:
            title += f" ({answer.showing})"
        facts = [detail, counted(count_clusters(answer.labels), "cluster")]
        return cls(
            TrialName(answer.participant, answer.set, answer.showing),
            answer.labels,
            title,
            f"excluded: {excluded}" if excluded else " · ".join(filter(None, facts)),
            " · ".join(filter(None, [answer.group, *answer.levels.values()])),
            bool(excluded),
        )


def dot_scale(scatter: Scatter) -> float:
    """In a small picture, the dots of a sparse set must be larger to show their colour."""
    return 1.8 if len(scatter.order) > _SPARSE_POINTS else 3.2


def thumbnail_dots(scatter: Scatter, pixel_ratio: float) -> Dots:
    """Place a set's dots for a gallery. Any thread may do this."""
    return Dots(
        View(scatter, _PICTURE, _PICTURE), pixel_ratio, Appearance(dot_scale=dot_scale(scatter))
    )


def _set_of(tiles: Sequence[Tile]) -> str | None:
    return next((tile.trial.set for tile in tiles if tile.trial), None)


class _Tiles(QAbstractListModel):
    def __init__(self) -> None:
        super().__init__()
        self.tiles: Sequence[Tile] = ()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.tiles)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        tile = self.tiles[index.row()]
        spoken = ", ".join(filter(None, [tile.title, tile.detail, tile.whose]))
        return spoken if role == Qt.ItemDataRole.AccessibleTextRole else None


class Gallery(QListView):
    chosen = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._model = _Tiles()
        self._dots: Dots | None = None
        self._pictures: dict[int, QPixmap] = {}
        self._wanted: dict[int, None] = {}
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._draw_some)
        self.setProperty("role", "sheet")
        self.setAccessibleName("Answers")
        self.setModel(self._model)
        self.setItemDelegate(_TileDelegate(self))
        self.setFlow(self.Flow.LeftToRight)
        self.setWrapping(True)
        self.setUniformItemSizes(True)
        self.setResizeMode(self.ResizeMode.Adjust)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        bar = self.verticalScrollBar()
        bar.setSingleStep(30)
        bar.setEnabled(False)  # it keeps its room, so that the tiles do not jump, but is not seen
        bar.rangeChanged.connect(lambda _, end: bar.setEnabled(end > 0))
        self.selectionModel().currentChanged.connect(self.chosen)

    @property
    def tiles(self) -> Sequence[Tile]:
        return self._model.tiles

    @property
    def trial(self) -> TrialName | None:
        index = self.currentIndex()
        return self.tiles[index.row()].trial if index.isValid() else None

    @property
    def drawing(self) -> bool:
        return bool(self._wanted)

    def show_tiles(self, dots: Dots | None = None, tiles: Sequence[Tile] = ()) -> None:
        """Replace the answers. If they are to the same set, the choice and the place stay."""
        chosen, place = self.trial, self.verticalScrollBar().value()
        is_same_set = _set_of(tiles) == _set_of(self.tiles)
        self._model.beginResetModel()
        self._model.tiles, self._dots, self._pictures, self._wanted = tiles, dots, {}, {}
        self._model.endResetModel()
        trials = [tile.trial for tile in tiles]
        if chosen and chosen in trials:
            self.setCurrentIndex(self._model.index(trials.index(chosen)))
        self.verticalScrollBar().setValue(place if is_same_set else 0)
        self.chosen.emit()

    def picture(self, number: int) -> QPixmap | None:
        """A tile's picture if it is ready. Otherwise it soon will be."""
        if number not in self._pictures:
            self._wanted[number] = None
            self._timer.start()
        return self._pictures.get(number)

    def resizeEvent(self, event: QResizeEvent) -> None:
        room, least = self.viewport().width() - 1, _PICTURE + 2 * _MARGIN
        self.setGridSize(QSize(max(least, room // max(1, room // least)), least + _CAPTIONS))
        super().resizeEvent(event)

    def _draw_some(self) -> None:
        until = time.perf_counter() + _DRAWING_SECONDS
        while self._wanted and self._dots and time.perf_counter() < until:
            number = next(iter(self._wanted))
            del self._wanted[number]
            index = self._model.index(number)
            if self.visualRect(index).intersects(self.viewport().rect()):
                image = self._dots.paint(renumber(self.tiles[number].labels))
                self._pictures[number] = QPixmap.fromImage(image.copy())
                self.update(index)
        while len(self._pictures) > _MOST_KEPT:
            del self._pictures[next(iter(self._pictures))]
        if self._wanted:
            self._timer.start()


class _TileDelegate(QStyledItemDelegate):
    def __init__(self, gallery: Gallery) -> None:
        super().__init__(gallery)
        self._gallery = gallery

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._gallery.gridSize()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        tile, area = self._gallery.tiles[index.row()], option.rect
        left, top = area.left() + _MARGIN, area.top() + _MARGIN
        painter.save()
        if picture := self._gallery.picture(index.row()):
            painter.setOpacity(0.3 if tile.excluded else 1.0)
            painter.drawPixmap(area.center().x() - _PICTURE // 2, top, picture)
            painter.setOpacity(1.0)
        chosen = bool(option.state & QStyle.StateFlag.State_Selected)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(theme.ACCENT if chosen else theme.LINE), 2 if chosen else 1))
        painter.drawRoundedRect(area.toRectF().adjusted(3.5, 3.5, -3.5, -3.5), 9, 9)
        words = QRect(left + 5, top + _PICTURE, area.width() - 2 * _MARGIN - 10, 18)
        draw_text(painter, words, tile.title, bold=True)
        ink = theme.DANGER if tile.excluded else theme.MUTED
        draw_text(painter, words.translated(0, 18), tile.detail, ink, size=12)
        draw_text(painter, words.translated(0, 35), tile.whose, theme.MUTED, size=12)
        painter.restore()
