"""What can go wrong with a study file."""

from lassolab.core import InputError, LassolabError


class SaveError(LassolabError):
    """The file could not be reached, and is unchanged. The same call may succeed later."""


class ConflictError(LassolabError):
    """Two versions of the data disagree. Nothing was changed, and trying again will not help."""


class DamageError(InputError):
    """Something in the file is not as it was written. The message names it."""
