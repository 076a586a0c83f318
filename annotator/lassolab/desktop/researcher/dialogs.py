"""Dialogs. None runs its own event loop: each calls back when it has its answer."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QFileDialog, QLayout, QWidget

from lassolab.desktop import theme
from lassolab.desktop.buttons import Kind
from lassolab.desktop.keys import key_name
from lassolab.desktop.pages import ENTER
from lassolab.desktop.researcher.parts import STRETCH, CompactButton, column, row

STUDIES = "Studies (*.db *.sqlite);;All files (*)"
PROTOCOLS = "Protocols (*.toml);;All files (*)"
LABELS = "Labels (*.csv *.tsv *.txt *.xlsx *.gz);;All files (*)"
POINTS = (
    "Points (*.csv *.tsv *.txt *.tab *.dat *.data *.lrn *.xlsx *.arff *.gz *.npy *.npz *.mat "
    "*.json *.parquet *.h5ad);;All files (*)"
)

_MODES = {
    "file": QFileDialog.FileMode.ExistingFile,
    "files": QFileDialog.FileMode.ExistingFiles,
    "folder": QFileDialog.FileMode.Directory,
    "new": QFileDialog.FileMode.AnyFile,
}


class Dialog(QDialog):
    """A heading, a body and buttons. It stays open to show why its answer was refused."""

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"{title} – lassolab")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setPalette(parent.window().palette())
        self.setMinimumWidth(520)
        self._heading = theme.label(title, "title")
        self._error = theme.label(role="error")
        self._go: CompactButton | None = None

    def present(
        self,
        *body: QWidget | QLayout | None,
        verb: str = "",
        go: Callable[[], object] | None = None,
        kind: Kind = "primary",
        grow: object = None,
    ) -> None:
        """Lay the dialog out, and show it. Enter presses the button ``verb``."""
        buttons = [CompactButton("Cancel" if go else "Close", self.reject)]
        if go:
            self._go = CompactButton(verb, go, kind=kind)
            buttons.append(self._go)
        layout = column(
            self._heading, *body, self._error, row(STRETCH, *buttons), gap=12, grow=grow
        )
        layout.setContentsMargins(24, 20, 24, 20)
        self.setLayout(layout)
        self.refuse(self._error.text())
        self.setFocus()  # or else Enter would press the first button
        self.open()

    def fit_screen(self, width: int, height: int) -> None:
        """Take this size, or as much of it as the screen has room for."""
        room = self.screen().availableSize()
        self.resize(min(width, room.width() - 40), min(height, room.height() - 80))

    def refuse(self, cause: str) -> None:
        """Show why not. An empty cause clears that."""
        self._error.setText(cause)
        if layout := self.layout():
            self._error.setVisible(bool(cause))
            if self.isVisible():
                self.resize(self.width(), max(self.height(), layout.heightForWidth(self.width())))

    def hold(self, held: bool) -> None:
        """While its answer is being stored, the dialog can be neither changed nor closed."""
        self.setEnabled(not held)

    def reject(self) -> None:
        if self.isEnabled():
            super().reject()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        focused = self.focusWidget()
        button = focused if isinstance(focused, CompactButton) else self._go
        if key_name(event) == ENTER and button:
            button.press_by_key()
        else:
            super().keyPressEvent(event)


def pick(
    parent: QWidget,
    title: str,
    mode: Literal["file", "files", "folder", "new"],
    then: Callable[..., object],
    kinds: str = "",
    suggestion: Path | None = None,
) -> None:
    """Ask for paths, and call ``then`` with each as an argument."""
    dialog = QFileDialog(parent, title, filter=kinds)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setFileMode(_MODES[mode])
    dialog.setOption(QFileDialog.Option.ShowDirsOnly, mode == "folder")
    if suggestion:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)  # it would be refused anyway
        dialog.setDefaultSuffix(suggestion.suffix)
        dialog.selectFile(str(suggestion))
    dialog.accepted.connect(lambda: then(*map(Path, dialog.selectedFiles())))
    dialog.open()
