import pytest

from tests.storage.simulated import new_study


@pytest.fixture
def study(tmp_path):
    """Three small sets, and an empty protocol."""
    return new_study(tmp_path / "study.db")
