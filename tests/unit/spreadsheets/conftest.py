import pytest


@pytest.fixture
def saved(tmp_path):
    """Saves text as a file and gives its path. All the text in these tests is invented."""

    def save(text, name="table.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(text.encode(encoding))
        return path

    return save
