"""Simulated people, whose answers on the four heaps are plain."""

import numpy as np

from lassolab.core import Action, ActionKind
from tests.storage.simulated import enrol, finish, record
from tests.window.heaps import BOTTOM, TOP, around, by_heap

HALVES = [BOTTOM, TOP], by_heap(0, 0, 1, 1)
QUARTERS = [around(heap) for heap in range(4)], by_heap(0, 1, 2, 3)


def label(study, code, style, group="", trials=99):
    """A simulated person draws these loops on each set."""
    session, (loops, _) = enrol(study, code, group), style
    while trials and session.current:
        for k, loop in enumerate(loops):
            times = np.linspace(0, 0.05, len(loop))
            record(session, Action(ActionKind.LASSO, k, loop, times, k + 1.0, "pen"))
        finish(session, seconds=5)
        trials -= 1
    return session
