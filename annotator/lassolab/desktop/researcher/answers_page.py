"""Everyone's answers to one set."""

from functools import partial

from PySide6.QtGui import QHideEvent

from lassolab.annotator.view import Scatter
from lassolab.core.words import counted
from lassolab.desktop.dots import Dots
from lassolab.desktop.researcher.curation import TrialExclusion
from lassolab.desktop.researcher.gallery import Gallery, Tile, thumbnail_dots
from lassolab.desktop.researcher.open_study import OpenStudy
from lassolab.desktop.researcher.page import StudyPage
from lassolab.desktop.researcher.parts import Chooser, CompactButton, card, column, line, row
from lassolab.desktop.researcher.replay import open_replay


class AnswersPage(StudyPage):
    def __init__(self, opened: OpenStudy) -> None:
        super().__init__(opened)
        self.gallery, self._summary = Gallery(), line(role="muted")
        self._set = Chooser("Set", chosen=self.fill)
        self._group = Chooser("Group", chosen=self.fill)
        self._replay = CompactButton("Replay", self._show_replay, icon="play")
        self._exclude = TrialExclusion(opened)
        heading = column(line("Answers", "title"), self._summary, gap=2)
        top = row(heading, self._set, self._group, self._replay, self._exclude, grow=heading)
        sheet = card(self.gallery, 8)
        self.setLayout(column(top, sheet, gap=12, grow=sheet))
        self.gallery.chosen.connect(self._enable)
        self.gallery.activated.connect(self._replay.click)
        self._enable()

    def fill(self) -> None:
        overview = self._opened.overview
        self._set.offer([entry.name for entry in overview.sets])
        self._group.offer(["All groups", *overview.groups])
        self._group.setVisible(bool(overview.groups))
        group = self._group.currentText() if self._group.currentIndex() else None
        if name := self._set.currentText():
            read = partial(self._read, name, group, self.devicePixelRatioF())
            self._opened.jobs.short(read, lambda found: self._show(*found), owner=self)

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():  # someone may be withdrawn before it is shown again
            self.gallery.show_tiles()

    def _read(self, name: str, group: str | None, ratio: float) -> tuple[Dots, list[Tile]]:
        study = self._opened.study
        tiles = [
            Tile.of(answer, excluded=why)
            for answer, why in study.answers_to(name)
            if group in (None, answer.group)
        ]
        return thumbnail_dots(Scatter(study.point_set(name).points), ratio), tiles

    def _show(self, dots: Dots, tiles: list[Tile]) -> None:
        self.gallery.show_tiles(dots, tiles)
        excluded = sum(tile.excluded for tile in tiles)
        count = counted(len(tiles), "answer") + (f" ({excluded:,} excluded)" if excluded else "")
        self._summary.setText(count if tiles else "Nobody has finished this set yet.")

    def _enable(self) -> None:
        self._replay.setEnabled(self.gallery.trial is not None)
        self._exclude.choose(self.gallery.trial)

    def _show_replay(self) -> None:
        if trial := self.gallery.trial:
            open_replay(self, self._opened, trial)
