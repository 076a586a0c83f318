"""The protocol: what participants are told, asked and shown. What it leaves out is not shown."""

import math
import re
import unicodedata
from collections.abc import Mapping
from itertools import combinations, product
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from lassolab.core import InputError
from lassolab.core.files import PathLike, refuse_existing, writing_file
from lassolab.formats.toml_files import check_model, read_toml
from lassolab.study import markup
from lassolab.study.protocol_tables import (
    CanBeOff,
    Count,
    Factor,
    Level,
    Name,
    Online,
    Question,
    format_number,
)
from lassolab.study.wording import WORDING

# The built-in ones. No user's file is likely to share their names.
PRACTICE_SET = "(practice 2)"
FIRST_PRACTICE_SET = "(practice)"  # other points, which studies made in format 1 hold
CHECK_SET = "(check)"

MAX_CONDITIONS = 100

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_TEXTS = "consent", "assent", "instructions", "debrief"
_Picture = Annotated[str, Field(pattern=r"^data:image/(png|jpeg|gif);base64,[A-Za-z0-9+/]+=*$")]


class Settings(Level):
    """What one participant meets. An empty text, or None, means that there is no such step.

    It has the settings of a `Level` too.

    Parameters
    ----------
    consent, assent
        Markdown, shown first and in this order. Declining either stores nothing.
    questions, questions_after
        Asked before the first set, and after the last.
    debrief
        Markdown, shown last.
    wording
        Replacements for entries of `WORDING`. Read them through `say`.
    child_mode
        Picture buttons and a demonstration. The dots are the same as for everyone.
    kiosk
        Full screen, hard to leave by accident, and on to the next person at the end.
    practice
        Sets shown first, which never reach the analysis: names, or files beside the protocol.
    checks
        Sets with an obvious answer, given likewise, which are spread among the others.
    sets
        The sets to show. None is all that are not for practice or checks.
    order
        Of the sets: "fixed", "shuffled" or "balanced".
    sets_per_person, showings
        How many of the sets each person gets, and how often.
    mirror, rotate
        Mirror every second showing; turn each repeat by 90, 180 or 270 degrees.
    break_every
        A rest is offered after this many sets.
    confidence
        The number of steps of a rating, from 1, that is asked after each set.

    Examples
    --------
    >>> Settings(wording={"progress": "{number} de {total}"}).say("progress", number=4, total=30)
    '4 de 30'
    """

    consent: str = ""
    assent: str = ""
    questions: tuple[Question, ...] = ()
    questions_after: tuple[Question, ...] = ()
    debrief: str = ""
    wording: dict[str, Name] = Field(default_factory=dict)
    child_mode: bool = False
    kiosk: bool = False
    practice: tuple[Name, ...] = ()
    checks: tuple[Name, ...] = ()
    sets: Annotated[tuple[Name, ...], Field(min_length=1)] | None = None
    order: Literal["fixed", "shuffled", "balanced"] = "fixed"
    sets_per_person: Annotated[Count | None, CanBeOff] = None
    showings: Annotated[Count, Field(le=100)] = 1
    mirror: bool = False
    rotate: bool = False
    break_every: Annotated[Count | None, CanBeOff] = None
    confidence: Annotated[Annotated[int, Field(strict=True, ge=2, le=10)] | None, CanBeOff] = None

    @property
    def all_questions(self) -> tuple[Question, ...]:
        """The questions before the sets, and then those after."""
        return self.questions + self.questions_after

    @property
    def right_to_left(self) -> bool:
        """Whether the buttons are worded in a script such as Arabic or Hebrew."""
        kinds = set(map(unicodedata.bidirectional, self.say("finish") + self.say("next")))
        return bool(kinds & {"R", "AL"})

    def say(self, key: str, **values: object) -> str:
        """The wording for a key of `WORDING`, with its placeholders filled in."""
        text = self.wording.get(key, WORDING[key])
        return _PLACEHOLDER.sub(lambda found: str(values[found[1]]), text)

    def range_hint(self, question: Question) -> str:
        """The wording for the numbers that a question takes, or "" if it takes no number."""
        if question.min is None or question.max is None:
            return ""
        return self.say("range", min=format_number(question.min), max=format_number(question.max))

    @field_validator("practice", "checks", mode="before")
    @classmethod
    def _expand_sets(cls, value: object, info: ValidationInfo) -> object:
        if isinstance(value, bool):
            built_in = PRACTICE_SET if info.field_name == "practice" else CHECK_SET
            return (built_in,) if value else ()
        return (value,) if isinstance(value, str) else value

    @field_validator("practice", "checks", "sets", "questions", "questions_after")
    @classmethod
    def _refuse_repeats(cls, items: tuple[str | Question, ...] | None) -> object:
        names = [item.name if isinstance(item, Question) else item for item in items or ()]
        for name in names:
            if names.count(name) > 1:
                raise ValueError(f"{name!r} is listed twice")
        return items

    @field_validator("wording")
    @classmethod
    def _check_wording(cls, wording: dict[str, str]) -> dict[str, str]:
        if len(lowered := {key.lower(): text for key, text in wording.items()}) < len(wording):
            raise ValueError("a key is given twice, in different letter cases")
        for key, text in lowered.items():
            if key not in WORDING:
                raise ValueError(f"{key!r} is not one of {', '.join(WORDING)}")
            for name in _PLACEHOLDER.findall(text):
                if name not in _PLACEHOLDER.findall(WORDING[key]):
                    raise ValueError(f"{key} cannot use {{{name}}}; it replaces {WORDING[key]!r}")
        return lowered


