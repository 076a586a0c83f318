import pytest

from tests.researcher.people import HALVES, QUARTERS, label
from tests.window.conftest import app, desktop, new_study  # noqa: F401
from tests.window.heaps import HEAPS


@pytest.fixture
def study(new_study):  # noqa: F811
    """Ann halves both sets, Bo quarters both, and Cy has halved the first."""
    made = new_study({"a": HEAPS, "b": HEAPS}, groups={"adults": {}, "children": {}})
    label(made, "Ann", HALVES, "adults")
    label(made, "Bo", QUARTERS, "children")
    label(made, "Cy", HALVES, "adults", trials=1)
    return made


@pytest.fixture(scope="session")
def worker():
    """One process serves every test, so that its libraries load once."""
    from lassolab.desktop.researcher.models.worker import Worker

    shared = Worker()
    yield shared
    shared.stop()


class Borrowed:
    """The shared worker, which a window that closes must not stop."""

    def __init__(self, worker):
        self.run = worker.run

    def stop(self):
        pass


@pytest.fixture
def research(app, worker):  # noqa: F811
    """Open the researcher's window on a study, or on none, and return its driver."""
    from PySide6.QtCore import QEvent

    from lassolab.desktop.researcher.window import ResearcherWindow
    from lassolab.study import Study
    from tests.researcher.driver import Researcher

    users = []

    def open_window(study=None, own_worker=False):
        window = ResearcherWindow(study and Study(study.path))
        if not own_worker:
            window.jobs._worker = Borrowed(worker)
        window.resize(1280, 800)
        users.append(Researcher(window))
        return users[-1]

    yield open_window
    for user in users:
        user.settle()
        user.window.close()
        user.window.deleteLater()
    app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
