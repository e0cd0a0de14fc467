import pytest


@pytest.fixture
def save(tmp_path):
    """Writes a file exactly as given, and returns its path."""

    def write(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(path)

    return write
