"""An algorithm's result on a set, beside the answers that it was scored against."""

import math
from functools import partial

from PySide6.QtWidgets import QWidget

from lassolab.annotator.view import Scatter
from lassolab.core import Answer, count_clusters
from lassolab.core.words import counted
from lassolab.desktop import theme
from lassolab.desktop.canvas import Canvas
from lassolab.desktop.dots import Dots
from lassolab.desktop.researcher.gallery import Gallery, Tile, thumbnail_dots
from lassolab.desktop.researcher.models.scoreboard import Result, Scoreboard
from lassolab.desktop.researcher.open_study import OpenStudy
from lassolab.desktop.researcher.parts import Chooser, column, line, row
from lassolab.desktop.researcher.replay import open_replay

_NO_PICTURE = "The ceiling differs from person to person, so it has no one picture."


class Comparison(QWidget):
    def __init__(self, opened: OpenStudy) -> None:
        super().__init__()
        self._opened = opened
        self._shown: tuple[Scoreboard, str] | None = None
        self.canvas, self.gallery = Canvas(dot_scale=1.4), Gallery()
        self.canvas.setFixedWidth(320)
        self.gallery.activated.connect(self._show_replay)
        self._set = Chooser("Set", chosen=self._load)
        self._method, self._about = line(role="strong"), line(role="muted")
        self._whose = theme.label(role="note")
        self._whose.setWordWrap(False)
        top = row(self._method, self._about, self._whose, self._set, gap=12, grow=self._about)
        pictures = row(self.canvas, self.gallery, grow=self.gallery)
        self.setLayout(column(top, pictures, gap=4, grow=pictures))

    def show_method(self, board: Scoreboard, method: str) -> None:
        self._shown = board, method
        self._set.offer(list(board.answers))
        self._whose.setText("People, closest first, on" if board.against == "people" else "On")
        self._load()

    def clear(self) -> None:
        self._shown = None
        self.gallery.show_tiles()

    def _load(self) -> None:
        if self._shown:
            (board, method), name = self._shown, self._set.currentText()
            result = board.results.get((name, method))
            read = partial(self._read, board, name, result, self.devicePixelRatioF())
            self._opened.jobs.short(
                read, lambda found: self._show(method, result, *found), owner=self
            )

    def _read(
        self, board: Scoreboard, name: str, result: Result | None, ratio: float
    ) -> tuple[Scatter, Dots, list[Tile]]:
        point_set = self._opened.study.point_set(name)
        scored = board.answers[name]
        found = result.errors.tolist() if result else [math.nan] * len(scored)
        errors = {
            key: math.inf if math.isnan(ce) else ce for key, ce in zip(scored, found, strict=True)
        }
        if board.against == "people":
            answers = [answer for answer, _ in self._opened.study.answers_to(name)]
        else:
            assert point_set.labels is not None
            answers = [Answer(name, "designed", 1, point_set.labels)]
        scored_answers = [each for each in answers if (each.participant, each.showing) in errors]

        def error_of(answer: Answer) -> float:
            return errors[answer.participant, answer.showing]

        closest_first = sorted(scored_answers, key=error_of)
        tiles = [
            Tile.of(answer, f"CE {error_of(answer):.3f}" if error_of(answer) < math.inf else "")
            for answer in closest_first
        ]
        scatter = Scatter(point_set.points)
        return scatter, thumbnail_dots(scatter, ratio), tiles

    def _show(
        self, method: str, result: Result | None, scatter: Scatter, dots: Dots, tiles: list[Tile]
    ) -> None:
        self.canvas.set_points(scatter, result.labels if result else None)
        self.gallery.show_tiles(dots, tiles)
        self._method.setText(method)
        if result is None or result.labels is None:
            self._about.setText(f"No result: {result.reason}" if result else _NO_PICTURE)
        else:
            found = counted(count_clusters(result.labels), "cluster")
            self._about.setText(f"{found}  ·  mean CE {result.mean_error:.3f} on this set")

    def _show_replay(self) -> None:
        if self._shown and self._shown[0].against == "people" and (trial := self.gallery.trial):
            open_replay(self, self._opened, trial)
