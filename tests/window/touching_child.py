"""A child who assents, circles each heap of every set by finger, and never needs a key."""

import sys

from lassolab.desktop.application import application
from lassolab.desktop.participant.window import ParticipantWindow
from lassolab.study import StudyFile
from tests.window.driver import Driver, wait_until
from tests.window.heaps import around


def main(path, code):
    application()
    child = Driver(ParticipantWindow(StudyFile.open(path), code, "children"))
    wait_until(child.handle.isExposed)
    child.tap("I agree")
    child.tap("Continue")
    while child.in_trial:
        for heap in range(4):
            child.lasso(around(heap), "touch")
        child.tap("Finish")


if __name__ == "__main__":
    main(*sys.argv[1:])
