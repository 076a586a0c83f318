import pytest

from lassolab.report import write_report
from tests.report.pages import AWKWARD, SPECS, Page, awkward_study
from tests.report.simulated import experiment


@pytest.fixture
def report(tmp_path):
    def write(data, algorithms=SPECS, labels=None, **options):
        return Page(write_report(data, tmp_path / "report", algorithms, labels, **options))

    return write


@pytest.fixture(scope="session")
def simulated(tmp_path_factory):
    algorithms = [*SPECS, "average:k=people", "perceptual"]
    folder = tmp_path_factory.mktemp("simulated")
    return Page(write_report(experiment(["anchor", "birds"]), folder, algorithms))


@pytest.fixture(scope="session")
def awkward(tmp_path_factory):
    data = awkward_study()
    labels = {AWKWARD[1]: {name: each.labels for name, each in data.sets.items()}}
    folder = tmp_path_factory.mktemp("awkward") / "a" / "b" / "report"
    return Page(write_report(data, folder, [], labels, codes=True))
