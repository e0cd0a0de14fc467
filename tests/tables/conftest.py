import pytest


@pytest.fixture
def saved(tmp_path, monkeypatch):
    """Writes a file in the working folder, and gives its name."""
    monkeypatch.chdir(tmp_path)

    def save(text, name="table.csv"):
        (tmp_path / name).write_bytes(text.encode())
        return name

    return save
