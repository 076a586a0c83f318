"""The researcher's denser take on the theme, and the small parts that every page is made of."""

from collections.abc import Callable, Collection, Iterable, Sequence

from PySide6.QtCore import QPointF, QRect, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QListWidget,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from lassolab.desktop import theme
from lassolab.desktop.buttons import Button, Kind

STRETCH = None  # in a row or a column

_STYLE = f"""
QWidget {{ font-size: 14px; }}
QLabel[role="title"] {{ font-size: 23px; }}
QLabel[role="note"] {{ color: {theme.MUTED}; font-size: 13px; }}
QFrame[role="side"] {{ background: {theme.SURFACE}; border-right: 1px solid {theme.LINE}; }}
QFrame[role="card"] {{ border-radius: 12px; }}
QFrame[role="news"] {{ background: {theme.GO_TINT}; border-radius: 12px; }}
QFrame[role="work"] {{ background: {theme.ACCENT_TINT}; border-radius: 12px; }}
QFrame[role="trouble"] {{ background: {theme.DANGER_TINT}; border-radius: 12px; }}
QFrame[role="work"] QProgressBar {{ background: {theme.PAPER}; }}
QLineEdit {{ border-width: 1px; padding: 8px 10px; font-size: 14px; }}
QComboBox {{
    background: {theme.PAPER}; border: 1px solid {theme.LINE}; border-radius: 10px;
    min-height: 34px; padding-left: 12px; combobox-popup: 0;
}}
QComboBox:focus {{ border-color: {theme.ACCENT}; }}
QComboBox:disabled {{ color: {theme.FAINT}; }}
QComboBox::drop-down {{ border: none; width: 28px; }}
QComboBox QAbstractItemView {{
    background: {theme.PAPER}; border: 1px solid {theme.FAINT}; padding: 4px;
    selection-background-color: {theme.ACCENT_TINT}; selection-color: {theme.INK};
}}
QTableView, QListWidget, QListView[role="sheet"] {{
    background: {theme.PAPER}; border: none; outline: none;
    selection-background-color: {theme.ACCENT_TINT}; selection-color: {theme.INK};
}}
QPlainTextEdit {{ background: {theme.PAPER}; border: none; }}
QListWidget::item {{ padding: 6px 8px; border-radius: 6px; }}
QListWidget::item:selected {{ background: {theme.ACCENT_TINT}; color: {theme.INK}; }}
QHeaderView, QTableCornerButton::section {{ background: {theme.PAPER}; border: none; }}
QHeaderView::section {{
    background: {theme.PAPER}; color: {theme.MUTED}; border: none; padding: 4px;
    border-bottom: 1px solid {theme.LINE};
}}
QScrollBar:horizontal {{ background: transparent; height: 14px; }}
QScrollBar::handle:horizontal {{
    background: {theme.FAINT}; border-radius: 4px; margin: 3px 0; min-width: 40px;
}}
QScrollBar::handle:vertical:disabled {{ background: transparent; }}
QScrollBar::add-line:horizontal, QScrollBar::sub-line:horizontal {{ width: 0; }}
QAbstractScrollArea::corner {{ border: none; }}
"""


def apply_look(window: QWidget) -> None:
    theme.apply_theme(window)
    window.setStyleSheet(window.styleSheet() + _STYLE)


class CompactButton(Button):
    """A button of a desktop's size, with its caption on one line."""

    def __init__(
        self, caption: str, action: Callable[[], object], *, icon: str = "", kind: Kind = "plain"
    ) -> None:
        super().__init__(caption, action, icon=icon, kind=kind)
        across = QSizePolicy.Policy.Minimum if kind == "flat" else QSizePolicy.Policy.Fixed
        self.setSizePolicy(across, QSizePolicy.Policy.Fixed)

    def heightForWidth(self, width: int) -> int:
        return 38

    def sizeHint(self) -> QSize:
        return super().sizeHint() - QSize(0 if self._kind == "flat" else 12, 0)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def set_caption(self, caption: str) -> None:
        self.caption = caption
        self.setAccessibleName(caption)
        self.updateGeometry()
        self.update()


