"""Errors whose message is written for the user, and shown without a traceback."""


class LassolabError(Exception):
    """A failure that the user can understand and act on."""


class InputError(LassolabError, ValueError):
    """A mistake in a file, an argument or a parameter. The message names the place and cause."""
