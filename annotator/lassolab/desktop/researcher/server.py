"""`lassolab serve` as a child of the window, with which it ends."""

import sys
from pathlib import Path

from PySide6.QtCore import QByteArray, QObject, QProcess, Signal

_STOP_TIMEOUT_MS = 5000


class Server(QObject):
    """Serves one study to browsers.

    Attributes
    ----------
    link
        Empty until the server listens, and after it has stopped.
    other_links
        A line for each other network that this computer is on.
    failed
        Says why the server has stopped, or why it cannot save just now.
    """

    changed = Signal()
    failed = Signal(str)

    def __init__(self, study: Path, parent: QObject) -> None:
        super().__init__(parent)
        self.link = self.other_links = ""
        self._printed = self._trouble = ""
        self._study = study.absolute()
        self._stopping = False
        self._process = QProcess(self)
        self._process.readyReadStandardOutput.connect(self._read_links)
        self._process.readyReadStandardError.connect(self._read_trouble)
        self._process.finished.connect(self._conclude)

    @property
    def running(self) -> bool:
        return self._process.state() != QProcess.ProcessState.NotRunning

    def start(self, host: str, port: int) -> None:
        if not self.running:
            self._stopping = False
            self._printed = self._trouble = ""
            serve = ["serve", str(self._study), "--host", host, "--port", str(port)]
            python = ["-X", "utf8", "-m", "lassolab"]  # Windows would write in its own code page
            self._process.start(sys.executable, [*python, *serve, "--until-stdin-closes"])
            self.changed.emit()

    def stop(self, *, wait: bool = False) -> None:
        """The server first saves what it holds. Killing it would lose nothing that people saw."""
        self._stopping = True
        self._process.closeWriteChannel()
        if wait and self.running and not self._process.waitForFinished(_STOP_TIMEOUT_MS):
            self._process.kill()
            self._process.waitForFinished()

    def _read_links(self) -> None:
        self._printed += _text_of(self._process.readAllStandardOutput())
        if self._printed.endswith("\n"):
            self.link, *others = self._printed.splitlines()
            self.other_links = "\n".join(others)
            self.changed.emit()

    def _read_trouble(self) -> None:
        if said := _text_of(self._process.readAllStandardError()).strip():
            self._trouble = said.splitlines()[-1].removeprefix("Error: ")
            if self.link and not self._stopping:
                self.failed.emit(self._trouble)

    def _conclude(self) -> None:
        self.link = self.other_links = ""
        self.changed.emit()
        if not self._stopping:
            self.failed.emit(f"The study is not being shared. {self._trouble}")


def _text_of(output: QByteArray) -> str:
    return bytes(output.data()).decode(errors="replace")
