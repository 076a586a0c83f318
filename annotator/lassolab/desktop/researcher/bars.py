"""The strip at the foot of the window: a long job's progress, and then how it ended."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QProgressBar, QScrollArea, QSizePolicy

from lassolab.desktop import theme
from lassolab.desktop.researcher.jobs import Jobs
from lassolab.desktop.researcher.parts import CompactButton, card, column, line, row

_STEPS = 1000
_TALLEST = 150


class JobBar(QFrame):
    """Shown while a long job runs."""

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._jobs = jobs
        self._task, self._notice = line(), line(role="note")
        self._bar = QProgressBar(textVisible=False)
        self._cancel = CompactButton("Cancel", self.cancel)
        words = column(row(self._task, self._notice, grow=self._notice, gap=16), self._bar, gap=6)
        self.setLayout(column(card(row(words, self._cancel, gap=16, grow=words), 12, "work")))
        self.hide()
        jobs.started.connect(self._start)
        jobs.advanced.connect(self._advance)
        jobs.noticed.connect(lambda text, _: self._notice.setText(text))
        jobs.stopped.connect(self.hide)

    def cancel(self) -> None:
        self._jobs.cancel()
        self._cancel.setEnabled(False)
        self._advance("Cancelling", -1)

    def _start(self, name: str) -> None:
        self._cancel.setEnabled(True)
        self._notice.clear()
        self._advance(name, -1)
        self.show()

    def _advance(self, task: str, share: float) -> None:
        self._task.setText(f"{task}…")
        self._bar.setMaximum(0 if share < 0 else _STEPS)
        self._bar.setValue(round(share * _STEPS))


class MessageBar(QFrame):
    """A result or an error. It stays until it is dismissed or replaced, and can be copied."""

    def __init__(self) -> None:
        super().__init__()
        self._text = theme.label(role="sheet")
        self._text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setWidget(self._text)
        self._text.setAutoFillBackground(False)
        layout = row(self._scroll, CompactButton("Dismiss", self.hide), gap=16, grow=self._scroll)
        layout.setContentsMargins(16, 10, 12, 10)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.hide()

    def tell(self, text: str, role: str = "news") -> None:
        self._text.setText(text)
        theme.set_role(self, role)
        self.show()
        room = (self.parentWidget() or self).width() - 200
        needed = self.fontMetrics().boundingRect(0, 0, room, 0, Qt.TextFlag.TextWordWrap, text)
        self._scroll.setFixedHeight(min(_TALLEST, max(38, needed.height() + 4)))

    def warn(self, text: str) -> None:
        self.tell(text, "trouble")
