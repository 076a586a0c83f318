"""The error that the rules raise for what cannot happen."""

from typing import Self

from lassolab.core import InputError
from lassolab.study.protocol import Settings


class Refusal(InputError):
    """An impossible event, or a person who may not enter. Nothing was changed.

    Parameters
    ----------
    message
        The cause.
    key
        Of the wording that the message came from, if it is meant for the participant.

    Examples
    --------
    >>> refusal = Refusal.worded(Settings(wording={"full": "Completo."}), "full")
    >>> str(refusal), refusal.key
    ('Completo.', 'full')
    """

    def __init__(self, message: str, key: str = "") -> None:
        super().__init__(message)
        self.key = key

    @classmethod
    def worded(cls, settings: Settings, key: str, **values: object) -> Self:
        """A refusal in the protocol's own words."""
        return cls(settings.say(key, **values), key)
