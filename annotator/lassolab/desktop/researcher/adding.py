"""Choose files of points, look at each, and pick its two columns and their scaling."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import get_args

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QRadioButton, QStackedWidget, QWidget

from lassolab.core import Axes, InputError, PointSet
from lassolab.core.words import counted
from lassolab.desktop import theme
from lassolab.desktop.canvas import Canvas
from lassolab.desktop.researcher.dialogs import POINTS, Dialog, pick
from lassolab.desktop.researcher.file_questions import FileQuestion, in_words
from lassolab.desktop.researcher.jobs import Jobs
from lassolab.desktop.researcher.models.previews import Preview, preview_files
from lassolab.desktop.researcher.parts import (
    STRETCH,
    Chooser,
    CompactButton,
    card,
    column,
    field,
    line,
    name_list,
    row,
)
from lassolab.storage.records import check_name


def choose_sets(parent: QWidget, jobs: Jobs, then: Callable[[list[PointSet]], object]) -> None:
    """Call ``then`` with the sets exactly as they were previewed."""

    def read(*paths: Path) -> None:
        show = partial(SetsDialog, parent.window(), jobs, then)
        jobs.long("Reading sets", partial(preview_files, paths), show, owner=parent, writes=False)

    pick(parent, "Choose files of points", "files", read, POINTS)


@dataclass
class _Entry:
    """A preview, with what the researcher has chosen for it."""

    preview: Preview
    name: str | None = None
    axes: Axes | None = None

    @property
    def must_choose_axes(self) -> bool:
        pictures = self.preview.pictures
        return self.axes is None and pictures is not None and bool(pictures.flat)

    def point_set(self) -> PointSet:
        title = self.preview.title
        if self.preview.question:
            raise InputError(f"Answer the question about {title}, or leave it out.")
        if self.preview.pictures is None:
            raise InputError(f"{title} cannot be added. Mend it, or leave it out.")
        if self.must_choose_axes:
            raise InputError(f"Choose which picture of {title} people will see.")
        chosen = self.preview.point_set(self.axes or "shared")
        name = chosen.name if self.name is None else self.name
        return replace(chosen, name=check_name(name, "A set's name"))


class _AxesChoice(QWidget):
    """The picture under one choice of axes, above the button that chooses it."""

    def __init__(self, axes: Axes, choose: Callable[[Axes], object]) -> None:
        super().__init__()
        self.canvas = Canvas()
        self.button = QRadioButton(in_words("axes", axes))
        self.button.setAutoExclusive(False)
        self.button.clicked.connect(lambda: choose(axes))
        picture = card(self.canvas, 4)
        self.setLayout(column(picture, row(STRETCH, self.button, STRETCH), grow=picture))


class SetsDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        jobs: Jobs,
        then: Callable[[list[PointSet]], object],
        previews: list[Preview],
    ) -> None:
        super().__init__(parent, "Add sets")
        self._jobs, self._then = jobs, then
        self._entries = list(map(_Entry, previews))
        self._files = name_list("Files", 220)
        self._name = field("Name")
        self._name.textEdited.connect(self._rename)
        self._columns = [Chooser(name, chosen=self._choose_columns) for name in ("x", "y")]
        self._about, self._doubt = line(role="muted"), theme.label(role="error")
        self.choices = {axes: _AxesChoice(axes, self._choose_axes) for axes in get_args(Axes)}
        self._pictures, self._sheet = QWidget(), QStackedWidget()
        self._pictures.setLayout(row(*self.choices.values()))
        self._sheet.addWidget(self._pictures)
        x, y = self._columns
        choices = row(line("Name"), self._name, line("x"), x, line("y"), y, grow=self._name)
        sheet = card(column(choices, self._sheet, self._doubt, self._about, grow=self._sheet), 12)
        files = column(card(self._files, 8), CompactButton("Leave this file out", self._leave_out))
        body = row(files, sheet, gap=12, grow=sheet)
        self._files.currentRowChanged.connect(self._show)
        self._list_files(0)
        self.fit_screen(1060, 680)
        self.present(body, verb="Add", go=self._add, grow=body)

    @property
    def _entry(self) -> _Entry:
        return self._entries[self._files.currentRow()]

    def _list_files(self, current: int) -> None:
        with QSignalBlocker(self._files):
            self._files.clear()
            self._files.addItems([entry.preview.title for entry in self._entries])
        self._files.setCurrentRow(current)

    def _show(self) -> None:
        entry, preview = self._entry, self._entry.preview
        for place, each in enumerate(self._entries):
            ready = each.preview.pictures is not None and not each.must_choose_axes
            self._files.item(place).setForeground(QColor(theme.INK if ready else theme.DANGER))
        for place, chooser in enumerate(self._columns):
            chooser.offer(preview.columns)
            chosen = preview.chosen[place] if len(preview.chosen) == 2 else ""
            chooser.setCurrentIndex(chooser.findText(chosen))
            chooser.setEnabled(len(preview.columns) >= 2)
        if obstacle := self._sheet.widget(1):
            self._sheet.removeWidget(obstacle)
            obstacle.deleteLater()
        self._name.setEnabled(preview.pictures is not None)
        for text in (self._name, self._doubt, self._about):
            text.clear()
        if preview.question and preview.question.option == "columns":
            advice = f"{preview.question.cause}\n\nChoose x and y above."
            self._sheet.addWidget(theme.label(advice, centred=True))
        elif preview.question:
            self._sheet.addWidget(FileQuestion(preview.question, self._read_again))
        elif preview.error:
            self._sheet.addWidget(theme.label(preview.error, "error", centred=True))
        else:
            self._show_pictures(entry)
        self._sheet.setCurrentIndex(self._sheet.count() - 1)

    def _show_pictures(self, entry: _Entry) -> None:
        preview, pictures = entry.preview, entry.preview.pictures
        assert pictures is not None
        for axes, choice in self.choices.items():
            choice.canvas.set_points(preview.scatters[axes])
            chosen = axes == (entry.axes or "shared") and not entry.must_choose_axes
            choice.button.setChecked(chosen)
        self._name.setText(pictures.shared.name if entry.name is None else entry.name)
        self._doubt.setText(" ".join(filter(None, [pictures.flat, pictures.far])))
        self._about.setText(counted(len(pictures.shared.points), "point"))

    def _rename(self, name: str) -> None:
        self._entry.name = name

    def _choose_axes(self, axes: Axes) -> None:
        self._entry.axes = axes
        self.refuse("")
        self._show()

    def _choose_columns(self) -> None:
        x, y = (chooser.currentText() for chooser in self._columns)
        if x and y and x != y:
            self._read_again({"columns": [x, y]})
        elif x == y:
            self.refuse("Choose two different columns.")

    def _read_again(self, options: Mapping[str, object]) -> None:
        place, entry = self._files.currentRow(), self._entry

        def done(cause: str = "") -> None:
            self.hold(False)
            self.refuse(cause)
            self._list_files(place)

        def adopt(found: list[Preview]) -> None:
            name = entry.name if len(found) == 1 else None
            self._entries[place : place + 1] = [_Entry(preview, name) for preview in found]
            done()

        self.hold(True)
        job = partial(preview_files, [entry.preview.path], **{**entry.preview.reading, **options})
        self._jobs.long("Reading the set", job, adopt, done, self)

    def _leave_out(self) -> None:
        if len(self._entries) == 1:
            self.reject()
            return
        place = self._files.currentRow()
        del self._entries[place]
        self._list_files(max(0, place - 1))
        self.refuse("")

    def _add(self) -> None:
        sets: dict[str, PointSet] = {}
        for place, entry in enumerate(self._entries):
            try:
                added = entry.point_set()
                if sets.setdefault(added.name, added) is not added:
                    raise InputError(
                        f"Two sets are named {added.name}. Give this one another name."
                    )
            except InputError as error:
                self._files.setCurrentRow(place)
                self.refuse(str(error))
                return
        self.accept()
        self._then(list(sets.values()))
