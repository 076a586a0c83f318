"""The researcher's window: a sidebar, one page of the open study, and the news."""

import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QStackedWidget, QWidget

from lassolab.core import LassolabError
from lassolab.desktop import theme
from lassolab.desktop.icons import Picture, window_icon
from lassolab.desktop.participant.window import ParticipantWindow
from lassolab.desktop.researcher.answers_page import AnswersPage
from lassolab.desktop.researcher.bars import JobBar, MessageBar
from lassolab.desktop.researcher.creating import NewStudyDialog
from lassolab.desktop.researcher.data_page import DataPage
from lassolab.desktop.researcher.dialogs import STUDIES, pick
from lassolab.desktop.researcher.jobs import Jobs
from lassolab.desktop.researcher.open_study import OpenStudy
from lassolab.desktop.researcher.parts import (
    STRETCH,
    CompactButton,
    apply_look,
    card,
    column,
    line,
    row,
)
from lassolab.desktop.researcher.progress_page import ProgressPage
from lassolab.desktop.researcher.protocol_page import ProtocolPage
from lassolab.desktop.researcher.scores_page import ScoresPage
from lassolab.desktop.researcher.sets_page import SetsPage
from lassolab.study import Study


class _Tab(NamedTuple):
    icon: str
    make_page: Callable[[OpenStudy], QWidget]


_PAGES = {
    "Progress": _Tab("finish", ProgressPage),
    "Sets": _Tab("lasso", SetsPage),
    "Protocol": _Tab("next", ProtocolPage),
    "Answers": _Tab("demonstrate", AnswersPage),
    "Scores": _Tab("star", ScoresPage),
    "Data": _Tab("move", DataPage),
}
_FIRST = "Progress"  # it shows no answers, so a participant may see it
_SIZE = QSize(1320, 860)
_LEAST_SIZE = QSize(956, 480)  # it fits a laptop at 200% scaling


