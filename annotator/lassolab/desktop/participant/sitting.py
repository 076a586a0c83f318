"""Shows the steps of one participant's session, from the instructions to the thanks."""

import time
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QSize, Qt, Signal

from lassolab.annotator.view import Scatter
from lassolab.desktop import theme
from lassolab.desktop.buttons import Button, HoldButton
from lassolab.desktop.icons import Picture
from lassolab.desktop.pages import ENTER, CardPage, rich_text, step_button
from lassolab.desktop.participant.demonstration import Demonstration
from lassolab.desktop.participant.drawing_page import SMALL_BUTTON
from lassolab.desktop.participant.forms import QuestionsPage
from lassolab.desktop.participant.shell import Shell
from lassolab.desktop.participant.trial_page import TrialPage
from lassolab.desktop.participant.trial_run import TrialRun
from lassolab.study.participation.events import Answers, Continue, Event
from lassolab.study.participation.session import Session
from lassolab.study.participation.station import Station
from lassolab.study.participation.steps import (
    Break,
    Debrief,
    Draw,
    Instructions,
    Questions,
    Rate,
    Thanks,
    TimeUp,
)
from lassolab.study.protocol import Settings

_ROUND_FILM = QSize(150, 304)  # for the card, its button and a line of text


class Sitting(QObject):
    """Shows a session's step in a shell, and reports what the person does on it."""

    ended = Signal()  # the station is free for the next person

    def __init__(self, shell: Shell, station: Station, session: Session) -> None:
        super().__init__(shell)
        self._shell, self._station, self._session = shell, station, session
        self._settings = session.settings
        self._page: TrialPage | None = None
        self._page_settings: Settings | None = None
        self._run: TrialRun | None = None
        self._working = False  # whether a trial is on screen, and not paused
        self._moving_on = False  # whether the page on screen waits to be replaced
        self._abandoned = False  # whether a save has failed for good
        self._returning = session.state.begun
        self._links = [
            shell.leaving.connect(self._leave),
            shell.staying.connect(self._stay),
            shell.saver.failed.connect(self._abandon),
        ]
        self._move_on()

    def _report(self, event: Event) -> None:
        """Leave a page."""
        if not self._moving_on:
            self._shell.saver.run(self._session.send_later(event))
            self._move_on()

    def _move_on(self) -> None:
        """Show the step, once all that led to it is saved. Its set is prepared off this thread."""
        state = self._session.state

        def prepare() -> Scatter | None:
            if isinstance(state.step, Thanks):
                self._station.restore()
            if state.current is None or not isinstance(state.step, Draw | Rate):
                return None
            return Scatter(state.current.trial.to_view(state.current.trial.points))

        self._working, self._moving_on = False, True
        self._shell.setCursor(Qt.CursorShape.BusyCursor)
        self._shell.saver.run(prepare, self._show_step, saves=False)

    def _show_step(self, scatter: Scatter | None) -> None:
        self._moving_on = False
        self._shell.unsetCursor()
        match step := self._session.step:
            case TimeUp():
                go_on = partial(self._report, Continue(step.name, step.trial))
                self._tell("time_up", "time_up", self._next_button(go_on))
            case Break():
                self._offer_rest(step)
            case Instructions():
                self._instruct(partial(self._report, Continue(step.name, step.trial)))
            case Draw() | Rate():
                assert scatter is not None
                self._begin(scatter)
            case Questions():
                self._ask(step)
            case Debrief():
                self._debrief(step)
            case Thanks():
                self._thank()

    def _instruct(self, then: Callable[[], object]) -> None:
        state = self._session.state
        settings, go = state.settings_of(state.index), self._next_button(then)
        html = state.protocol.html(settings.instructions)
        if settings.child_mode:  # any text is for an adult to read aloud
            body = [rich_text(html, settings, centred=True)] if html else []
            film = Demonstration(self._shell.size() - _ROUND_FILM, settings.tools)
            page = CardPage("", body, [go], picture=film, width=film.width() + _ROUND_FILM.width())
        else:
            page = CardPage(settings.say("instructions"), [rich_text(html, settings)], [go])
        self._shell.show_page(page)

    def _offer_rest(self, step: Break) -> None:
        began = time.monotonic()

        def rested() -> None:
            self._report(Continue(step.name, step.trial, seconds=time.monotonic() - began))

        self._tell("break", "break", self._next_button(rested))

    def _ask(self, step: Questions) -> None:
        def answered(answers: dict[str, str]) -> None:
            self._report(Answers(answers))

        pause = partial(self._pause, partial(self._ask, step))
        caption = self._settings.say("pause")
        out = [HoldButton(caption, pause, "pause", SMALL_BUTTON)] if self._settings.kiosk else []
        page = QuestionsPage(self._settings, "questions_after", step.questions, answered, out)
        self._shell.show_page(page)

    def _debrief(self, step: Debrief) -> None:
        body = [rich_text(self._session.state.protocol.html(step.text), self._settings)]
        go = self._next_button(partial(self._report, Continue(step.name)))
        self._shell.show_page(CardPage(self._settings.say("debrief"), body, [go]))

    def _begin(self, scatter: Scatter) -> None:
        state = self._session.state
        settings = state.settings_of(state.index)
        if self._run is not None:
            self._run.deleteLater()
        if self._page is None or settings is not self._page_settings:
            self._page, self._page_settings = TrialPage(settings), settings
        self._run = TrialRun(self._page, self._session, self._shell.saver, scatter)
        self._run.finished.connect(self._move_on)
        self._run.asked.connect(self._interrupt)
        if self._returning:
            self._returning = False
            self._run.note("resume")
        self._work()

    def _work(self) -> None:
        assert self._page is not None
        assert self._run is not None
        self._shell.show_page(self._page, keep=True)
        if not self._shell.is_leaving:  # a set that arrives now is not seen, so it uses no time
            self._working = True
            self._run.start_clock()

    def _stop(self) -> None:
        if self._working and self._run is not None:
            self._working = False
            self._run.stop_clock()
            self._run.note("stop")

    def _leave(self) -> None:
        self._stop()
        if not self._abandoned:
            self._shell.saver.run(self._station.restore)

    def _resume(self) -> None:
        assert self._run is not None
        self._run.note("resume")
        self._work()

    def _stay(self) -> None:
        if self._shell.page is self._page and not (self._working or self._moving_on):
            self._resume()

    def _abandon(self) -> None:
        self._shell.unsetCursor()
        self._working, self._abandoned = False, True
        if self._run is not None:
            self._run.abandon()

    def _interrupt(self, reason: str) -> None:
        self._stop()
        if reason == "demonstrate":
            self._instruct(self._resume)
        else:
            self._pause(self._resume)

    def _pause(self, go_on: Callable[[], object]) -> None:
        buttons = self._close_button(), self._next_person(), self._next_button(go_on)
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
        self._shell.saver.run(partial(self._station.set_aside, self._session))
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
