"""Choose among the built-in sets."""

from collections.abc import Callable, Collection

from PySide6.QtWidgets import QWidget

from lassolab.core import PointSet
from lassolab.core.words import counted
from lassolab.datasets import builtin
from lassolab.desktop.canvas import Canvas
from lassolab.desktop.researcher.dialogs import Dialog
from lassolab.desktop.researcher.parts import (
    STRETCH,
    CompactButton,
    TickList,
    card,
    column,
    line,
    row,
)


class BuiltinSetsDialog(Dialog):
    """Calls ``then`` with the sets that are ticked, which at first are those ``ticked``."""

    def __init__(
        self, parent: QWidget, ticked: Collection[str], then: Callable[[list[PointSet]], object]
    ) -> None:
        super().__init__(parent, "Built-in sets")
        self._then = then
        self._list = TickList("Built-in sets", builtin.NAMES)
        self._list.setFixedWidth(220)
        self._count, self._about = line(role="muted"), line(role="muted")
        self.canvas = Canvas()
        self._list.currentRowChanged.connect(self._show)
        self._list.itemChanged.connect(self._count_ticks)
        self._list.tick_only(ticked)
        self._list.setCurrentRow(0)
        self._count_ticks()
        every = CompactButton("All", lambda: self._list.tick_only(builtin.NAMES))
        none = CompactButton("None", lambda: self._list.tick_only(()))
        names = column(card(self._list, 8), row(every, none, STRETCH, self._count))
        picture = card(column(self.canvas, self._about, grow=self.canvas), 12)
        body = row(names, picture, gap=12, grow=picture)
        self.fit_screen(820, 640)
        self.present(body, verb="Use these", go=self._use, grow=body)

    def _show(self, place: int) -> None:
        shown = builtin.load(builtin.NAMES[place])
        self.canvas.set_points(shown.points)
        facts = [shown.name, counted(len(shown.points), "point"), *shown.tags]
        self._about.setText("  ·  ".join(facts))

    def _count_ticks(self) -> None:
        self._count.setText(counted(len(self._list.ticked), "set"))

    def _use(self) -> None:
        if names := self._list.ticked:
            self.accept()
            self._then([builtin.load(name) for name in names])
        else:
            self.refuse("Tick at least one set.")
