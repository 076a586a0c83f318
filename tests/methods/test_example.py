import runpy
from pathlib import Path

from PIL import Image

SCRIPT = Path(__file__).parents[2] / "examples" / "score_my_algorithm.py"


def test_the_example_goes_from_fetching_to_a_figure(reference, tmp_path, monkeypatch):
    """`fetch` finds the outside samples, which tests/conftest.py names as its mirror."""
    monkeypatch.chdir(tmp_path)
    ranking = runpy.run_path(str(SCRIPT), run_name="__main__")["ranking"].set_index("method")
    assert ranking.loc["mine", "told_k"]
    assert 0 < ranking.loc["mine", "ce"] < ranking.loc["singletons", "ce"]
    with Image.open("ranking.png") as figure:
        assert figure.size == (1200, 350)


def test_preparing_writes_no_file(lassolab, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert lassolab("prepare").stdout == "Ready.\n"
    assert list(tmp_path.iterdir()) == []
