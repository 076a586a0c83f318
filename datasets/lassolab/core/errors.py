"""Errors whose message is written for the user, and shown without a traceback."""


class LassolabError(Exception):
    """A failure that the user can understand and act on.

    Examples
    --------
    >>> from lassolab.study import Study
    >>> try:
    ...     Study("missing.db")
    ... except LassolabError as error:
    ...     print(error)
    There is no study at missing.db...
    """


class InputError(LassolabError, ValueError):
    """A mistake in a file, an argument or a parameter. The message names the place and cause.

    Examples
    --------
    >>> from lassolab.core import check_labels
    >>> try:
    ...     check_labels([0, 1], n=3)
    ... except InputError as error:
    ...     print(error)
    There are 2 labels for 3 points.
    """


class NoAnswersError(InputError):
    """A study has no answers to analyse. ``timed_out`` says that some trials ran out of time."""

    def __init__(self, message: str, timed_out: bool = False) -> None:
        super().__init__(message)
        self.timed_out = timed_out


# Shown to the user as one message. Any other error is a fault of ours, and gets a traceback.
FORESEEN = LassolabError, OSError, MemoryError


def message_of(error: BaseException) -> str:
    """Word one of the `FORESEEN` errors."""
    if isinstance(error, OSError):
        place = f"{error.filename}: " if error.filename else ""
        return f"{place}{error.strerror or error}"
    if isinstance(error, MemoryError):
        return "There is not enough memory for this job."
    return str(error)
