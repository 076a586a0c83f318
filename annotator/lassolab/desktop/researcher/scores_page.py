"""Score algorithms, rank them, and write the report."""

import html
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QColor, QDesktopServices, QResizeEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QHeaderView,
    QScrollArea,
    QSplitter,
    QStackedWidget,
    QTableWidget,
    QTableWidgetItem,
)

from lassolab.analysis.ranking_text import HEADINGS
from lassolab.desktop import theme
from lassolab.desktop.researcher.comparison import Comparison
from lassolab.desktop.researcher.dialogs import LABELS, pick
from lassolab.desktop.researcher.method_list import MethodsDialog
from lassolab.desktop.researcher.models.overview import TrialName
from lassolab.desktop.researcher.models.scoreboard import Scoreboard, levels_of, score, split_specs
from lassolab.desktop.researcher.open_study import OpenStudy
from lassolab.desktop.researcher.page import StudyPage
from lassolab.desktop.researcher.parts import (
    STRETCH,
    Chooser,
    CompactButton,
    card,
    column,
    field,
    line,
    row,
)

_AGAINST = {"Against people": "people", "Against designed labels": "designed"}
_INVITATION = (
    "Press Score for a broad set of methods. Or choose some from the list, or type SPECs such as\n"
    "kmeans:k=3   average:k=dunn   hdbscan:min_cluster_size=10   perceptual\n\n"
    "Add labels made elsewhere as a table with the columns set, point and cluster."
)
_NOBODY = (
    "There are no finished labelings to score yet. Start a participant under Progress, or choose "
    "Against designed labels."
)
_RANK_COLUMN, _METHOD_COLUMN = HEADINGS.index("rank"), HEADINGS.index("method")
_ROW_HEIGHT = 26
_COMPARISON_HEIGHT = 318  # one row of pictures
_LEAST_RESULTS = 600  # on a small screen they scroll, so that the pictures stay whole


