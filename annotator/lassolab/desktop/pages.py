"""What every page shares, and the plain ones: a picture, some text and a row of buttons."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QLabel,
    QScrollArea,
    QScroller,
    QVBoxLayout,
    QWidget,
)

from lassolab.desktop.buttons import Button, Kind
from lassolab.desktop.keys import key_name
from lassolab.desktop.theme import label
from lassolab.study.protocol import Settings

ENTER = "Return"
CHILD_BUTTON = 104

_MARGIN, _PADDING = 24, 40

_TEXT_STYLE = """<style>
img { max-width: 100% } table { margin: 10px 0 } td, th { padding: 2px 10px; text-align: left }
</style>"""


class Page(QWidget):
    """A page answers to the keys of the buttons that it is showing."""

    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        name = key_name(event)
        if name == ENTER and event.isAutoRepeat():  # a held key must not run through the sets
            return
        live = [b for b in self.findChildren(Button) if b.isVisible() and b.isEnabled()]
        focused = [button for button in live if name == ENTER and button.hasFocus()]
        keyed = [button for button in live if {name, event.text()} & set(button.keys)]
        if focused or keyed:
            (focused or keyed)[-1].press_by_key()  # a question, being newest, comes first
        else:
            event.ignore()


def rich_text(html: str, settings: Settings, *, centred: bool = False) -> QLabel:
    """A label for what `Protocol.html` made. Its links open a browser, except from a kiosk."""
    made = label(role="body", centred=centred)
    made.setTextFormat(Qt.TextFormat.RichText)
    direction = "rtl" if settings.right_to_left else "ltr"
    made.setText(f'{_TEXT_STYLE}<div dir="{direction}">{html}</div>')
    made.setMinimumSize(1, 1)  # or it would ask for room for each picture at its full size
    made.setOpenExternalLinks(not settings.kiosk)
    made.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)  # it holds untranslated words
    return made


def scrolling(content: QWidget) -> QScrollArea:
    """Let a widget scroll up and down, by wheel, bar or finger."""
    area = QScrollArea()
    content.setProperty("role", "sheet")
    area.setWidget(content)
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    QScroller.grabGesture(area.viewport())
    return area


class CardPage(Page):
    """A card in the middle of the window. Long content scrolls, and the buttons stay in view."""

    def __init__(
        self,
        title: str,
        body: Sequence[QWidget] = (),
        buttons: Sequence[Button] = (),
        *,
        picture: QWidget | None = None,
        width: int = 720,
    ) -> None:
        super().__init__()
        self.title, self._width = title, width
        self._content = QWidget()
        column = QVBoxLayout(self._content)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(16)
        if picture is not None:
            column.addWidget(picture, alignment=Qt.AlignmentFlag.AlignHCenter)
        if title:
            column.addWidget(label(title, "title", centred=picture is not None))
        for widget in body:
            column.addWidget(widget)
        self._scroller = scrolling(self._content)

        self._row = QHBoxLayout()
        self._row.setSpacing(16)
        self._row.addStretch()
        for button in buttons:
            self._row.addWidget(button)
        if picture is not None:
            self._row.addStretch()

        self._card = QFrame(self)
        self._card.setProperty("role", "card")
        layout = QVBoxLayout(self._card)
        layout.setContentsMargins(*[_PADDING] * 4)
        layout.setSpacing(_MARGIN)
        layout.addWidget(self._scroller, 1)
        layout.addLayout(self._row)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if key_name(event) in ("Up", "Down", "PgUp", "PgDown"):
            self._scroller.keyPressEvent(event)
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.fit_card()

    def fit_card(self) -> None:
        """Make the card as tall as its content, as far as the window allows."""
        self.ensurePolished()
        frame = 2 * (_PADDING + self._card.frameWidth())
        width = min(self._width, self.width() - 2 * _MARGIN)
        content = max(
            self._content.heightForWidth(width - frame), self._content.minimumSizeHint().height()
        )
        row = max(self._row.heightForWidth(width - frame), self._row.sizeHint().height())
        height = min(content + _MARGIN + row + frame, self.height() - 2 * _MARGIN)
        self._card.resize(QSize(width, height))
        self._card.move(self.rect().center() - self._card.rect().center())


def step_button(
    settings: Settings,
    wording: str,
    action: Callable[[], object],
    *,
    icon: str = "",
    kind: Kind = "primary",
    keys: Sequence[str] = (ENTER,),
) -> Button:
    """A button that leads to another page. For a child, one with an icon is a big picture."""
    caption = settings.say(wording)
    if settings.child_mode and icon:
        kind = "go" if kind == "primary" else kind
        return Button(
            caption, action, icon=icon, kind=kind, keys=keys, picture=CHILD_BUTTON, moves_on=True
        )
    return Button(caption, action, kind=kind, keys=keys, moves_on=True)
