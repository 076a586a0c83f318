"""Simulated people, whose answers on the four heaps are plain."""

import numpy as np

from lassolab.core import Action, ActionKind
from tests.storage.simulated import enrol
from tests.window.heaps import BOTTOM, TOP, around, by_heap

HALVES = [BOTTOM, TOP], by_heap(0, 0, 1, 1)
QUARTERS = [around(heap) for heap in range(4)], by_heap(0, 1, 2, 3)


def label(study, code, style, group="", trials=99):
    """A simulated person draws these loops on each set."""
    session, (loops, labels) = enrol(study, code, group), style
    while trials and (trial := session.current_trial()):
        for k, loop in enumerate(loops):
            times = np.linspace(0, 0.05, len(loop))
            session.record(trial, k, Action(ActionKind.LASSO, k, loop, times, k + 1.0, "pen"))
        session.finish(trial, np.array(labels), n_actions=len(loops), seconds=5)
        trials -= 1
    return session
