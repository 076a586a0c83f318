"""What a front end can be asked to show. Texts are Markdown, for `Protocol.html`.

A step's ``trial`` is the place, from 0, of the trial that it belongs to or comes before.
"""

from dataclasses import dataclass
from typing import ClassVar, Literal, TypeAlias

from lassolab.study.protocol_tables import Question

Agreement: TypeAlias = Literal["consent", "assent"]


@dataclass(frozen=True)
class AskCode:
    """Ask for the participant's code."""

    name: ClassVar = "code"


@dataclass(frozen=True)
class AskGroup:
    """Ask which group the person is in. Among the ``groups``, "" is no group."""

    name: ClassVar = "group"
    groups: tuple[str, ...]


@dataclass(frozen=True)
class TooSmall:
    """Say that the screen cannot show this study, and offer to measure it again."""

    name: ClassVar = "too_small"
    text: str


@dataclass(frozen=True)
class Agree:
    """Ask for consent or assent."""

    name: ClassVar = "agree"
    kind: Agreement
    text: str


@dataclass(frozen=True)
class Questions:
    """Ask the questions before the sets, or those after."""

    name: ClassVar = "questions"
    questions: tuple[Question, ...]


@dataclass(frozen=True)
class Declined:
    """Say that nothing was stored. A recruiting platform may want its ``code`` or ``url``."""

    name: ClassVar = "declined"
    code: str = ""
    url: str = ""


@dataclass(frozen=True)
class TimeUp:
    """Say that the time for the last set ran out."""

    name: ClassVar = "time_up"
    trial: int


@dataclass(frozen=True)
class Break:
    """Offer a rest."""

    name: ClassVar = "break"
    trial: int


@dataclass(frozen=True)
class Instructions:
    """Show the instructions, and in child mode the film."""

    name: ClassVar = "instructions"
    trial: int
    text: str


@dataclass(frozen=True)
class Draw:
    """Show the set, and run its clock."""

    name: ClassVar = "draw"
    trial: int


@dataclass(frozen=True)
class Rate:
    """Ask for a confidence from 1 to ``steps``, with the set in view and its clock stopped."""

    name: ClassVar = "rate"
    trial: int
    steps: int


@dataclass(frozen=True)
class Debrief:
    """Say what the study was about."""

    name: ClassVar = "debrief"
    text: str


@dataclass(frozen=True)
class Thanks:
    """Everything is saved. A recruiting platform may want its ``code`` or ``url``."""

    name: ClassVar = "thanks"
    code: str = ""
    url: str = ""


Step: TypeAlias = TimeUp | Break | Instructions | Draw | Rate | Questions | Debrief | Thanks
