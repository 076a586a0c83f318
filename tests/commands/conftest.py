import numpy as np
import pandas as pd
import pytest

from tests.analysis.studies import BLOBS, FOUR, HALVES


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def tidy(tmp_path):
    """A tidy folder of four blobs, which three simulated people see as four and one as two."""
    folder = tmp_path / "tidy"
    folder.mkdir()
    point = np.arange(len(BLOBS))
    points = {"set": "blobs", "point": point, "x": BLOBS[:, 0], "y": BLOBS[:, 1]}
    pd.DataFrame(points).to_csv(folder / "points.csv", index=False)
    answers = {"007": FOUR, "7": FOUR, "NA": FOUR, "=1+1": HALVES}
    pd.concat(
        pd.DataFrame(
            {"set": "blobs", "participant": code, "showing": 1, "point": point, "cluster": k + 1}
        )
        for code, k in answers.items()
    ).to_csv(folder / "labelings.csv", index=False)
    return folder


@pytest.fixture
def study(tidy, tmp_path, lassolab):
    lassolab("import", "study.db", tidy)
    return tmp_path / "study.db"
