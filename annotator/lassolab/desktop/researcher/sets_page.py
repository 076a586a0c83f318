"""The study's sets, as participants see them."""

from functools import partial

from PySide6.QtCore import QSignalBlocker

from lassolab.annotator.view import Scatter
from lassolab.core import PointSet
from lassolab.core.words import counted
from lassolab.desktop.canvas import Canvas
from lassolab.desktop.researcher import curation
from lassolab.desktop.researcher.adding import choose_sets
from lassolab.desktop.researcher.open_study import OpenStudy
from lassolab.desktop.researcher.page import StudyPage
from lassolab.desktop.researcher.parts import Tool, card, column, line, name_list, row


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
        add = Tool("Add sets…", lambda: choose_sets(self, opened.jobs, self._add), kind="primary")
        caption = row(
            self._name, self._about, Tool("Rename…", self._rename), gap=12, grow=self._about
        )
        picture = card(column(caption, self.canvas, grow=self.canvas), 14)
        body = row(card(self._list, 8), picture, gap=12, grow=picture)
        self.setLayout(column(row(heading, add, grow=heading), body, gap=12, grow=body))

    def fill(self) -> None:
        names = [entry.name for entry in self._opened.overview.sets]
        self._summary.setText(f"{counted(len(names), 'set')}, as participants see them")
        if names != self._names:
            added = 0 < len(self._names) < len(names)
            place = len(self._names) if added else max(0, self._list.currentRow())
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
        self._about.setText(
            "  ·  ".join([counted(len(point_set.points), "point"), *point_set.tags])
        )

    def _add(self, sets: list[PointSet]) -> None:
        self._opened.run("Adding sets", partial(self._opened.study.add_sets, sets))

    def _rename(self) -> None:
        if name := self._name.text():
            curation.rename(self, self._opened, name, self._opened.study.rename_set)