class Protocol(Settings):
    """The settings for everyone, and what each group and each level of a factor changes in them.

    Parameters
    ----------
    seed
        Of the order of presentation. None is the random seed that the study was made with.
    groups
        By name, the `Settings` that each group changes.
    factors
        By name, what the experiment varies.
    online
        The rules for recruiting by a link.
    markdown
        Whether its texts are Markdown. If not, they are shown as typed, as format 1 stored them.
    pictures
        Those that its texts show, as ``data:`` addresses by name. `read_protocol` fills this in.

    Examples
    --------
    >>> size = {"vary": "within", "levels": {"small": {"dot_size": 4}, "large": {"dot_size": 12}}}
    >>> protocol = Protocol(factors={"size": size}, groups={"kids": {"child_mode": True}})
    >>> protocol.conditions("within")
    [{'size': 'small'}, {'size': 'large'}]
    >>> settings = protocol.settings("kids", {"size": "large"})
    >>> settings.child_mode, settings.dot_size
    (True, 12.0)
    """

    seed: Annotated[int, Field(strict=True, ge=0, lt=2**32)] | None = None
    groups: dict[Name, Settings] = Field(default_factory=dict)
    factors: dict[Name, Factor] = Field(default_factory=dict)
    online: Online = Field(default_factory=Online)
    markdown: bool = True
    pictures: dict[str, _Picture] = Field(default_factory=dict, repr=False)

    def settings(self, group: str = "", levels: Mapping[str, str] | None = None) -> Settings:
        """The settings of a group, or of someone in none, under a level of some of the factors.

        A protocol that names groups refuses any other, so a slip cannot skip a child's assent.
        """
        if group and self.groups and group not in self.groups:
            raise InputError(
                f"The protocol has no group {group!r}. Its groups are: {', '.join(self.groups)}."
            )
        own = self.groups.get(group) or Settings.model_construct()
        changes = [own, *(self._level(factor, level) for factor, level in (levels or {}).items())]
        values = {name: getattr(self, name) for name in Settings.model_fields}
        for change in changes:
            values |= {name: getattr(change, name) for name in change.model_fields_set}
        values["wording"] = self.wording | own.wording
        if not any("zoom" in each.model_fields_set for each in (self, *changes)):
            values["zoom"] = not values["child_mode"]
        return Settings.model_construct(**values)

    def all_settings(self) -> list[Settings]:
        """The settings of someone in no group, and then of each group."""
        return [self.settings(group) for group in ("", *self.groups)]

    def conditions(self, vary: str | None = None) -> list[dict[str, str]]:
        """Every crossing of the levels of all factors, or of those "within" or "between" people."""
        factors = {name: each for name, each in self.factors.items() if vary in (None, each.vary)}
        crossed = product(*(factor.levels for factor in factors.values()))
        return [dict(zip(factors, levels, strict=True)) for levels in crossed]

    def largest_plot(self, group: str = "") -> float:
        """The largest ``plot_size`` that someone in a group could be shown, or 0 if none is set."""
        return max(self.settings(group, levels).plot_size or 0.0 for levels in self.conditions())

    def html(self, text: str) -> str:
        """Render one of its texts, with its pictures in place."""
        return markup.to_html(text, self.pictures) if self.markdown else markup.plain_html(text)

    def with_pictures(self, folder: Path) -> Self:
        """This protocol with every picture that its texts show, read from a folder if need be."""
        pictures = {
            name: self.pictures.get(name) or markup.read_picture(folder, name)
            for text in self._texts()
            if self.markdown
            for name in markup.picture_names(text)
        }
        return self if pictures == self.pictures else self.model_copy(update={"pictures": pictures})

    def to_json(self) -> str:
        """The form in which a study stores this version. Texts are marked if they are Markdown."""
        if self.markdown and self._texts():
            return self.model_copy(update={"markdown": True}).model_dump_json(exclude_unset=True)
        return self.model_dump_json(exclude_unset=True, exclude={"markdown"})

    @classmethod
    def from_json(cls, text: str) -> Self:
        """Undo `to_json`."""
        try:
            stored = cls.model_validate_json(text)
        except ValueError as error:
            raise InputError(f"A protocol stored in the study is damaged: {error}") from error
        is_plain = stored._texts() and "markdown" not in stored.model_fields_set
        return stored.model_copy(update={"markdown": False}) if is_plain else stored

    def _texts(self) -> list[str]:
        texts = [getattr(each, key) for each in (self, *self.groups.values()) for key in _TEXTS]
        texts += [level.instructions for f in self.factors.values() for level in f.levels.values()]
        return [text for text in texts if text]

    def _level(self, factor: str, level: str) -> Level:
        if factor not in self.factors or level not in self.factors[factor].levels:
            raise InputError(f"The protocol has no factor {factor!r} with a level {level!r}.")
        return self.factors[factor].levels[level]

    @model_validator(mode="after")
    def _check_combinations(self) -> Self:
        everyone = self.all_settings()
        for key in ("mirror", "rotate"):
            showings = [settings.showings for settings in everyone if getattr(settings, key)]
            if showings and max(showings) == 1:
                raise ValueError(f"{key} changes repeats only, so it needs showings = 2 or more")
        for settings in everyone:
            before = {question.name for question in settings.questions}
            for name in before & {question.name for question in settings.questions_after}:
                raise ValueError(f"a question before the sets and one after are both {name!r}")
            for name in set(settings.practice) & set(settings.checks):
                raise ValueError(f"the set {name!r} cannot be both for practice and a check")
        return self

    @field_validator("factors", mode="before")
    @classmethod
    def _refuse_fixed_settings(cls, factors: object) -> object:
        """Otherwise a setting that no level can change would be reported as misspelt."""
        fixed = Settings.model_fields.keys() - Level.model_fields.keys()
        for factor in _tables_in(factors):
            for level in _tables_in(factor.get("levels")):
                for name in fixed & level.keys():
                    raise ValueError(
                        f"a level can set only {', '.join(Level.model_fields)}; not {name}"
                    )
        return factors

    @field_validator("factors")
    @classmethod
    def _check_factors(cls, factors: dict[str, Factor]) -> dict[str, Factor]:
        for one, other in combinations(factors, 2):
            for name in factors[one].varied & factors[other].varied:
                raise ValueError(f"{one} and {other} both set {name}, so they cannot be crossed")
        if (count := math.prod(len(each.levels) for each in factors.values())) > MAX_CONDITIONS:
            raise ValueError(f"they cross into {count} conditions; the limit is {MAX_CONDITIONS}")
        return factors


