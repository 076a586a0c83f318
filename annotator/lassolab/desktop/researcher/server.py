"""`lassolab serve` as a child of the window, with which it ends."""

import sys
from pathlib import Path

from PySide6.QtCore import QObject, QProcess, Signal

_STOP_TIMEOUT_MS = 5000


class Server(QObject):
    """Serves one study to browsers.

    Attributes
    ----------
    link
        Empty until the server listens, and after it has stopped.
    """

    changed = Signal()
    failed = Signal(str)

    def __init__(self, study: Path, parent: QObject) -> None:
        super().__init__(parent)
        self.link = ""
        self._study = study.absolute()
        self._stopping = False
        self._process = QProcess(self)
        self._process.readyReadStandardOutput.connect(self._read_link)
        self._process.finished.connect(self._conclude)

    @property
    def running(self) -> bool:
        return self._process.state() != QProcess.ProcessState.NotRunning

    def start(self, host: str, port: int) -> None:
        if not self.running:
            self._stopping = False
            serve = ["serve", str(self._study), "--host", host, "--port", str(port)]
            self._process.start(sys.executable, ["-m", "lassolab", *serve, "--until-stdin-closes"])
            self.changed.emit()

    def stop(self, *, wait: bool = False) -> None:
        """The server first saves what it holds. Killing it would lose nothing that people saw."""
        self._stopping = True
        self._process.closeWriteChannel()
        if wait and self.running and not self._process.waitForFinished(_STOP_TIMEOUT_MS):
            self._process.kill()
            self._process.waitForFinished()

    def _read_link(self) -> None:
        if not self.link and self._process.canReadLine():
            self.link = bytes(self._process.readLine().data()).decode().strip()
            self.changed.emit()

    def _conclude(self) -> None:
        self.link = ""
        self._process.readAllStandardOutput()
        said = bytes(self._process.readAllStandardError().data()).decode(errors="replace")
        self.changed.emit()
        if not self._stopping:
            cause = said.strip().rpartition("\n")[2].removeprefix("Error: ")
            self.failed.emit(f"The study is not being shared. {cause}")
