"""Check the files that a command will write, before its long work."""

import itertools
from collections.abc import Iterable
from pathlib import Path

from lassolab.core import InputError
from lassolab.core.files import refuse_overwriting


def refuse_clashes(targets: Iterable[Path | None], sources: Iterable[object] = ()) -> None:
    """Raise `InputError` if one output would replace another, or an input."""
    named = list(filter(None, targets))
    for source, target in itertools.product(sources, named):
        refuse_overwriting(source, target)
    for first, second in itertools.combinations(named, 2):
        if first.resolve() == second.resolve():
            raise InputError(f"{second} cannot hold both results. Give each a name of its own.")
