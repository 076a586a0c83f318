"""How long work tells a command or a window how far it is."""

from collections.abc import Callable, Collection, Iterator
from typing import TypeAlias, TypeVar

# Called with the task's name, the steps done and the steps in all, on the caller's thread.
# It cancels the work by raising.
Progress: TypeAlias = Callable[[str, int, int], None]

_Item = TypeVar("_Item")


def silent(task: str, done: int, total: int) -> None:
    """Report nothing.

    Parameters
    ----------
    task, done, total
        The task's name, and its steps so far and in all, as any ``progress`` callback gets them.

    Examples
    --------
    >>> list(track("ab", "Reading", silent))
    ['a', 'b']
    """


def track(items: Collection[_Item], task: str, progress: Progress) -> Iterator[_Item]:
    """Yield the items, reporting each as one step.

    Parameters
    ----------
    items
        What to go through.
    task
        The name under which to report.
    progress
        Called with the task, the steps done and the steps in all.

    Examples
    --------
    >>> items = list(track("ab", "Reading", print))
    Reading 0 2
    Reading 1 2
    Reading 2 2
    """
    for done, item in enumerate(items):
        progress(task, done, len(items))
        yield item
    progress(task, len(items), len(items))
