"""The protocol that new participants follow: to read, to try and to change."""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QPlainTextEdit

from lassolab.desktop import theme
from lassolab.desktop.researcher.dialogs import PROTOCOLS, pick
from lassolab.desktop.researcher.open_study import OpenStudy
from lassolab.desktop.researcher.page import StudyPage
from lassolab.desktop.researcher.parts import CompactButton, card, column, line, row
from lassolab.study.protocol_toml import protocol_toml, write_protocol

_CHANGING = (
    "To change it, save a copy, edit that in a text editor, and choose it here. A new version "
    "applies to those who enrol from then on. Everyone else keeps the one that they saw."
)


class ProtocolPage(StudyPage):
    def __init__(self, opened: OpenStudy) -> None:
        super().__init__(opened)
        self.text = QPlainTextEdit(readOnly=True)
        self.text.setAccessibleName("Settings")
        self.text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.text.setPlaceholderText("It sets nothing: people go straight to the first set.")
        about = line("What new participants are told, asked and shown", "muted")
        heading = column(line("Protocol", "title"), about, gap=2)
        preview = CompactButton(
            "Try it as a participant", opened.preview_wanted.emit, kind="primary"
        )
        preview.setToolTip("Nothing is stored.")
        save = CompactButton("Save a copy…", self._ask_where_to_save)
        change = CompactButton(
            "Change the protocol…",
            lambda: pick(self, "Choose a protocol", "file", self._change, PROTOCOLS),
        )
        sheet, advice = card(self.text, 14), theme.label(_CHANGING, "muted")
        changing = card(row(advice, save, change, gap=12, grow=advice), 12)
        top = row(heading, preview, grow=heading)
        self.setLayout(column(top, sheet, changing, gap=12, grow=sheet))

    def fill(self) -> None:
        study = self._opened.study
        self._opened.jobs.short(lambda: protocol_toml(study.protocol()), self._show, owner=self)

    def _show(self, text: str) -> None:
        if text != self.text.toPlainText():  # or else it would scroll back to the top
            self.text.setPlainText(text)

    def _ask_where_to_save(self) -> None:
        pick(self, "Save the protocol", "new", self._save, PROTOCOLS, Path("protocol.toml"))

    def _save(self, path: Path) -> None:
        opened = self._opened
        opened.jobs.short(
            lambda: write_protocol(opened.study.protocol(), path),
            lambda _: opened.told.emit(f"Wrote {path}."),
            owner=self,
        )

    def _change(self, path: Path) -> None:
        job = partial(self._opened.study.set_protocol, path)
        self._opened.run(
            "Checking the protocol", job, lambda _: f"New participants now follow {path.name}."
        )
