import pytest

from lassolab.compute.workers import jobs, runners


@pytest.fixture(scope="module", autouse=True)
def one_worker():
    """Each worker takes a second to start. tests/sweep/ runs several at once."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(runners, "thread_count", lambda: 1)
        yield


@pytest.fixture
def impatient(monkeypatch):
    """Hold loading to the limits of a run."""
    monkeypatch.setattr(jobs, "LEAST_FOR_LOADING", jobs.Usage(0, 0, 0))
