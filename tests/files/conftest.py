import pytest

from lassolab.formats import text_rows


@pytest.fixture
def saved(tmp_path):
    """Save text or bytes exactly as given, and return the path."""

    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture(params=["arrow", "csv"])
def either_parser(request, monkeypatch):
    """Irregular tables go through the csv module. Make it take the regular ones too."""
    if request.param == "csv":
        monkeypatch.setattr(text_rows.TextRows, "_split_regular", lambda *_: [])
