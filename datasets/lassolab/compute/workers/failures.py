"""Say in one line what went wrong in a user's code."""

import traceback
from pathlib import Path

from lassolab.compute.workers.shipping import is_installed


def describe_error(error: BaseException) -> str:
    """Give the error's kind and message, and the last line of the user's own that it passed."""
    message = " ".join(str(error).split())
    if isinstance(error, SystemExit):
        text = f"it called sys.exit({message})"
    else:
        text = f"{type(error).__name__}: {message}" if message else type(error).__name__
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        file, module = frame.f_globals.get("__file__"), frame.f_globals.get("__name__", "")
        if file and not module.startswith("lassolab.") and not is_installed(file):
            return f"{text} ({Path(file).name}, line {line})"
    return text