class ScoresPage(StudyPage):
    def __init__(self, opened: OpenStudy) -> None:
        super().__init__(opened)
        self._board: Scoreboard | None = None
        self._scored: frozenset[TrialName] = frozenset()
        self._page: Path | None = None
        self._label_files: tuple[Path, ...] = ()
        self._summary = line("How well algorithms agree with people", "muted")
        self._specs = field("Algorithms")
        self._against, self._group = Chooser("Against", list(_AGAINST)), Chooser("Group")
        self._level = Chooser("Level")
        self._levels: dict[str, dict[str, str]] = {}
        methods = CompactButton("Choose…", self._choose_methods)
        self._timed_out = QCheckBox("Count trials that ran out of time")
        self._codes = QCheckBox("Show people's codes in the report")
        go = CompactButton("Score", self._score, kind="primary")
        self._specs.returnPressed.connect(go.click)
        report = CompactButton("Report…", self._ask_where_to_report)
        self._labels, self._about_labels = CompactButton("", self._toggle_labels), line(role="note")
        self._use_labels()
        self._open = CompactButton("Open the report", self._open_report)
        self._open.hide()

        self.ranking, self._notes = _ranking_table(), theme.label(role="note")
        self._verdict = theme.label()
        self.ranking.itemSelectionChanged.connect(self._compare)
        self.comparison = Comparison(opened)
        self._results = QSplitter(
            Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=12
        )
        self._results.setStyleSheet("QSplitter::handle { background: transparent; }")
        self._results.addWidget(
            card(column(self._verdict, self.ranking, self._notes, grow=self.ranking, gap=6), 12)
        )
        self._results.addWidget(card(self.comparison, 12))
        self._invitation = theme.label(_INVITATION, "muted", centred=True)
        self._blank, self._body = card(self._invitation), QStackedWidget()
        self._body.addWidget(self._blank)
        self._results.setProperty("role", "sheet")
        self._results.setMinimumHeight(_LEAST_RESULTS)
        self._sheet = QScrollArea(widgetResizable=True)
        self._sheet.setWidget(self._results)
        self._body.addWidget(self._sheet)
        heading = column(line("Scores", "title"), self._summary, gap=2)
        top = row(heading, self._open, self._labels, report, grow=heading)
        asking = row(self._specs, methods, go, grow=self._specs)
        choosers, boxes = (self._against, self._group, self._level), (self._timed_out, self._codes)
        choices = row(*choosers, STRETCH, column(*boxes, gap=0))
        self.setLayout(
            column(top, asking, choices, self._about_labels, self._body, grow=self._body)
        )

    def fill(self) -> None:
        overview = self._opened.overview
        self._group.offer(["All groups", *overview.groups])
        self._group.setVisible(bool(overview.groups))
        self._opened.jobs.short(partial(levels_of, self._opened.study), self._offer, owner=self)
        if self._board is None or self._board.against != "people":
            return
        if not self._scored <= overview.scored:  # never show numbers that rest on such answers
            self._board = None
            self._summary.setText("Answers have been excluded, renamed or withdrawn. Score again.")
            self._body.setCurrentWidget(self._blank)
            self.comparison.clear()
        elif self._scored != overview.scored:
            self._summary.setText(
                f"Newer answers are not in this {self._board.title}. Score again."
            )

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.ranking.horizontalHeader().setMinimumSectionSize(max(0, self.width() // 10 - 30))

    def _offer(self, levels: dict[str, dict[str, str]]) -> None:
        self._levels = levels
        self._level.offer(["All conditions", *levels])
        self._level.setVisible(bool(levels))

    def _choose_methods(self) -> None:
        typed = split_specs(self._specs.text())
        MethodsDialog(self.window(), typed, lambda specs: self._specs.setText(" ".join(specs)))

    def _toggle_labels(self) -> None:
        if self._label_files:
            self._use_labels()
        else:
            pick(self, "Choose files of labels", "files", self._use_labels, LABELS)

    def _use_labels(self, *paths: Path) -> None:
        self._label_files = paths
        self._labels.set_caption("Remove labels" if paths else "Add labels…")
        self._about_labels.setText(f"Labels to score: {', '.join(path.name for path in paths)}")
        self._about_labels.setVisible(bool(paths))
        empty = "only the labels" if paths else "a broad set"
        self._specs.setPlaceholderText(f"Algorithms, with spaces between. Empty: {empty}")

    def _can_score(self) -> bool:
        if self._options()["against"] == "people" and not self._opened.overview.scored:
            self._opened.jobs.failed.emit(_NOBODY)
            return False
        return True

    def _options(self) -> dict[str, Any]:
        return {
            "algorithms": split_specs(self._specs.text()) or None,
            "labels": self._label_files,
            "against": _AGAINST[self._against.currentText()],
            "group": self._group.currentText() if self._group.currentIndex() > 0 else None,
            "levels": self._levels.get(self._level.currentText()),
            "keep_timed_out": self._timed_out.isChecked(),
        }

    def _score(self) -> None:
        if not self._can_score():
            return
        options = self._options()
        chosen = [
            each.currentText() for each in (self._group, self._level) if each.currentIndex() > 0
        ]
        show = partial(self._show, self._opened.overview.scored, chosen)
        job = partial(score, self._opened.study, **options)
        self._opened.jobs.long("Scoring", job, show, owner=self, writes=False)

    def _show(self, scored: frozenset[TrialName], chosen: list[str], board: Scoreboard) -> None:
        self._board, self._scored = None, scored
        self.ranking.clearSelection()
        self.ranking.setRowCount(len(board.rows))
        for place, cells in enumerate(board.rows):
            for number, text in enumerate(cells):
                item = QTableWidgetItem(text)
                item.setTextAlignment(_alignment(number))
                item.setToolTip(
                    f"<nobr>{html.escape(text)}</nobr>" if number == _METHOD_COLUMN else ""
                )
                if cells[_RANK_COLUMN] in ("floor", "ceiling"):
                    item.setForeground(QColor(theme.MUTED))
                self.ranking.setItem(place, number, item)
        self._board = board
        self._verdict.setText(board.verdict)
        self._notes.setText(" ".join(board.notes))
        title = board.title[0].upper() + board.title[1:]
        self._summary.setText("  ·  ".join([title, *chosen]))
        self._body.setCurrentWidget(self._sheet)
        height = max(self._body.height(), _LEAST_RESULTS)
        top = min(height - _COMPARISON_HEIGHT, (len(board.rows) + 7) * _ROW_HEIGHT)
        self._results.setSizes([top, height - top])
        ranks = [cells[_RANK_COLUMN] for cells in board.rows]
        self.ranking.selectRow(ranks.index("1" if "1" in ranks else "floor"))
        self.fill()

    def _compare(self) -> None:
        if self._board and (chosen := self.ranking.selectedIndexes()):
            self.comparison.show_method(self._board, self._board.methods[chosen[0].row()])

    def _ask_where_to_report(self) -> None:
        if self._can_score():
            pick(self, "Write the report to a folder", "folder", self._report)

    def _report(self, folder: Path) -> None:
        def written(page: Path) -> str:
            self._page = page
            self._open.show()
            return f"Wrote {page}, with its figures and tables."

        job = partial(
            self._opened.study.report, folder, codes=self._codes.isChecked(), **self._options()
        )
        self._opened.run("Writing the report", job, written)

    def _open_report(self) -> None:
        if not QDesktopServices.openUrl(QUrl.fromLocalFile(str(self._page))):
            self._opened.jobs.failed.emit(f"No browser could be started. Open {self._page} in one.")


def _alignment(number: int) -> Qt.AlignmentFlag:
    side = Qt.AlignmentFlag.AlignLeft if number <= _METHOD_COLUMN else Qt.AlignmentFlag.AlignRight
    return side | Qt.AlignmentFlag.AlignVCenter


def _ranking_table() -> QTableWidget:
    table = QTableWidget(0, len(HEADINGS))
    table.setAccessibleName("Ranking")
    for number, text in enumerate(HEADINGS):
        item = QTableWidgetItem(text)
        item.setTextAlignment(_alignment(number))
        table.setHorizontalHeaderItem(number, item)
    header = table.horizontalHeader()
    header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    header.setSectionResizeMode(_METHOD_COLUMN, QHeaderView.ResizeMode.Stretch)
    header.setSectionsClickable(False)
    header.setHighlightSections(False)
    table.verticalHeader().hide()
    table.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT)
    table.setStyleSheet("QTableView::item { padding: 0 3px; }")
    table.setShowGrid(False)
    table.setWordWrap(False)
    table.setTabKeyNavigation(False)
    table.setEditTriggers(table.EditTrigger.NoEditTriggers)
    table.setSelectionBehavior(table.SelectionBehavior.SelectRows)
    table.setSelectionMode(table.SelectionMode.SingleSelection)
    return table
