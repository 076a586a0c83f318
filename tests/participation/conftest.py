import pytest

from lassolab.storage import database, recovery
from tests.storage.simulated import new_study


@pytest.fixture
def study(tmp_path):
    return new_study(tmp_path / "study.db")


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
