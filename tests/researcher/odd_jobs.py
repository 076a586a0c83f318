"""Jobs that misbehave. The worker imports this module, so it loads nothing slow."""

import os
import time


def stalled_merge(study, other, *, progress):
    """A merge that lingers at the last moment at which it can be called off."""

    def linger(task, done, total):
        while (task, done) == ("Merging", 1):
            progress("Nearly there", 1, 2)
            time.sleep(0.01)

    return study.merge(other, progress=linger)


def hanging(*, progress):
    progress("Silent", 0, 0)
    time.sleep(600)


def dying(*, progress):
    os._exit(1)


def healthy(*, progress):
    return "All is well."
