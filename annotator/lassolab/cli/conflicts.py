"""What to type to settle a conflict between copies of a study."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

_REMEDIES = {
    "participant": "To change a code: lassolab rename STUDY --participant OLD NEW",
    "set": "To change a set's name: lassolab rename STUDY --set OLD NEW",
    "keep_first": "To keep the earlier answer, add --keep-first.",
    "trust_codes": "If every such pair is one person, add --trust-codes.",
}

trust_codes_option = click.option(
    "--trust-codes",
    is_flag=True,
    help="Take two records for one person where only a code and easy answers say so. "
    "If one has been withdrawn, this erases the other.",
)


@contextmanager
def advising() -> Iterator[None]:
    """Add to a conflict what to type to settle it."""
    from lassolab.storage.merging import MergeConflictError

    try:
        yield
    except MergeConflictError as error:
        advice = [text for remedy, text in _REMEDIES.items() if remedy in error.remedies]
        raise MergeConflictError("\n".join([str(error), *advice])) from error
