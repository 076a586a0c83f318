"""What the pages behind the first have in common."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from lassolab.desktop.researcher.open_study import OpenStudy


class StudyPage(QWidget):
    """A page that follows the study while it is in view, and reads nothing while it is not."""

    def __init__(self, opened: OpenStudy) -> None:
        super().__init__()
        self._opened = opened
        opened.changed.connect(self._follow)

    def fill(self) -> None:
        """Show the study as it now is."""
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        self.fill()

    def _follow(self) -> None:
        if self.isVisible():
            self.fill()
