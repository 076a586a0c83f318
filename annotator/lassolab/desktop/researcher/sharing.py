"""The dialog that shares a study by a link, with a QR code for a classroom."""

import io

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QGuiApplication, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from lassolab.desktop import theme
from lassolab.desktop.researcher.dialogs import Dialog
from lassolab.desktop.researcher.parts import (
    STRETCH,
    Chooser,
    CompactButton,
    card,
    column,
    field,
    line,
    number_field,
    row,
)
from lassolab.desktop.researcher.server import Server

_HOSTS = {"This computer only": "127.0.0.1", "Every device on this network": "0.0.0.0"}
_BEFORE = (
    "Whoever opens the link takes part in a browser, and their answers go into this study.\n\n"
    "For a class with tablets, choose every device on this network. The link is not encrypted, so "
    "use a network that you trust. To recruit on the internet, see the manual."
)
_DURING = "It stays shared when you close this dialog, until you stop it or close the study."


class QrCode(QWidget):
    """As large as there is room for, with every module a whole number of pixels."""

    def __init__(self) -> None:
        super().__init__()
        self._modules = QImage()
        self.setAccessibleName("QR code")
        self.setMinimumSize(200, 200)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def set_text(self, text: str) -> None:
        import segno

        picture = io.BytesIO()
        segno.make(text, micro=False).save(picture, kind="png")
        self._modules = QImage.fromData(picture.getvalue())
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if modules := self._modules.width():
            side = min(self.width(), self.height()) // modules * modules
            area = QRect((self.width() - side) // 2, (self.height() - side) // 2, side, side)
            with QPainter(self) as painter:
                painter.drawImage(area, self._modules)


class SharingDialog(Dialog):
    def __init__(self, parent: QWidget, server: Server) -> None:
        super().__init__(parent, "Share by link")
        self._server = server
        self._reach = Chooser("Who can open it", list(_HOSTS))
        self._port = number_field("Port", "8000")
        self._start = CompactButton("Start sharing", self._start_sharing, kind="primary")
        choices = row(line("Who can open it"), self._reach, line("Port"), self._port, STRETCH)
        before = column(theme.label(_BEFORE), choices, row(self._start, STRETCH), STRETCH, gap=16)

        self._code, self._link = QrCode(), field("Link")
        self._link.setReadOnly(True)
        self._link.setAlignment(Qt.AlignmentFlag.AlignCenter)
        copy = CompactButton("Copy", lambda: QGuiApplication.clipboard().setText(server.link))
        stop = CompactButton("Stop sharing", server.stop, kind="danger")
        actions = row(self._link, copy, stop, grow=self._link)
        self._note = theme.label(role="note")
        during = column(self._code, actions, self._note, grow=self._code)

        self._sheets = QStackedWidget()
        self._sheets.addWidget(card(before))
        self._sheets.addWidget(card(during))
        server.changed.connect(self._follow)
        server.failed.connect(self.refuse)
        self.fit_screen(720, 340)
        self._follow()
        self.present(self._sheets, grow=self._sheets)

    def _start_sharing(self) -> None:
        port = self._port.text().strip()
        if port.isdecimal() and int(port) < 2**16:
            self.refuse("")
            self._server.start(_HOSTS[self._reach.currentText()], int(port))
        else:
            self.refuse("The port must be a whole number up to 65535, such as 8000.")

    def _follow(self) -> None:
        link = self._server.link
        self._start.setEnabled(not self._server.running)
        self._start.set_caption("Starting…" if self._server.running else "Start sharing")
        self._sheets.setCurrentIndex(1 if link else 0)
        self._link.setText(link)
        self._note.setText(f"{self._server.other_links}\n{_DURING}".strip())
        if link:
            self._code.set_text(link)
            self.fit_screen(720, 720)
