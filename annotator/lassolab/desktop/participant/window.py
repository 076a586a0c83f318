"""The participant's window, and its front desk, which shows the steps of an `Admission`."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from lassolab.core import InputError
from lassolab.desktop import theme
from lassolab.desktop.buttons import Button
from lassolab.desktop.icons import Picture
from lassolab.desktop.pages import CardPage, Page, rich_text, step_button
from lassolab.desktop.participant.forms import CodePage, QuestionsPage
from lassolab.desktop.participant.shell import Shell
from lassolab.desktop.participant.sitting import Sitting
from lassolab.study.file import StudyFile
from lassolab.study.participation.admission import Admission, Enrolled, check_code
from lassolab.study.participation.refusal import Refusal
from lassolab.study.participation.session import Session
from lassolab.study.participation.station import Station
from lassolab.study.participation.steps import (
    Agree,
    AskCode,
    AskGroup,
    Declined,
    Questions,
    Thanks,
    TooSmall,
)


class _Arrival(NamedTuple):
    """Someone who gave a code: as a newcomer, and as the known person whom they may be."""

    admission: Admission
    known: Session | None


class ParticipantWindow(Shell):
    """Takes one person after another through a study. Call ``show``; it emits ``closed``.

    Parameters
    ----------
    study
        The open study.
    code
        Of the first person. A known code goes straight back to its set. Without one, it is asked.
    group
        Of every new person. Without one, it is asked, if there are groups.
    parent
        The window that it belongs to.
    preview
        Whether to show the study as a participant would see it, and store nothing.

    Raises
    ------
    InputError
        If the code or the group cannot be used. Nothing has been stored then.
    """

    def __init__(
        self,
        study: StudyFile,
        code: str | None = None,
        group: str = "",
        parent: QWidget | None = None,
        *,
        preview: bool = False,
    ) -> None:
        station = Station(study, preview=preview)
        known = None if code is None else station.find(code)
        if known and group and group != known.group:
            own = f"the group {known.group!r}" if known.group else "no group"
            raise InputError(f"{known.code} is in {own}, not in {group!r}. Leave the group out.")
        settings = known.settings if known else station.protocol().settings(group)
        super().__init__(settings, parent, preview=preview)
        self._station, self._group = station, group
        if known:
            self._seat(known)
        elif code is None:
            self._welcome()
        else:
            self._receive(self._look_up(code, group or None))

    def _welcome(self) -> None:
        def look_up() -> tuple[Admission, str, Session | None]:
            station = self._station
            return (
                self._newcomer(self._group or None),
                station.suggest_code(),
                station.interrupted(),
            )

        self.show_page(Page())
        self.saver.run(look_up, lambda found: self._ask_code(*found))

    def _newcomer(self, group: str | None) -> Admission:
        """The protocol is read afresh, as it may have been edited while the window waited."""
        protocol = self._station.protocol()
        protocol.settings(self._group)  # an edit may have taken the group away
        admission = Admission(protocol, group=self._group or None)
        try:
            return admission if group is None else admission.with_group(group)
        except Refusal:  # the groups have changed, so they are asked again
            return admission

    def _look_up(self, code: str, group: str | None) -> _Arrival:
        admission = self._newcomer(group).with_code(code)
        code = check_code(code, admission.settings)
        return _Arrival(admission, self._station.find(code) or self._station.find_alike(code))

    def _ask_code(
        self, admission: Admission, suggestion: str, interrupted: Session | None = None
    ) -> CodePage:
        self.adopt(admission.protocol.settings(self._group))

        def go_on(session: Session) -> None:
            if not self.saver.busy:  # or the code being looked up would be seated as well
                self._seat(session)

        def start(code: str, group: str | None) -> None:
            if not self.saver.busy:
                self.saver.run(partial(self._look_up, code, group), found, page.refuse)

        def found(arrival: _Arrival) -> None:
            if objection := self._objection(arrival):
                page.refuse(objection)
            elif arrival.known or not isinstance(arrival.admission.step, AskGroup):
                self._receive(arrival)
            elif arrival.admission.protocol == admission.protocol:
                page.refuse(self.settings.say("choose_group"))
            else:
                self._admit(arrival.admission)

        resume = None
        if interrupted:
            caption = self.settings.say("resume", code=interrupted.code)
            resume = Button(caption, partial(go_on, interrupted), moves_on=True)
        page = CodePage(admission.protocol, suggestion, self._group, start, resume)
        self.show_page(page)
        return page

    def _objection(self, arrival: _Arrival) -> str:
        """Why a code cannot be used, if it is someone's who cannot be this person."""
        known, group = arrival.known, arrival.admission.group
        if known is None or known.code != arrival.admission.code:
            return ""
        if isinstance(known.step, Thanks):
            return self.settings.say("code_finished", code=known.code)
        if group and group != known.group and not self._group:
            return self.settings.say("code_taken", code=known.code)
        return ""

    def _receive(self, arrival: _Arrival) -> None:
        """A newcomer who was given a used code would see, and add to, someone else's work."""
        admission, known = arrival
        if known is None:
            self._admit(admission)
            return
        say = partial(self.settings.say, code=known.code, typed=admission.code)
        is_alike = known.code != admission.code
        buttons = [
            step_button(self.settings, "other_code", self._welcome, kind="plain", keys=["N"])
        ]
        if is_alike:
            start = partial(self._admit, admission)
            buttons.append(Button(say("new_person"), start, moves_on=True))
        seat = partial(self._seat, known)
        buttons.append(Button(say("resume"), seat, kind="primary", keys=["Y"], moves_on=True))
        body = [theme.label(say("code_alike" if is_alike else "code_known"), "body", centred=True)]
        self.show_page(CardPage(say("welcome_back"), body, buttons, picture=Picture("lasso", 88)))

    def _admit(self, admission: Admission) -> None:
        """Show the step. Until the last one, nothing is stored."""
        self.adopt(admission.settings)
        screen = self.screen().size()
        admission = admission.with_screen(screen.width(), screen.height(), self.plot_room())
        match step := admission.step:
            case TooSmall():
                self._say_too_small(partial(self._admit, admission))
            case AskCode() | AskGroup():
                self._ask_code(admission, admission.code or "")
            case Agree():
                self._ask_to_agree(admission, step)
            case Questions():
                self._ask_questions(admission, step)
            case Declined():
                self._declined()
            case Enrolled():
                self.show_page(Page())
                self.saver.run(partial(self._station.enrol, step.enrolment), self._seat)

    def _ask_to_agree(self, admission: Admission, step: Agree) -> None:
        settings = self.settings
        agree = partial(self._admit, admission.agree(step.kind))
        decline = partial(self._admit, admission.decline())
        # Enter agrees to nothing, as it may be left over from the page before.
        yes, no = ("agree", "decline") if step.kind == "assent" else ("", "")
        buttons = [
            step_button(settings, "decline", decline, icon=no, kind="plain", keys=["N"]),
            step_button(settings, "agree", agree, icon=yes, keys=["Y"]),
        ]
        picture = Picture("smile", 120) if step.kind == "assent" and settings.child_mode else None
        body = [rich_text(admission.protocol.html(step.text), settings, centred=bool(picture))]
        self.show_page(CardPage(settings.say(step.kind), body, buttons, picture=picture))

    def _ask_questions(self, admission: Admission, step: Questions) -> None:
        def answered(answers: dict[str, str]) -> None:
            self._admit(admission.answer(answers))

        out = [self._next_person()] if self.settings.kiosk else []
        self.show_page(QuestionsPage(self.settings, "questions", step.questions, answered, out))

    def _next_person(self) -> Button:
        return step_button(self.settings, "next_person", self._welcome, kind="plain", keys=())

    def _declined(self) -> None:
        buttons = [self._next_person()]
        if not self.settings.kiosk:
            buttons.append(step_button(self.settings, "close", self.leave))
        title = self.settings.say("declined")
        self.show_page(CardPage(title, (), buttons, picture=Picture("smile", 88)))

    def _say_too_small(self, again: Callable[[], object]) -> None:
        buttons = [self._next_person(), step_button(self.settings, "try_again", again)]
        body = [theme.label(self.settings.say("too_small_hint"), "body", centred=True)]
        title = self.settings.say("too_small")
        self.show_page(CardPage(title, body, buttons, picture=Picture("warning", 88)))

    def _seat(self, session: Session) -> None:
        self.adopt(session.settings)
        if (plot_size := session.state.largest_plot) > self.plot_room():
            self._say_too_small(partial(self._seat, session))
            return
        self.make_room(plot_size)
        self.show_page(Page())
        Sitting(self, self._station, session).ended.connect(self._welcome)
