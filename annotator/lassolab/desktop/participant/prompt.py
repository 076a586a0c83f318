"""The strip under the canvas: a hint, or a question that leaves the picture in view."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QMoveEvent, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QHBoxLayout, QVBoxLayout, QWidget

from lassolab.annotator.icons import faces
from lassolab.desktop import theme
from lassolab.desktop.buttons import Button, Kind
from lassolab.desktop.icons import Picture
from lassolab.desktop.pages import ENTER
from lassolab.study.protocol import Settings

_HEIGHT = 88  # the same in child mode, so that the plot above it is the same
_CHILD_BUTTON = 76
_STEPS_BESIDE = 7  # a longer scale goes under its question
_SLACK = 80  # a wrapping label asks for less width than two lines need


class Prompt(QFrame):
    """Its height never changes, so the dots never move under the participant's hand."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._settings = settings
        self._picture = _CHILD_BUTTON if settings.child_mode else 0
        self.setFixedHeight(_HEIGHT)
        self._hint = theme.label(role="muted", centred=True)
        self._question: QWidget | None = None
        QHBoxLayout(self).addWidget(self._hint)

    def hint(self, wording: str) -> None:
        """Take any question away, and say what the tool does. A child is given nothing to read."""
        is_silent = self._settings.child_mode or not wording
        self._hint.setText("" if is_silent else self._settings.say(wording))
        self._dismiss()

    def confirm(
        self, unassigned: int, back: Callable[[], object], finish: Callable[[], object] | None
    ) -> None:
        """Ask whether to leave points unassigned. Without ``finish``, say that none may be."""
        say = self._settings.say
        row = QHBoxLayout()
        row.setSpacing(12)
        if self._picture:
            row.addStretch()
            row.addWidget(Picture("unassigned", self._picture + 4, theme.INK, theme.ASK_TINT))
        else:
            text = say("unassigned" if finish else "assign_all", count=unassigned)
            row.addWidget(theme.label(text), 1)
        row.addWidget(self._button(say("back"), back, self._settings.tools[0], "plain", "Esc"))
        if finish:
            kind: Kind = "go" if self._picture else "primary"
            row.addWidget(self._button(say("finish_anyway"), finish, "finish", kind, ENTER))
        if self._picture:
            row.addStretch()
        self._ask(row)

    def rate(self, steps: int, rated: Callable[[int], object]) -> None:
        """Ask for a confidence from 1 to ``steps``: by numbers, or for a child by faces."""
        say = self._settings.say
        whole = QVBoxLayout() if steps > _STEPS_BESIDE else QHBoxLayout()
        whole.setSpacing(2 if steps > _STEPS_BESIDE else 16)
        row = QHBoxLayout()
        row.setSpacing(6)
        if self._picture:
            row.addStretch()
        else:
            question = theme.label(say("confidence"), "strong", centred=steps > _STEPS_BESIDE)
            whole.addWidget(question, 1)
            row.addWidget(theme.label(say("confidence_low"), "muted", centred=True))
        for step, icon in enumerate(faces(steps), start=1):
            button = self._button(str(step), partial(rated, step), icon, "plain", str(step % 10))
            button.setMaximumWidth(self._picture or 50)
            row.addWidget(button)
        if self._picture:
            row.addStretch()
        else:
            row.addWidget(theme.label(say("confidence_high"), "muted", centred=True))
        whole.addLayout(row)
        self._ask(whole)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place()

    def moveEvent(self, event: QMoveEvent) -> None:
        self._place()

    def _button(
        self, caption: str, action: Callable[[], object], icon: str, kind: Kind, key: str
    ) -> Button:
        size = self._picture
        icon = icon if size else ""
        return Button(
            caption, action, icon=icon, kind=kind, keys=[key], picture=size, moves_on=True
        )

    def _ask(self, row: QBoxLayout) -> None:
        self._dismiss()
        self._question = QFrame(self.parentWidget())
        self._question.setProperty("role", "ask")
        self._question.setLayout(row)
        row.setContentsMargins(18, 4, 12, 4)
        self._question.show()
        self._place()

    def _place(self) -> None:
        """Lay the question over this strip, and over its neighbours too if it needs the room."""
        if self._question is not None and (page := self.parentWidget()):
            place = self.geometry()
            if self._question.sizeHint().width() + _SLACK > place.width():
                place.setLeft(8)
                place.setRight(page.width() - 8)
            rise = max(0, self._question.heightForWidth(place.width()) - place.height())
            self._question.setGeometry(place.adjusted(0, -rise, 0, 0))

    def _dismiss(self) -> None:
        if self._question is not None:
            self._question.hide()
            self._question.deleteLater()
            self._question = None
