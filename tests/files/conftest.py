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


@pytest.fixture(params=["short", "long"])
def either_parser(request, monkeypatch):
    """Long tables go through another parser, in blocks. Make it take the short ones too."""
    if request.param == "long":
        monkeypatch.setattr(text_rows, "SHORT_BYTES", 1)
        monkeypatch.setattr(text_rows, "_BLOCK_BYTES", 20)
