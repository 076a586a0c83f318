"""One participant's way from the instructions to the thanks."""

import time
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QSize, Qt, Signal

from lassolab.desktop import theme
from lassolab.desktop.buttons import Button
from lassolab.desktop.icons import Picture
from lassolab.desktop.pages import ENTER, CardPage, step_button
from lassolab.desktop.participant.demonstration import Demonstration
from lassolab.desktop.participant.shell import Shell
from lassolab.desktop.participant.trial_page import TrialPage
from lassolab.desktop.participant.trial_run import Prepared, TrialRun
from lassolab.study.participation.session import Pause, Session, Trial

_ROUND_FILM = QSize(150, 304)  # for the card, its button and a line of text


class Sitting(QObject):
    """Shows a session's trials in a shell, with what comes before, between and after them."""

    ended = Signal()  # the station is free for the next person

    def __init__(self, shell: Shell, session: Session) -> None:
        super().__init__(shell)
        self._shell, self._session, self._settings = shell, session, session.settings
        self._page: TrialPage | None = None
        self._run: TrialRun | None = None
        self._working = False  # whether a trial is on screen, and not paused
        self._links = [
            shell.leaving.connect(self._stop),
            shell.staying.connect(self._stay),
            shell.saver.failed.connect(self._abandon),
        ]
        shell.adopt(session.settings)
        self._load(None, self._arrive)

    def _load(self, after: Trial | None, then: Callable[[Prepared], object]) -> None:
        def prepare() -> Prepared | None:
            trial = self._session.next_trial(after)
            return None if trial is None else Prepared.of(trial)

        def arrived(found: Prepared | None) -> None:
            self._shell.unsetCursor()
            then(found) if found else self._thank()

        self._shell.setCursor(Qt.CursorShape.BusyCursor)
        self._shell.saver.run(prepare, arrived, saves=False)

    def _arrive(self, prepared: Prepared) -> None:
        if self._session.begun:
            resume = Pause("resume", prepared.trial.elapsed)
            self._shell.saver.run(partial(self._session.record_pause, prepared.trial, resume))
            self._approach(prepared)
        elif self._settings.instructions or self._settings.child_mode:
            self._instruct(partial(self._approach, prepared))
        else:
            self._approach(prepared)

    def _instruct(self, then: Callable[[], object]) -> None:
        text, go = self._settings.instructions, self._next_button(then)
        if self._settings.child_mode:  # any text is for an adult to read aloud
            body = [theme.label(text, "body", centred=True)] if text else []
            film = Demonstration(self._shell.size() - _ROUND_FILM)
            page = CardPage("", body, [go], picture=film, width=film.width() + _ROUND_FILM.width())
        else:
            page = CardPage(self._settings.say("instructions"), [theme.label(text, "body")], [go])
        self._shell.show_page(page)

    def _approach(self, prepared: Prepared) -> None:
        if not prepared.trial.break_before:
            self._begin(prepared)
            return
        began = time.monotonic()

        def rested() -> None:
            rest = Pause("break", seconds=time.monotonic() - began)
            self._shell.saver.run(partial(self._session.record_pause, prepared.trial, rest))
            self._begin(prepared)

        self._tell("break", "break", self._next_button(rested))

    def _begin(self, prepared: Prepared) -> None:
        self._page = self._page or TrialPage(self._settings)
        if self._run is not None:
            self._run.deleteLater()
        self._run = TrialRun(self._page, self._session, self._shell.saver, prepared)
        self._run.finished.connect(partial(self._finished, prepared.trial))
        self._run.asked.connect(self._interrupt)
        self._work()

    def _work(self) -> None:
        assert self._page is not None
        assert self._run is not None
        self._shell.show_page(self._page, keep=True)
        if not self._shell.is_leaving:  # a set that arrives now is not seen, so it uses no time
            self._working = True
            self._run.start_clock()

    def _finished(self, trial: Trial, timed_out: bool) -> None:
        self._working = False
        self._load(trial, self._say_time_is_up if timed_out else self._approach)

    def _say_time_is_up(self, following: Prepared) -> None:
        self._tell("time_up", "time_up", self._next_button(partial(self._approach, following)))

    def _stop(self) -> None:
        if self._working and self._run is not None:
            self._working = False
            self._run.stop_clock()
            self._run.note("stop")

    def _resume(self) -> None:
        assert self._run is not None
        self._run.note("resume")
        self._work()

    def _stay(self) -> None:
        if self._shell.page is self._page and not self._working:
            self._resume()

    def _abandon(self) -> None:
        self._shell.unsetCursor()
        self._working = False
        if self._run is not None:
            self._run.stop_clock()

    def _interrupt(self, reason: str) -> None:
        self._stop()
        if reason == "demonstrate":
            self._instruct(self._resume)
            return
        buttons = self._close_button(), self._next_person(), self._next_button(self._resume)
        self._tell("paused", "pause", *buttons, with_code=True)

    def _thank(self) -> None:
        buttons = [self._next_person()]
        if not self._settings.kiosk:
            buttons.append(step_button(self._settings, "close", self._shell.leave, keys=[ENTER]))
        icon = "star" if self._settings.child_mode else "finish"
        self._tell("thanks", icon, *buttons, with_code=True)  # they need it to withdraw

    def _end(self) -> None:
        for link in self._links:
            QObject.disconnect(link)
        self._shell.saver.run(self._session.set_aside)
        self.ended.emit()
        self.deleteLater()

    def _tell(self, wording: str, icon: str, *buttons: Button, with_code: bool = False) -> None:
        picture = Picture(icon, 180 if self._settings.child_mode else 88)
        code = self._settings.say("your_code", code=self._session.code)
        body = [theme.label(code, "muted", centred=True)] if with_code else []
        self._shell.show_page(CardPage(self._settings.say(wording), body, buttons, picture=picture))

    def _next_button(self, action: Callable[[], object]) -> Button:
        return step_button(self._settings, "next", action, icon="play")

    def _next_person(self) -> Button:
        return step_button(self._settings, "next_person", self._end, kind="plain", keys=["Ctrl+N"])

    def _close_button(self) -> Button:
        return step_button(self._settings, "close", self._shell.leave, kind="plain", keys=())
