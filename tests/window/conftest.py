import itertools
import os
import shutil
import sys

import pytest

from tests.window.desktop import start_desktop
from tests.window.heaps import make_study

# Windows in this process stay off the user's screen. Those in other processes get an Xvfb.
os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ["QT_SCALE_FACTOR"] = "1"


@pytest.fixture(scope="session")
def app():
    from lassolab.desktop.application import application

    return application()


@pytest.fixture(scope="session")
def desktop(tmp_path_factory):
    if sys.platform != "linux" or not (shutil.which("Xvfb") and shutil.which("xdotool")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Xvfb and xdotool")
    with start_desktop(tmp_path_factory.mktemp("desktop")) as started:
        yield started


@pytest.fixture
def new_study(tmp_path):
    """Make a study of four heaps of dots, or of other sets, with these settings."""
    numbers = itertools.count()
    return lambda sets=None, **settings: make_study(
        tmp_path / f"study{next(numbers)}.db", sets, **settings
    )


@pytest.fixture
def sit(app):
    """Open the participant's window on a study, and return its driver."""
    from PySide6.QtCore import QEvent

    from lassolab.desktop.participant.window import ParticipantWindow
    from tests.window.driver import Driver

    windows = []

    def open_window(study, code="P1", group=""):
        windows.append(ParticipantWindow(study, code, group))
        windows[-1].move(0, 0)
        windows[-1].resize(1100, 760)
        return Driver(windows[-1])

    yield open_window
    for window in windows:
        window.saver.stop()
        window.deleteLater()
    app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
