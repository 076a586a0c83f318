"""Saves the pixels of the first set's canvas, in a process that has its own screen scaling."""

import sys

import numpy as np

from lassolab.desktop.application import application
from lassolab.desktop.participant.window import ParticipantWindow
from lassolab.study import StudyFile
from tests.window.driver import Driver, pixels_of


def main(study, picture):
    application()
    window = ParticipantWindow(StudyFile.open(study), "P1")
    window.resize(1100, 760)
    np.save(picture, pixels_of(Driver(window).canvas))
    window.saver.stop()


if __name__ == "__main__":
    main(*sys.argv[1:])
