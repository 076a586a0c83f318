"""The first page: who has done what, and all that can be done about one person or trial."""

from functools import partial

from PySide6.QtWidgets import QLabel, QLayout, QStackedWidget, QWidget

from lassolab.desktop import theme
from lassolab.desktop.researcher import curation
from lassolab.desktop.researcher.grid import STATES, Grid, mark, state_of
from lassolab.desktop.researcher.models.overview import name_of, showing_title
from lassolab.desktop.researcher.open_study import OpenStudy
from lassolab.desktop.researcher.parts import STRETCH, CompactButton, card, column, field, line, row
from lassolab.desktop.researcher.replay import open_replay
from lassolab.desktop.researcher.sharing import SharingDialog
from lassolab.storage.reading import ParticipantProgress


class ProgressPage(QWidget):
    def __init__(self, opened: OpenStudy) -> None:
        super().__init__()
        self._opened = opened
        self.grid, self._summary = Grid(), line(role="muted")
        self._find = field("Find", "Find a code or a group")
        self._find.setFixedWidth(190)
        self._nobody = theme.label(role="muted", centred=True)
        self._sheet = QStackedWidget()
        self._sheet.addWidget(self._nobody)
        self._grid_and_legend = QWidget()
        self._grid_and_legend.setLayout(column(self.grid, self._legend(), grow=self.grid))
        self._sheet.addWidget(self._grid_and_legend)

        self._who, self._about_person = line(role="strong"), line(role="muted")
        self._resume = CompactButton(
            "Resume", lambda: opened.participant_wanted.emit(self._person.participant)
        )
        self._exclude = CompactButton(
            "Exclude person…", lambda: curation.toggle_exclusion(self, opened, self._person)
        )
        self._person_buttons = [
            self._resume,
            self._exclude,
            CompactButton("Rename…", self._rename),
            CompactButton("Group…", lambda: curation.change_group(self, opened, self._person)),
            CompactButton(
                "Withdraw…", lambda: curation.withdraw(self, opened, self._person), kind="danger"
            ),
        ]
        self._what, self._about_trial = line(role="strong"), line(role="muted")
        self._replay = CompactButton("Replay", self._show_replay)
        self._exclude_trial = curation.TrialExclusion(opened)

        start = CompactButton(
            "Start a participant", lambda: opened.participant_wanted.emit(None), kind="primary"
        )
        self._share = CompactButton("", lambda: SharingDialog(self.window(), opened.server))
        heading = column(line("Progress", "title"), self._summary, gap=2)
        sheet = card(self._sheet, 12)
        person = _panel(self._who, self._about_person, *self._person_buttons)
        trial = _panel(self._what, self._about_trial, self._replay, self._exclude_trial)
        self._panels = card(column(person, trial, gap=6), 12)
        top = row(heading, self._find, self._share, start, grow=heading)
        self.setLayout(column(top, sheet, self._panels, gap=12, grow=sheet))

        opened.changed.connect(self._fill)
        self._find.textChanged.connect(self._fill)
        self.grid.chosen.connect(self._describe)
        self.grid.activated.connect(self._replay.click)
        opened.server.changed.connect(self._show_sharing)
        self._show_sharing()
        self._describe()

    @property
    def _person(self) -> ParticipantProgress:
        assert self.grid.person is not None
        return self.grid.person

    def _legend(self) -> QLayout:
        entries = []
        for state, words in STATES.items():
            picture = QLabel(pixmap=mark(state, self.devicePixelRatioF()))
            entries.append(row(picture, line(words, "note"), gap=2))
        return row(STRETCH, *entries, gap=14)

    def _show_sharing(self) -> None:
        self._share.set_caption(
            "Shared: show link…" if self._opened.server.link else "Share by link…"
        )

    def _fill(self) -> None:
        overview = self._opened.overview
        self._summary.setText(overview.summary())
        self.grid.show_overview(overview, self._find.text())
        self._nobody.setText(
            "No code or group matches."
            if overview.people
            else "Nobody has taken part yet.\nStart a participant, or bring in answers under Data."
        )
        self._sheet.setCurrentWidget(
            self._grid_and_legend if self.grid.rows.people else self._nobody
        )
        self._panels.setVisible(bool(overview.people))

    def _describe(self) -> None:
        person, cell = self.grid.person, self.grid.cell
        for button in self._person_buttons:
            button.setEnabled(person is not None)
        self._who.setText(person.participant if person else "Participant")
        self._about_person.setText("Choose a cell of the grid.")
        self._exclude.set_caption(
            "Include person" if person and person.excluded else "Exclude person…"
        )
        if person:
            is_done = self._opened.overview.is_done(person)
            self._resume.setEnabled(not is_done)
            facts = [
                person.group,
                f"{person.finished} of {person.total} finished",
                "questions left" if person.finished == person.total and not is_done else "",
                person.excluded and f"excluded: {person.excluded}",
            ]
            self._about_person.setText("  ·  ".join(filter(None, facts)))

        self._replay.setEnabled(cell is not None and cell.state != "waiting")
        self._exclude_trial.choose(name_of(cell) if cell else None)
        self._what.setText("Trial")
        self._about_trial.setText("They were not given this set." if person else "")
        if cell:
            self._what.setText(showing_title(cell.set, cell.showing))
            reason = f": {cell.excluded}" if cell.excluded else ""
            self._about_trial.setText(STATES[state_of(cell)] + reason)

    def _rename(self) -> None:
        change = partial(self._opened.study.rename_participant, self._person.id)
        curation.rename(self, self._opened, self._person.participant, change)

    def _show_replay(self) -> None:
        if cell := self.grid.cell:
            open_replay(self, self._opened, name_of(cell))


def _panel(title: QLabel, about: QLabel, *buttons: CompactButton) -> QLayout:
    words = column(title, about, gap=0)
    return row(words, *buttons, grow=words)
