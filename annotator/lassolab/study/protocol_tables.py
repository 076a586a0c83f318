"""The tables inside a protocol: its questions, its factors and its rules for recruiting online."""

import re
from bisect import bisect_right
from itertools import pairwise
from typing import Annotated, Literal, Self, TypeAlias
from unicodedata import normalize
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    field_validator,
    model_validator,
)

from lassolab.formats.toml_files import TomlTable

Tool: TypeAlias = Literal["lasso", "brush"]

MAX_ANSWER_LENGTH = 10_000

# A comma is a decimal point, unless it might be there to group thousands.
_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+|\d+,(?!\d{3}$)\d+)")


def _off_if_false(value: object) -> object:
    return None if value is False else value  # TOML has no null


def _without_repeats(tools: tuple[Tool, ...]) -> tuple[Tool, ...]:
    return tuple(dict.fromkeys(tools))


CanBeOff = BeforeValidator(_off_if_false)
Name = Annotated[str, Field(min_length=1), AfterValidator(lambda text: normalize("NFC", text))]
Count = Annotated[int, Field(strict=True, ge=1)]
_Number = Annotated[float, Field(strict=True)]
_Positive = Annotated[_Number, Field(gt=0)]


class Table(TomlTable, BaseModel):
    """A part of a protocol, which refuses a setting that it does not know."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        str_strip_whitespace=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        defer_build=True,
    )


class Question(Table):
    """One question. Without ``choices`` or a range, the answer is free text.

    Parameters
    ----------
    name
        Of its column in an export.
    text
        What the participant reads.
    choices
        The answers to choose among.
    required
        Whether it must be answered.
    min, max
        The range of a numeric answer, both ends included.
    bands
        Where each band of a numeric answer but the first begins. A public export keeps the band.

    Examples
    --------
    >>> age = Question(name="age", text="How old are you?", min=3, max=120, bands=(7, 18))
    >>> age.check(" 4,5 "), age.check("200")
    ('4.5', None)
    >>> age.public_answer("7")
    '7 to under 18'
    """

    name: Name
    text: Name
    choices: tuple[Name, ...] = ()
    required: bool = True
    min: _Number | None = None
    max: _Number | None = None
    bands: tuple[_Number, ...] = ()

    def check(self, answer: str) -> str | None:
        """An answer as it is stored, "" if it may be left out and is, or None if it will not do."""
        answer = answer.strip()
        if not answer:
            return None if self.required else ""
        if self.choices:
            return answer if answer in self.choices else None
        if self.min is not None and self.max is not None:
            if not _NUMBER.fullmatch(answer):
                return None
            number = float(answer.replace(",", "."))
            return format_number(number) if self.min <= number <= self.max else None
        whole_characters = answer.encode(errors="replace").decode()
        return whole_characters if len(answer) <= MAX_ANSWER_LENGTH else None

    def public_answer(self, answer: str) -> str | None:
        """What a public export keeps of an answer: the choice, the band, or else None."""
        if self.choices:
            return answer if answer in self.choices else None
        names = self.band_names
        if answer in names:  # it came in with a public export
            return answer
        number = self.check(answer) if names else None
        return names[bisect_right(self.bands, float(number))] if number else None

    @property
    def band_names(self) -> tuple[str, ...]:
        """The bands in words, from the lowest."""
        if not (edges := list(map(format_number, self.bands))):
            return ()
        between = (f"{low} to under {high}" for low, high in pairwise(edges))
        return f"under {edges[0]}", *between, f"{edges[-1]} or more"

    @model_validator(mode="after")
    def _check_range(self) -> Self:
        if self.min is None or self.max is None:
            if self.min is not None or self.max is not None or self.bands:
                raise ValueError("a numeric question needs both min and max")
        elif self.choices:
            raise ValueError("a question has choices or a range, not both")
        elif self.min >= self.max:
            raise ValueError("min must be less than max")
        elif any(low >= high for low, high in pairwise((self.min, *self.bands))):
            raise ValueError("bands must rise, from above min")
        elif self.bands and self.bands[-1] > self.max:
            raise ValueError("no band can begin above max")
        return self


class Level(Table):
    """The settings that a factor can vary.

    Parameters
    ----------
    instructions
        Markdown, shown before the first set, and again whenever a level changes it.
    tools
        What groups are drawn with. The first is in hand at the start.
    dot_size
        A dot's diameter in device-independent pixels. None is a fixed share of the plot.
    opacity
        Of a dot, above 0 and up to 1.
    plot_size
        The plot's side in device-independent pixels. None is as large as fits.
    zoom
        Unless the protocol says, it is allowed except in child mode.
    time_limit
        Seconds for each set, practice aside.
    assign_all
        Whether a set can be finished only when every point is in a cluster.

    Examples
    --------
    >>> Level(dot_size=4).model_dump(exclude_unset=True)
    {'dot_size': 4.0}
    """

    instructions: str = ""
    tools: Annotated[tuple[Tool, ...], Field(min_length=1), AfterValidator(_without_repeats)] = (
        "lasso",
        "brush",
    )
    dot_size: Annotated[Annotated[_Number, Field(ge=1, le=100)] | None, CanBeOff] = None
    opacity: Annotated[_Positive, Field(le=1)] = 1.0
    plot_size: Annotated[Annotated[_Number, Field(ge=100, le=8000)] | None, CanBeOff] = None
    zoom: bool = True
    time_limit: Annotated[_Positive | None, CanBeOff] = None
    assign_all: bool = False


class Factor(Table):
    """Something that an experiment varies.

    Parameters
    ----------
    vary
        "within": each person gets each set at every level. "between": each gets one level.
    levels
        By name, the settings that each level changes.

    Examples
    --------
    >>> size = Factor(vary="within", levels={"small": {"dot_size": 4}, "large": {"dot_size": 12}})
    >>> size.varied
    {'dot_size'}
    """

    vary: Literal["within", "between"]
    levels: dict[Name, Level]

    @property
    def varied(self) -> set[str]:
        """The settings that any of its levels changes."""
        return {name for level in self.levels.values() for name in level.model_fields_set}

    @field_validator("levels")
    @classmethod
    def _need_two_levels(cls, levels: dict[str, Level]) -> dict[str, Level]:
        if len(levels) < 2:
            raise ValueError("a factor needs at least two levels")
        return levels


class Online(Table):
    """Who may take part from a browser, and where they go afterwards.

    Parameters
    ----------
    id_parameter
        The query parameter that holds a recruiting platform's id for the person.
    require_id
        Whether to refuse someone who comes without that id.
    personal_links
        Whether to refuse someone who comes without a personal link.
    max_people
        No one starts while this many have finished or are at work online.
    least_screen
        Width and height in device-independent pixels. The screen may be held either way up.
    drop_out_minutes
        After this long with nothing saved, a person's place is dealt again. They may still finish.
    completion_code, completion_url
        Given once everything is saved. In an address, ``{id}`` stands for the platform's id.
    decline_code, decline_url
        Likewise, for someone who declines consent or assent.

    Examples
    --------
    >>> Online(max_people=200, completion_code="C1A2B3").id_parameter
    'PROLIFIC_PID'
    """

    id_parameter: Name = "PROLIFIC_PID"
    require_id: bool = False
    personal_links: bool = False
    max_people: Annotated[Count | None, CanBeOff] = None
    least_screen: Annotated[tuple[Count, Count] | None, CanBeOff] = None
    drop_out_minutes: Annotated[_Positive, Field(le=1_000_000)] = 30.0
    completion_code: str = ""
    completion_url: str = ""
    decline_code: str = ""
    decline_url: str = ""

    @field_validator("completion_url", "decline_url")
    @classmethod
    def _check_address(cls, address: str) -> str:
        parts = urlsplit(address)
        if address and not (parts.scheme in ("http", "https") and parts.netloc):
            raise ValueError(f"{address!r} does not begin with https:// and a host")
        if "{" in parts.netloc or re.search(r"[{}]", address.replace("{id}", "")):
            raise ValueError("the only placeholder is {id}, after the host")
        return address


def format_number(number: float) -> str:
    """Write a number as a person would.

    Examples
    --------
    >>> format_number(7.0), format_number(4.5)
    ('7', '4.5')
    """
    return f"{number:.15g}"
