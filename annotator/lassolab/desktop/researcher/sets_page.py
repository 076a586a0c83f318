"""The study's sets, as participants see them."""

from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox

from lassolab.annotator.view import Scatter
from lassolab.core import PointSet
from lassolab.core.words import counted
from lassolab.desktop.canvas import Canvas
from lassolab.desktop.researcher import curation
from lassolab.desktop.researcher.adding import choose_sets
from lassolab.desktop.researcher.builtin_sets import BuiltinSetsDialog
from lassolab.desktop.researcher.open_study import OpenStudy
from lassolab.desktop.researcher.page import StudyPage
from lassolab.desktop.researcher.parts import CompactButton, card, column, line, name_list, row


class SetsPage(StudyPage):
    def __init__(self, opened: OpenStudy) -> None:
        super().__init__(opened)
        self._names: list[str] = []
        self._list = name_list("Names", 280)
        self._list.currentRowChanged.connect(self._load)
        self.canvas = Canvas(zoomable=True)
        self._summary, self._name, self._about = (
            line(role="muted"),
            line(role="strong"),
            line(role="muted"),
        )
        heading = column(line("Sets", "title"), self._summary, gap=2)
        add = CompactButton(
            "Add sets…", lambda: choose_sets(self, opened.jobs, self._add), kind="primary"
        )
        built_in = CompactButton(
            "Add built-in sets…", lambda: BuiltinSetsDialog(self.window(), (), self._add)
        )
        self._unshown = QCheckBox()
        self._unshown.toggled.connect(self.fill)
        self._remove = CompactButton("Remove…", self._ask_to_remove, kind="danger")
        rename = CompactButton("Rename…", self._rename)
        caption = row(self._name, self._about, rename, self._remove, gap=12, grow=self._about)
        picture = card(column(caption, self.canvas, grow=self.canvas), 14)
        body = row(card(column(self._list, self._unshown), 8), picture, gap=12, grow=picture)
        self.setLayout(column(row(heading, built_in, add, grow=heading), body, gap=12, grow=body))

    def fill(self) -> None:
        overview = self._opened.overview
        names = [entry.name for entry in overview.sets]
        self._summary.setText(f"{counted(len(names), 'set')}, as participants see them")
        self._unshown.setText(f"List {len(overview.unshown):,} that nobody is shown")
        self._unshown.setVisible(bool(overview.unshown))
        if self._unshown.isChecked():
            names += [entry.name for entry in overview.unshown]
        if names != self._names:
            added = 0 < len(self._names) < len(names)
            place = len(self._names) if added else max(0, self._list.currentRow())
            place = min(place, len(names) - 1)
            self._names = names
            with QSignalBlocker(self._list):
                self._list.clear()
                self._list.addItems(names)
            self._list.setCurrentRow(place)

    def _load(self, place: int) -> None:
        def read(name: str) -> tuple[PointSet, Scatter]:
            point_set = self._opened.study.point_set(name)
            return point_set, Scatter(point_set.points)

        if place >= 0:
            work = partial(read, self._names[place])
            self._opened.jobs.short(work, lambda found: self._show(*found), owner=self)

    def _show(self, point_set: PointSet, scatter: Scatter) -> None:
        self.canvas.set_points(scatter)
        self._name.setText(point_set.name)
        overview = self._opened.overview
        facts = [counted(len(point_set.points), "point"), *point_set.tags]
        facts += [f"{name}: {value}" for name, value in point_set.attributes.items()]
        if point_set.original is not None:
            facts.append("each axis stretched")
        if point_set.name in {entry.name for entry in overview.unshown}:
            facts.append("shown to nobody")
        self._about.setText("  ·  ".join(facts))
        in_use = any(cell.set == point_set.name for cell in overview.cells.values())
        self._remove.setEnabled(not in_use)
        self._remove.setToolTip("Someone has been given this set." if in_use else "")

    def _add(self, sets: list[PointSet]) -> None:
        self._unshown.setChecked(True)  # or a protocol that lists its sets would hide the new ones
        self._opened.run("Adding sets", partial(self._opened.study.add_sets, sets))

    def _ask_to_remove(self) -> None:
        if name := self._name.text():
            curation.remove_set(self, self._opened, name)

    def _rename(self) -> None:
        if name := self._name.text():
            curation.rename(self, self._opened, name, partial(self._opened.study.rename_set, name))
