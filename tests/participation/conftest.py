import pytest

from tests.storage.simulated import new_study


@pytest.fixture
def study(tmp_path):
    return new_study(tmp_path / "study.db")