def _tables_in(table: object) -> list[dict[str, object]]:
    values = table.values() if isinstance(table, dict) else ()
    return [value for value in values if isinstance(value, dict)]


DEFAULT_INSTRUCTIONS = (
    "You will see pictures made of dots.\n\n"
    "Draw a loop around each group of dots that you think belong together. "
    "One loop can go inside another. You can also paint along a group with the brush. "
    "There are no right or wrong answers: we want to know what you see.\n\n"
    "When you are happy with your groups, press Finish. The first picture is for practice."
)


def default_protocol() -> Protocol:
    """Instructions and one practice set.

    Examples
    --------
    >>> default_protocol().practice
    ('(practice 2)',)
    """
    return Protocol(instructions=DEFAULT_INSTRUCTIONS, practice=(PRACTICE_SET,))


def read_protocol(path: PathLike) -> Protocol:
    """Read and check a protocol, with the pictures that it shows.

    Parameters
    ----------
    path
        Of a TOML file.

    Examples
    --------
    >>> _ = Path("quick.toml").write_text("time_limit = 20")
    >>> read_protocol("quick.toml").time_limit
    20.0
    """
    protocol = check_model(Protocol, read_toml(path), path)
    try:
        return protocol.with_pictures(Path(path).parent)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def write_example_protocol(path: PathLike) -> None:
    """Write a commented protocol to start from.

    Parameters
    ----------
    path
        Of a new file. An existing one is never overwritten.

    Examples
    --------
    >>> write_example_protocol("example.toml")
    >>> list(read_protocol("example.toml").groups)
    ['adults', 'children']
    """
    refuse_existing(path)
    with writing_file(path) as scratch:
        scratch.write_bytes(Path(__file__).with_name("example_protocol.toml").read_bytes())
