"""What to type to settle a conflict between copies of a study."""

from collections.abc import Iterator
from contextlib import contextmanager

_REMEDIES = {
    "participant": "To change a code: lassolab rename STUDY --participant OLD NEW",
    "set": "To change a set's name: lassolab rename STUDY --set OLD NEW",
    "keep_first": "To keep the earlier answer, add --keep-first.",
}


@contextmanager
def advising() -> Iterator[None]:
    """Add to a conflict what to type to settle it."""
    from lassolab.storage.merging import MergeConflictError

    try:
        yield
    except MergeConflictError as error:
        advice = [text for remedy, text in _REMEDIES.items() if remedy in error.remedies]
        raise MergeConflictError("\n".join([str(error), *advice])) from error