class ResearcherWindow(QWidget):
    """Runs a study. Without one, it offers to make or open one.

    Attributes
    ----------
    participant
        The participant's window, while it stands in for this one.
    """

    closed = Signal()

    def __init__(self, study: Study | None = None) -> None:
        super().__init__()
        self.jobs = Jobs(self)
        self.opened: OpenStudy | None = None
        self.participant: ParticipantWindow | None = None
        self._pages: dict[str, QWidget] = {}
        self._notices: list[str] = []
        self._leaving = False
        self.setWindowTitle("lassolab")
        self.setWindowIcon(window_icon())
        apply_look(self)
        self.setMinimumSize(_LEAST_SIZE)
        self.resize(_SIZE.boundedTo(self.screen().availableSize() * 0.94))

        self._name = line("lassolab", "strong")
        self._tabs = {
            name: CompactButton(name, partial(self._turn_to, name), icon=tab.icon, kind="flat")
            for name, tab in _PAGES.items()
        }
        self._stack, self._job_bar, self._messages = (
            QStackedWidget(),
            JobBar(self.jobs),
            MessageBar(),
        )
        self._lay_out()

        self.jobs.started.connect(self._begin_job)
        self.jobs.noticed.connect(self._note)
        self.jobs.failed.connect(self._messages.warn)
        self.jobs.cancelled.connect(self._say_cancelled)
        self.jobs.emptied.connect(self._close_if_leaving)
        shortcuts = {"Ctrl+N": self._new, "Ctrl+O": self._open, "Ctrl+Q": self.close}
        for number, tab in enumerate(self._tabs.values(), 1):
            tab.setCheckable(True)
            tab.setEnabled(False)
            shortcuts[f"Ctrl+{number}"] = tab.click
        for keys, action in shortcuts.items():
            QShortcut(QKeySequence(keys), self).activated.connect(action)
        if study is None:
            self._stack.addWidget(self._welcome())
        else:
            self._adopt(study)

    @property
    def page(self) -> QWidget:
        page = self._stack.currentWidget()
        assert page is not None
        return page

    def leave(self) -> None:
        """Close, once a participant's work is saved and any job has stopped."""
        self._leaving = True
        if self.participant:
            self.participant.leave()
        else:
            self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        self._leaving = self.jobs.busy
        event.setAccepted(not self.jobs.busy)
        if self.opened:
            self.opened.watch(False)
            self.opened.server.stop(wait=True)
        if self.jobs.busy:
            self._job_bar.cancel()
        else:
            self.jobs.close()
            self.closed.emit()

    def _close_if_leaving(self) -> None:
        if self._leaving and not self.participant:
            self.close()

    def _lay_out(self) -> None:
        studies = (
            CompactButton("New study…", self._new, kind="flat"),
            CompactButton("Open a study…", self._open, kind="flat"),
        )
        heading = row(Picture("lasso", 36), self._name, grow=self._name)
        heading.setContentsMargins(4, 10, 0, 14)
        side = card(column(heading, *self._tabs.values(), STRETCH, *studies, gap=4), 8, "side")
        side.setFixedWidth(160)
        main = QWidget()
        layout = column(self._stack, self._job_bar, self._messages, gap=12, grow=self._stack)
        layout.setContentsMargins(12, 14, 12, 14)
        main.setLayout(layout)
        self.setLayout(row(side, main, gap=0, grow=main))
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setFocus()

    def _welcome(self) -> QWidget:
        words = "A study is one file. It holds the sets, the protocol and everyone's answers."
        buttons = (
            CompactButton("New study…", self._new, kind="primary"),
            CompactButton("Open a study…", self._open),
        )
        return card(
            column(
                STRETCH,
                row(STRETCH, Picture("lasso", 96), STRETCH),
                theme.label("See how people cluster", "title", centred=True),
                theme.label(words, "muted", centred=True),
                row(STRETCH, *buttons, STRETCH),
                STRETCH,
                gap=16,
            )
        )

    def _new(self) -> None:
        if self._may_change_study():
            NewStudyDialog(self, self.jobs, self._adopt)

    def _open(self) -> None:
        def load(path: Path) -> None:
            self._stack.setEnabled(False)  # nothing may begin on the study that is on its way out
            self.jobs.short(partial(Study, path), self._adopt, refused)

        def refused(cause: str) -> None:
            self._stack.setEnabled(True)
            self._messages.warn(cause)

        if self._may_change_study():
            pick(self, "Open a study", "file", load, STUDIES)

    def _may_change_study(self) -> bool:
        if self.jobs.working:
            self._messages.warn("A job is running on this study. Wait for it, or cancel it.")
        return not self.jobs.working

    def _adopt(self, study: Study) -> None:
        while self._stack.count():
            self.page.deleteLater()
            self._stack.removeWidget(self.page)
        if self.opened:
            self.opened.server.stop(wait=True)
            self.opened.deleteLater()
        self.opened, self._pages = OpenStudy(study, self.jobs, self), {}
        self.opened.told.connect(self._tell)
        self.opened.participant_wanted.connect(self._prepare_participant)
        self.opened.preview_wanted.connect(partial(self._prepare_participant, None, preview=True))
        self.setWindowTitle(f"{study.path.name} – lassolab")
        self._name.setText(study.path.stem)
        self._messages.hide()
        self._stack.setEnabled(True)
        self._turn_to(_FIRST)

    def _turn_to(self, name: str) -> None:
        assert self.opened is not None
        if name not in self._pages:
            self._pages[name] = _PAGES[name].make_page(self.opened)
            self._stack.addWidget(self._pages[name])
        self._stack.setCurrentWidget(self._pages[name])
        for other, tab in self._tabs.items():
            tab.setEnabled(True)
            tab.setChecked(other == name)

    def _begin_job(self) -> None:
        self._notices.clear()
        self._messages.hide()

    def _note(self, text: str, level: int) -> None:
        if level >= logging.WARNING:
            self._notices.append(text)

    def _tell(self, text: str) -> None:
        self._messages.tell("\n".join([text, *self._notices]))
        self._notices.clear()

    def _say_cancelled(self) -> None:
        self._messages.tell("Cancelled. Nothing was changed.", "work")

    def _prepare_participant(self, code: str | None, preview: bool = False) -> None:
        assert self.opened is not None
        # Reading it here waits out any lock, and builds its checks, off the window's thread.
        self.jobs.short(self.opened.study.protocol, lambda _: self._hand_over(code, preview))

    def _hand_over(self, code: str | None, preview: bool) -> None:
        if self.opened is None or self.participant or self._leaving:
            return
        try:
            if code is not None and self.opened.overview.person(code) is None:
                raise LassolabError(f"{code} is no longer in the study.")
            self.participant = ParticipantWindow(self.opened.study, code, preview=preview)
        except LassolabError as error:
            self._messages.warn(str(error))
            return
        self.participant.closed.connect(self._take_back)
        self.participant.show()
        self.opened.watch(False)
        self._messages.hide()
        if not preview:
            self._turn_to(_FIRST)
        self.hide()

    def _take_back(self) -> None:
        assert self.opened is not None
        assert self.participant is not None
        self.participant.deleteLater()
        self.participant = None
        self.show()
        self.opened.watch(True)
