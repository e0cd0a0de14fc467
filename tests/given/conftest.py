import pytest


@pytest.fixture
def file(tmp_path):
    def write(text, name="steps.csv"):
        path = tmp_path / name
        path.write_bytes(text.encode())
        return path

    return write
