"""Moving data: out as a backup or an export, and in from stations and folders."""

from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QCheckBox, QLayout, QScrollArea, QWidget

from lassolab.core import InputError
from lassolab.core.words import counted
from lassolab.desktop import theme
from lassolab.desktop.researcher.dialogs import STUDIES, Dialog, pick
from lassolab.desktop.researcher.file_questions import FileQuestion
from lassolab.desktop.researcher.models.importing import import_folder
from lassolab.desktop.researcher.open_study import OpenStudy
from lassolab.desktop.researcher.parts import (
    STRETCH,
    Chooser,
    CompactButton,
    card,
    column,
    line,
    number_field,
    row,
)
from lassolab.formats.options import UnclearFileError
from lassolab.storage import reading
from lassolab.storage.merging import MergeSummary
from lassolab.storage.records import StudyRow

_FORMATS = {
    "Tables for R, Python or Excel (tidy CSV)": "tidy",
    "A benchmark suite (clustbench)": "clustbench",
    "Files for Weka (ARFF)": "arff",
}
_KEEP_FIRST = "If someone finished one set in two copies, keep their first answer"
_TRUST_CODES = (
    "Trust the codes, this once: records that share only a code and easy answers are one person.\n"
    "If one has been withdrawn, this erases the other."
)


class DataPage(QScrollArea):
    def __init__(self, opened: OpenStudy) -> None:
        super().__init__(widgetResizable=True)
        self._opened = opened
        self._format = Chooser("Format", list(_FORMATS))
        self._public = QCheckBox("For the public: nothing that points to a person")
        self._ids = QCheckBox("Keep the points' own ids, even for the public")
        self._station, self._stations = number_field("Station"), number_field("Stations")
        self._undamaged = QCheckBox("If the file is damaged, export what is whole")
        self._merge_first, self._import_first = QCheckBox(_KEEP_FIRST), QCheckBox(_KEEP_FIRST)
        self._merge_trust, self._import_trust = QCheckBox(_TRUST_CODES), QCheckBox(_TRUST_CODES)

        def asking(caption: str, *question: Any) -> CompactButton:
            return CompactButton(caption, partial(pick, self, *question))

        backup = _section(
            "Back up",
            "Save a whole copy of the study as it is now. This is safe while people are working, "
            "which copying the file yourself is not.",
            row(STRETCH, CompactButton("Back up…", self._ask_where_to_back_up)),
        )
        export = _section(
            "Export",
            "Write the finished labelings to a folder. An earlier export there is replaced, and "
            "your own files stay. For the public, everyone gets a new random code, and free text, "
            "clock times and excluded answers are left out.",
            row(
                column(self._public, self._ids, self._undamaged, gap=4),
                STRETCH,
                self._format,
                asking("Export…", "Export to a folder", "folder", self._export),
            ),
        )
        numbering = _section(
            "Number this station",
            "Give the copy on each laptop a number of its own. They then deal different orders "
            "and conditions, so that together they stay balanced.",
            row(
                line("This copy is station"),
                self._station,
                line("of"),
                self._stations,
                STRETCH,
                CompactButton("Set", self._number),
            ),
        )
        merge = _section(
            "Merge other stations",
            "Take in copies of this study from other laptops, in any order and as often as you "
            "like. If two people share a code, nothing changes until you rename one.",
            row(
                column(self._merge_first, self._merge_trust, gap=4),
                STRETCH,
                asking("Merge…", "Choose the stations' files", "files", self._merge, STUDIES),
            ),
        )
        importing = _section(
            "Import a folder",
            "Take in labelings that were exported as tidy CSV or clustbench. Whatever the study "
            "already has is not added again.",
            row(
                column(self._import_first, self._import_trust, gap=4),
                STRETCH,
                asking("Import…", "Import a folder", "folder", self._import),
            ),
        )
        about = line("To exclude or withdraw someone, choose them under Progress.", "muted")
        sheet = QWidget()
        sheet.setProperty("role", "sheet")
        heading = column(line("Data", "title"), about, gap=2)
        sheet.setLayout(
            column(heading, backup, export, merge, importing, numbering, STRETCH, gap=12)
        )
        self.setWidget(sheet)
        opened.jobs.short(
            partial(reading.study, opened.study.database), self._show_station, owner=self
        )

    def _show_station(self, study: StudyRow) -> None:
        self._station.setText(str(study.station_number or 1))
        self._stations.setText(str(study.station_count or 1))

    def _ask_where_to_back_up(self) -> None:
        name = f"{self._opened.study.path.stem}-{datetime.now():%Y-%m-%d-%H%M}.db"
        pick(self, "Save a backup", "new", self._back_up, STUDIES, Path(name))

    def _back_up(self, path: Path) -> None:
        job = partial(self._opened.study.backup, path)
        self._opened.run("Backing up", job, lambda _: f"Saved a copy as {path}.")

    def _export(self, folder: Path) -> None:
        form, public = _FORMATS[self._format.currentText()], self._public.isChecked()
        how = "for the public" if public else "with the participants' own codes"
        export, skip = self._opened.study.export, self._undamaged.isChecked()
        job = partial(
            export, folder, form, public=public, ids=self._ids.isChecked(), skip_damaged=skip
        )
        self._opened.run(
            "Exporting", job, lambda n: f"Wrote {counted(n, 'labeling')} to {folder}, {how}."
        )

    def _number(self) -> None:
        opened, typed = self._opened, (self._station.text(), self._stations.text())

        def deal() -> str:
            from lassolab.study.participation.station import deal_station

            if not all(map(str.isdecimal, typed)):
                raise InputError("Type this station's number, and how many stations there are.")
            deal_station(opened.study, *map(int, typed))
            return "This copy is now station {} of {}.".format(*typed)

        opened.jobs.short(deal, opened.announce, owner=self)

    def _merge(self, *others: Path) -> None:
        first, trust = self._merge_first.isChecked(), _untick(self._merge_trust)
        job = partial(self._opened.study.merge, *others, keep_first=first, trust_codes=trust)
        self._opened.run("Merging", job)

    def _import(self, folder: Path) -> None:
        first, trust = self._import_first.isChecked(), _untick(self._import_trust)
        self._import_with(folder, keep_first=first, trust_codes=trust)

    def _import_with(self, folder: Path, **options: Any) -> None:
        def ended(result: MergeSummary | UnclearFileError) -> None:
            if isinstance(result, MergeSummary):
                self._opened.announce(str(result))
                return
            dialog = Dialog(self.window(), "Import a folder")

            def answered(answer: dict[str, object]) -> None:
                dialog.accept()
                self._import_with(folder, **options, **answer)

            dialog.present(FileQuestion(result, answered))

        job = partial(import_folder, self._opened.study, folder, **options)
        self._opened.jobs.long("Importing", job, ended, owner=self)


def _untick(box: QCheckBox) -> bool:
    """Whether it was ticked. Left so, it would erase people in a later merge without asking."""
    was_ticked = box.isChecked()
    box.setChecked(False)
    return was_ticked


def _section(title: str, text: str, controls: QLayout) -> QWidget:
    return card(column(line(title, "strong"), theme.label(text, "muted"), controls, gap=6))
