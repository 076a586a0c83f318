"""Choose files of points, look at each, and pick its two columns."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QStackedWidget, QWidget

from lassolab.core import InputError, PointSet
from lassolab.core.words import counted
from lassolab.desktop import theme
from lassolab.desktop.canvas import Canvas
from lassolab.desktop.researcher.dialogs import POINTS, Dialog, pick
from lassolab.desktop.researcher.jobs import Jobs
from lassolab.desktop.researcher.models.previews import Preview, preview_files
from lassolab.desktop.researcher.parts import (
    Chooser,
    Tool,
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


class SetsDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        jobs: Jobs,
        then: Callable[[list[PointSet]], object],
        previews: list[Preview],
    ) -> None:
        super().__init__(parent, "Add sets")
        self._jobs, self._then, self._previews = jobs, then, previews
        self._names: dict[Path, str] = {}  # those that were typed
        self._files = name_list("Files", 220)
        self._name = field("Name")
        self._name.textEdited.connect(lambda text: self._names.update({self._shown.path: text}))
        self._axes = [Chooser(name, chosen=self._choose_columns) for name in ("x", "y")]
        self._about, self._trouble = line(role="muted"), theme.label(role="error", centred=True)
        self.canvas, self._picture = Canvas(), QStackedWidget()
        self._picture.addWidget(self.canvas)
        self._picture.addWidget(self._trouble)
        x, y = self._axes
        choices = row(line("Name"), self._name, line("x"), x, line("y"), y, grow=self._name)
        sheet = card(column(choices, self._picture, self._about, grow=self._picture), 12)
        files = column(card(self._files, 8), Tool("Leave this file out", self._leave_out))
        body = row(files, sheet, gap=12, grow=sheet)
        self._files.addItems([each.path.name for each in previews])
        self._files.currentRowChanged.connect(self._show)
        self._files.setCurrentRow(0)
        self.resize(940, min(680, self.screen().availableSize().height() - 80))
        self.present(body, verb="Add", go=self._add, grow=body)

    @property
    def _shown(self) -> Preview:
        return self._previews[self._files.currentRow()]

    def _show(self) -> None:
        shown = self._shown
        for place, each in enumerate(self._previews):
            self._files.item(place).setForeground(QColor(theme.DANGER if each.error else theme.INK))
        for place, axis in enumerate(self._axes):
            axis.offer(shown.columns)
            axis.setCurrentText(shown.chosen[place] if len(shown.chosen) == 2 else "")
            axis.setEnabled(len(shown.columns) >= 2)
        self._trouble.setText(shown.error)
        self._picture.setCurrentWidget(self._trouble if shown.error else self.canvas)
        self._name.setEnabled(not shown.error)
        self._name.clear()
        self._about.clear()
        if shown.point_set and shown.scatter:
            self.canvas.set_points(shown.scatter)
            self._name.setText(self._names.get(shown.path, shown.point_set.name))
            about = counted(len(shown.point_set.points), "point")
            if len(shown.columns) > 2:
                about += f"  ·  {len(shown.columns)} columns of numbers: choose the two to show"
            self._about.setText(about)

    def _choose_columns(self) -> None:
        place, chosen = self._files.currentRow(), [axis.currentText() for axis in self._axes]

        def done(cause: str = "") -> None:
            self.hold(False)
            self.refuse(cause)
            self._show()

        def adopt(found: list[Preview]) -> None:
            self._previews[place] = found[0]
            done()

        self.hold(True)
        job = partial(preview_files, [self._shown.path], chosen)
        self._jobs.long("Reading the set", job, adopt, done, self)

    def _leave_out(self) -> None:
        if len(self._previews) == 1:
            self.reject()
            return
        place = self._files.currentRow()
        self._files.setCurrentRow(place - 1 if place else 1)
        self._files.takeItem(place)
        del self._previews[place]
        self.refuse("")

    def _add(self) -> None:
        sets = []
        for place, each in enumerate(self._previews):
            try:
                if each.point_set is None:
                    raise InputError(f"{each.path.name} cannot be added. Mend it, or leave it out.")
                name = check_name(self._names.get(each.path, each.point_set.name), "A set's name")
            except InputError as error:
                self._files.setCurrentRow(place)
                self.refuse(str(error))
                return
            sets.append(replace(each.point_set, name=name))
        self.accept()
        self._then(sets)
