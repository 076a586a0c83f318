import os
import signal
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from lassolab.cli import main
from lassolab.storage import database, recovery

# A background job ignores Ctrl-C, and so would the commands that the tests start and interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

# No test or example may download a public study. `fetch` finds the outside samples, or nothing.
_REFERENCE = Path(os.environ.get("LASSOLAB_REFERENCE_DATA", "no-outside-data")).resolve()
os.environ["LASSOLAB_MIRROR"] = str(_REFERENCE / "data/sources")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference():
    """The folder of outside data. In CI, its absence is a failure."""
    folder = os.environ.get("LASSOLAB_REFERENCE_DATA")
    if folder and Path(folder).is_dir():
        return Path(folder).resolve()
    stop = pytest.fail if os.environ.get("CI") else pytest.skip
    return stop("needs outside data: set LASSOLAB_REFERENCE_DATA (see docs/development.md)")


@pytest.fixture
def lassolab():
    """Run a command in this process. A traceback fails the test, as does an unexpected status."""

    def run(*arguments, ok=True):
        result = CliRunner().invoke(main, [str(a) for a in arguments], catch_exceptions=False)
        assert (result.exit_code == 0) == ok, result.output
        return result

    return run


@pytest.fixture(autouse=True)
def no_disk_syncs(monkeypatch):
    """Only a power cut would show the difference, and waiting for the disk is most of a save."""
    pragmas = [each.replace("EXTRA", "OFF") for each in database._WRITING_PRAGMAS]
    monkeypatch.setattr(database, "_WRITING_PRAGMAS", pragmas)


@pytest.fixture
def no_wait_for_locks(monkeypatch):
    """A save to a locked study fails at once."""
    for module in (database, recovery):
        monkeypatch.setattr(module, "SAVE_BUSY_TIMEOUT", "busy_timeout = 0")
