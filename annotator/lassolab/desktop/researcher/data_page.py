"""Moving data: out as an export, in from stations and folders, and the protocol."""

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QCheckBox, QLayout, QScrollArea, QWidget

from lassolab.core.words import counted
from lassolab.desktop import theme
from lassolab.desktop.researcher.dialogs import PROTOCOLS, STUDIES, pick
from lassolab.desktop.researcher.models.importing import ZEROS, import_folder
from lassolab.desktop.researcher.open_study import OpenStudy
from lassolab.desktop.researcher.parts import STRETCH, Chooser, Tool, card, column, line, row

_FORMATS = {"Tidy CSV": "tidy", "clustbench": "clustbench", "ARFF": "arff"}
_KEEP_FIRST = "Of two answers to one trial, keep the earlier"


class DataPage(QScrollArea):
    def __init__(self, opened: OpenStudy) -> None:
        super().__init__(widgetResizable=True)
        self._opened = opened
        self._format = Chooser("Format", list(_FORMATS))
        self._public = QCheckBox("For the public: new codes, no free text, no clock times")
        self._merge_first, self._import_first = QCheckBox(_KEEP_FIRST), QCheckBox(_KEEP_FIRST)
        self._zero = Chooser("Cluster 0", list(ZEROS))

        def asking(caption: str, *question: Any) -> Tool:
            return Tool(caption, partial(pick, self, *question))

        export = _section(
            "Export",
            "Write the finished labelings to a folder. An earlier export there is replaced, and "
            "your own files stay. A public export leaves out whatever is excluded.",
            row(
                self._public,
                STRETCH,
                self._format,
                asking("Export…", "Export to a folder", "folder", self._export),
            ),
        )
        merge = _section(
            "Merge other stations",
            "Take in copies of this study from other laptops, in any order and as often as you "
            "like. If two people share a code, nothing changes until you rename one.",
            row(
                self._merge_first,
                STRETCH,
                asking("Merge…", "Choose the stations' files", "files", self._merge, STUDIES),
            ),
        )
        importing = _section(
            "Import a folder",
            "Read a tidy or clustbench folder, by the rules of merging. If its labels hold 0 and "
            "no point is unassigned, say what 0 means.",
            row(
                self._import_first,
                STRETCH,
                self._zero,
                asking("Import…", "Import a folder", "folder", self._import),
            ),
        )
        protocol = _section(
            "Protocol",
            "A new version applies to those who enrol from now on. Everyone else keeps the one "
            "that they saw.",
            row(
                STRETCH,
                asking(
                    "Change the protocol…",
                    "Choose a protocol",
                    "file",
                    self._set_protocol,
                    PROTOCOLS,
                ),
            ),
        )
        about = line("To exclude or withdraw someone, choose them under Progress.", "muted")
        sheet = QWidget()
        sheet.setProperty("role", "sheet")
        heading = column(line("Data", "title"), about, gap=2)
        sheet.setLayout(column(heading, export, merge, importing, protocol, STRETCH, gap=12))
        self.setWidget(sheet)

    def _export(self, folder: Path) -> None:
        form, public = _FORMATS[self._format.currentText()], self._public.isChecked()
        how = "for the public" if public else "with the participants' own codes"
        job = partial(self._opened.study.export, folder, form, public=public)
        self._opened.run(
            "Exporting", job, lambda n: f"Wrote {counted(n, 'labeling')} to {folder}, {how}."
        )

    def _merge(self, *others: Path) -> None:
        job = partial(self._opened.study.merge, *others, keep_first=self._merge_first.isChecked())
        self._opened.run("Merging", job)

    def _import(self, folder: Path) -> None:
        choices = self._zero.currentText(), self._import_first.isChecked()
        job = partial(import_folder, self._opened.study, folder, *choices)
        self._opened.run("Importing", job)

    def _set_protocol(self, path: Path) -> None:
        job = partial(self._opened.study.set_protocol, path)
        self._opened.run(
            "Checking the protocol", job, lambda _: f"New participants now follow {path.name}."
        )


def _section(title: str, text: str, controls: QLayout) -> QWidget:
    return card(column(line(title, "strong"), theme.label(text, "muted"), controls, gap=6))
