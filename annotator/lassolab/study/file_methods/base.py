"""Hold a study open."""

from pathlib import Path
from typing import TYPE_CHECKING, Self

from lassolab.core.files import PathLike
from lassolab.storage import Database, reading

if TYPE_CHECKING:
    from lassolab.study.protocol import Protocol


class OpenStudy:
    """What all the other methods rest on."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        self.database = Database.open(path)

    def close(self) -> None:
        """Finish with the study. Everything is already saved."""
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[type[Self], tuple[Path]]:
        """Another process opens the same file."""
        return type(self), (self.path.absolute(),)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self.path)!r})"

    @property
    def seed(self) -> int:
        """The seed of the order of presentation, for a protocol that gives none."""
        return reading.study(self.database).seed

    @property
    def identity(self) -> str:
        """An id that all copies of this study share, by which it knows its own outputs."""
        return reading.study(self.database).identity

    def protocol(self) -> "Protocol":
        """The current version, which new participants get."""
        return self._protocol(None)

    def _protocol(self, version: str | None) -> "Protocol":
        from lassolab.study.protocol import Protocol

        definition = reading.protocol(self.database, version).definition
        with reading.naming(self.database):
            return Protocol.from_json(definition)
