import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

import httpx
import pytest

from lassolab.study.file import StudyFile
from lassolab.study.links import study_link
from lassolab.study.protocol import Protocol
from lassolab.web.serving import Server, listen
from tests.web import driver
from tests.web.studies import SETS, Client
from tests.window.conftest import app, sit  # noqa: F401


class Served(NamedTuple):
    study: StudyFile
    link: str
    http: httpx.Client

    def client(self, query=""):
        return Client(self.http, query)

    def enrolled(self, query=""):
        client = self.client(query)
        assert client.start()["step"]["name"] == "enrolled"
        return client


@pytest.fixture(scope="module")
def server_threads():
    """A server takes a moment to stop, which the next test need not wait for."""
    with ThreadPoolExecutor(8) as threads:
        runs = []
        yield lambda run: runs.append(threads.submit(run))
    for run in runs:
        run.result()


@contextmanager
def _running(study, in_thread):
    server, listener, (stop, stopper) = Server(study), listen("127.0.0.1", 0), os.pipe()
    link = study_link(study, f"http://127.0.0.1:{listener.getsockname()[1]}")

    def run():
        with listener:
            server.stop_at_end_of(stop)
            server.run(listener)
        os.close(stop)

    in_thread(run)
    try:
        with httpx.Client(base_url=link, trust_env=False, timeout=60, verify=False) as http:
            yield Served(study, link, http)
    finally:
        os.close(stopper)


@pytest.fixture
def serve(tmp_path, server_threads):
    """Make a study with these settings, by default of two sets of heaps, and serve it."""
    with ExitStack() as stack:

        def start(point_sets=SETS, **settings):
            study = StudyFile.create(tmp_path / "study.db", point_sets, Protocol(**settings))
            return stack.enter_context(_running(study, server_threads))

        yield start


def needs(program, name):
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {name}")


# Playwright keeps an event loop running, which other modules' tests must not meet.
@pytest.fixture(scope="module")
def chromium():
    needs(driver.CHROMIUM, "Chromium")
    with driver.chromium() as browser:
        yield browser


@pytest.fixture
def visit(chromium):
    """A new device's first tab, or another tab ``beside`` a visitor. An error in it fails."""
    errors = []

    def note(message):
        if "Content Security Policy" in message.text:
            errors.append(message.text)

    with ExitStack() as stack:

        def start(screen=driver.DESKTOP, device=None, beside=None):
            if beside:
                context = beside.page.context
            else:
                context = stack.enter_context(chromium.new_context(**screen))
            page = context.new_page()
            page.on("pageerror", lambda error: errors.append(error.stack))
            page.on("console", note)
            return driver.Visitor(page, device or ("touch" if screen.get("has_touch") else "mouse"))

        yield start
    assert errors == []