class Chooser(QComboBox):
    """A drop-down list. ``chosen`` is called only when the user picks."""

    def __init__(
        self, name: str, items: Sequence[str] = (), chosen: Callable[[], object] | None = None
    ) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToContents)
        self.setMinimumWidth(110)
        self.setMaximumWidth(380)
        self.setMaxVisibleItems(20)
        self.addItems(items)
        if chosen:
            self.activated.connect(lambda: chosen())

    def offer(self, items: Sequence[str]) -> None:
        """Replace the items, and keep the choice if it is still among them."""
        if list(items) != [self.itemText(i) for i in range(self.count())]:
            before = self.currentText()
            with QSignalBlocker(self):
                self.clear()
                self.addItems(items)
                self.setCurrentText(before)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        tip = QPointF(self.width() - 17, self.height() / 2 + 2.5)
        with QPainter(self) as painter:  # a style sheet can take its arrow only from a file
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(theme.MUTED), 1.6))
            painter.drawPolyline([tip + QPointF(-4, -4), tip, tip + QPointF(4, -4)])


def field(name: str, hint: str = "", text: str = "") -> QLineEdit:
    made = QLineEdit(text)
    made.setAccessibleName(name)
    made.setPlaceholderText(hint)
    return made


def number_field(name: str, text: str = "") -> QLineEdit:
    made = field(name, text=text)
    made.setFixedWidth(72)
    return made


def name_list(name: str, width: int) -> QListWidget:
    made = QListWidget()
    made.setUniformItemSizes(True)
    made.setAccessibleName(name)
    made.setFixedWidth(width)
    made.setTextElideMode(Qt.TextElideMode.ElideMiddle)
    made.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return made


class TickList(QListWidget):
    """Items to tick. ``captions`` are shown in place of the names."""

    def __init__(self, title: str, names: Sequence[str], captions: Sequence[str] = ()) -> None:
        super().__init__()
        self._names = list(names)
        self.setAccessibleName(title)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.addItems(captions or names)
        self.tick_only(())

    @property
    def ticked(self) -> list[str]:
        states = (self.item(place).checkState() for place in range(self.count()))
        pairs = zip(self._names, states, strict=True)
        return [name for name, state in pairs if state == Qt.CheckState.Checked]

    def tick_only(self, names: Collection[str]) -> None:
        for place, name in enumerate(self._names):
            state = Qt.CheckState.Checked if name in names else Qt.CheckState.Unchecked
            self.item(place).setCheckState(state)


class _Line(QLabel):
    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideRight, area.width() + 1
        )
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment(), text)


def line(text: str = "", role: str = "") -> QLabel:
    """A label that does not wrap. A long text ends in "…", and does not widen the window."""
    made = _Line(text, textFormat=Qt.TextFormat.PlainText)
    made.setProperty("role", role)
    made.setMinimumWidth(1)
    return made


def row(*parts: QWidget | QLayout | None, gap: int = 8, grow: object = None) -> QBoxLayout:
    """Lay parts side by side. Spare room goes to each `STRETCH`, and to the part ``grow``."""
    return _fill(QHBoxLayout(), parts, gap, grow)


def column(*parts: QWidget | QLayout | None, gap: int = 10, grow: object = None) -> QBoxLayout:
    """As `row`, from top to bottom."""
    return _fill(QVBoxLayout(), parts, gap, grow)


def card(content: QWidget | QLayout, padding: int = 16, role: str = "card") -> QFrame:
    frame = QFrame()
    frame.setProperty("role", role)
    layout = content if isinstance(content, QLayout) else column(content)
    layout.setContentsMargins(padding, padding, padding, padding)
    frame.setLayout(layout)
    return frame


def draw_text(
    painter: QPainter,
    area: QRect,
    text: str,
    colour: str = theme.INK,
    *,
    size: int = 13,
    bold: bool = False,
    side: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft,
) -> None:
    """Draw one line, shortened to fit."""
    font = painter.font()
    font.setPixelSize(size)
    font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    painter.setFont(font)
    painter.setPen(QColor(colour))
    # Names of sets and codes tend to differ at their ends.
    mode = Qt.TextElideMode.ElideRight if " " in text else Qt.TextElideMode.ElideMiddle
    fitted = painter.fontMetrics().elidedText(text, mode, area.width())
    painter.drawText(area, side | Qt.AlignmentFlag.AlignVCenter, fitted)


def _fill(
    layout: QBoxLayout, parts: Iterable[QWidget | QLayout | None], gap: int, grow: object
) -> QBoxLayout:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(gap)
    for part in parts:
        if part is STRETCH:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part, int(part is grow))
        else:
            layout.addWidget(part, int(part is grow))
    return layout
