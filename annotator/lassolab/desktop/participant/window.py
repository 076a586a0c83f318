"""The participant's window, and its front desk: the code, consent, assent and questions."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from lassolab.core import InputError
from lassolab.desktop import theme
from lassolab.desktop.buttons import Button
from lassolab.desktop.icons import Picture
from lassolab.desktop.pages import CardPage, Page, step_button
from lassolab.desktop.participant.forms import CodePage, QuestionsPage
from lassolab.desktop.participant.shell import Shell
from lassolab.desktop.participant.sitting import Sitting
from lassolab.study.file import StudyFile
from lassolab.study.participation.session import Enrolment, Session, Station
from lassolab.study.protocol import Protocol


class ParticipantWindow(Shell):
    """Takes one person after another through a study. Call ``show``; it emits ``closed``.

    Parameters
    ----------
    code
        Of the first person. A known code goes straight back to its set. Without one, it is asked.
    group
        Of every new person. Without one, it is asked, if there are groups.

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
    ) -> None:
        station = Station(study)
        protocol = station.protocol()
        known = None if code is None else station.find(code)
        if known and group and group != known.group:
            own = f"the group {known.group!r}" if known.group else "no group"
            raise InputError(f"{known.code} is in {own}, not in {group!r}. Leave the group out.")
        super().__init__(known.settings if known else protocol.settings(group), parent)
        self._station, self._group = station, group
        if known:
            self._seat(known)
        elif code is None:
            self._welcome()
        elif protocol.groups and not group:
            self._ask_code(protocol, code, None)
        else:
            self._admit(Enrolment(code, protocol, group))

    def _welcome(self) -> None:
        def look_up() -> tuple[Protocol, str, Session | None]:
            protocol = self._station.protocol()
            protocol.settings(self._group)  # an edit may have taken the group away
            return protocol, self._station.suggest_code(), self._station.interrupted()

        self.show_page(Page())
        self.saver.run(look_up, lambda found: self._ask_code(*found))

    def _ask_code(self, protocol: Protocol, suggestion: str, interrupted: Session | None) -> None:
        self.adopt(protocol.settings(self._group))

        def go_on(session: Session) -> None:
            if not self.saver.busy:  # or the code being looked up would be seated as well
                self._seat(session)

        def start(code: str, group: str | None) -> None:
            if not self.saver.busy:
                self.saver.run(partial(look_up, code), partial(found, code, group), page.refuse)

        def look_up(code: str) -> Session | None:
            session = self._station.find(code)
            if session and session.current_trial() is None:
                raise InputError(self.settings.say("code_finished", code=session.code))
            return session

        def found(code: str, group: str | None, session: Session | None) -> None:
            if session and group and group != session.group and not self._group:
                page.refuse(self.settings.say("code_taken", code=session.code))
            elif session:
                self._ask_if_back(session)
            elif group is None:
                page.refuse(self.settings.say("choose_group"))
            else:
                self._admit(Enrolment(code, protocol, group))

        resume = None
        if interrupted:
            caption = self.settings.say("resume", code=interrupted.code)
            resume = Button(caption, partial(go_on, interrupted), moves_on=True)
        page = CodePage(protocol, suggestion, self._group, start, resume)
        self.show_page(page)

    def _ask_if_back(self, session: Session) -> None:
        """A newcomer who was given a used code would see, and add to, someone else's work."""
        say = partial(self.settings.say, code=session.code)
        seat = partial(self._seat, session)
        buttons = [
            step_button(self.settings, "other_code", self._welcome, kind="plain", keys=["N"]),
            Button(say("resume"), seat, kind="primary", keys=["Y"], moves_on=True),
        ]
        body = [theme.label(say("code_known"), "body", centred=True)]
        self.show_page(CardPage(say("welcome_back"), body, buttons, picture=Picture("lasso", 88)))

    def _admit(self, enrolment: Enrolment) -> None:
        """Ask all that comes before enrolling. Until the last step, nothing is stored."""
        self.adopt(enrolment.protocol.settings(enrolment.group))
        ask = partial(self._ask_questions, enrolment)
        self._ask_to_agree("consent", partial(self._ask_to_agree, "assent", ask))

    def _ask_to_agree(self, step: str, then: Callable[[], object]) -> None:
        settings = self.settings
        if not (text := getattr(settings, step)):
            then()
            return
        # Enter agrees to nothing, as it may be left over from the page before.
        yes, no = ("agree", "decline") if step == "assent" else ("", "")
        buttons = [
            step_button(settings, "decline", self._declined, icon=no, kind="plain", keys=["N"]),
            step_button(settings, "agree", then, icon=yes, keys=["Y"]),
        ]
        picture = Picture("smile", 120) if step == "assent" and settings.child_mode else None
        body = [theme.label(text, "body", centred=picture is not None)]
        self.show_page(CardPage(settings.say(step), body, buttons, picture=picture))

    def _declined(self) -> None:
        buttons = [step_button(self.settings, "next_person", self._welcome, kind="plain", keys=())]
        if not self.settings.kiosk:
            buttons.append(step_button(self.settings, "close", self.leave))
        title = self.settings.say("declined")
        self.show_page(CardPage(title, (), buttons, picture=Picture("smile", 88)))

    def _ask_questions(self, enrolment: Enrolment) -> None:
        if self.settings.questions:
            self.show_page(QuestionsPage(self.settings, partial(self._enrol, enrolment)))
        else:
            self._enrol(enrolment, {})

    def _enrol(self, enrolment: Enrolment, answers: dict[str, str]) -> None:
        self.show_page(Page())
        enrol = partial(self._station.enrol, replace(enrolment, answers=answers))
        self.saver.run(enrol, self._seat)

    def _seat(self, session: Session) -> None:
        self.show_page(Page())
        Sitting(self, session).ended.connect(self._welcome)
