"""A plan's TOML file: its settings, and the examples that come with lassolab."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, JsonValue, model_validator

from lassolab.core.files import PathLike, refuse_existing, writing_file
from lassolab.core.parameters import check_parameter, one_of
from lassolab.formats.toml_files import TomlTable, check_model, read_toml

EXAMPLES = ("quick", "scaling", "full")


def _listed(value: object) -> object:
    if value == []:
        raise ValueError("the list is empty")
    return value if isinstance(value, list) else [value]


_OneOrMore = BeforeValidator(_listed)
_Names = Annotated[list[Annotated[str, Field(min_length=1)]], _OneOrMore]
_Limit = Annotated[float, Field(gt=0, allow_inf_nan=False)]
_Seeds = Annotated[int, Field(ge=1, le=1000)]


class _Table(TomlTable, BaseModel):  # ruff allows list defaults only where it sees BaseModel
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, defer_build=True)


class Generated(_Table):
    """The options of ``lassolab generate subspace``. Each combination is one data set."""

    points: Annotated[list[int], _OneOrMore] = [1600]
    dimensions: Annotated[list[int], _OneOrMore] = [20]
    noise: Annotated[list[float], _OneOrMore] = [0.1]
    overlap: Annotated[list[float], _OneOrMore] = [1 / 3]
    seed: Annotated[list[int], _OneOrMore] = [0]


class DataTable(_Table):
    """Data sets, from files or generated.

    Attributes
    ----------
    files
        Names or glob patterns, from the data folder.
    hidden
        Where a file's hidden clusters are: in the .true file beside it, or in its class column.
    columns, zero, class_column, part
        How to read the files: see `lassolab.datasets.ReadOptions`.
    series
        The scaling plot to which the sets belong.
    tags
        Names by which an algorithm's ``on`` can choose the sets.
    """

    files: _Names = []
    generate: Generated | None = None
    hidden: Literal[".true", "classes"] = ".true"
    columns: _Names = []
    zero: Literal["cluster", "noise"] | None = None
    class_column: str | None = None
    part: str | None = None
    series: Literal["dimensions", "size", "noise"] | None = None
    tags: _Names = []

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if bool(self.files) == (self.generate is not None):
            raise ValueError("give either files or generate")
        if self.generate is not None and "hidden" in self.model_fields_set:
            raise ValueError("hidden is for files only")
        return self


class AlgorithmTable(_Table):
    """One algorithm, at every combination of the values in ``grid``.

    Attributes
    ----------
    on
        The names, tags or series of the data sets to run on. By default, all.
    seeds
        Replaces the plan's.
    """

    name: str
    grid: dict[str, Annotated[list[JsonValue], _OneOrMore]] = {}
    on: _Names = []
    seeds: _Seeds | None = None


class Plan(_Table):
    """Data sets × algorithms × parameter grids.

    Attributes
    ----------
    time_limit, cpu_limit, memory_limit
        For one run: seconds on the clock, CPU seconds, and megabytes.
    seeds
        A random algorithm runs with the seeds from 0 to one less than this.
    accuracy
        Whether to measure accuracy, which takes longer than most runs.
    """

    time_limit: _Limit = 1800
    cpu_limit: _Limit | None = None
    memory_limit: _Limit = 2000
    seeds: _Seeds = 5
    accuracy: bool = True
    data: Annotated[list[DataTable], _OneOrMore]
    algorithms: Annotated[list[AlgorithmTable], _OneOrMore]


def read_plan(path: PathLike) -> Plan:
    """Read a plan, and check its form."""
    return check_model(Plan, read_toml(path), path)


def write_example_plan(name: str, path: PathLike) -> None:
    """Write one of the `EXAMPLES`. An existing file is never overwritten.

    Parameters
    ----------
    name : {"quick", "scaling", "full"}
    path
        The file to write.

    Examples
    --------
    >>> write_example_plan("quick", "quick.toml")
    >>> "[[algorithms]]" in Path("quick.toml").read_text("utf-8")
    True
    """
    check_parameter("The example", name, one_of(*EXAMPLES))
    refuse_existing(path)
    with writing_file(path) as scratch:
        scratch.write_bytes((Path(__file__).parent / "plans" / f"{name}.toml").read_bytes())
