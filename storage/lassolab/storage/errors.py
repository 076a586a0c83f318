"""What can go wrong with a study file."""

from pathlib import Path

from lassolab.core import InputError, LassolabError


class SaveError(LassolabError):
    """The file could not be reached, and is unchanged. The same call may succeed later."""


class ConflictError(LassolabError):
    """Two versions of the data disagree. Nothing was changed, and trying again will not help."""


class DamageError(InputError):
    """Something in the file is not as it was written. The message names it."""

    path: Path | None = None  # the transaction in which it is raised fills this in

    def __str__(self) -> str:
        return super().__str__() if self.path is None else f"{self.path}: {super().__str__()}"
