"""All that comes before enrolling: the code, the group, the screen, consent and questions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar, Self, TypeAlias
from urllib.parse import quote

from lassolab.core import InputError
from lassolab.storage.records import check_name, new_participant_id
from lassolab.study.participation.refusal import Refusal
from lassolab.study.participation.steps import (
    Agree,
    Agreement,
    AskCode,
    AskGroup,
    Declined,
    Questions,
    TooSmall,
)
from lassolab.study.protocol import Protocol, Settings
from lassolab.study.protocol_tables import Question

_AGREEMENTS: tuple[Agreement, ...] = "consent", "assent"


@dataclass(frozen=True)
class Enrolment:
    """A person who has agreed to take part. Make one, and reuse it if enrolling must be retried.

    Parameters
    ----------
    code, group
        Who they are.
    protocol
        The version whose consent and questions they saw. It stays theirs.
    answers
        By the name of each question.
    id
        By which every copy of the study knows them.
    platform_id
        Their id on the platform that recruited them.
    token
        The secret that their browser holds. Only its hash is stored.
    link
        The secret of the personal link that they came by.

    Examples
    --------
    >>> Enrolment("P01", Protocol(), group="adults").code
    'P01'
    """

    code: str
    protocol: Protocol
    group: str = ""
    answers: Mapping[str, str] = field(default_factory=dict)
    id: str = field(default_factory=new_participant_id)
    platform_id: str = ""
    token: str = field(default="", repr=False)
    link: str = field(default="", repr=False)


@dataclass(frozen=True)
class Enrolled:
    """Nothing is left to ask. Give the ``enrolment`` to `Station.enrol`."""

    name: ClassVar = "enrolled"
    enrolment: Enrolment


AdmissionStep: TypeAlias = AskCode | AskGroup | TooSmall | Agree | Questions | Declined | Enrolled


@dataclass(frozen=True)
class Admission:
    """A newcomer's way to enrolment. Each method gives the next value, and nothing is stored.

    Parameters
    ----------
    protocol
        The version that they are shown.
    code, group
        None until they are known. A group is never assumed, as it decides what a person is asked.
    platform_id
        Their id on the platform that recruited them.
    online
        Whether they came by a link, so that the protocol's ``[online]`` table applies.
    fits, agreed, declined, answers
        What the methods have been told so far.

    Examples
    --------
    >>> admission = Admission(Protocol(consent="May we store your answers?"), code="P01")
    >>> admission.step
    Agree(kind='consent', text='May we store your answers?')
    >>> admission.agree("consent").step.enrolment.code
    'P01'
    """

    protocol: Protocol
    code: str | None = None
    group: str | None = None
    platform_id: str = ""
    online: bool = False
    fits: bool = True
    agreed: frozenset[Agreement] = frozenset()
    declined: bool = False
    answers: Mapping[str, str] | None = None

    @cached_property
    def settings(self) -> Settings:
        """Their group's, or until that is known the common ones."""
        return self.protocol.settings(self.group or "")

    @cached_property
    def step(self) -> AdmissionStep:
        """What to show now."""
        settings, online = self.settings, self.protocol.online
        if self.declined and self.online:
            return Declined(online.decline_code, return_url(online.decline_url, self.platform_id))
        if self.declined:
            return Declined()
        if self.code is None:
            return AskCode()
        if self.group is None and self.protocol.groups:
            return AskGroup(groups_to_choose(self.protocol))
        if not self.fits:
            return TooSmall(settings.say("too_small_hint"))
        for kind in _AGREEMENTS:
            if kind not in self.agreed and (text := getattr(settings, kind)):
                return Agree(kind, text)
        if self.answers is None and settings.questions:
            return Questions(settings.questions)
        group, answers = self.group or "", self.answers or {}
        return Enrolled(
            Enrolment(self.code, self.protocol, group, answers, platform_id=self.platform_id)
        )

    def with_code(self, code: str) -> Self:
        """After the code was typed."""
        return replace(self, code=check_code(code, self.settings))

    def with_group(self, group: str) -> Self:
        """After a group was chosen. What was agreed to as another group's no longer counts."""
        if group == self.group:
            return self
        if self.protocol.groups and group not in groups_to_choose(self.protocol):
            raise Refusal.worded(self.settings, "choose_group")
        return replace(self, group=group, agreed=frozenset(), answers=None)

    def with_screen(self, width: float, height: float, plot_room: float) -> Self:
        """After measuring the screen, and the side of the largest plot that could be shown."""
        least = (self.online and self.protocol.online.least_screen) or (0, 0)
        screen_fits = min(width, height) >= min(least) and max(width, height) >= max(least)
        plot_fits = plot_room >= self.protocol.largest_plot(self.group or "")
        return replace(self, fits=screen_fits and plot_fits)

    def agree(self, kind: Agreement) -> Self:
        """After "consent" or "assent" was given."""
        if kind in self.agreed:
            return self
        if not (isinstance(self.step, Agree) and self.step.kind == kind):
            raise Refusal(f"The person is not being asked for {kind}.")
        return replace(self, agreed=self.agreed | {kind})

    def decline(self) -> Self:
        """After consent or assent was declined. There is no way back."""
        if not isinstance(self.step, Agree | Declined):
            raise Refusal("The person is not being asked to agree to anything.")
        return replace(self, declined=True)

    def answer(self, answers: Mapping[str, str]) -> Self:
        """After the questions were answered."""
        if not isinstance(self.step, Questions | Enrolled):
            raise Refusal("The person is not being asked questions yet.")
        return replace(self, answers=check_answers(answers, self.settings.questions, self.settings))


def groups_to_choose(protocol: Protocol) -> tuple[str, ...]:
    """With one group, the common settings are everyone else's, so "" is a choice too."""
    return (*protocol.groups, "") if len(protocol.groups) == 1 else tuple(protocol.groups)


def check_code(code: str, settings: Settings) -> str:
    """Return a participant's code as it would be stored."""
    try:
        return check_name(code, "A participant's code")
    except InputError as error:
        raise Refusal.worded(settings, "code_invalid") from error


def check_answers(
    answers: Mapping[str, str], questions: Sequence[Question], settings: Settings
) -> dict[str, str]:
    """Return answers as they are stored, without those that were left out."""
    for name in answers.keys() - {question.name for question in questions}:
        raise Refusal(f"There is no question {name!r} here.")
    checked = {}
    for question in questions:
        answer = question.check(answers.get(question.name, ""))
        if answer is None:
            raise Refusal.worded(settings, "answer_needed", question=question.text)
        if answer:
            checked[question.name] = answer
    return checked


def return_url(template: str, platform_id: str) -> str:
    """A recruiting platform's address, with the person's id put in."""
    return template.replace("{id}", quote(platform_id, safe=""))
