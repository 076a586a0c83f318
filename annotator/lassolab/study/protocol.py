"""The protocol: what participants are told, asked and shown. What it leaves out is not shown."""

import re
from pathlib import Path
from typing import Annotated, Literal, Self
from unicodedata import normalize

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, field_validator, model_validator

from lassolab.core import InputError
from lassolab.core.files import PathLike, writing_file
from lassolab.formats.toml_files import TomlTable, check_model, read_toml
from lassolab.study.wording import WORDING

PRACTICE_SET = "(practice)"  # the built-in one; no user's file is likely to share its name

_PLACEHOLDER = re.compile(r"\{(\w+)\}")

_Name = Annotated[str, Field(min_length=1), AfterValidator(lambda text: normalize("NFC", text))]
_Count = Annotated[int, Field(strict=True, ge=1)]


class _Table(TomlTable, BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        str_strip_whitespace=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        defer_build=True,
    )


class Question(_Table):
    """One question, asked before the first set. Without ``choices``, the answer is free text."""

    name: _Name
    text: _Name
    choices: tuple[_Name, ...] = ()
    required: bool = True


class Settings(_Table):
    """What one participant meets. An empty text, or None, means that there is no such step.

    Attributes
    ----------
    consent, assent
        Shown first, in this order. Declining either stores nothing.
    wording
        Replacements for entries of `WORDING`. Read them through `say`.
    child_mode
        Picture buttons, bigger dots and a demonstration.
    kiosk
        Full screen, hard to leave by accident, and on to the next person at the end.
    practice
        Sets shown first, which never reach the analysis: names, or files beside the protocol.
    sets
        The sets to show. None is all that are not for practice.
    mirror, rotate
        Mirror every second showing; turn each repeat by 90, 180 or 270 degrees.
    time_limit
        Seconds for each set, practice aside.
    confidence
        The number of steps of a rating, from 1, that is asked after each set.
    assign_all
        Whether a set can be finished only when every point is in a cluster.
    zoom
        Unless the protocol says, it is allowed except in child mode.
    """

    consent: str = ""
    assent: str = ""
    questions: tuple[Question, ...] = ()
    instructions: str = ""
    wording: dict[str, _Name] = {}
    child_mode: bool = False
    kiosk: bool = False
    practice: tuple[_Name, ...] = ()
    sets: Annotated[tuple[_Name, ...], Field(min_length=1)] | None = None
    order: Literal["fixed", "shuffled", "balanced"] = "fixed"
    sets_per_person: _Count | None = None
    showings: Annotated[_Count, Field(le=100)] = 1
    mirror: bool = False
    rotate: bool = False
    break_every: _Count | None = None
    time_limit: Annotated[float, Field(strict=True, gt=0)] | None = None
    confidence: Annotated[int, Field(strict=True, ge=2, le=10)] | None = None
    assign_all: bool = False
    zoom: bool = True

    def say(self, key: str, **values: object) -> str:
        """The wording for a key of `WORDING`, with its placeholders filled in."""
        text = self.wording.get(key, WORDING[key])
        return _PLACEHOLDER.sub(lambda found: str(values[found[1]]), text)

    @field_validator("practice", mode="before")
    @classmethod
    def _expand_practice(cls, value: object) -> object:
        if isinstance(value, bool):
            return (PRACTICE_SET,) if value else ()
        return (value,) if isinstance(value, str) else value

    @field_validator("sets_per_person", "break_every", "time_limit", "confidence", mode="before")
    @classmethod
    def _switch_off(cls, value: object) -> object:
        return None if value is False else value  # TOML has no null

    @field_validator("practice", "sets", "questions")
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
    """The settings for everyone, and what each group changes in them.

    Attributes
    ----------
    seed
        Of the order of presentation. None is the random seed that the study was made with.
    """

    seed: Annotated[int, Field(strict=True, ge=0, lt=2**32)] | None = None
    groups: dict[_Name, Settings] = {}

    def settings(self, group: str = "") -> Settings:
        """The settings of a group, or of someone in none.

        A protocol that names groups refuses any other, so a slip cannot skip a child's assent.
        """
        if group and self.groups and group not in self.groups:
            raise InputError(
                f"The protocol has no group {group!r}. Its groups are: {', '.join(self.groups)}."
            )
        values = {name: getattr(self, name) for name in Settings.model_fields}
        own = self.groups.get(group) or Settings.model_construct()
        values |= {name: getattr(own, name) for name in own.model_fields_set}
        values["wording"] = self.wording | own.wording
        if "zoom" not in self.model_fields_set | own.model_fields_set:
            values["zoom"] = not values["child_mode"]
        return Settings.model_construct(**values)

    def all_settings(self) -> list[Settings]:
        """The settings of someone in no group, and then of each group."""
        return [self.settings(group) for group in ("", *self.groups)]

    def to_json(self) -> str:
        """The form in which a study stores this version."""
        return self.model_dump_json(exclude_unset=True)

    @classmethod
    def from_json(cls, text: str) -> Self:
        """Undo `to_json`."""
        try:
            return cls.model_validate_json(text)
        except ValueError as error:
            raise InputError(f"A protocol stored in the study is damaged: {error}") from error

    @model_validator(mode="after")
    def _check_combinations(self) -> Self:
        everyone = self.all_settings()
        for key in ("mirror", "rotate"):
            showings = [settings.showings for settings in everyone if getattr(settings, key)]
            if showings and max(showings) == 1:
                raise ValueError(f"{key} changes repeats only, so it needs showings = 2 or more")
        return self


DEFAULT_INSTRUCTIONS = (
    "You will see pictures made of dots.\n\n"
    "Draw a loop around each group of dots that you think belong together. "
    "There are no right or wrong answers: we want to know what you see.\n\n"
    "When you are happy with your groups, press Finish. The first picture is for practice."
)


def default_protocol() -> Protocol:
    """Instructions and one practice set."""
    return Protocol(instructions=DEFAULT_INSTRUCTIONS, practice=(PRACTICE_SET,))


def read_protocol(path: PathLike) -> Protocol:
    """Read and check a protocol's TOML file."""
    return check_model(Protocol, read_toml(path), path)


def write_example_protocol(path: PathLike) -> None:
    """Write a commented protocol to start from. An existing file is never overwritten."""
    if Path(path).exists():
        raise InputError(f"{path} already exists, and is not overwritten. Choose another name.")
    with writing_file(path) as scratch:
        scratch.write_bytes(Path(__file__).with_name("example_protocol.toml").read_bytes())
